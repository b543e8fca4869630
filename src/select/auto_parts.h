#pragma once

#include "basis/request.h"
#include "dataset/dataset.h"

namespace basisfit {

/// The parts of --basis auto, chosen from the training rows: a shrunk smooth on ranks for each
/// number, a shrunk category for each text, and the pairs that lower the leave-one-out error. Each
/// is named as a formula would write it.
BasisRequest choose_parts(const Dataset& dataset, BasisRequest request);

}  // namespace basisfit
