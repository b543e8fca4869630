#include <cblas.h>
#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <map>
#include <random>
#include <sstream>

#include "harness/heard.h"
#include "harness/scratch.h"
#include "support/blas.h"
#include "support/key_index.h"
#include "support/machine.h"
#include "support/memory.h"
#include "support/precise.h"
#include "support/random.h"
#include "support/text.h"
#include "support/text_index.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using Names = std::vector<std::string>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

TEST(Text, SplitsAndTrims) {
  EXPECT_THAT(split_list(" a,\tb c ,,"), ElementsAre("a", "b c", "", ""));
  EXPECT_THAT(split_list("1:2", ':'), ElementsAre("1", "2"));
}

TEST(Text, ReadsOnlyWholeNumbers) {
  EXPECT_EQ(typed_number(" +2e3 "), 2000);
  EXPECT_EQ(typed_number("-.5"), -0.5);
  EXPECT_EQ(typed_number("010"), 10);
  EXPECT_EQ(typed_number("inf"), kInfinity);
  for (const char* text : {"", "+", "+-1", "++1", "1x", "1,5", "0x10", "nan", "1e999"}) {
    EXPECT_EQ(typed_number(text), std::nullopt) << text;
  }
}

TEST(Text, ComparesUnicodeByItsLook) {
  EXPECT_EQ(composed("e\u0301"), "\u00e9");
  EXPECT_EQ(folded("Stra\u00dfe"), folded("STRASSE"));
  EXPECT_EQ(folded("\xff"), "\xff");
  EXPECT_TRUE(is_utf8("\u65e5\u672c"));
  EXPECT_FALSE(is_utf8("caf\xe9"));
  EXPECT_FALSE(is_utf8("\xed\xa0\x80"));  // A surrogate.
  EXPECT_EQ(display_width("a\u65e5e\u0301"), 4);
}

TEST(Text, ShowsControlCharactersHarmlessly) {
  EXPECT_EQ(escaped("a\x1b[2J\n\t\xff\u00e9"), "a\\x1b[2J\\n\\t\\xff\u00e9");
  EXPECT_EQ(escaped("\xc2\x9b"), "\\xc2\\x9b");
  EXPECT_EQ(escaped(std::string(1, '\0')), "\\x00");
}

TEST(Text, CutsLongTextBetweenCharacters) {
  std::string text;
  for (int i = 0; i < 500; ++i) text += "\u65e5";
  EXPECT_EQ(in_quotes(text), '"' + text.substr(0, 102) + "…\"");
  EXPECT_EQ(in_quotes("short"), "\"short\"");
}

TEST(Text, QuotesForTheShell) {
  EXPECT_EQ(shell_word("a-1.csv"), "a-1.csv");
  EXPECT_EQ(shell_word(""), "''");
  EXPECT_EQ(shell_word("it's $x"), "'it'\\''s $x'");
}

TEST(Text, ListsAndCounts) {
  EXPECT_EQ(listed(Names{"a", "b", "c"}, 2), "\"a\", \"b\" and 1 more");
  EXPECT_EQ(counted(1, "row"), "1 row");
  EXPECT_EQ(counted(0, "row"), "0 rows");
  EXPECT_EQ(byte_size(12), "12 bytes");
  EXPECT_EQ(byte_size(1.5 * 0x1p30), "1.5 GiB");
}

TEST(Text, SuggestsOnlyNearNames) {
  const Names names{"area", "price_usd", "x1", "x2"};
  EXPECT_EQ(suggestion("Arae", names), "did you mean \"area\"?");
  EXPECT_EQ(suggestion("usd", names), "did you mean \"price_usd\"?");
  EXPECT_EQ(suggestion("x3", names), "did you mean \"x1\" or \"x2\"?");
  EXPECT_EQ(suggestion("weight", names), "");
  const std::string huge(1 << 20, 'a');
  EXPECT_EQ(suggestion(huge, Names{huge + "b"}), "");
}

TEST(Messages, ComeBackWithTheirWorkUnlessItFails) {
  const Heard heard;
  Messages kept, lost;
  warn("known");
  kept.capture([] {
    warn("known");
    warn("new");
  });
  EXPECT_EQ(heard.warnings, "known\n");
  kept.tell("fit 2");
  const auto fail = [] {
    warn("the cause");
    throw Error("failed");
  };
  EXPECT_THROW(lost.capture(fail), Error);
  EXPECT_EQ(heard.warnings, "known\nfit 2: new\nthe cause\n");
}

TEST(Messages, SaysEachTextOnce) {
  const Heard heard;
  warn("twice");
  warn("twice");
  note("once");
  EXPECT_EQ(heard.warnings, "twice\n");
  EXPECT_EQ(heard.notes, "once\n");
}

ContainerLimits limits_under(const Scratch& mount, const std::string& membership) {
  std::istringstream lines(membership);
  return container_limits(mount.folder(), lines);
}

TEST(Machine, TakesTheTightestLimitUpTheHierarchy) {
  Scratch mount;
  mount.write("cpu.max", "400000 100000\n");
  mount.write("a/cpu.max", "150000 100000\n");
  mount.write("a/memory.max", "1000\n");
  mount.write("a/b/cpu.max", "max 100000\n");
  mount.write("a/b/memory.max", "max\n");
  const ContainerLimits limits = limits_under(mount, "0::/a/b\n");
  EXPECT_EQ(limits.cpus, 1.5);
  EXPECT_EQ(limits.bytes, 1000);
}

