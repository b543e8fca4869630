#include "io/descriptor.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

namespace basisfit {

bool Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {  // The parent left the pipe non-blocking.
      pollfd writable{number_, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool Descriptor::close() { return !is_open() || ::close(std::exchange(number_, -1)) == 0; }

}  // namespace basisfit
