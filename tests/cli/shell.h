#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "harness/scratch.h"
#include "support/text.h"

namespace basisfit {

/// What a command line did. The table is read as CSV without quotes.
struct Ran {
  int status;
  std::string out, err;

  [[nodiscard]] std::vector<std::string> lines() const {
    std::vector<std::string> all = split_list(out, '\n');
    all.pop_back();
    return all;
  }
  [[nodiscard]] std::string header() const { return out.substr(0, out.find('\n')); }

  /// A cell in quotes keeps them, and its commas.
  static std::vector<std::string> cells_of(const std::string& line) {
    std::vector<std::string> all;
    for (const std::string& piece : split_list(line)) {
      if (all.empty() || std::ranges::count(all.back(), '"') % 2 == 0) {
        all.push_back(piece);
      } else {
        (all.back() += ',') += piece;
      }
    }
    return all;
  }

  [[nodiscard]] std::vector<std::string> cells(const std::string& column) const {
    const std::vector<std::string> names = cells_of(header());
    const auto index = std::ranges::find(names, column) - names.begin();
    std::vector<std::string> found;
    for (const std::string& line : lines()) found.push_back(cells_of(line).at(index));
    found.erase(found.begin());
    return found;
  }
  [[nodiscard]] std::vector<double> numbers(const std::string& column) const {
    std::vector<double> found;
    for (const std::string& cell : cells(column)) found.push_back(std::stod(cell));
    return found;
  }
  /// The second cell of the row that starts with `key`.
  [[nodiscard]] double value(const std::string& key) const {
    const std::size_t start = out.find("\n" + key + ",");
    return start == std::string::npos ? NAN : std::stod(out.substr(start + key.size() + 2));
  }
};

/// Runs bash in a scratch folder that has data/, with the program on the path.
class Cli : public testing::Test, public Scratch {
 protected:
  Cli() { std::filesystem::create_symlink(BASISFIT_SOURCE_DIR "/data", path("data")); }

  Ran shell(const std::string& line) {
    Scratch own;
    const std::filesystem::path program = BASISFIT_PROGRAM;
    const std::string script = own.write(
        "script", fmt::format("cd {}; PATH={}:$PATH; set -o pipefail\n{}\n", shell_word(path("")),
                              shell_word(program.parent_path().string()), line));
    const std::string command =
        fmt::format("env --default-signal bash {} </dev/null >{} 2>{}", shell_word(script),
                    shell_word(own.path("out")), shell_word(own.path("err")));
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), own.read("out"), own.read("err")};
  }

  /// The same, for what must succeed.
  Ran ok(const std::string& line) {
    Ran ran = shell(line);
    EXPECT_EQ(ran.status, 0) << line << "\n" << ran.err;
    return ran;
  }

  void expect_refusal(const std::string& line, int status, const std::string& mention) {
    const Ran ran = shell(line);
    EXPECT_EQ(ran.status, status) << line << "\n" << ran.err;
    EXPECT_THAT(ran.err, testing::HasSubstr(mention)) << line;
    EXPECT_EQ(ran.out, "") << line;
  }

  [[nodiscard]] std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder())) {
      if (entry.path().filename() != "data") names.insert(entry.path().filename());
    }
    return names;
  }

  /// Writes d.csv, with `cells` as an awk expression of i, u and w in [0, 1), and noise e.
  void write_rows(const std::string& header, int rows, const std::string& cells) {
    ok(fmt::format(R"(awk -v OFS=, -v OFMT=%.12g 'BEGIN {{ print "{}"; for (i = 0; i < {}; i++) {{
      u = i * 0.6180339887 % 1; w = i * 0.4142135624 % 1; e = sin(i * i); print {} }} }}' > d.csv)",
                   header, rows, cells));
  }

  /// Several megabytes, so that it has many chunks.
  void write_large(const std::string& name) {
    ok("awk 'BEGIN { print \"a,b,g,y\"; for (i = 0; i < 90000; i++) { a = sin(i); b = cos(3 * i);"
       " print a \",\" b \",g\" i % 3 \",\" a * b + i % 3 + sin(i * i) } }' > " +
       name);
  }
};

inline auto near(const std::vector<double>& expected, double tolerance = 1e-12) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

/// Each within a share of its own size.
MATCHER_P(is_within_share, share, "") {
  return std::abs(std::get<0>(arg) - std::get<1>(arg)) <= share * std::abs(std::get<1>(arg));
}
inline auto relatively_near(const std::vector<double>& expected, double share = 1e-9) {
  return testing::Pointwise(is_within_share(share), expected);
}

}  // namespace basisfit
