#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/option.h"

namespace basisfit {

enum class Severity { detail, note, warning };

/// Receives what the library has to say, one call at a time.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void message(Severity severity, std::string_view text) = 0;
  /// `total` is 0 where it is not known. The unit is "bytes" or a plural noun.
  virtual void progress(std::string_view unit, std::uint64_t done, std::uint64_t total) = 0;
  virtual void end_progress() = 0;
  /// Shows the messages that it has held back.
  virtual void flush() {}
};

/// Sends messages to `listener`, or nowhere if it is null.
void set_listener(Listener* listener);

// A text is passed on once, however many passes over the data repeat it.
void detail(const std::string& text);
void note(const std::string& text);
void warn(const std::string& text);

/// Before anything else is written, so that messages keep their place.
void flush_messages();

/// What a computation has said. It comes back with the results, so that one fit of many can be
/// named, and work that is redone can be dropped together with its warnings.
class Messages {
 public:
  using Entry = std::pair<Severity, std::string>;

  /// Runs `work`, and keeps the notes and warnings of its thread. If it throws, it passes them on.
  void capture(const std::function<void()>& work);

  /// Passes them on, with `name` before each unless that is empty.
  void tell(const std::string& name = {}) const;

  [[nodiscard]] const std::vector<Entry>& all() const { return all_; }

 private:
  std::vector<Entry> all_;
};

/// Runs `work` without the details and the progress of its thread, as one of many at a time.
void quietly(const std::function<void()>& work);

/// In strict mode, a warning fails the run. It still goes on until it would write something, so
/// that the user sees every warning up to there.
void set_strict(bool strict);

/// An error in strict mode, if there has been a warning.
void enforce_strict();

/// A stretch of work that reports how far it is. Any thread may advance it.
class Progress {
 public:
  Progress(std::string_view unit, std::uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(std::uint64_t amount = 1);

 private:
  std::string unit_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  bool is_shown_;
};

/// Reports, as a detail, how long its scope took.
class Phase {
 public:
  explicit Phase(std::string_view name) : name_(name) {}
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  ~Phase();

 private:
  std::string name_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace basisfit
