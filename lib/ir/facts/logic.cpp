/// Inference for comparisons and logic. No comparison of a symbol is decided: the solver must see it, to name
/// the region where its answer holds.

#include <algorithm>

#include "ir/facts/lattice.hpp"

namespace surely::ir {
namespace {

bool are_plain_numbers(const Facts& a, const Facts& b) {
  return a.is(number_kinds) && b.is(number_kinds) && !a.symbolic && !b.symbolic;
}

Facts negated(const Facts& truth) { return booleans(truth.range.has(1), truth.range.has(0)); }

Facts equality(const Facts& a, const Facts& b) {
  const bool same = (are_plain_numbers(a, b) && a.range.is_point() && a.range == b.range) ||
                    (a.is({Kind::None}) && b.is({Kind::None}));
  return booleans(!same, may_equal(a, b));
}

Facts is_less(const Facts& a, const Facts& b) {
  if (!are_plain_numbers(a, b)) return booleans();
  return booleans(a.range.high >= b.range.low, a.range.low < b.range.high);
}

Facts truth_of(const Facts& x) {
  const bool number = x.kinds.meets(number_kinds);
  const bool sized = x.kinds.meets(sized_kinds);
  return booleans(
      x.kinds.has(Kind::None) || x.symbolic || (number && x.range.has(0)) || (sized && x.length.has(0)),
      x.symbolic || (number && x.range != Interval{0, 0}) || (sized && x.length.high > 0));
}

/// A tie goes to `a`.
Facts extreme(const Facts& a, const Facts& b, bool least) {
  if (!are_plain_numbers(a, b)) return join(a, b);
  const Facts takes_b = least ? is_less(b, a) : is_less(a, b);
  if (takes_b.range.is_point()) return takes_b.range.has(1) ? b : a;
  return restricted(join(a, b), least ? Interval{-infinity, std::min(a.range.high, b.range.high)}
                                      : Interval{std::max(a.range.low, b.range.low), infinity});
}

}  // namespace

std::optional<Inference> infer_logic(Builtin builtin, Operands operands) {
  if (operands.empty()) return {};
  const Facts& a = *operands.front();
  const Facts& b = *operands.back();
  if ((a.kinds | b.kinds) == Kinds{Kind::Bool}) {
    if (builtin == Builtin::BitAnd) builtin = Builtin::And;
    if (builtin == Builtin::BitOr) builtin = Builtin::Or;
  }
  const auto sure = [](Facts result) { return Inference{std::move(result), false}; };
  switch (builtin) {
    case Builtin::Equal: return sure(equality(a, b));
    case Builtin::NotEqual: return sure(negated(equality(a, b)));
    case Builtin::Less: return Inference{is_less(a, b), !comparable(a, b)};
    case Builtin::LessEqual: return Inference{negated(is_less(b, a)), !comparable(a, b)};
    case Builtin::Lesser: return Inference{extreme(a, b, true), !comparable(a, b)};
    case Builtin::Greater: return Inference{extreme(a, b, false), !comparable(a, b)};
    case Builtin::Truth: return sure(truth_of(a));
    case Builtin::Not: return sure(negated(truth_of(a)));
    case Builtin::And:
      return sure(booleans(a.range.has(0) || b.range.has(0), a.range.has(1) && b.range.has(1)));
    case Builtin::Or:
      return sure(booleans(a.range.has(0) && b.range.has(0), a.range.has(1) || b.range.has(1)));
    case Builtin::Select:
      return sure(join(a.range.has(1) ? *operands[1] : Facts{}, a.range.has(0) ? b : Facts{}));
    case Builtin::IsNone: return sure(booleans(!a.is({Kind::None}), a.kinds.has(Kind::None)));
    default: return {};
  }
}

Inference infer(Builtin builtin, Operands operands) {
  if (operands.size() == 2 && builtin <= Builtin::Multiply && operands[0]->is(whole_kinds) &&
      operands[1]->is(whole_kinds)) {
    const Interval a = operands[0]->range, b = operands[1]->range;
    const Interval range = builtin == Builtin::Multiply ? a * b : a + (builtin == Builtin::Add ? b : -b);
    return {{.kinds = {Kind::Int}, .range = range, .denominator = 1}, false};
  }
  const auto is_never_given = [](const Facts* operand) { return operand->kinds.empty(); };
  if (std::any_of(operands.begin(), operands.end(), is_never_given)) return {{}, false};
  if (auto inference = infer_logic(builtin, operands)) return std::move(*inference);
  if (auto inference = infer_arithmetic(builtin, operands)) return std::move(*inference);
  return infer_collection(builtin, operands);
}

}  // namespace surely::ir
