#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "report/digest.h"
#include "support/error.h"
#include "support/messages.h"

namespace basisfit {

enum class Verbosity { quiet, normal, verbose };

/// Standard error: messages and, at a terminal, a progress bar. Listens for as long as it lives.
/// Unless it is verbose, it holds messages back until a flush or a bar, and joins those of a kind.
class Console : public Listener {
 public:
  using Clock = std::chrono::steady_clock;

  /// The bar appears once the work has lasted `patience`.
  explicit Console(Verbosity verbosity, Clock::duration patience = std::chrono::seconds(1));
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override;

  void message(Severity severity, std::string_view text) override;
  void progress(std::string_view unit, std::uint64_t done, std::uint64_t total) override;
  void end_progress() override;
  void flush() override;

 private:
  Digest digest_;
  Verbosity verbosity_;
  bool shows_bar_;
  Clock::time_point next_bar_;
};

/// `[=====     ]  50%  5 of 10 folds`, narrower than `columns`.
std::string progress_bar(std::string_view unit, std::uint64_t done, std::uint64_t total,
                         int columns);

/// basisfit: error: MESSAGE
///   hint: HINT
void print_error(const Error& error);

}  // namespace basisfit
