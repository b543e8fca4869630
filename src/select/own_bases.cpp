#include "select/own_bases.h"

#include "basis/learn.h"
#include "select/auto_parts.h"
#include "summary/summarize.h"

namespace basisfit {
namespace {

constexpr Key kFitted = 0, kTested = 1;

}  // namespace

OwnBases::Step::Step(Dataset its_dataset, Basis its_basis, const Objective& objective,
                     Factorization factorization)
    : dataset(std::move(its_dataset)), basis(std::move(its_basis)) {
  SummarizedRows rows = summarize(dataset, {basis}, {.factorization = factorization});
  schema = std::move(rows.schema);
  summaries = std::move(rows.by_basis.front());
  summaries.emplace(kTested, std::move(summaries.at(kTestKey)));
  summaries.erase(kTestKey);
  design.emplace(SummarizedDesign{spec.emplace(schema, basis, objective), summaries});
}

OwnBases::OwnBases(const Dataset& dataset, std::vector<RowRules> rules, const BasisRequest& request,
                   Objective objective, Factorization factorization, const WeighSplit& weigh)
    : objective_(std::move(objective)) {
  objective_.is_of_split = true;
  Schema unlearned = dataset.schema();
  for (Input& input : unlearned.inputs) input.fill.reset();
  for (RowRules& own : rules) {
    own.unseen = Unseen::average;
    const Dataset rows = dataset.with_own_weights().with(unlearned, own);
    LearnedBases learned =
        learn_bases(rows, {request.is_auto ? choose_parts(rows, request) : request});
    const Dataset encoded = rows.with(std::move(learned.schema), std::move(own));
    Basis& basis = learned.bases.front();
    Dataset weighted = weigh ? weigh(encoded, basis) : encoded;
    steps_.push_back(
        std::make_unique<Step>(std::move(weighted), std::move(basis), objective_, factorization));
    splits_.push_back(
        {KeySet::only(kFitted), KeySet::only(kTested), &steps_.back()->design.value()});
  }
}

}  // namespace basisfit
