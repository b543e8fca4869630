#pragma once

#include <string>

#include "support/error.h"
#include "support/messages.h"

namespace basisfit {

/// Records notes and warnings for as long as it lives.
class Heard : public Listener {
 public:
  Heard() { set_listener(this); }
  ~Heard() override { set_listener(nullptr); }

  void message(Severity severity, std::string_view text) override {
    std::string& log =
        severity == Severity::warning ? warnings : (severity == Severity::note ? notes : details);
    log.append(text).append("\n");
  }
  void progress(std::string_view, std::uint64_t, std::uint64_t) override {}
  void end_progress() override {}

  std::string details, notes, warnings;
};

/// The message and hint of the error that `action` throws, or "no error".
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return std::string(error.what()) + "\n" + error.hint();
  }
  return "no error";
}

}  // namespace basisfit
