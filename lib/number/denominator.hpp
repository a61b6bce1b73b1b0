#pragma once

#include <vector>

#include "number/rational.hpp"

namespace surely {

/// A positive denominator that many fractions share. Those of dice have only small prime factors, and
/// dividing by these is far quicker than a gcd for each fraction.
class Denominator {
 public:
  explicit Denominator(Integer value);

  /// In lowest terms.
  Rational under(Integer numerator) const;

 private:
  Integer value_;
  /// Its small prime factors with their exponents, and what is left without them.
  std::vector<std::pair<std::int64_t, long>> factors_;
  Integer rest_;
};

}  // namespace surely
