#include "io/source.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <system_error>
#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace basisfit {

/// Closes a file descriptor.
class OpenFile {
 public:
  explicit OpenFile(int number = -1) : number_(number) {}
  OpenFile(OpenFile&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  OpenFile& operator=(OpenFile&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~OpenFile() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

namespace {

std::string system_reason() { return std::generic_category().message(errno); }

Error unreadable(const std::string& name) {
  return Error(fmt::format("cannot read {}: {}", name, system_reason()));
}

/// Repeats `transfer(bytes done)` up to `size` bytes or the end. Returns the count, or −1.
template <class Transfer>
ssize_t transfer_all(std::size_t size, const Transfer& transfer) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = transfer(done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return -1;
    done += std::max<ssize_t>(count, 0);
  }
  return static_cast<ssize_t>(done);
}

std::size_t read_at(const OpenFile& file, std::uint64_t offset, std::span<char> buffer,
                    const std::string& name) {
  const ssize_t count = transfer_all(buffer.size(), [&](std::size_t done) {
    return pread(file.number(), &buffer[done], buffer.size() - done, off_t(offset + done));
  });
  if (count < 0) throw unreadable(name);
  return count;
}

}  // namespace

/// Keeps what a pipe has given: the start in memory, the rest in an unlinked temporary file.
class Pipe {
 public:
  Pipe(OpenFile input, std::string name) : input_(std::move(input)), name_(std::move(name)) {}

  std::size_t read(std::uint64_t offset, std::span<char> buffer) {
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

 private:
  static constexpr std::size_t kInMemory = 8 << 20;
  static constexpr std::size_t kInPageCache = 256 << 20;
  static constexpr std::size_t kEvictionStep = 64 << 20;

  std::size_t take(std::span<char> buffer) {
    if (ended_) return 0;
    const ssize_t count = transfer_all(buffer.size(), [&](std::size_t done) {
      return ::read(input_.number(), &buffer[done], buffer.size() - done);
    });
    if (count < 0) throw unreadable(name_);
    ended_ = count < std::ssize(buffer);
    taken_ += count;
    const std::size_t held = std::min<std::size_t>(count, kInMemory - start_.size());
    start_.append(buffer.data(), held);
    spool(buffer.subspan(held, count - held));
    return count;
  }

  void spool(std::span<const char> bytes) {
    if (bytes.empty() || !spool_failure_.empty()) return;
    const char* chosen = std::getenv("TMPDIR");
    const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
    if (spool_.number() < 0) {
      std::string path = folder + "/basisfit-XXXXXX";
      spool_ = OpenFile(mkostemp(path.data(), O_CLOEXEC));
      if (spool_.number() >= 0) unlink(path.c_str());
    }
    const auto write_rest = [&](std::size_t done) {
      return write(spool_.number(), &bytes[done], bytes.size() - done);
    };
    if (spool_.number() < 0 || transfer_all(bytes.size(), write_rest) != std::ssize(bytes)) {
      spool_failure_ = fmt::format("{}: {}", escaped(folder), system_reason());
      spool_ = OpenFile();
    } else if (taken_ >= next_eviction_) {
      // The copy is seldom read, so a long one should go to disk and not fill the page cache.
      posix_fadvise(spool_.number(), 0, 0, POSIX_FADV_DONTNEED);
      next_eviction_ = taken_ + kEvictionStep;
    }
  }

  void recall(std::uint64_t offset, std::span<char> buffer) const {
    const std::size_t held =
        offset < start_.size() ? start_.copy(buffer.data(), buffer.size(), offset) : 0;
    if (held == buffer.size()) return;
    if (!spool_failure_.empty()) {
      throw Error(fmt::format("{} must be read twice, and no copy could be kept in {}", name_,
                              spool_failure_),
                  "give the data as a file, or set TMPDIR to a folder with room for it");
    }
    read_at(spool_, offset + held - kInMemory, buffer.subspan(held), name_);
  }

  OpenFile input_;
  std::string name_;
  std::mutex mutex_;
  std::uint64_t taken_ = 0;
  bool ended_ = false;
  std::string start_;
  OpenFile spool_;
  std::uint64_t next_eviction_ = kInPageCache;
  std::string spool_failure_;
};

struct Source::State {
  std::string path;
  std::string name;
  std::uint64_t start = 0;  ///< Standard input may have been read in part already.
  std::uint64_t end = 0;
  std::optional<Pipe> pipe;

  OpenFile open_file(struct stat& status) const {
    OpenFile file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.number() < 0 || fstat(file.number(), &status) != 0) throw unreadable(name);
    return file;
  }
};

Source::Source(const std::string& path) : state_(std::make_unique<State>()) {
  state_->path = path;
  state_->name = path == "-" ? "standard input" : escaped(path);
  struct stat status {};
  OpenFile file = state_->open_file(status);
  if (S_ISDIR(status.st_mode)) {
    throw Error(fmt::format("{} is a folder, not a file", name()), "name the files in it");
  }
  if (S_ISREG(status.st_mode)) {
    state_->start = std::clamp<off_t>(lseek(file.number(), 0, SEEK_CUR), 0, status.st_size);
    state_->end = status.st_size;
  } else {
    state_->pipe.emplace(std::move(file), name());
  }
}

Source::~Source() = default;

const std::string& Source::name() const { return state_->name; }

std::uint64_t Source::size() const { return state_->end - state_->start; }

std::size_t Source::read(std::uint64_t offset, std::span<char> buffer) {
  if (state_->pipe) return state_->pipe->read(offset, buffer);
  struct stat status {};
  const OpenFile file = state_->open_file(status);
  if (std::cmp_not_equal(status.st_size, state_->end)) {
    throw Error(fmt::format("{} changed while it was being read", name()),
                "wait until it is complete, or read a copy");
  }
  return read_at(file, state_->start + offset, buffer, name());
}

std::string Source::head(std::size_t most) {
  constexpr std::size_t kFirstStep = 1 << 14;
  std::string bytes;
  for (std::size_t done = 0; done == bytes.size() && done < most;) {
    bytes.resize(std::min(most, 2 * done + kFirstStep));
    done += read(done, std::span(bytes).subspan(done));
    if (done < bytes.size()) return bytes.substr(0, done);
  }
  return bytes;
}

}  // namespace basisfit
