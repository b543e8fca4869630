#include "support/messages.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <utility>

#include "support/error.h"

namespace basisfit {
namespace {

struct Channel {
  std::mutex mutex;
  Listener* listener = nullptr;
  std::set<std::string> said;
  std::atomic<bool> strict = false;
  std::atomic<bool> warned = false;
};

Channel& channel() {
  static Channel instance;
  return instance;
}

/// Where this thread's messages go, and where they would go without it.
struct Capture {
  std::vector<Messages::Entry>& entries;
  Capture* outer;
};

thread_local Capture* innermost = nullptr;
thread_local bool is_quiet = false;

/// Sets a variable for as long as it lives.
template <class Value>
struct Scoped {
  Scoped(Value& its_variable, Value value)
      : variable(its_variable), before(std::exchange(variable, value)) {}
  ~Scoped() { variable = before; }

  Value& variable;
  Value before;
};

void say(Severity severity, const std::string& text) {
  const Messages::Entry entry(severity, text);
  for (const Capture* capture = innermost; capture != nullptr; capture = capture->outer) {
    if (std::ranges::count(capture->entries, entry) > 0) return;
  }
  const std::scoped_lock lock(channel().mutex);
  if (channel().said.contains(text)) return;
  if (innermost != nullptr && severity != Severity::detail)
    return innermost->entries.push_back(entry);
  if (severity == Severity::warning) channel().warned = true;
  if (channel().listener == nullptr) return;
  channel().said.insert(text);
  channel().listener->message(severity, text);
}

}  // namespace

void set_listener(Listener* listener) {
  const std::scoped_lock lock(channel().mutex);
  channel().listener = listener;
  channel().said.clear();
}

void detail(const std::string& text) {
  if (!is_quiet) say(Severity::detail, text);
}

void note(const std::string& text) { say(Severity::note, text); }

void warn(const std::string& text) { say(Severity::warning, text); }

void flush_messages() {
  const std::scoped_lock lock(channel().mutex);
  if (channel().listener != nullptr) channel().listener->flush();
}

void Messages::capture(const std::function<void()>& work) {
  Capture capture{all_, innermost};
  try {
    const Scoped<Capture*> scope(innermost, &capture);
    work();
  } catch (...) {
    tell();
    throw;
  }
}

void Messages::tell(const std::string& name) const {
  for (const auto& [severity, text] : all_)
    say(severity, name.empty() ? text : fmt::format("{}: {}", name, text));
}

void quietly(const std::function<void()>& work) {
  const Scoped<bool> scope(is_quiet, true);
  work();
}

void set_strict(bool strict) {
  channel().strict = strict;
  channel().warned = false;
}

void enforce_strict() {
  if (!channel().strict || !channel().warned) return;
  throw Error(
      fmt::format("{} makes a warning an error, so nothing was saved", option::kStrict),
      fmt::format("remove the cause of each warning above, or leave out {}", option::kStrict));
}

Progress::Progress(std::string_view unit, std::uint64_t total)
    : unit_(unit), total_(total), is_shown_(!is_quiet) {}

void Progress::advance(std::uint64_t amount) {
  if (!is_shown_) return;
  const std::scoped_lock lock(channel().mutex);
  done_ += amount;
  if (channel().listener != nullptr) channel().listener->progress(unit_, done_, total_);
}

Progress::~Progress() {
  if (!is_shown_) return;
  const std::scoped_lock lock(channel().mutex);
  if (channel().listener != nullptr) channel().listener->end_progress();
}

Phase::~Phase() {
  if (is_quiet) return;
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
  detail(fmt::format("{}: {:.4f} s", name_, taken.count()));
}

}  // namespace basisfit
