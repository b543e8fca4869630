#include "report/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "report/status_line.h"
#include "support/text.h"

namespace basisfit {
namespace {

std::string_view prefix_of(Severity severity) {
  if (severity == Severity::detail) return "basisfit: ";
  return severity == Severity::note ? "basisfit: note: " : "basisfit: warning: ";
}

/// Line breaks are the message's own; its later lines are indented, so that none can pass for
/// another message.
void print_message(std::string_view prefix, std::string_view text) {
  std::string lines(prefix);
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    lines += escaped(text.substr(0, end)) + "\n  ";
    text.remove_prefix(end + 1);
  }
  lines += escaped(text) + "\n";
  erase_status();
  std::fputs(lines.c_str(), stderr);
}

}  // namespace

Console::Console(Verbosity verbosity, Clock::duration patience)
    : verbosity_(verbosity),
      shows_bar_(verbosity != Verbosity::quiet && isatty(STDERR_FILENO) != 0),
      next_bar_(Clock::now() + patience) {
  set_listener(this);
}

Console::~Console() {
  set_listener(nullptr);
  Console::flush();
  erase_status();
}

void Console::message(Severity severity, std::string_view text) {
  if (verbosity_ == Verbosity::verbose) return print_message(prefix_of(severity), text);
  if (severity == Severity::warning ||
      (severity == Severity::note && verbosity_ == Verbosity::normal))
    digest_.add(severity, text);
}

void Console::flush() {
  for (const auto& [severity, text] : digest_.take()) print_message(prefix_of(severity), text);
}

void Console::progress(std::string_view unit, std::uint64_t done, std::uint64_t total) {
  if (Clock::now() < next_bar_) return;
  flush();
  if (!shows_bar_) return;
  next_bar_ = Clock::now() + std::chrono::milliseconds(100);
  show_status(progress_bar(unit, done, total, terminal_columns()));
}

void Console::end_progress() { erase_status(); }

std::string progress_bar(std::string_view unit, std::uint64_t done, std::uint64_t total,
                         int columns) {
  const bool bytes = unit == "bytes";
  const auto amount = [&](std::uint64_t count) {
    return bytes ? byte_size(static_cast<double>(count)) : std::to_string(count);
  };
  const std::string_view noun = bytes ? "read" : unit;
  std::string line = fmt::format("{} {}", amount(done), noun);
  if (total > 0) {
    const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
    const int width = std::clamp(columns - 36, 5, 30);
    line = fmt::format("[{:<{}}] {:3}%  {} of {} {}",
                       std::string(static_cast<std::size_t>(share * width), '='), width,
                       static_cast<int>(100 * share), amount(done), amount(total), noun);
  }
  return line.substr(0, columns - 1);  // A line that wraps cannot be erased.
}

void print_error(const Error& error) {
  print_message("basisfit: error: ", error.what());
  if (!error.hint().empty()) print_message("  hint: ", error.hint());
}

}  // namespace basisfit
