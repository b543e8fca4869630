#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "io/descriptor.h"
#include "support/error.h"

namespace basisfit {

/// The error of a failed read, with the reason in errno.
Error unreadable(const std::string& name);

/// Keeps what a pipe has given: the start in memory, the rest in an unlinked temporary file.
class Pipe {
 public:
  Pipe(Descriptor input, std::string name) : input_(std::move(input)), name_(std::move(name)) {}

  /// Fills `buffer` from `offset`, and returns less only at the end. Any thread may call it.
  std::size_t read(std::uint64_t offset, std::span<char> buffer);

 private:
  static constexpr std::size_t kInMemory = 8 << 20;
  static constexpr std::size_t kInPageCache = 256 << 20;
  static constexpr std::size_t kEvictionStep = 64 << 20;

  std::size_t take(std::span<char> buffer);
  void spool(std::string_view bytes);
  void recall(std::uint64_t offset, std::span<char> buffer) const;

  Descriptor input_;
  std::string name_;
  std::mutex mutex_;
  std::uint64_t taken_ = 0;
  bool ended_ = false;
  std::string start_;
  Descriptor spool_;
  std::uint64_t next_eviction_ = kInPageCache;
  std::string spool_failure_;
};

}  // namespace basisfit
