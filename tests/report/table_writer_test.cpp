#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <nlohmann/json.hpp>

#include <bit>
#include <cmath>
#include <functional>

#include "harness/heard.h"
#include "harness/scratch.h"
#include "report/pseudo_terminal.h"
#include "report/tables/table_writer.h"

namespace basisfit {
namespace {

using Fill = std::function<void(RowBatch&)>;
using testing::HasSubstr;

void write_table(const std::string& path, const TableStyle& style,
                 const std::vector<std::string>& header, const Fill& fill) {
  Output output(path);
  TableWriter writer(output, header, style);
  RowBatch rows = writer.batch();
  fill(rows);
  writer.write(std::move(rows));
  writer.finish();
  output.commit();
}

std::string table_as(const TableStyle& style, const std::vector<std::string>& header,
                     const Fill& fill, const std::string& name = "out") {
  const Scratch scratch;
  write_table(scratch.path(name), style, header, fill);
  return scratch.read(name);
}

void special_values(RowBatch& rows) {
  rows.number(100000).number(-0.0).number(NAN).number(-INFINITY).number(0.1).end_row();
}

TEST(TableWriter, SpellsSpecialNumbers) {
  const std::vector<std::string> header{"a", "b", "c", "d", "e"};
  EXPECT_EQ(table_as({Format::csv}, header, special_values), "a,b,c,d,e\n100000,0,,-inf,0.1\n");
  EXPECT_EQ(table_as({Format::tsv}, header, special_values),
            "a\tb\tc\td\te\n100000\t0\tNaN\t-inf\t0.1\n");
  EXPECT_EQ(table_as({Format::json}, header, special_values),
            "[\n  {\"a\": 100000, \"b\": 0, \"c\": null, \"d\": null, \"e\": 0.1}\n]\n");
}

RC_GTEST_PROP(TableWriter, NumbersReadBackExactly, ()) {
  const auto value =
      std::bit_cast<double>(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
  RC_PRE(std::isfinite(value));
  const std::string csv = table_as({}, {"x"}, [&](RowBatch& r) { r.number(value).end_row(); });
  RC_ASSERT(std::strtod(csv.c_str() + 2, nullptr) == value);
}

TEST(TableWriter, WritesNumbersBeyondDoubles) {
  const Fill fill = [](RowBatch& r) {
    r.wide_number(2.5e400L).wide_number(1e-400L).wide_number(0.1).end_row();
  };
  EXPECT_EQ(table_as({}, {"a", "b", "c"}, fill), "a,b,c\n2.5e+400,1e-400,0.1\n");
}

TEST(TableWriter, KeepsThePlaceOfALoneEmptyCell) {
  const Fill fill = [](RowBatch& r) {
    r.number(NAN).end_row();
    r.copied("").end_row();
    r.text("").end_row();
  };
  EXPECT_EQ(table_as({}, {"x"}, fill), "x\n\"\"\n\"\"\n\"\"\n");
}

TEST(TableWriter, KeepsTextInItsCell) {
  const Fill fill = [](RowBatch& r) { r.text("a\tb\nc").copied("\"=1\"").copied("1,5").end_row(); };
  EXPECT_EQ(table_as({Format::csv}, {"p,q", "r;s", "t"}, fill),
            "\"p,q\",\"r;s\",t\n\"a\tb\nc\",\"\"\"=1\"\"\",\"1,5\"\n");
  EXPECT_EQ(table_as({Format::tsv}, {"p", "r", "t"}, fill),
            "p\tr\tt\na\\tb\\nc\t\"\"\"=1\"\"\"\t1,5\n");
}

TEST(TableWriter, GuardsFormulasButNotNumbers) {
  const Fill fill = [](RowBatch& r) {
    for (const char* cell : {"=1+1", "-1+2", "@x", " +a", "-1.5e-3", "+2", "-$4", "a=b"}) {
      r.copied(cell).end_row();
    }
  };
  const Heard heard;
  EXPECT_EQ(table_as({.verbatim = true}, {"-h"}, fill).find('\''), std::string::npos);
  EXPECT_EQ(table_as({Format::json}, {"-h"}, fill).find('\''), std::string::npos);
  EXPECT_EQ(heard.warnings, "");
  EXPECT_EQ(table_as({}, {"-h"}, fill), "'-h\n'=1+1\n'-1+2\n'@x\n' +a\n-1.5e-3\n+2\n-$4\na=b\n");
  EXPECT_THAT(heard.warnings, HasSubstr("--verbatim"));
}

TEST(TableWriter, CopiesOnlyJsonNumbersAsNumbers) {
  const Fill fill = [](RowBatch& r) {
    r.copied("-1.50").copied("007").copied("true").copied("").text("\xff").end_row();
  };
  EXPECT_EQ(nlohmann::json::parse(table_as({}, {"a", "b", "c", "d", "e"}, fill, "t.JSON")),
            R"([{"a": -1.5, "b": "007", "c": "true", "d": null, "e": "\ufffd"}])"_json);
}

RC_GTEST_PROP(TableWriter, AnyTextMakesValidJson,
              (const std::string& name, const std::string& cell)) {
  const Fill fill = [&](RowBatch& r) {
    r.text(cell).copied(cell).end_row();
    r.number(1).number(2).end_row();
  };
  const auto parsed = nlohmann::json::parse(table_as({Format::json}, {name, name}, fill));
  RC_ASSERT(parsed.size() == 2U);
  RC_ASSERT(parsed[0].size() == 2U);
}

TEST(TableWriter, MakesNamesUnique) {
  EXPECT_EQ(table_as({}, {"x", "x", "x_2", "x"}, [](RowBatch&) {}), "x,x_3,x_2,x_4\n");
}

TEST(TableWriter, WritesNothingBeforeTheFirstRow) {
  const Scratch scratch;
  Output output(scratch.path("out"));
  TableWriter writer(output, {"x"}, {});
  writer.write(writer.batch());
  output.commit();
  EXPECT_EQ(scratch.read("out"), "");
  EXPECT_EQ(table_as({Format::json}, {"x"}, [](RowBatch&) {}), "[\n]\n");
}

TEST(TableWriter, AlignsAndEscapesAtATerminal) {
  const PseudoTerminal terminal;
  const Fill fill = [](RowBatch& r) {
    r.text("温度").number(-12.3456789).number(NAN).end_row();
    r.text("\x1b[2J").number(1234567.8).number(1e-9).end_row();
  };
  write_table(terminal.path(), {}, {"term", "weight", "p"}, fill);
  EXPECT_EQ(terminal.shown(),
            "term           weight      p\n"
            "温度         -12.3457\n"
            "\\x1b[2J  1234568       1e-09\n");
  write_table(terminal.path(), {Format::csv}, {"term", "weight", "p"}, fill);
  EXPECT_THAT(terminal.shown(), HasSubstr("\n\\x1b[2J,1234567.8,1e-09\n"));
}

TEST(Aligner, HoldsBackABoundedAmount) {
  Aligner aligner({"name"}, Format::table);
  const std::string row = std::string(999, 'a') + "\n";
  std::size_t released = 0;
  for (int i = 0; i < 1500; ++i) released += aligner.add(row).size();
  EXPECT_GT(released, 1'000'000U);
  EXPECT_EQ(released + aligner.release().size(), 5 + 1500 * row.size());
}

}  // namespace
}  // namespace basisfit
