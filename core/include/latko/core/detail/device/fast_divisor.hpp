#pragma once

#include <cstdint>

#include <latko/core/device/macros.hpp>

namespace latko::detail {

/// Divides non-negative ints by a run-time constant d with one multiplication: for s = ⌈log2 d⌉
/// and m = ⌊2^(31+s) / d⌋ + 1, n / d = (n m) >> (31 + s) for every n < 2^31.
class FastDivisor {
 public:
  FastDivisor() = default;
  explicit FastDivisor(int divisor) : divisor_(divisor) {
    while ((std::int64_t{1} << (shift_ - 31)) < divisor) ++shift_;
    multiplier_ = static_cast<std::uint32_t>((std::uint64_t{1} << shift_) / divisor + 1);
  }

  LATKO_INLINE int divisor() const { return divisor_; }

  LATKO_INLINE int quotient(int n) const {
    return static_cast<int>((std::uint64_t{static_cast<std::uint32_t>(n)} * multiplier_) >> shift_);
  }

  /// Replaces n by the quotient and returns the remainder.
  LATKO_INLINE int divide(int& n) const {
    const int dividend = n;
    n = quotient(dividend);
    return dividend - n * divisor_;
  }

 private:
  int divisor_ = 1;
  int shift_ = 31;
  std::uint32_t multiplier_ = 1U << 31U;
};

}  // namespace latko::detail
