#pragma once

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>

#include "io/descriptor.h"

namespace basisfit {

/// A terminal whose bytes a test can read back.
class PseudoTerminal {
 public:
  PseudoTerminal() : reader_(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK)) {
    unlockpt(reader_.number());
    writer_ = Descriptor(open(path().c_str(), O_RDWR | O_NOCTTY));
    termios settings{};
    cfmakeraw(&settings);
    tcsetattr(writer_.number(), TCSANOW, &settings);
  }

  [[nodiscard]] std::string path() const { return ptsname(reader_.number()); }
  [[nodiscard]] int number() const { return writer_.number(); }

  [[nodiscard]] std::string shown() const {
    std::string text;
    std::array<char, 4096> bytes{};
    for (ssize_t count = 0; (count = read(reader_.number(), bytes.data(), bytes.size())) > 0;) {
      text.append(bytes.data(), count);
    }
    return text;
  }

 private:
  Descriptor reader_, writer_;
};

/// Points a standard stream at another open file for as long as it lives.
class Redirection {
 public:
  Redirection(int stream, int to) : stream_(stream), saved_(dup(stream)) { dup2(to, stream); }
  ~Redirection() { dup2(saved_.number(), stream_); }

 private:
  int stream_;
  Descriptor saved_;
};

}  // namespace basisfit
