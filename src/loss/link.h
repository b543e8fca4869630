#pragma once

#include <algorithm>
#include <cmath>

namespace basisfit {

/// How the mean of a target follows from η = wᵀφ plus any offset.
enum class Link { identity, logit, log };

/// Beyond this, e^η would leave the range of doubles.
inline constexpr double kLargestExponent = 700;

inline double bounded_exp(double eta) {
  return std::exp(std::clamp(eta, -kLargestExponent, kLargestExponent));
}

inline double mean_at(Link link, double eta) {
  if (link == Link::identity) return eta;
  return link == Link::log ? std::exp(eta) : 1 / (1 + bounded_exp(-eta));
}

inline double link_of(Link link, double mean) {
  if (link == Link::identity) return mean;
  return std::log(link == Link::log ? mean : mean / (1 - mean));
}

}  // namespace basisfit
