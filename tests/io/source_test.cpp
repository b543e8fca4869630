#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "harness/fed_pipe.h"
#include "harness/heard.h"
#include "harness/scratch.h"
#include "io/descriptor.h"
#include "io/source.h"

namespace basisfit {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Tiny files are read only once.
const std::string kPadding(5000, 'y');

TEST(Source, ThatChangesIsAnError) {
  Scratch scratch;
  Source source(scratch.write("d", kPadding + "1"));
  scratch.write("d", kPadding + "12");
  EXPECT_THAT(error_of([&] { source.head(9); }), HasSubstr("changed while"));
}

TEST(Source, ReadsALongPipeTwice) {
  std::string text;
  while (text.size() < (9 << 20)) text += "0123456";
  const FedPipe pipe(text);
  Source source(pipe.path());
  EXPECT_TRUE(source.head(text.size() + 1) == text);
  EXPECT_TRUE(source.head(text.size() + 1) == text);
}

TEST(Source, MissesTheCopyOfAPipeOnlyIfItIsNeeded) {
  const std::string text(9 << 20, '7');
  const FedPipe pipe(text);
  Source source(pipe.path());
  const std::string usual = std::filesystem::temp_directory_path();
  setenv("TMPDIR", "/dev/null/absent", 1);
  EXPECT_EQ(source.head(text.size()).size(), text.size());
  setenv("TMPDIR", usual.c_str(), 1);
  EXPECT_THAT(error_of([&] { source.head(text.size()); }),
              AllOf(HasSubstr("read twice"), HasSubstr("TMPDIR")));
}

TEST(Source, ThatIsReplacedByAFileOfEqualSizeIsAnError) {
  Scratch scratch;
  const std::string path = scratch.write("d", kPadding + "1");
  const auto written = std::filesystem::last_write_time(path);
  Source source(path);
  scratch.write("d", kPadding + "2");
  std::filesystem::last_write_time(path, written + std::chrono::milliseconds(1));
  EXPECT_THAT(error_of([&] { source.head(9); }), HasSubstr("changed while"));
  std::filesystem::rename(scratch.write("other", kPadding + "3"), path);
  std::filesystem::last_write_time(path, written);
  EXPECT_THAT(error_of([&] { source.head(9); }), HasSubstr("changed while"));
}

TEST(Descriptor, WaitsForANonBlockingPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_NONBLOCK), 0);
  const Descriptor reader(ends[0]);
  const std::string text(1 << 20, 'a');  // More than a pipe holds, so that both ends must wait.
  const std::jthread writer([&] { EXPECT_TRUE(Descriptor(ends[1]).write(text)); });
  std::string buffer(text.size() + 1, '\0');
  EXPECT_EQ(reader.read(buffer), text.size());
}

}  // namespace
}  // namespace basisfit
