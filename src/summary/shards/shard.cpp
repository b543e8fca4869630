#include "summary/shards/shard.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "basis/difference.h"
#include "dataset/levels.h"
#include "dataset/tally.h"
#include "summary/rebase.h"
#include "summary/shards/shard_file.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// Shards made with one seed deal their first rows alike. Turning each one's folds by its
/// fingerprint, when it is first merged, keeps small shards from filling the same few folds.
void turn_folds(Shard& shard) {
  if (shard.fingerprints.size() != 1 || !shard.fold_labels.empty()) return;
  const auto turn = static_cast<std::ptrdiff_t>(shard.fingerprints.front() % shard.folds.size());
  std::rotate(shard.folds.begin(), shard.folds.begin() + turn, shard.folds.end());
}

std::string folds_of(const Shard& shard) {
  return shard.fold_labels.empty() ? counted(shard.folds.size(), "random fold")
                                   : "folds from a column";
}

/// Of the rows' own weights.
double weight_of(const Shard& shard) {
  if (shard.schema.loss->family != nullptr) return shard.start.weight;
  double weight = 0;
  for (const Summary& fold : shard.folds) weight += fold.totals().weight;
  return weight;
}

/// A shard that only assumed a column's decimal mark may have read 1.200 wrongly, if another shows
/// the other mark.
void pool_marks(Notation& ours, const Notation& theirs, const std::string& column,
                const std::string& file) {
  if (ours.decimal != 0 && theirs.decimal != 0 && ours.decimal != theirs.decimal &&
      (ours.is_assumed || theirs.is_assumed)) {
    throw Error(fmt::format("{}: column {} has another decimal mark than in the summaries before "
                            "it, and one of them was only assumed",
                            file, in_quotes(column)),
                fmt::format("summarize every shard with {} . or with {} ,", option::kDecimal,
                            option::kDecimal));
  }
  if (theirs.is_assumed || (theirs.decimal != 0 && !ours.is_assumed && ours.decimal != ','))
    std::tie(ours.decimal, ours.delimiter, ours.is_assumed) =
        std::tie(theirs.decimal, theirs.delimiter, theirs.is_assumed);
}

void change_basis(Shard& shard, const Basis& basis) {
  if (const auto map = shard.basis.map_to(basis)) {
    for (Summary& fold : shard.folds) {
      fold.finish();
      fold = mapped(fold, *map);
    }
  }
  shard.basis = basis;
}

/// Gives a shard's category that is demeaned these levels, among which are all of its own.
void renumber_levels(Shard& shard, const std::vector<std::string>& levels) {
  DemeanedPart demeaned = shard.basis.demeaned().value();
  Input& input = shard.schema.inputs[demeaned.input()];
  const auto key = [&](const std::string& level) {
    return shard.schema.key_of(input.column(), level);
  };
  std::unordered_map<std::string, std::uint32_t> numbers(levels.size());
  for (const std::string& level : levels) numbers.emplace(key(level), numbers.size());
  for (Summary& fold : shard.folds) {
    if (!fold.levels()) continue;
    std::vector<std::uint64_t> renumbered = fold.levels()->levels();
    for (std::uint64_t& level : renumbered) level = numbers.at(key(input.levels[level]));
    fold.finish();
    Summary other = fold.within_levels_and(CompactMatrix(arma::mat(fold.width(), 0)));
    other.add_by_level(fold.levels()->means(), fold.levels()->weights(), renumbered, {});
    fold = std::move(other);
  }
  std::vector<double> weights(levels.size());
  for (std::size_t k = 0; k < input.level_weights.size(); ++k)
    weights[numbers.at(key(input.levels[k]))] = input.level_weights[k];
  input.level_weights = std::move(weights);
  input.levels = levels;
  if (input.fill) input.fill = level_for_gaps(input);
  demeaned.spec.constants["levels"] = {static_cast<double>(levels.size())};
  shard.basis = Basis(shard.schema, shard.basis.specs(), shard.basis.zscores(), demeaned);
}

}  // namespace

Shard shard_of(const Dataset& dataset, const Basis& basis, SummarizedRows rows) {
  Summaries& summaries = rows.by_basis.front();
  const std::size_t count = std::max(dataset.rules().folds, rows.counts.fold_labels.size());
  std::vector<Summary> folds(count, summaries.begin()->second.blank());
  for (auto& [key, summary] : summaries) folds.at(key) = std::move(summary);
  Shard shard{std::move(rows.schema), basis, std::move(folds), std::move(rows.counts.fold_labels),
              rows.counts.dropped,    {}};
  shard.fingerprints = {fingerprint(shard, dataset.rules().seed)};
  return shard;
}

void Merger::add(Shard shard, const std::string& file) {
  if (shard.folds.empty())
    shard.fingerprints.clear();  // Empty shards are all alike, and harmless twice.
  require_new(shard, file);
  const std::uint64_t rows_dropped = sum_.rows_dropped + shard.rows_dropped;
  if (sum_.folds.empty()) {
    sum_ = std::move(shard);
    first_file_ = file;
  } else if (!shard.folds.empty()) {
    unite_levels(sum_, shard);
    require_same_terms({first_file_, sum_.schema, sum_.basis}, {file, shard.schema, shard.basis});
    if (folds_of(sum_) != folds_of(shard)) {
      throw Error(fmt::format("{} has {}, and {} has {}", first_file_, folds_of(sum_), file,
                              folds_of(shard)),
                  fmt::format("summarize every shard with the same {} or {}", option::kCv,
                              option::kFoldColumn));
    }
    if (sum_.start.model != shard.start.model) {
      throw Error(fmt::format("{} and {} are steps from different models", first_file_, file),
                  fmt::format("summarize every shard with the same {} MODEL", option::kLike));
    }
    pool_notations(sum_.schema, shard.schema, file);
    turn_folds(sum_);
    turn_folds(shard);
    align_frames(shard);
    add_folds(shard);
    sum_.start = {sum_.start.model,
                  sum_.start.weight + shard.start.weight,
                  sum_.start.deviance + shard.start.deviance,
                  sum_.start.working_squares + shard.start.working_squares,
                  sum_.start.has_inner_targets || shard.start.has_inner_targets,
                  sum_.start.earlier_loss};
    sum_.fingerprints.insert(sum_.fingerprints.end(), shard.fingerprints.begin(),
                             shard.fingerprints.end());
  }
  sum_.rows_dropped = rows_dropped;
}

