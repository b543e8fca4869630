#include <gmock/gmock.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // Property tests are seeded; set RC_PARAMS to explore other cases.
  setenv("RC_PARAMS", "seed=1 verbose_shrinking=0", 0);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
