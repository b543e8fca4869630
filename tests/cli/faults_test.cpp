#include <fcntl.h>

#include <csignal>

#include "io/descriptor.h"
#include "shell.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Cli, BadDataLeavesEarlierFilesWhole) {
  write("m.json", "earlier");
  write("d.csv", "x,y\n1,2\n2,3\n3 kg,5\n4,4\n");
  expect_refusal("basisfit fit d.csv --save-model m.json --save-weights w.csv", 1, "d.csv:4");
  expect_refusal("basisfit fit data --save-model m.json", 1, "folder");
  expect_refusal("gzip < data/diabetes.csv | head -c 900 | basisfit fit --save-model m.json", 1,
                 "gzip");
  EXPECT_EQ(read("m.json"), "earlier");
  EXPECT_THAT(files(), ElementsAre("d.csv", "m.json"));
}

TEST_F(Cli, AFullDiskReplacesNoFile) {
  write("m.json", "earlier");
  expect_refusal("basisfit fit data/sine.csv --save-model m.json --save-stats /dev/full", 1,
                 "space");
  expect_refusal("basisfit fit data/sine.csv --save-model m.json > /dev/full", 1,
                 "standard output");
  EXPECT_EQ(read("m.json"), "earlier");
  EXPECT_THAT(files(), ElementsAre("m.json"));
}

TEST_F(Cli, AnOutputNeverReplacesAnInput) {
  ok("cp data/sine.csv d.csv; ln -s d.csv link.csv");
  expect_refusal("basisfit fit d.csv --save-predictions link.csv", 2, "--save-predictions");
  expect_refusal("basisfit fit data/sine.csv --test d.csv --save-stats ./d.csv", 2, "d.csv");
  expect_refusal("basisfit summarize -o d.csv < d.csv", 2, "d.csv");
  EXPECT_EQ(read("d.csv"), read("data/sine.csv"));
}

TEST_F(Cli, AClosedPipeIsSilentAndLosesNoFile) {
  write_large("d.csv");
  const Ran ran = shell("basisfit fit d.csv --print predictions --save-model m.json | head -n 1");
  EXPECT_EQ(ran.out, "a,b,g,y,prediction,residual\n");
  EXPECT_EQ(ran.err, "");
  EXPECT_THAT(files(), ElementsAre("d.csv", "m.json"));
}

TEST_F(Cli, ASignalLeavesNoTemporaryFile) {
  ok("mkfifo in");
  const Descriptor unnamed(open(path("").c_str(), O_WRONLY | O_TMPFILE, 0600));
  for (const int signal : {SIGINT, SIGKILL}) {
    if (signal == SIGKILL && !unnamed.is_open()) continue;  // This file system cannot.
    // Opening the pipe waits for its reader, which has opened its outputs by then.
    const Ran ran = shell(fmt::format(
        "set -m; basisfit fit in --save-model m.json & exec 3>in; kill -{} $!; wait $!", signal));
    EXPECT_EQ(ran.status, 128 + signal);
    EXPECT_THAT(files(), ElementsAre("in"));
  }
}

TEST_F(Cli, StreamsServeAsFiles) {
  const std::string expected = ok("basisfit fit data/sine.csv --print stats").out;
  EXPECT_EQ(ok("basisfit fit <(cat data/sine.csv) --save-stats -").out, expected);
  EXPECT_THAT(ok("basisfit fit data/sine.csv --save-stats /dev/stdout").out, HasSubstr(expected));
  ok("basisfit fit data/sine.csv --save-stats >(cat > s.csv); wait $!");
  EXPECT_EQ(read("s.csv"), expected);
  EXPECT_EQ(
      ok("basisfit fit data/sine.csv --save-model - | basisfit predict - --grid 5").lines().size(),
      6);
}

TEST_F(Cli, AClosedStreamIsNeverTakenByAFile) {
  const std::string fit = "basisfit fit data/sine.csv --verbose --save-model ";
  const std::string weights = ok(fit + "open.json").out;
  for (const std::string closed : {"2>&-", "<&-", "<&- 2>&-"}) {
    EXPECT_EQ(ok(fmt::format("{}m.json {}", fit, closed)).out, weights) << closed;
    EXPECT_EQ(read("m.json"), read("open.json")) << closed;
  }
  expect_refusal(fit + "m.json >&-", 1, "standard output");
  EXPECT_EQ(read("m.json"), read("open.json"));
  expect_refusal("basisfit fit --save-model m.json <&-", 1, "standard input");
  expect_refusal("basisfit fit data/sine.csv --save-weights w.csv --save-stats /dev/fd/3 3>&-", 1,
                 "/dev/fd/3");
}

TEST_F(Cli, ALimitOnVirtualMemoryIsMetOrRefused) {
  if (BASISFIT_SANITIZED) GTEST_SKIP() << "the address sanitizer maps terabytes";
  const std::string fit = "; timeout 60 basisfit fit data/diabetes.csv --solver ridge --basis poly";
  const std::string weights = ok("true" + fit).out;
  for (const std::string limit : {"-v 500000", "-v 1500000", "-d 400000"}) {
    EXPECT_EQ(ok(fmt::format("ulimit {}{}", limit, fit)).out, weights) << limit;
  }
  // OpenBLAS needs room for one buffer of 128 MiB or for two, depending on its release.
  for (const std::string limit :
       {"-v 140000", "-v 200000", "-v 250000", "-d 100000", "-d 200000"}) {
    const Ran ran = shell(fmt::format("ulimit {}{}", limit, fit));
    const bool refused = ran.status == 1 && ran.err.find("ulimit -v") != std::string::npos;
    EXPECT_TRUE(refused || ran.out == weights) << limit << "\n" << ran.err;
  }
  expect_refusal("ulimit -v 500000" + fit + " --degree 8", 1, "--memory");
}

TEST_F(Cli, ABadModelIsNamed) {
  ok("basisfit fit data/sine.csv --save-model m.json; head -c 200 m.json > cut.json;"
     "sed 's/\"version\": 3/\"version\": 99/' m.json > new.json");
  expect_refusal("basisfit predict cut.json data/sine.csv", 1, "cut.json");
  expect_refusal("basisfit predict new.json data/sine.csv", 1, "version");
  expect_refusal("basisfit predict data/sine.csv m.json", 1, "before the data");
}

TEST_F(Cli, AJobPastALimitIsRefusedWithAWayOut) {
  const std::string fit = "basisfit fit data/diabetes.csv --basis poly ";
  expect_refusal(fit + "--degree 30", 1, "--no-interactions");
  expect_refusal(fit + "--degree 6 --memory 20M", 1, "--memory");
}

}  // namespace
}  // namespace basisfit
