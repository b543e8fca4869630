#include <gmock/gmock.h>

#include <cstdlib>

#include "cli/flags/spelling.h"
#include "support/blas.h"

// The same kernels as in the program.
[[gnu::constructor(101)]] static void before_libraries() { basisfit::set_blas_environment(); }

int main(int argc, char** argv) {
  // Property tests are seeded; set RC_PARAMS to explore other cases.
  setenv("RC_PARAMS", "seed=1 verbose_shrinking=0", 0);
  basisfit::set_spelling(basisfit::as_flag);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
