#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace basisfit {

/// The bytes of a file or a pipe, which can be read more than once.
class Source {
 public:
  /// "-" is standard input. A file that is missing, unreadable or a folder is an error.
  /// A regular file holds no descriptor between reads, so that there can be thousands.
  explicit Source(const std::string& path);
  ~Source();

  /// The path, or "standard input".
  [[nodiscard]] const std::string& name() const;

  /// The size of a regular file; 0 for a pipe.
  [[nodiscard]] std::uint64_t size() const;

  /// Fills `buffer` from `offset`, and returns less only at the end. Any thread may call it.
  std::size_t read(std::uint64_t offset, std::span<char> buffer);

  /// The first `most` bytes, or all if there are fewer.
  std::string head(std::size_t most);

 private:
  std::string read_head(std::size_t most);

  struct State;
  std::unique_ptr<State> state_;
};

using Sources = std::vector<std::shared_ptr<Source>>;

}  // namespace basisfit
