#pragma once

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "basis/document.h"

namespace basisfit {

/// Writes a JSON object as its fields come. At the top it takes a line per key, and per element of
/// a list of objects, so that long lists of numbers stay short.
///
/// The values of the fields are its *cells*. Documents that differ in those alone have one *shape*.
class DocumentWriter {
 public:
  enum class Writes {
    text,
    text_and_paths,  ///< With the JSON pointer of each cell.
    cells            ///< Each after a comma, and nothing else.
  };

  explicit DocumentWriter(Writes what = Writes::text)
      : notes_paths_(what == Writes::text_and_paths), only_cells_(what == Writes::cells) {
    starts_.reserve(128);
    starts_.push_back(0);
  }

  /// A number, a text, a Json, or a list of those. What is not finite is written as null.
  template <class Value>
  [[gnu::always_inline]] void field(std::string_view key, const Value& value) {
    start_field(key);
    write_cell(key, value);
  }

  /// Nothing if it is empty.
  template <class Value>
  [[gnu::always_inline]] void field(std::string_view key, const std::optional<Value>& value) {
    if (value) field(key, *value);
  }

  /// A text that belongs to the shape, and is no cell.
  [[gnu::always_inline]] void label(std::string_view key, std::string_view text) {
    start_field(key);
    add_to_shape(std::hash<std::string_view>()(text));
    if (!only_cells_) write_text(text);
  }

  /// `write_fields()` gives the fields.
  template <class Write>
  void object(std::string_view key, const Write& write_fields) {
    start_field(key);
    open('{', key);
    write_fields();
    close('}');
  }

  /// A list of `count` objects, whose fields `write_fields(k)` gives.
  template <class Write>
  void objects(std::string_view key, std::size_t count, const Write& write_fields) {
    start_field(key);
    const bool takes_lines = depth_ == 0 && count > 0 && !only_cells_;
    open('[', key);
    for (std::size_t k = 0; k < count; ++k) {
      if (k > 0 && !only_cells_) text_.push_back(',');
      if (takes_lines) put("\n    ");
      open('{', notes_paths_ ? std::string_view(std::to_string(k)) : std::string_view());
      write_fields(k);
      close('}');
    }
    if (takes_lines) put("\n  ");
    close(']');
  }

  /// The fields so far, without the braces around them.
  [[nodiscard]] std::string_view fields() const { return {text_.data(), text_.size()}; }
  [[nodiscard]] std::string whole() const { return fmt::format("{{{}\n}}", fields()); }

  [[nodiscard]] std::size_t cells() const { return starts_.size() - 1; }
  /// Those from `first` to before `end`. Requires that it writes cells.
  [[nodiscard]] std::string_view cells(std::size_t first, std::size_t end) const {
    return {text_.data() + starts_[first], starts_[end] - starts_[first]};
  }
  [[nodiscard]] const std::string& path(std::size_t k) const { return paths_[k]; }

  /// A hash of its keys and brackets.
  [[nodiscard]] std::uint64_t shape() const { return shape_; }

 private:
  void add_to_shape(std::uint64_t value) {
    shape_ = std::rotl((shape_ ^ value) * 0x9e3779b97f4a7c15, 27);
  }

  /// It is inline, so that the hash of a key that is a literal is known beforehand.
  [[gnu::always_inline]] void start_field(std::string_view key) {
    std::uint64_t word = key.size();

#pragma GCC unroll 16
    for (std::size_t k = 0; k < 16; ++k)
      word = 131 * word + (k < key.size() ? static_cast<unsigned char>(key[k]) : 0);
    add_to_shape(word);
    if (!only_cells_) write_key(key);
  }
  void write_key(std::string_view key);
  void open(char bracket, std::string_view step) {
    add_to_shape(bracket);
    if (!only_cells_) write_opening(bracket, step);
  }
  void close(char bracket) {
    add_to_shape(bracket);
    if (!only_cells_) write_closing(bracket);
  }
  void write_opening(char bracket, std::string_view step);
  void write_closing(char bracket);
  void note_path(std::string_view key);
  void put(std::string_view text) { std::memcpy(room_for(text.size()), text.data(), text.size()); }
  char* room_for(std::size_t count) {
    text_.resize(text_.size() + count);
    return text_.end() - count;
  }

  template <class Value>
  void write_cell(std::string_view key, const Value& value) {
    if (only_cells_) text_.push_back(',');
    write(value);
    starts_.push_back(text_.size());
    if (notes_paths_) note_path(key);
  }

  template <class Value>
  void write(const Value& value) {
    if constexpr (std::is_same_v<Value, Json>) {
      put(value.dump(-1, ' ', false, Json::error_handler_t::replace));
    } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
      write_text(value);
    } else if constexpr (std::is_floating_point_v<Value>) {
      write_number(value);
    } else if constexpr (std::is_integral_v<Value>) {
      put(fmt::to_string(value));
    } else {
      text_.push_back('[');
      for (const auto& element : value) {
        if (text_[text_.size() - 1] != '[') text_.push_back(',');
        write(element);
      }
      text_.push_back(']');
    }
  }
  void write_text(std::string_view text);
  void write_number(double value);

  fmt::basic_memory_buffer<char, 1600> text_;
  std::vector<std::size_t> starts_;  ///< Of each cell, and of the next.
  int depth_ = 0;
  std::uint64_t shape_ = 0;
  bool notes_paths_, only_cells_;
  Json::json_pointer path_;
  std::vector<std::string> paths_;
};

}  // namespace basisfit
