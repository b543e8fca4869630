#include <gmock/gmock.h>

#include "report/console.h"
#include "report/pseudo_terminal.h"

namespace basisfit {
namespace {

constexpr std::chrono::seconds kAtOnce{0};

void say_everything(Verbosity verbosity, Console::Clock::duration patience) {
  const Console console(verbosity, patience);
  Progress progress("folds", 10);
  progress.advance(5);
  detail("d");
  note("n");
  warn("w");
}

std::string said_to_a_file(Verbosity verbosity) {
  testing::internal::CaptureStderr();
  say_everything(verbosity, kAtOnce);
  return testing::internal::GetCapturedStderr();
}

std::string said_to_a_terminal(Verbosity verbosity, Console::Clock::duration patience) {
  const PseudoTerminal terminal;
  const Redirection redirection(STDERR_FILENO, terminal.number());
  say_everything(verbosity, patience);
  return terminal.shown();
}

TEST(Console, FiltersByVerbosityAndSendsNoBarToAFile) {
  EXPECT_EQ(said_to_a_file(Verbosity::quiet), "basisfit: warning: w\n");
  EXPECT_EQ(said_to_a_file(Verbosity::normal), "basisfit: note: n\nbasisfit: warning: w\n");
  EXPECT_EQ(said_to_a_file(Verbosity::verbose),
            "basisfit: d\nbasisfit: note: n\nbasisfit: warning: w\n");
}

TEST(Console, ErasesTheBarBeforeAMessage) {
  EXPECT_THAT(
      said_to_a_terminal(Verbosity::normal, kAtOnce),
      testing::EndsWith("5 of 10 folds\x1b[K\r\x1b[Kbasisfit: note: n\nbasisfit: warning: w\n"));
}

TEST(Console, ShowsNoBarWhenQuietOrQuick) {
  EXPECT_EQ(said_to_a_terminal(Verbosity::quiet, kAtOnce), "basisfit: warning: w\n");
  EXPECT_EQ(said_to_a_terminal(Verbosity::normal, std::chrono::hours(1)),
            said_to_a_file(Verbosity::normal));
}

TEST(Console, EscapesControlCharacters) {
  testing::internal::CaptureStderr();
  print_error(Error("a\x1b[2J\rb", "try\athis"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "basisfit: error: a\\x1b[2J\\x0db\n  hint: try\\x07this\n");
}

TEST(ProgressBar, FitsTheTerminal) {
  EXPECT_EQ(progress_bar("folds", 5, 10, 46), "[=====     ]  50%  5 of 10 folds");
  EXPECT_EQ(progress_bar("bytes", 3 << 20, 0, 80), "3.0 MiB read");
  EXPECT_EQ(progress_bar("bytes", 900, 800, 20).size(), 19U);
}

}  // namespace
}  // namespace basisfit
