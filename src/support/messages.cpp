#include "support/messages.h"

#include <fmt/format.h>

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

thread_local Messages* captured = nullptr;

void say(Severity severity, const std::string& text) {
  const std::scoped_lock lock(channel().mutex);
  if (channel().listener != nullptr && channel().said.insert(text).second) {
    channel().listener->message(severity, text);
  }
}

}  // namespace

void set_listener(Listener* listener) {
  const std::scoped_lock lock(channel().mutex);
  channel().listener = listener;
  channel().said.clear();
}

void detail(const std::string& text) {
  if (captured == nullptr) say(Severity::detail, text);
}

void note(const std::string& text) {
  if (captured != nullptr) return captured->note(text);
  say(Severity::note, text);
}

void warn(const std::string& text) {
  if (captured != nullptr) return captured->warn(text);
  channel().warned = true;
  say(Severity::warning, text);
}

Capture::Capture(Messages& messages) : outer_(std::exchange(captured, &messages)) {}
Capture::~Capture() { captured = outer_; }

void set_strict(bool strict) {
  channel().strict = strict;
  channel().warned = false;
}

bool is_strict() { return channel().strict; }

void enforce_strict() {
  if (!channel().strict || !channel().warned) return;
  throw Error("--strict makes a warning an error, so nothing was saved",
              "remove the cause of each warning above, or leave out --strict");
}

void Messages::append(const Messages& others, const std::string& name) {
  for (const auto& [severity, text] : others.all_) {
    all_.emplace_back(severity, name.empty() ? text : fmt::format("{}: {}", name, text));
  }
}

void Messages::tell() const {
  for (const auto& [severity, text] : all_) {
    (severity == Severity::warning ? basisfit::warn : basisfit::note)(text);
  }
}

Progress::Progress(std::string_view unit, std::uint64_t total)
    : unit_(unit), total_(total), is_shown_(captured == nullptr) {}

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
  if (captured != nullptr) return;
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
  detail(fmt::format("{}: {:.4f} s", name_, taken.count()));
}

}  // namespace basisfit
