#include "shell.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

TEST_F(Cli, AFlagThatCannotApplyIsRefusedByName) {
  // The message must name the last flag of each.
  for (const std::string flags : {
           "--lambda 1",
           "--standardize",
           "--penalize-intercept",
           "--convention mean",
           "--unpenalized x",
           "--seed 2",
           "--degree 3",
           "-x x --degree 3",
           "-x x --holdout 2",
           "--basis gaussian --degree 3",
           "--basis poly --degree 1.5",
           "--basis poly --degree -1",
           "--basis fourier --period 1 --zscore-inputs",
           "--basis gaussian --count 3,4 --width 1,2",
           "--terms x --basis poly",
           "--solver ridge --lambda -1",
           "--solver ridge --lambda nan",
           "--solver ridge --lambda 0:1:5",
           "--solver ridge --lambda 1 --lambda 2",
           "--solver ridge --l1-ratio 0.5",
           "--solver elastic-net --l1-ratio 2",
           "--solver lasso --q 1",
           "--solver lq --q 11",
           "--solver lq --q 0.5 --lq-norm",
           "--solver lq --q 2 --nonnegative",
           "--solver lq --q 2 --convention glmnet",
           "--solver lasso --select loo",
           "--solver lasso --lambda 1 --select aic",
           "--solver lasso --print predictions --interval prediction",
           "--solver lasso --level 0.9",
           "--solver lasso --knots",
           "--solver laso",
           "--prior gaussian --lambda 1",
           "--prior gaussian --nonnegative",
           "--noise-sd 1 --prior laplace",
           "--noise-sd 1",
           "--no-intercept --solver ridge --penalize-intercept",
           "--cv 1",
           "--cv 2.5",
           "--holdout 1",
           "--holdout 0.2 --test-where x=1",
           "--test-where x",
           "--keep x",
           "--long",
           "--interval prediction",
           "--print stats --nonzero",
           "--threads 0",
           "--memory lots",
           "--delimiter ab",
           "--quiet --verbose",
           "--plot p.gif",
           "--penalty-factor x=2",
           "--solver lasso --penalty-factor x",
           "--solver lasso --penalty-factor x=-1",
           "--bounds x=1",
           "--bounds x=2:1",
           "--solver lq --q 2 --bounds x=0:",
           "--solver group-lasso --bounds x=0:",
           "--solver group-lasso --nonnegative",
           "--solver group-lasso --convention glmnet",
           "--prior gaussian --bounds x=0:",
           "--nonnegative --bounds x=:-1",
           "--relax",
           "--solver ridge --relax",
           "--solver lasso --bounds x=0: --relax",
           "--loss absolute",
           "--loss huber --errors x",
           "--se cr1",
           "--solver ridge --se hc1",
           "--basis smooth --solver ridge",
           "--terms 'smooth(x, increasing)' --se hc1",
           "--basis smooth --bounds x=0:",
           "--basis auto --count 5",
           "--no-intercept --absorb x",

           "--cv",
       }) {
    const std::string last = flags.substr(flags.rfind("--"));
    expect_refusal("basisfit fit data/sine.csv --save-model m.json " + flags, 2,
                   last.substr(0, last.find(' ')));
  }
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_F(Cli, AMistypedFlagOrCommandGetsASuggestion) {
  expect_refusal("basisfit fit data/sine.csv --lamda 3", 2, "--lambda");
  expect_refusal("basisfit fit data/sine.csv --grid=3", 2, "basisfit predict");
  expect_refusal("basisfit predcit m.json", 2, "\"predict\"");
  expect_refusal("basisfit", 2, "Usage");
  expect_refusal("basisfit fit data/diabetes.csv -y bmj", 1, "\"bmi\"");
}

TEST_F(Cli, OnlyALikelySlipGetsASuggestion) {
  const auto message = [&](const std::string& flag) {
    return shell("basisfit fit data/sine.csv " + flag).err;
  };
  for (const auto& [typed, meant] : {std::pair{"--standardise", "--standardize"},
                                     {"--l1_ratio", "--l1-ratio"},
                                     {"--Degree=3", "--degree"},
                                     {"--sovler", "--solver"},
                                     {"--verb", "--verbose"},
                                     {"--weights", "--row-weights"}}) {
    EXPECT_THAT(message(typed), HasSubstr(in_quotes(meant))) << typed;
  }
  for (const char* typed : {"--robust", "--formula", "--out", "--alpha", "--lag", "--z", "-z"}) {
    EXPECT_THAT(message(typed), HasSubstr("--help-all lists its flags")) << typed;
  }
}

TEST_F(Cli, ValuesAreReadAsPeopleMeanThem) {
  const std::string design = "basisfit design data/sine.csv --basis gaussian ";
  EXPECT_THAT(ok(design + "--count 010").header(), HasSubstr("x:gauss10,y"));
  EXPECT_EQ(ok("cp data/sine.csv ./-s; basisfit design -- -s").header(), "x,y");
  EXPECT_EQ(ok(design + "--centers -1,1").header(), "x:gauss1,x:gauss2,y");
  EXPECT_EQ(ok("basisfit design -x bmi -x age,bp data/diabetes.csv").header(), "bmi,age,bp,y");
}

TEST_F(Cli, HelpFitsAScreenAndHasExamples) {
  EXPECT_LE(ok("basisfit --help").lines().size(), 24);
  for (const std::string command :
       {"fit", "path", "predict", "show", "export", "design", "summarize", "merge"}) {
    const Ran help = ok("basisfit " + command + " --help"),
              all = ok("basisfit " + command + " --help-all");
    EXPECT_LE(help.lines().size(), 24) << command;
    EXPECT_THAT(help.out, HasSubstr("Examples:\n  basisfit " + command));
    EXPECT_THAT(all.out, HasSubstr("--threads"));
    for (const std::string& line : split_list(help.out + all.out, '\n'))
      EXPECT_LE(display_width(line), 80) << line;
  }
}

TEST_F(Cli, TheManualAndTheCompletionKnowTheFlags) {
  EXPECT_THAT(ok("basisfit --manual-page").out, HasSubstr("\\-\\-zscore\\-inputs"));
  const auto completed = [&](const std::string& words) {
    return ok("source <(basisfit --bash-completion); COMP_WORDS=(basisfit " + words +
              "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _basisfit; echo ${COMPREPLY[*]}")
        .out;
  };
  EXPECT_EQ(completed("p"), "path predict\n");
  EXPECT_EQ(completed("path --kn"), "--knots\n");
  EXPECT_EQ(completed("fit --solver l"), "lasso lq\n");
  EXPECT_EQ(completed("fit da"), "\n");
}

}  // namespace
}  // namespace basisfit