TEST(Machine, ReadsNestedVersionOneGroups) {
  const std::string membership = "5:cpuset:/c\n4:memory:/a/b:1\n2:cpu,cpuacct:/c/d\n0::/\n";
  Scratch mount;
  EXPECT_EQ(limits_under(mount, membership).cpus, kInfinity);
  EXPECT_EQ(limits_under(mount, membership).bytes, kInfinity);
  mount.write("cpu/cpu.cfs_period_us", "100000\n");
  mount.write("cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(limits_under(mount, membership).cpus, kInfinity);
  mount.write("cpu/c/cpu.cfs_period_us", "100000\n");
  mount.write("cpu/c/cpu.cfs_quota_us", "200000\n");
  mount.write("memory/memory.limit_in_bytes", "8192\n");
  mount.write("memory/a/b:1/memory.limit_in_bytes", "4096\n");
  mount.write("memory/c/memory.limit_in_bytes", "1\n");
  EXPECT_EQ(limits_under(mount, membership).cpus, 2);
  EXPECT_EQ(limits_under(mount, membership).bytes, 4096);
  // A container sees its own group as the root, under the name that the host gives it.
  EXPECT_EQ(limits_under(mount, "4:memory:/docker/1f\n").bytes, 8192);
}

TEST(Machine, RefusesAJobWithItsSizeAndAWayOut) {
  set_memory_limit(0x1p20);
  EXPECT_EQ(error_of([] { require_memory(0x1p20, "it", "do less"); }), "no error");
  EXPECT_EQ(error_of([] { require_memory(0x1p25 + 1, "it", "do less"); }),
            "it needs at least 32 MiB of memory, and the limit is 1.0 MiB\ndo less, or raise the "
            "limit with --memory");
  set_memory_limit(0);
  EXPECT_GT(memory_limit(), 0x1p20);
}

#ifndef BASISFIT_SANITIZE  // The address sanitizer has its own operator new.
TEST(Memory, CountsLargeBlocksAndManySmallOnes) {
  const double before = memory_in_use();
  {
    const std::vector<std::string> small(100'000, std::string(87, 'x'));
    EXPECT_NEAR(memory_in_use() - before, 100'000 * (32 + 100), 1.5e6);
  }
  EXPECT_NEAR(memory_in_use(), before, 0.5e6);
}
#endif

TEST(KeyIndex, NumbersKeysAsTheyCome) {
  KeyIndex index;
  EXPECT_EQ(index.find(7), 0);
  for (std::uint64_t k = 0; k < 5000; ++k) EXPECT_EQ(index.add(k % 3000 << 40), k % 3000);
  EXPECT_EQ(index.find(std::uint64_t{2999} << 40), 2999);
  EXPECT_EQ(index.find(7), 3000);
}

TEST(Blas, HasKernelsThatFitTheProcessorAndRoomForEveryThread) {
  EXPECT_EQ(prepare_blas(3), 3);
  EXPECT_EQ(prepare_blas(4096), 128);
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) {
    EXPECT_STRNE(openblas_get_corename(), "Prescott");
  }
#endif
}

TEST(DoubleDouble, KeepsWhatADoubleLoses) {
  EXPECT_EQ(exact_sum(0x1p-80, 1).low, 0x1p-80);
  const DoubleDouble x{1 + 0x1p-40};
  EXPECT_EQ((x * x - DoubleDouble{1 + 0x1p-39}).high, 0x1p-80);
  const DoubleDouble third = DoubleDouble::from(Quad{1} / 3);
  EXPECT_LT(static_cast<double>(magnitude((third * DoubleDouble{3}).quad() - 1)), 1e-31);
}

// The C++ standard fixes the 10,000th draw of mt19937_64 from the seed 5489 = 4 · 1372 + 1.
TEST(Random, DrawsTheSameWithAnyStandardLibrary) {
  Random draws(1372, Random::Purpose::holdout);
  for (int i = 1; i < 10'000; ++i) draws.fraction();
  EXPECT_EQ(draws.fraction(), static_cast<double>(9981545732273789042ULL >> 11) * 0x1p-53);
}

TEST(TextIndex, NumbersTextsAsAMapWould) {
  std::mt19937 random(1);
  TextIndex index;
  std::map<std::string, std::uint32_t> expected;
  for (int count = 0; count < 20'000; ++count) {
    // Few letters and a NUL, so that texts often differ in one place or in their length alone.
    std::string text(random() % 19, 'a');
    for (char& c : text) c = random() % 8 > 0 ? 'a' : "\0b\xff"[random() % 3];
    EXPECT_EQ(index.find(text), expected.contains(text) ? expected[text] : TextIndex::kAbsent);
    const std::uint32_t number = expected.try_emplace(text, expected.size()).first->second;
    ASSERT_EQ(index.add(text), number);
    ASSERT_EQ(index.texts()[number], text);
  }
}

}  // namespace
}  // namespace basisfit
