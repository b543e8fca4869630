#include "report/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <optional>
#include <random>

#include <utility>
#include "report/status_line.h"
#include "support/error.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

namespace fs = std::filesystem;

/// The reader of a pipe has left.
class ClosedPipe : public Error {
 public:
  using Error::Error;
};

/// N, if `path` is /dev/fd/N. Opening that anew would lose the stream's place in a file.
std::optional<int> descriptor_named(const fs::path& path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/dev/fd", ignored)) return std::nullopt;
  const std::string name = path.filename();
  int number = -1;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

/// Where the links at `path` lead, even if no file is there yet.
fs::path followed(fs::path path) {
  constexpr int kMostLinks = 40;
  for (int hop = 0; hop < kMostLinks && !descriptor_named(path); ++hop) {
    std::error_code no_link;
    const fs::path link = fs::read_symlink(path, no_link);
    if (no_link) break;
    path = path.parent_path() / link;
  }
  return path;
}

std::optional<int> stream_named(const std::string& path) {
  return path == "-" ? STDOUT_FILENO : descriptor_named(followed(path));
}

std::string remedy_for(int code) {
  switch (code) {
    case ENOENT:
    case ENOTDIR:
      return "its folder does not exist: create it first";
    case EISDIR:
      return "name a file inside that folder";
    case EACCES:
    case EPERM:
    case EROFS:
      return "the file and its folder must both be writable";
    case ENOSPC:
    case EDQUOT:
      return "free some space, or write to another disk";
    default:
      return "";
  }
}

/// Equal for all names of one regular file, or of one still to be made. Empty for anything else.
std::string file_identity(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) {
    return S_ISREG(status.st_mode) ? fmt::format("{}:{}", status.st_dev, status.st_ino) : "";
  }
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(followed(path), ignored), ignored);
}

}  // namespace

Output::Output(std::string path) : path_(std::move(path)) {
  if (path_.empty()) throw UsageError("the name of an output file is empty");
  if (const auto stream = stream_named(path_)) {
    // Only an inherited descriptor lacks this flag. The others are the program's own files.
    if (fcntl(*stream, F_GETFD) == FD_CLOEXEC) fail(EBADF);
    file_ = Descriptor(fcntl(*stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    if (!file_.is_open()) fail(errno);
  } else {
    open_path();
  }
  terminal_ = isatty(file_.number()) != 0;
}

Output::~Output() {
  if (file_.is_open() && !temporary_.empty()) unlink(temporary_.c_str());
}

void Output::open_path() {
  target_ = followed(path_);
  struct stat earlier {};
  if (stat(target_.c_str(), &earlier) != 0) {
    if (errno != ENOENT) fail(errno);
    open_temporary();
  } else if (S_ISREG(earlier.st_mode)) {
    // A rename would replace a read-only file too.
    if ((earlier.st_mode & 0222) == 0 || access(target_.c_str(), W_OK) != 0) fail(EACCES);
    open_temporary();
    // Not every user or file system can keep these.
    [[maybe_unused]] const int refused = fchown(file_.number(), earlier.st_uid, earlier.st_gid);
    fchmod(file_.number(), earlier.st_mode & 0777);
  } else {
    file_ = Descriptor(open(target_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
    if (!file_.is_open()) fail(errno);
  }
}

void Output::open_temporary() {
  std::random_device random;
  temporary_ = target_.parent_path() / fmt::format(".basisfit-{:08x}{:08x}", random(), random());
  remove_on_signal(temporary_);
  // A file without a name vanishes even after SIGKILL. Naming it later needs /proc.
  if (access("/proc/self/fd", F_OK) == 0)
    file_ = Descriptor(
        open((temporary_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  is_unnamed_ = file_.is_open();
  if (!is_unnamed_)
    file_ = Descriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file_.is_open()) fail(errno);
}

void Output::write(std::string_view bytes) {
  constexpr std::size_t kBufferSize = 1 << 16;
  if (buffer_.size() + bytes.size() < kBufferSize) {
    buffer_ += bytes;
  } else if (holds_) {
    std::string& piece = held_.emplace_back();
    piece.reserve(buffer_.size() + bytes.size());
    piece.append(buffer_).append(bytes);
    buffer_.clear();
  } else {
    flush();
    send(bytes);
  }
}

void Output::flush() {
  holds_ = false;
  for (const std::string& piece : std::exchange(held_, {})) send(piece);
  send(buffer_);
  buffer_.clear();
}

void Output::send(std::string_view bytes) {
  flush_messages();
  enforce_strict();
  if (!bytes.empty()) is_synced_ = false;
  if (terminal_) erase_status();
  if (!file_.write(bytes)) fail(errno);
}

void Output::sync() {
  flush();
  if (temporary_.empty() || std::exchange(is_synced_, true)) return;
  if (fsync(file_.number()) != 0 && errno != EINVAL) fail(errno);  // Not every file system can.
}

void Output::commit() {
  if (!file_.is_open()) return;
  sync();
  const std::string link = fmt::format("/proc/self/fd/{}", file_.number());
  if (is_unnamed_ &&
      linkat(AT_FDCWD, link.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
    fail(errno);
  if (file_.close() && (temporary_.empty() || rename(temporary_.c_str(), target_.c_str()) == 0))
    return;
  const int code = errno;
  if (!temporary_.empty()) unlink(temporary_.c_str());
  fail(code);
}

void Output::fail(int code) const {
  if (code == EPIPE) throw ClosedPipe("cannot write " + path_ + ": its reader has left");
  throw Error(fmt::format("cannot write {}: {}", path_ == "-" ? "standard output" : path_,
                          std::generic_category().message(code)),
              remedy_for(code));
}

void commit_and_print(const std::vector<Output*>& files,
                      const std::function<void(Output&)>& print) {
  Output standard("-");
  for (Output* file : files) file->sync();
  const auto on_closed_pipe = std::signal(SIGPIPE, SIG_IGN);
  bool has_reader = true;
  try {
    print(standard);
    standard.commit();
  } catch (const ClosedPipe&) {
    has_reader = false;
  }
  for (Output* file : files) file->commit();
  std::signal(SIGPIPE, on_closed_pipe);
  if (!has_reader) std::raise(SIGPIPE);
}

std::string extension_of(const fs::path& path) { return folded(path.extension().string()); }

void require_distinct(const std::vector<NamedOutput>& outputs,
                      const std::vector<std::string>& inputs) {
  struct Written {
    std::string name, identity;
    bool stream;
  };
  std::vector<Written> written{{"standard output", file_identity("/dev/stdout"), true}};
  for (const auto& [flag, path] : outputs) {
    if (path == "-") continue;
    const Written next{flag + " " + shell_word(path), file_identity(path),
                       stream_named(path).has_value()};
    for (const Written& other : written) {
      if (!next.identity.empty() && next.identity == other.identity &&
          !(next.stream && other.stream)) {
        throw UsageError(fmt::format("{} and {} are the same file", next.name, other.name),
                         "give each output a file of its own");
      }
    }
    written.push_back(next);
  }
  for (const std::string& input : inputs) {
    const std::string identity = file_identity(input == "-" ? "/dev/stdin" : input);
    for (const Written& output : written) {
      if (!identity.empty() && identity == output.identity) {
        throw UsageError(fmt::format("{} would overwrite {}", output.name,
                                     input == "-" ? "standard input" : "the input " + input),
                         "write to another file");
      }
    }
  }
}

}  // namespace basisfit
