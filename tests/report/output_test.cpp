#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "harness/heard.h"
#include "harness/scratch.h"
#include "report/output.h"
#include "report/pseudo_terminal.h"

namespace basisfit {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::KilledBySignal;

void save(const std::string& path, std::string_view text = "new") {
  Output output(path);
  output.write(text);
  output.commit();
}

std::string error_saving(const std::string& path) {
  return error_of([&] { save(path); });
}

long files_in(const Scratch& scratch) {
  return std::distance(fs::directory_iterator(scratch.folder()), {});
}

TEST(Output, ReplacesAFileOnlyOnCommit) {
  Scratch scratch;
  const std::string path = scratch.write("out", "old");
  {
    Output output(path);
    output.write("new");
    output.flush();
    EXPECT_EQ(scratch.read("out"), "old");
  }
  EXPECT_EQ(scratch.read("out"), "old");
  EXPECT_EQ(files_in(scratch), 1);
  save(path, std::string(200'000, 'x'));
  EXPECT_EQ(scratch.read("out"), std::string(200'000, 'x'));
  EXPECT_EQ(files_in(scratch), 1);
}

TEST(Output, KeepsPermissionsAndLinks) {
  Scratch scratch;
  const auto secret = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(scratch.write("real", "old"), secret);
  fs::create_symlink("real", scratch.path("link"));
  fs::create_symlink("absent", scratch.path("dangling"));
  save(scratch.path("link"));
  save(scratch.path("dangling"));
  EXPECT_TRUE(fs::is_symlink(scratch.path("link")));
  EXPECT_EQ(scratch.read("real"), "new");
  EXPECT_EQ(scratch.read("absent"), "new");
  EXPECT_EQ(fs::status(scratch.path("real")).permissions(), secret);
}

TEST(Output, ContinuesARedirectedStream) {
  Scratch scratch;
  const Descriptor file(open(scratch.write("log", "old ").c_str(), O_WRONLY | O_APPEND));
  {
    const Redirection redirection(STDOUT_FILENO, file.number());
    save("/dev/stdout", "a");
    save("-", "b");
  }
  save("/dev/fd/" + std::to_string(file.number()), "c");
  EXPECT_EQ(scratch.read("log"), "old abc");
}

TEST(Output, WritesToAFifoInPlace) {
  const Scratch scratch;
  const std::string path = scratch.path("fifo");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const Descriptor reader(open(path.c_str(), O_RDONLY | O_NONBLOCK));
  save(path);
  std::string received(3, ' ');
  EXPECT_EQ(read(reader.number(), received.data(), 3), 3);
  EXPECT_EQ(received, "new");
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST(Output, SaysWhyItCannotWrite) {
  Scratch scratch;
  fs::permissions(scratch.write("locked", "old"), fs::perms::owner_read);
  fs::create_symlink("loop", scratch.path("loop"));
  EXPECT_THAT(error_saving("/dev/full"), HasSubstr("/dev/full: No space left"));
  EXPECT_THAT(error_saving(scratch.path("no/such")), HasSubstr("folder does not exist"));
  EXPECT_THAT(error_saving(scratch.folder()), HasSubstr("Is a directory"));
  EXPECT_THAT(error_saving(scratch.path("locked")), HasSubstr("writable"));
  EXPECT_THAT(error_saving(scratch.path("loop")), HasSubstr("symbolic links"));
  EXPECT_EQ(scratch.read("locked"), "old");
  EXPECT_EQ(files_in(scratch), 2);
}

TEST(OutputDeathTest, SignalsLeaveNoTemporaryFile) {
  Scratch scratch;
  const std::string path = scratch.write("out", "old");
  const auto interrupted = [&](int signal) {
    std::signal(signal, SIG_DFL);
    handle_signals();
    const Output output(path);
    std::raise(signal);
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    EXPECT_EXIT(interrupted(signal), KilledBySignal(signal), "^$");
  }
  EXPECT_EQ(files_in(scratch), 1);
  EXPECT_EQ(scratch.read("out"), "old");
}

TEST(OutputDeathTest, AClosedPipeIsSilent) {
  const Scratch scratch;
  const auto write_to_closed_pipe = [&] {
    std::signal(SIGPIPE, SIG_IGN);
    handle_signals();
    const Output unfinished(scratch.path("out"));
    std::array<int, 2> ends{};
    if (pipe(ends.data()) == 0 && close(ends[0]) == 0) save("/dev/fd/" + std::to_string(ends[1]));
  };
  EXPECT_EXIT(write_to_closed_pipe(), KilledBySignal(SIGPIPE), "^$");
  EXPECT_EQ(files_in(scratch), 0);
}

TEST(OutputDeathTest, AFailedWriteLeavesTheEarlierFile) {
  Scratch scratch;
  const std::string path = scratch.write("out", "old");
  const auto write_past_limit = [&] {
    handle_signals();
    const rlimit one_byte{1, 1};
    setrlimit(RLIMIT_FSIZE, &one_byte);
    _exit(error_saving(path).find("too large") != std::string::npos ? 0 : 1);
  };
  EXPECT_EXIT(write_past_limit(), testing::ExitedWithCode(0), "");
  EXPECT_EQ(scratch.read("out"), "old");
  EXPECT_EQ(files_in(scratch), 1);
}

TEST(RequireDistinct, KnowsAFileUnderAnyName) {
  Scratch scratch;
  const std::string data = scratch.write("data", "x");
  fs::create_hard_link(data, scratch.path("hard"));
  fs::create_symlink(data, scratch.path("soft"));
  for (const char* name : {"data", "./data", "hard", "soft"}) {
    EXPECT_THROW(require_distinct({{"--save-model", scratch.path(name)}}, {data}), UsageError);
  }
  EXPECT_THAT(
      error_of([&] {
        require_distinct({{"--a", scratch.path("new")}, {"--b", scratch.path("./new")}}, {});
      }),
      testing::AllOf(HasSubstr("--a"), HasSubstr("--b")));
  EXPECT_NO_THROW(require_distinct(
      {{"--a", "/dev/null"}, {"--b", "/dev/null"}, {"--c", scratch.path("new")}}, {data}));
}

TEST(RequireDistinct, SeesThroughRedirections) {
  Scratch scratch;
  const std::string data = scratch.write("data", "x");
  const Descriptor file(open(data.c_str(), O_RDWR));
  const auto verdict = [&](int stream, const std::vector<NamedOutput>& outputs,
                           const std::vector<std::string>& inputs) {
    const Redirection redirection(stream, file.number());
    return error_of([&] { require_distinct(outputs, inputs); });
  };
  EXPECT_THAT(verdict(STDIN_FILENO, {{"--a", data}}, {"-"}), HasSubstr("standard input"));
  EXPECT_THAT(verdict(STDOUT_FILENO, {}, {data}), HasSubstr("standard output"));
  EXPECT_THAT(verdict(STDOUT_FILENO, {{"--a", data}}, {}), HasSubstr("same file"));
  EXPECT_EQ(verdict(STDOUT_FILENO, {{"--a", "/dev/stdout"}}, {}), "no error");
}

}  // namespace
}  // namespace basisfit
