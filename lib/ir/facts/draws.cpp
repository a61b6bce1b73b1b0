/// Inference for draws.

#include <algorithm>

#include "ir/facts/lattice.hpp"

namespace surely::ir {
namespace {

bool is_finite_number(const Facts& x) { return x.is(number_kinds) && !x.infinite; }
bool is_probability(const Facts& p) { return p.is(number_kinds) && p.range.within({0, 1}); }
bool is_positive(const Facts& x) { return is_finite_number(x) && x.range.low > 0; }
bool is_count(const Facts& n) { return n.is(whole_kinds) && n.range.low >= 0; }

bool are_weights(const Facts& weights) {
  const Facts weight = element_of(weights);
  return weights.is(array_kinds) && weights.length.low > 0 && is_finite_number(weight) &&
         weight.range.low >= 0 &&
         (is_positive(weight) || std::any_of(weights.fields.begin(), weights.fields.end(), is_positive));
}

}  // namespace

Inference infer(Distribution distribution, Operands arguments) {
  const Facts& a = *arguments.front();
  const Facts& b = *arguments.back();
  if (a.kinds.empty() || b.kinds.empty()) return {{}, false};
  switch (distribution) {
    case Distribution::Flip:
      return {booleans(a.symbolic || a.range.low < 1, a.symbolic || a.range.high > 0), !is_probability(a)};
    case Distribution::Integer:
      return {integers({a.range.low, b.range.high}),
              !(a.is(whole_kinds) && b.is(whole_kinds) && a.range.high <= b.range.low)};
    case Distribution::Categorical: return {integers({0, a.length.high - 1}), !are_weights(a)};
    case Distribution::Permutation:
      return {
          collection({Kind::List}, intersection(b.range, {0, a.range.high}), integers({0, a.range.high - 1})),
          !(is_count(a) && is_count(b) && b.range.high <= a.range.low)};
    case Distribution::Binomial: return {integers({0, a.range.high}), !(is_count(a) && is_probability(b))};
    case Distribution::Geometric: return {integers({1, infinity}), !(is_probability(a) && is_positive(a))};
    case Distribution::Poisson: return {integers(non_negative), !(is_finite_number(a) && a.range.low >= 0)};
    case Distribution::Uniform: {
      Facts result = reals(hull(a.range, b.range));
      result.symbolic = a.symbolic || b.symbolic;
      return {result, !(is_finite_number(a) && is_finite_number(b) && a.range.high < b.range.low)};
    }
    case Distribution::Exponential: return {reals(non_negative), !is_positive(a)};
    case Distribution::Normal: return {reals({}), !(is_finite_number(a) && is_positive(b))};
    case Distribution::Gamma: return {reals(non_negative), !(is_positive(a) && is_positive(b))};
    case Distribution::Beta: return {reals({0, 1}), !(is_positive(a) && is_positive(b))};
  }
  return {anything()};
}

}  // namespace surely::ir
