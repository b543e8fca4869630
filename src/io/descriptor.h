#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace basisfit {

/// Owns an open file. What fails leaves the reason in errno.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

  /// Fills `buffer` from `offset`, or else from where the file stands. The count is less only at
  /// the end.
  [[nodiscard]] std::optional<std::size_t> read(std::span<char> buffer,
                                                std::optional<std::uint64_t> offset = {}) const;
  [[nodiscard]] bool write(std::string_view bytes, std::optional<std::uint64_t> offset = {}) const;
  bool close();

 private:
  [[nodiscard]] bool can_retry(short event) const;

  int number_;
};

/// $TMPDIR, or /tmp.
std::string temporary_folder();
/// A file in that folder that has no name, and so vanishes when it is closed. It may fail to open.
Descriptor temporary_file();

}  // namespace basisfit
