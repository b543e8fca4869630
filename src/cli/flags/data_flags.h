#pragma once

#include "cli/flags/arguments.h"
#include "fit/data/prepared_data.h"

namespace basisfit {
namespace flag {
inline const ChoiceFlag<Missing> kMissing{
    {"--missing", "RULE", "drop (default), error or impute"},
    {{"drop", Missing::drop}, {"error", Missing::error}, {"impute", Missing::impute}}};
inline const ChoiceFlag<Unseen> kUnseen{
    {"--unseen", "RULE", "New levels: error (default), average, missing, baseline"},
    {{"error", Unseen::error},
     {"average", Unseen::average},
     {"missing", Unseen::missing},
     {"baseline", Unseen::baseline}}};
inline const Flag kLogTarget{"--log-target", "", "Fit the logarithm of the target"};
inline const Flag kRowWeights{"--row-weights", "COL", "How much each row counts"};
inline const Flag kHoldout{"--holdout", "SHARE", "A random share of the rows, such as 0.2"};
inline const Flag kTest{"--test", "FILE", "The rows of another file"};
inline const Flag kTestWhere{"--test-where", "RULE", "The rows where 'train=F' or 'year>2015'"};
inline const Flag kCv{"--cv", "K", "Folds to cross-validate in (default: 10)"};
inline const Flag kFoldColumn{"--fold-column", "COL", "Each value of this column is a fold"};
inline const Flag kSeed{"--seed", "N", "For all that is drawn at random (default: 1)"};
}  // namespace flag

/// --family and --quantile.
FlagGroup likelihood_flags();
/// Of those two and --loss. Null if none is given.
const Loss* loss_from(const Arguments& arguments);

/// The target and the inputs.
FlagGroup column_flags();
/// `weighted` adds --row-weights and --errors.
FlagGroup row_flags(bool weighted);
FlagGroup test_flags();

bool has_test_set(const Arguments& arguments);

/// The number after --cv, if it was given.
std::optional<std::size_t> folds_from(const Arguments& arguments);

/// From the flags above and those for reading and the basis. With `in_folds`, rows are dealt
/// into folds.
DataRequest data_request(const Arguments& arguments, bool in_folds);

/// For the commands that take one basis only.
void refuse_sweep(const Arguments& arguments);

std::uint64_t seed_from(const Arguments& arguments);

}  // namespace basisfit
