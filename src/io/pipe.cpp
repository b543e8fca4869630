#include "io/pipe.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "support/text.h"

namespace basisfit {
namespace {

std::string system_reason() { return std::generic_category().message(errno); }

}  // namespace

Error unreadable(const std::string& name) {
  return Error(fmt::format("cannot read {}: {}", name, system_reason()));
}

std::size_t Pipe::read(std::uint64_t offset, std::span<char> buffer) {
  if (buffer.empty()) return 0;
  const std::scoped_lock lock(mutex_);
  while (taken_ < offset && !ended_) {
    take(buffer.first(std::min<std::uint64_t>(buffer.size(), offset - taken_)));
  }
  if (taken_ < offset) return 0;
  const std::size_t seen = std::min<std::uint64_t>(buffer.size(), taken_ - offset);
  recall(offset, buffer.first(seen));
  return seen + take(buffer.subspan(seen));
}

std::size_t Pipe::take(std::span<char> buffer) {
  if (ended_) return 0;
  const std::optional<std::size_t> count = input_.read(buffer);
  if (!count) throw unreadable(name_);
  ended_ = *count < buffer.size();
  taken_ += *count;
  const std::string_view bytes(buffer.data(), *count);
  const std::size_t held = std::min(bytes.size(), kInMemory - start_.size());
  start_ += bytes.substr(0, held);
  spool(bytes.substr(held));
  return bytes.size();
}

void Pipe::spool(std::string_view bytes) {
  if (bytes.empty() || !spool_failure_.empty()) return;
  if (!spool_.is_open()) spool_ = temporary_file();
  if (!spool_.is_open() || !spool_.write(bytes)) {
    spool_failure_ = fmt::format("{}: {}", escaped(temporary_folder()), system_reason());
    spool_.close();
  } else if (taken_ >= next_eviction_) {
    // The copy is seldom read, so a long one should go to disk and not fill the page cache.
    posix_fadvise(spool_.number(), 0, 0, POSIX_FADV_DONTNEED);
    next_eviction_ = taken_ + kEvictionStep;
  }
}

void Pipe::recall(std::uint64_t offset, std::span<char> buffer) const {
  const std::size_t held =
      offset < start_.size() ? start_.copy(buffer.data(), buffer.size(), offset) : 0;
  if (held == buffer.size()) return;
  if (!spool_failure_.empty()) {
    throw Error(fmt::format("{} must be read twice, and no copy could be kept in {}", name_,
                            spool_failure_),
                "give the data as a file, or set TMPDIR to a folder with room for it");
  }
  if (!spool_.read(buffer.subspan(held), offset + held - kInMemory)) throw unreadable(name_);
}

}  // namespace basisfit
