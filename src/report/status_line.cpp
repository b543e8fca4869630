#include "report/status_line.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <string>

namespace basisfit {
namespace {

std::atomic<bool> status_shown = false;

void replace_line(std::string_view codes) {
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, codes.data(), codes.size());
}

}  // namespace

void show_status(std::string_view text) {
  status_shown = true;
  replace_line(std::string("\r").append(text).append("\x1b[K"));
}

void erase_status() {
  if (status_shown.exchange(false)) replace_line("\r\x1b[K");
}

int terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace basisfit