void Merger::require_new(const Shard& shard, const std::string& file) {
  for (const std::uint64_t part : shard.fingerprints) {
    if (const auto [earlier, added] = file_of_part_.emplace(part, file); !added) {
      throw Error(fmt::format("{} holds the same rows as {}, which would count twice", file,
                              earlier->second),
                  fmt::format("give each summary once; if two shards really are equal, summarize "
                              "them with different {}",
                              option::kSeed));
    }
  }
}

void Merger::align_frames(Shard& shard) {
  pool_tallies(sum_.schema, weight_of(sum_), shard.schema, weight_of(shard));
  if (shard.basis.specs() == sum_.basis.specs()) return;
  const Basis common = sum_.basis.recentred(sum_.schema);
  change_basis(sum_, common);
  change_basis(shard, common);
}

void Merger::add_folds(const Shard& shard) {
  const Summary blank = sum_.folds.front().blank();
  for (std::size_t k = 0; k < shard.folds.size(); ++k) {
    std::size_t fold = k;
    if (!shard.fold_labels.empty()) {
      fold = std::ranges::find(sum_.fold_labels, level_key(shard.fold_labels[k]), level_key) -
             sum_.fold_labels.begin();
      if (fold == sum_.folds.size()) {
        sum_.fold_labels.push_back(shard.fold_labels[k]);
        sum_.folds.push_back(blank);
      }
    }
    sum_.folds[fold].add(shifted_like(shard.folds[k], blank));
  }
}

Shard Merger::take() {
  for (Summary& fold : sum_.folds) fold.finish();
  file_of_part_.clear();
  return std::exchange(sum_, {});
}

Shard with_baseline(Shard shard) {
  std::vector<PartSpec> specs = shard.basis.specs();
  const auto category = std::ranges::find_if(specs, [](const PartSpec& spec) {
    return spec.constants.contains("first") && !spec.is_shrunk();
  });
  if (category == specs.end() || category->whole("first") == 0) return shard;
  const std::size_t baseline = 1 + Basis(shard.schema, {specs.begin(), category}, {}).size();
  const std::size_t end = baseline + Basis(shard.schema, {*category}, {}).size();
  category->constants["first"] = {0};

  // The baseline's indicator is 1 less the others.
  TermMap map{shard.basis.size() + 2, {{0, baseline, 1}}};
  for (std::size_t term = 0; term <= shard.basis.size(); ++term) {
    map.entries.emplace_back(term, term < baseline ? term : term + 1, 1);
    if (term >= baseline && term < end) map.entries.emplace_back(term, baseline, -1);
  }
  for (Summary& fold : shard.folds) fold = mapped(fold, map);
  shard.basis = Basis(shard.schema, std::move(specs), shard.basis.zscores());
  return shard;
}

void unite_levels(Shard& a, Shard& b) {
  const auto &ours = a.basis.demeaned(), &theirs = b.basis.demeaned();
  if (!ours || !theirs || ours->input() != theirs->input()) return;
  const auto uses_it = [&](const PartSpec& spec) { return spec.uses(ours->input()); };
  if (std::ranges::any_of(a.basis.specs(), uses_it) ||
      std::ranges::any_of(b.basis.specs(), uses_it))
    return;
  std::vector<std::string> levels = a.schema.inputs[ours->input()].levels.all();
  const std::vector<std::string>& more = b.schema.inputs[ours->input()].levels.all();
  if (levels == more) return;
  const std::string& column = a.schema.inputs[ours->input()].column();
  if (a.schema.is_caseless(column) != b.schema.is_caseless(column)) {
    std::erase(a.schema.caseless_columns, column);
    std::erase(b.schema.caseless_columns, column);
  }
  std::unordered_set<std::string> known;
  for (const std::string& level : levels) known.insert(a.schema.key_of(column, level));
  for (const std::string& level : more) {
    if (known.insert(a.schema.key_of(column, level)).second) levels.push_back(level);
  }
  renumber_levels(a, levels);
  renumber_levels(b, levels);
}

void require_same_terms(const NamedBasis& a, const NamedBasis& b) {
  const std::string fault = difference(a, b);
  if (fault.empty()) return;
  throw Error(
      "the summaries have different terms: " + fault,
      fmt::format(
          "fit a model on a sample that has every level, and summarize each shard with {} MODEL",
          option::kLike));
}

void pool_notations(Schema& schema, const Schema& other, const std::string& file) {
  if (schema.target == other.target)
    pool_marks(schema.target_notation, other.target_notation, schema.target, file);
  for (std::size_t j = 0; j < std::min(schema.inputs.size(), other.inputs.size()); ++j)
    pool_marks(schema.inputs[j].notation, other.inputs[j].notation, schema.inputs[j].name, file);
}

}  // namespace basisfit
