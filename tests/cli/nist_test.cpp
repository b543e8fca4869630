// NIST's Statistical Reference Datasets for linear regression, whose results are certified to 15
// digits.

#include <fmt/ranges.h>

#include <cmath>
#include <fstream>
#include <iterator>

#include "shell.h"

namespace basisfit {
namespace {

struct CertifiedSet {
  std::vector<std::vector<std::string>> rows;  ///< The target first, as NIST spells them.
  std::vector<double> weights, std_errors;
  bool intercept = false;
};

/// Each file has 60 lines of description, among them "B0 ESTIMATE SD" and so on, and then the rows.
CertifiedSet read_certified(std::istream& file) {
  constexpr int kDescriptionLines = 60;
  CertifiedSet set;
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    std::istringstream stream(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    if (++number > kDescriptionLines) {
      if (!words.empty()) set.rows.push_back(words);
    } else if (words.size() == 3 && words[0][0] == 'B' && typed_number(words[0].substr(1))) {
      set.intercept = set.intercept || words[0] == "B0";
      set.weights.push_back(std::stod(words[1]));
      set.std_errors.push_back(std::stod(words[2]));
    }
  }
  return set;
}

/// Where the certified value is 0, the digits are decimal places.
void expect_13_digits(const std::vector<double>& found, const std::vector<double>& certified) {
  ASSERT_EQ(found.size(), certified.size());
  for (std::size_t j = 0; j < found.size(); ++j) {
    EXPECT_NEAR(found[j], certified[j], 1e-13 * (certified[j] == 0 ? 1 : std::abs(certified[j])));
  }
}

class Nist : public Cli, public testing::WithParamInterface<std::string> {};

TEST_P(Nist, WeightsAndStandardErrorsHave13Digits) {
  std::ifstream file(fmt::format("{}/{}.dat", BASISFIT_NIST, GetParam()));
  ASSERT_TRUE(file) << "install gretl-data, or configure with -DBASISFIT_NIST=FOLDER";
  const CertifiedSet set = read_certified(file);
  ASSERT_FALSE(set.weights.empty());
  std::string table;
  for (const auto& row : set.rows) table += fmt::format("{}\n", fmt::join(row, ","));
  write("d.csv", table);

  const std::size_t inputs = set.rows.at(0).size() - 1;
  const std::size_t degree = (set.weights.size() - (set.intercept ? 1 : 0)) / inputs;
  const Ran ran =
      ok(fmt::format("basisfit fit d.csv -y 1 {} {}", set.intercept ? "" : "--no-intercept",
                     degree > 1 ? fmt::format("--basis poly --degree {}", degree) : ""));
  expect_13_digits(ran.numbers("weight"), set.weights);
  expect_13_digits(ran.numbers("std_error"), set.std_errors);
}

INSTANTIATE_TEST_SUITE_P(Certified, Nist,
                         testing::Values("Norris", "Pontius", "NoInt1", "NoInt2", "Filip",
                                         "Longley", "Wampler1", "Wampler2", "Wampler3", "Wampler4",
                                         "Wampler5"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace basisfit
