#include "io/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace basisfit {

std::optional<std::size_t> Descriptor::read(std::span<char> buffer,
                                            std::optional<std::uint64_t> offset) const {
  std::size_t done = 0;
  while (done < buffer.size()) {
    const std::span<char> rest = buffer.subspan(done);
    const ssize_t count = offset ? pread(number_, rest.data(), rest.size(), off_t(*offset + done))
                                 : ::read(number_, rest.data(), rest.size());
    if (count == 0) break;
    if (count < 0 && !can_retry(POLLIN)) return std::nullopt;
    if (count > 0) done += count;
  }
  return done;
}

bool Descriptor::write(std::string_view bytes, std::optional<std::uint64_t> offset) const {
  while (!bytes.empty()) {
    const ssize_t count = offset ? pwrite(number_, bytes.data(), bytes.size(), off_t(*offset))
                                 : ::write(number_, bytes.data(), bytes.size());
    if (count < 0 && !can_retry(POLLOUT)) return false;
    if (count > 0) bytes.remove_prefix(count);
    if (count > 0 && offset) *offset += count;
  }
  return true;
}

/// A parent may have left a pipe non-blocking. Then this waits for `event`.
bool Descriptor::can_retry(short event) const {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd ready{number_, event, 0};
  poll(&ready, 1, -1);
  return true;
}

bool Descriptor::close() { return !is_open() || ::close(std::exchange(number_, -1)) == 0; }

std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

Descriptor temporary_file() {
  std::string path = temporary_folder() + "/basisfit-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (file.is_open()) unlink(path.c_str());
  return file;
}

}  // namespace basisfit
