#include "report/plot/gnuplot.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "io/descriptor.h"
#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

[[noreturn]] void cannot_run(int code) {
  if (code == ENOENT) {
    throw Error(
        fmt::format("{} needs gnuplot, which is not installed", option::kPlot),
        fmt::format(
            "install it (sudo apt-get install gnuplot-nox), or write its script with {} FILE.gp",
            option::kPlot));
  }
  throw Error("cannot run gnuplot: " + std::generic_category().message(code));
}

/// Unlike a pipe, it never fills up or breaks.
Descriptor memory_file(std::string_view content = {}) {
  Descriptor file(memfd_create("gnuplot", MFD_CLOEXEC));
  if (!file.is_open() || !file.write(content)) cannot_run(errno);
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

std::string content_of(const Descriptor& file) {
  std::string content(lseek(file.number(), 0, SEEK_END), '\0');
  if (pread(file.number(), content.data(), content.size(), 0) != std::ssize(content)) {
    cannot_run(errno);
  }
  return content;
}

/// Whether gnuplot succeeded, with these as its standard input, output and error.
bool spawn_and_wait(const std::array<Descriptor, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int n = 0; n < 3; ++n) posix_spawn_file_actions_adddup2(&actions, streams[n].number(), n);
  std::string program = "gnuplot", flag = "--default-settings";
  const std::array<char*, 3> arguments{program.data(), flag.data(), nullptr};
  pid_t child = 0;
  const int code = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) cannot_run(code);

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace

std::string run_gnuplot(std::string_view script) {
  const std::array streams{memory_file(script), memory_file(), memory_file()};
  if (!spawn_and_wait(streams)) {
    std::string complaint = content_of(streams[2]);
    complaint.erase(complaint.find_last_not_of(" \n") + 1);
    complaint.erase(0, complaint.rfind('\n') + 1);
    throw Error(fmt::format("gnuplot failed: {}", trimmed(complaint)),
                fmt::format("{} FILE.gp writes the script that it was given", option::kPlot));
  }
  return content_of(streams[1]);
}

std::string gnuplot_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : escaped(text)) {
    if (c == '`' || c == '@') {  // These would start a shell or a macro.
      literal += fmt::format("\\{:o}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') literal += '\\';
    // The SVG driver takes "&#" for markup, unless an invisible joiner parts the two.
    if (c == '#' && literal.ends_with('&')) literal += "\u2060";
    literal += c;
  }
  return literal + '"';
}

}  // namespace basisfit
