#include <gmock/gmock.h>

#include <cmath>

#include "harness/heard.h"
#include "harness/scratch.h"
#include "report/plot/gnuplot.h"
#include "report/plot/plot.h"
#include "support/text.h"

namespace basisfit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

template <class Figure>
std::string drawn(const Figure& figure, const std::string& name = "figure.svg") {
  const Scratch scratch;
  Plot plot(scratch.path(name));
  plot.draw(figure);
  plot.output().commit();
  return scratch.read(name);
}

CurveFigure line_figure(double start = 0, double step = 1) {
  CurveFigure figure;
  figure.x.label = "dose";
  figure.y.label = "effect";
  figure.band_name = "95% band";
  Curve& curve = figure.curves.emplace_back(Curve{"fit", {}});
  for (int i = 0; i < 5; ++i) {
    const double x = start + i * step;
    figure.points.add({x, x, i == 2});
    curve.grid.push_back(x);
    curve.lower.push_back(x - step);
    curve.upper.push_back(x + step);
  }
  curve.values = curve.grid;
  return figure;
}

PathFigure path_figure(int terms) {
  PathFigure figure{"lasso", "weight", {10, 0, INFINITY, 1}, {}, {}, {{"cv", 1}, {"cv1se", 10}}};
  for (int j = 1; j <= terms; ++j) {
    figure.weights.push_back({"term" + std::to_string(j), {0.5 * j, 1.0 * j, 0, 0.9 * j}});
  }
  figure.errors = {{3, 1, 5, 2}, {4, NAN, 5, 3}, {1, NAN, 1, 1}, {}, {}};
  return figure;
}

TEST(Plot, WritesEachKindOfFile) {
  EXPECT_THAT(drawn(line_figure()), AllOf(HasSubstr(">dose<"), HasSubstr(">effect<"),
                                          HasSubstr(">95% band<"), HasSubstr(">test<")));
  EXPECT_THAT(drawn(line_figure(), "figure.PNG"), StartsWith("\x89PNG"));
  EXPECT_THAT(drawn(line_figure(), "figure.pdf"), StartsWith("%PDF"));
  EXPECT_EQ(run_gnuplot(drawn(line_figure(), "figure.gp")), drawn(line_figure()));
  EXPECT_THROW(Plot("figure.jpg"), UsageError);
}

TEST(Plot, DrawsTextOnStandardError) {
  testing::internal::CaptureStderr();
  Plot("-").draw(path_figure(2));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("term2"), HasSubstr("cv1se: 10"), testing::EndsWith("\n")));
}

TEST(Plot, NeedsGnuplotOnlyForPictures) {
  const Scratch scratch;
  const std::string saved = std::getenv("PATH");
  setenv("PATH", scratch.folder().c_str(), 1);
  EXPECT_THAT(error_of([] { drawn(line_figure()); }), HasSubstr("gnuplot-nox"));
  EXPECT_THAT(drawn(line_figure(), "figure.gp"), HasSubstr("plot $data"));
  setenv("PATH", saved.c_str(), 1);
}

TEST(Plot, DrawsNamesAsTyped) {
  for (const std::string name : {"`echo a`", "a_b^2 @x {y} ~z", "it's 100% %s", "\"; exit; #",
                                 "a\\nb\\", "two\nlines", "Größe цена"}) {
    PathFigure figure = path_figure(1);
    figure.title = figure.weight_label = figure.weights[0].name = name;
    const std::string svg = drawn(figure);
    const std::string wanted = ">" + escaped(name) + "<";
    int found = 0;
    for (auto at = svg.find(wanted); at != std::string::npos; at = svg.find(wanted, at + 1))
      ++found;
    EXPECT_EQ(found, 3) << name;
  }
}

TEST(Plot, KeepsMarkupOutOfSvg) {
  const BasisFigure figure{{"<i>&#x"}, {0, 1}, {{"<b>&#x", {0, 1}}}};
  EXPECT_THAT(drawn(figure), AllOf(HasSubstr("&lt;b"), Not(HasSubstr("<b>")), Not(HasSubstr("<i>")),
                                   Not(HasSubstr("&#x"))));
}

TEST(Plot, NamesOnlyTheLargestOfManyWeights) {
  EXPECT_THAT(drawn(path_figure(2000)), AllOf(HasSubstr(">term2000<"), Not(HasSubstr(">term1900<")),
                                              HasSubstr("1993 smaller weights")));
}

TEST(Plot, LabelsDates) {
  CurveFigure figure = line_figure(10957, 365);  // from 2000-01-01
  figure.x.dates = true;
  EXPECT_THAT(drawn(figure), HasSubstr(">2002"));
}

TEST(Plot, CopesWithDegenerateFigures) {
  const auto complete = HasSubstr("</svg>");
  for (const double step : {0.0, 1e-200, 1e200}) {
    EXPECT_THAT(drawn(line_figure(step, step)), complete) << step;
  }
  EXPECT_THAT(drawn(line_figure(1e15, 0.125)), complete);
  EXPECT_THAT(drawn(ResidualFigure{{"y"}, line_figure().points}), complete);
  EXPECT_THAT(drawn(ResidualFigure{}), complete);
  EXPECT_THAT(drawn(BasisFigure{}), complete);
  for (const double lambda : {0.0, 2.0}) {
    const ErrorCurves perfect{{0}, {0}, {0}, {}, {}};
    EXPECT_THAT(drawn(PathFigure{"", "", {lambda}, {{"a", {0}}}, perfect, {{"cv", lambda}}}),
                complete);
    EXPECT_THAT(drawn(SweepFigure{"degree", {lambda}, perfect, {}}), complete);
  }
}

TEST(Scale, PutsZeroAndInfinityAtTheEnds) {
  const Scale scale = Scale::logarithmic(std::array<double, 4>{1, 0, 100, INFINITY}, 0);
  EXPECT_EQ(scale.share(0), 0);
  EXPECT_DOUBLE_EQ(scale.share(10), 0.5);
  EXPECT_EQ(scale.share(INFINITY), 1);
}

}  // namespace
}  // namespace basisfit
