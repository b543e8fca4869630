#pragma once

#include <vector>

#include "basis/basis.h"
#include "dataset/survey.h"

namespace basisfit {

// The steps from a request to a basis that depend on the parts alone, and not on the rows.

/// The parts that a request asks for. Their constants are still its settings.
std::vector<PartSpec> plan_parts(const BasisRequest& request, const Schema& schema);

/// Decides which factors keep their first term. A category or a smooth in a product leaves that out
/// only if the product of the other factors is a part. What is shrunk keeps it. Absorbed levels
/// count as such parts, so one that only served as a margin, and that they determine, leaves the
/// plan.
void choose_baselines(std::vector<PartSpec>& plan, bool keep_first_baseline, const Survey& survey);

/// Takes the category out of the plan whose weights are best found from its levels' means: the
/// largest that is absorbed, or else shrunk, or else free. The last two must have many levels, as
/// must any that it is crossed with.
std::optional<DemeanedPart> take_part_to_demean(std::vector<PartSpec>& plan, bool has_intercept,
                                                Demeaning allowed);

/// A power in a product keeps the origin 0 if the margins that a shift would need are not there, or
/// have a prior that it does not share.
void fix_origins(std::vector<PartSpec>& plan, const Schema& schema, const ZScores& zscores);

/// Notes which categories are only ever shrunk, so that a new level of theirs can add 0.
void mark_shrunk_levels(Schema& schema, const Basis& basis);

}  // namespace basisfit
