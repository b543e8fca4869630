#include "report/signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <tuple>

#include "report/status_line.h"
#include "support/memory.h"
#include "support/option.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// A list that only grows, so that a handler on any thread can walk it without a lock.
struct UnfinishedFile {
  std::string path;
  const UnfinishedFile* next;
};
std::atomic<const UnfinishedFile*> unfinished_files = nullptr;

void clean_up() {
  for (const UnfinishedFile* file = unfinished_files; file != nullptr; file = file->next) {
    ::unlink(file->path.c_str());
  }
  erase_status();
}

void clean_up_and_die(int signal) {
  clean_up();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  _exit(128 + signal);  // A container's first process survives its own signals.
}

}  // namespace

void handle_signals() {
  struct sigaction action {};
  action.sa_handler = clean_up_and_die;
  action.sa_flags = SA_NODEFER;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU}) {
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);  // as under nohup
  }
  sigaction(SIGPIPE, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // A file past `ulimit -f` is then a write error like any other.
}

void remove_on_signal(const std::string& path) {
  auto* file = new UnfinishedFile{path, unfinished_files};
  while (!unfinished_files.compare_exchange_weak(file->next, file)) {
  }
}

void stop_at_memory_limit() {
  static std::string message;
  message = fmt::format(
      "basisfit: error: the job needs more memory than the limit of {}\n"
      "  hint: use fewer terms, levels, groups or threads, or raise the limit with {}\n",
      byte_size(memory_limit()), option::kMemory);
  enforce_memory_limit([] {
    static std::mutex only_once;
    only_once.lock();
    clean_up();
    std::ignore = ::write(STDERR_FILENO, message.data(), message.size());
    _exit(1);
  });
}

}  // namespace basisfit
