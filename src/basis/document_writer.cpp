#include "basis/document_writer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include "support/shortest_number.h"

namespace basisfit {

// Keys are the program's own words, and need no escapes.
void DocumentWriter::write_key(std::string_view key) {
  if (!fields().empty() && !fields().ends_with('{')) put(",");
  put(depth_ == 0 ? "\n  \"" : "\"");
  put(key);
  put(depth_ == 0 ? "\": " : "\":");
}

void DocumentWriter::note_path(std::string_view key) {
  paths_.push_back((path_ / std::string(key)).to_string());
}

void DocumentWriter::write_opening(char bracket, std::string_view step) {
  text_.push_back(bracket);
  ++depth_;
  if (notes_paths_) path_.push_back(std::string(step));
}

void DocumentWriter::write_closing(char bracket) {
  text_.push_back(bracket);
  --depth_;
  if (notes_paths_) path_.pop_back();
}

void DocumentWriter::write_text(std::string_view text) {
  static constexpr auto kIsPlain = [] {
    std::array<bool, 256> all{};
    for (char c = ' '; c <= '~'; ++c) all[c] = c != '"' && c != '\\';
    return all;
  }();
  if (!std::ranges::all_of(text, [](unsigned char c) { return kIsPlain[c]; }))
    return write(Json(text));
  char* const next = room_for(text.size() + 2);
  next[0] = next[text.size() + 1] = '"';
  text.copy(next + 1, text.size());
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
  const char* const end = write_shortest(room_for(kRoomForShortest), value);
  text_.resize(end - text_.data());
}

}  // namespace basisfit
