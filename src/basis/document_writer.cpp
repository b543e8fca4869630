#include "basis/document_writer.h"

#include <fmt/compile.h>

#include <cmath>

namespace basisfit {

void DocumentWriter::note_path(std::string_view key) {
  paths_.push_back((path_ / std::string(key)).to_string());
}

void DocumentWriter::open(char bracket, std::string_view step) {
  add_to_shape(bracket);
  if (!only_cells_) text_.push_back(bracket);
  ++depth_;
  if (notes_paths_) path_.push_back(std::string(step));
}

void DocumentWriter::close(char bracket) {
  add_to_shape(bracket);
  if (!only_cells_) text_.push_back(bracket);
  --depth_;
  if (notes_paths_) path_.pop_back();
}

void DocumentWriter::write_text(std::string_view text) {
  const std::size_t begin = text_.size();
  text_.resize(begin + text.size() + 2);
  char* next = text_.data() + begin;
  bool is_plain = true;
  *next++ = '"';
  for (const char c : text) is_plain &= (*next++ = c) >= ' ' && c <= '~' && c != '"' && c != '\\';
  *next = '"';
  if (is_plain) return;
  text_.resize(begin);
  write(Json(text));
}

// A whole number keeps a point, by which readers tell it from a count.
void DocumentWriter::write_number(double value) {
  if (!std::isfinite(value)) return put("null");
  if (std::abs(value) < 1e16 && value == static_cast<double>(static_cast<std::int64_t>(value))) {
    const fmt::format_int whole(static_cast<std::int64_t>(std::abs(value)));
    if (std::signbit(value)) put("-");
    put({whole.data(), whole.size()});
    return put(".0");
  }
  constexpr std::size_t kLongest = 32;
  const char* const end = fmt::format_to(room_for(kLongest), FMT_COMPILE("{}"), value);
  text_.resize(end - text_.data());
}

}  // namespace basisfit
