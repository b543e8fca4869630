#include "io/source.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "io/pipe.h"
#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kTinyFile = 4096;

bool is_unchanged(const struct stat& before, const struct stat& now) {
  return before.st_ino == now.st_ino && before.st_size == now.st_size &&
         before.st_mtim.tv_sec == now.st_mtim.tv_sec &&
         before.st_mtim.tv_nsec == now.st_mtim.tv_nsec;
}

}  // namespace

struct Source::State {
  std::string path;
  std::string name;
  std::uint64_t start = 0;  ///< Standard input may have been read in part already.
  std::uint64_t end = 0;
  struct stat first_status {};
  std::optional<Pipe> pipe;
  std::optional<std::string> signature;  ///< The first bytes, which are asked for again and again.

  std::optional<std::string> whole;  ///< A tiny file, which would cost more to open again.

  Descriptor open_file(struct stat& status) const {
    Descriptor file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.is_open() || fstat(file.number(), &status) != 0) throw unreadable(name);
    return file;
  }
};

Source::Source(const std::string& path) : state_(std::make_unique<State>()) {
  state_->path = path;
  state_->name = path == "-" ? "standard input" : escaped(path);
  struct stat& status = state_->first_status;
  Descriptor file = state_->open_file(status);
  if (S_ISDIR(status.st_mode)) {
    throw Error(fmt::format("{} is a folder, not a file", name()), "name the files in it");
  }
  if (S_ISREG(status.st_mode)) {
    state_->start = std::clamp<off_t>(lseek(file.number(), 0, SEEK_CUR), 0, status.st_size);
    state_->end = status.st_size;
    if (size() == 0 || size() > kTinyFile) return;
    // If it is not as long as it said, it is read again later, with all the checks.
    std::string bytes(size() + 1, '\0');
    if (file.read(bytes, state_->start) != size()) return;
    bytes.pop_back();
    state_->whole = std::move(bytes);
  } else {
    state_->pipe.emplace(std::move(file), name());
  }
}

Source::~Source() = default;

const std::string& Source::name() const { return state_->name; }

std::uint64_t Source::size() const { return state_->end - state_->start; }

std::size_t Source::read(std::uint64_t offset, std::span<char> buffer) {
  if (state_->pipe) return state_->pipe->read(offset, buffer);
  if (const auto& whole = state_->whole)
    return whole->copy(buffer.data(), buffer.size(),
                       std::min<std::uint64_t>(offset, whole->size()));
  struct stat status {};
  const Descriptor file = state_->open_file(status);
  const std::optional<std::size_t> count = file.read(buffer, state_->start + offset);
  if (!count) throw unreadable(name());
  if (!is_unchanged(state_->first_status, status)) {
    throw Error(fmt::format("{} changed while it was being read", name()),
                "wait until it is complete, or read a copy");
  }
  return *count;
}

std::string Source::head(std::size_t most) {
  constexpr std::size_t kSignatureBytes = 32;
  if (most > kSignatureBytes) return read_head(most);
  if (!state_->signature) state_->signature = read_head(kSignatureBytes);
  return state_->signature->substr(0, most);
}

std::string Source::read_head(std::size_t most) {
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
