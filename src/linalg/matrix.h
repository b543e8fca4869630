#pragma once

// Armadillo is built to take its memory from these functions, so they must be declared first.
#include "support/allocation.h"
// clang-format off
#include <armadillo>
// clang-format on
