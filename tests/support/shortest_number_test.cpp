#include "support/shortest_number.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

namespace basisfit {
namespace {

void expect_as_fmt(double size) {
  for (const double value : {size, -size}) {
    std::array<char, kRoomForShortest> text{};
    ASSERT_EQ(std::string(text.data(), write_shortest(text.data(), value)),
              fmt::format("{}", value));
  }
}

TEST(ShortestNumber, IsWhatFmtWritesAroundEachPowerOfTen) {
  for (int power = -7; power <= 18; ++power) {
    for (const char* digits : {"1", "1.5", "9", "1.2345678"}) {
      const double value = std::stod(fmt::format("{}e{}", digits, power));
      for (const double towards : {0.0, value, HUGE_VAL})
        expect_as_fmt(std::nextafter(value, towards));
    }
  }
  for (const double value : {0.0, HUGE_VAL, 5e-324}) expect_as_fmt(value);
}

TEST(ShortestNumber, IsWhatFmtWritesForRandomNumbers) {
  std::mt19937_64 random(1);
  for (int count = 0; count < 20'000; ++count) {
    const double value =
        std::ldexp(static_cast<double>(random()), static_cast<int>(random() % 80) - 84);
    expect_as_fmt(value);
    expect_as_fmt(std::round(value * 1000) / 1000);
  }
}

}  // namespace
}  // namespace basisfit
