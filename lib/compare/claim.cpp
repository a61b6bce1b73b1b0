#include "compare/claim.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compare/arithmetic.hpp"
#include "compare/distance.hpp"
#include "compare/reading.hpp"

namespace surely::compare {
namespace {

using exact::Answer;
using ir::Relation;

/// The signs that a difference could have.
struct Signs {
  bool negative = true, zero = true, positive = true;
};

Answer difference(const Answer& a, const Answer& b) { return combine(Builtin::Subtract, std::vector{a, b}); }

Signs signs_of_difference(const Answer& a, const Answer& b) {
  if (a.kind == Answer::Kind::Infinite || b.kind == Answer::Kind::Infinite) {
    const ir::Interval x = interval_of(a);
    const ir::Interval y = interval_of(b);
    return {x.low < y.high, !is_number(a) && !is_number(b) && !intersection(x, y).empty(), x.high > y.low};
  }
  const Answer gap = difference(a, b);
  if (gap.kind == Answer::Kind::None && is_number(a) && is_number(b)) throw LimitError(gap.reason);
  if (gap.kind == Answer::Kind::Exact) {
    const int sign = gap.value.to_formula().sign();
    return {sign<0, sign == 0, sign> 0};
  }
  const int low = gap.low ? gap.low->sign() : -1;
  const int high = gap.high ? gap.high->sign() : 1;
  return {low < 0, low <= 0 && high >= 0, high > 0};
}

Signs signs_allowed_by(Relation relation) {
  switch (relation) {
    case Relation::NotEqual: return {true, false, true};
    case Relation::Less: return {true, false, false};
    case Relation::LessEqual: return {true, true, false};
    case Relation::Greater: return {false, false, true};
    case Relation::GreaterEqual: return {false, true, true};
    default: return {false, true, false};
  }
}

/// Holds, False, or Undecided if the answers leave it open. Digits that all match count as equal.
Verdict relate(const Answer& a, Relation relation, const Answer& b) {
  const Signs could = signs_of_difference(a, b);
  const Signs allowed = signs_allowed_by(relation);
  const auto any = [&](bool wanted) {
    return (could.negative && allowed.negative == wanted) || (could.zero && allowed.zero == wanted) ||
           (could.positive && allowed.positive == wanted);
  };
  if (!any(true)) return Verdict::False;
  if (!any(false) || (is_number(a) && is_number(b) && could.zero && allowed.zero)) return Verdict::Holds;
  return Verdict::Undecided;
}

Verdict rounds_to(const Answer& value, const Answer& written, const Rational& unit) {
  const auto shifted = [&](int side) {
    return difference(written, Answer::exact(Value::number(unit / 2 * side)));
  };
  const Verdict above = relate(value, Relation::GreaterEqual, shifted(1));
  const Verdict below = relate(value, Relation::LessEqual, shifted(-1));
  if (above == Verdict::False || below == Verdict::False) return Verdict::False;
  return above == below ? above : Verdict::Undecided;
}

/// `claimed` is the side that was written down.
std::string how_false(Relation relation, const Answer& actual, const Answer& claimed) {
  const bool is_equality = relation == Relation::Equal || relation == Relation::Rounds;
  if (!is_equality || !is_number(actual) || !is_number(claimed)) return "the value is " + describe(actual, 9);
  const bool too_high = signs_of_difference(claimed, actual).positive;
  return fmt::format("{} is too {} by {}", describe(claimed, 9), too_high ? "high" : "low",
                     describe(too_high ? difference(claimed, actual) : difference(actual, claimed)));
}

bool is_written(const Cell& cell) { return cell.sampled && std::isinf(cell.sampled->figure.effective); }

Ruling by_solver(const ir::Claim& claim, const Cell& left_cell, const Cell& right_cell) try {
  const Answer& left = left_cell.exact;
  const Answer& right = right_cell.exact;
  for (const Answer* side : {&left, &right}) {
    if (side->kind == Answer::Kind::Undefined)
      return {Verdict::False, "there is no such value: " + side->reason};
  }
  for (const Answer* side : {&left, &right}) {
    if (side->kind == Answer::Kind::None) return {Verdict::Undecided, side->reason};
  }
  const auto is_other = [](const Answer& side) {
    return side.kind == Answer::Kind::Exact && !side.value.is_number();
  };
  if (is_other(left) || is_other(right)) {
    if (claim.relation != Relation::Equal && claim.relation != Relation::NotEqual) {
      throw ModelError("this kind of claim compares numbers; use == for anything else", claim.span);
    }
    if (equal(left.value, right.value) == (claim.relation == Relation::Equal)) return {Verdict::Holds};
    return {Verdict::False, fmt::format("the two sides are {} and {}", describe(left), describe(right))};
  }
  const Verdict verdict = claim.relation == Relation::Rounds ? rounds_to(left, right, claim.unit)
                                                             : relate(left, claim.relation, right);
  const bool is_reversed = is_written(left_cell) && !is_written(right_cell);
  const Answer& actual = is_reversed ? right : left;
  if (verdict == Verdict::False)
    return {verdict, how_false(claim.relation, actual, is_reversed ? left : right)};
  if (verdict == Verdict::Undecided) {
    return {verdict, is_number(left) && is_number(right)
                         ? "the two sides match in every digit that is known"
                         : "the solver shows only that it is " + describe(actual)};
  }
  const bool by_digits = left.kind == Answer::Kind::Digits || right.kind == Answer::Kind::Digits;
  return {verdict, by_digits && claim.relation == Relation::Equal ? "in every digit that is known" : ""};
} catch (const LimitError&) {
  return {Verdict::Undecided, "the two sides are too large or too close to tell apart"};
}

/// The values of left - right that would make the claim true, with their ends.
ir::Interval allowed_differences(const ir::Claim& claim) {
  const double half = claim.relation == Relation::Rounds ? claim.unit.to_double() / 2 : 0;
  const Signs allowed = signs_allowed_by(claim.relation);
  return {allowed.negative ? -ir::infinity : -half, allowed.positive ? ir::infinity : half};
}

std::optional<Ruling> by_sample(const ir::Claim& claim, const Cell& left, const Cell& right, double sigmas) {
  if (!left.sampled || !right.sampled || (is_written(left) && is_written(right))) return std::nullopt;
  std::optional<Sampled> subject = left.sampled;
  ir::Interval target = allowed_differences(claim);
  if (is_written(right)) {
    target = right.sampled->possible + target;
  } else if (is_written(left)) {
    subject = right.sampled;
    target = left.sampled->possible - target;
  } else {
    const Cell first{.sampled = left.sampled};
    const Cell second{.sampled = right.sampled};
    subject = combine(Builtin::Subtract, std::vector{&first, &second}, {SIZE_MAX, 0}).sampled;
    if (!subject) return std::nullopt;
  }
  const sample::Figure& figure = subject->figure;
  const double gap = std::abs(distance(figure, target));
  const auto shown = std::isfinite(gap) ? std::optional(gap) : std::nullopt;
  const std::string estimate = fmt::format("the sample gives {:.6g}", figure.value);
  if (gap > sigmas && rules_out(*subject, target)) {
    return Ruling{Verdict::False,
                  is_written(left) || is_written(right) ? estimate : "the sample rules it out", shown, true};
  }
  if (gap > sigmas && !subject->excuse.empty()) return Ruling{Verdict::Undecided, subject->excuse, shown};
  if (!figure.hits && !figure.doubt.empty()) return Ruling{Verdict::Undecided, figure.doubt};
  if (!figure.hits && figure.effective < fewest_trials)
    return Ruling{Verdict::Undecided, "too few trials counted"};
  if (gap > sigmas)
    return Ruling{Verdict::Undecided, "values that the sample missed could explain the gap", shown};
  return Ruling{Verdict::Consistent, "the sample does not contradict it", shown};
}

Ruling decide_sides(const ir::Claim& claim, const Sides& sides, double sigmas) {
  Ruling solved = by_solver(claim, sides.left, sides.right);
  const std::optional<Ruling> sampled = by_sample(claim, sides.left, sides.right, sigmas);
  if (sampled) solved.sigmas = sampled->sigmas;
  if (solved.verdict != Verdict::Undecided || (is_number(sides.left.exact) && is_number(sides.right.exact))) {
    return solved;
  }
  const bool has_bounds =
      sides.left.exact.kind != Answer::Kind::None && sides.right.exact.kind != Answer::Kind::None;
  if (sampled && (!has_bounds || sampled->verdict == Verdict::False || sampled->sigmas > sigmas))
    return *sampled;
  if (has_bounds) solved.verdict = Verdict::Consistent;
  return solved;
}

int severity(Verdict verdict) {
  constexpr int by_verdict[] = {0, 3, 1, 2};
  return by_verdict[static_cast<int>(verdict)];
}

/// Whether every outcome of the table has a row.
bool lists_all(const Quantity& side) { return !side.is_table || (side.is_complete && !side.rest); }

Ruling decide_rows(const ir::Claim& claim, const Quantity& left, const Quantity& right, double sigmas) {
  if (claim.relation == Relation::NotEqual) {
    ir::Claim opposite = claim;
    opposite.relation = Relation::Equal;
    Ruling ruling = decide_rows(opposite, left, right, sigmas);
    if (ruling.verdict == Verdict::Holds) return {Verdict::False, "the tables are the same"};
    if (ruling.verdict == Verdict::False)
      return {lists_all(left) && lists_all(right) ? Verdict::Holds : Verdict::Consistent};
    return {ruling.verdict};
  }
  const std::vector<Sides> rows = pair_up(left, right);
  if (rows.empty()) return {Verdict::Undecided, left.cell.exact.reason};
  Ruling worst{Verdict::Holds};
  for (const Sides& row : rows) {
    Ruling ruling = decide_sides(claim, row, sigmas_for_rows(sigmas, rows.size()));
    if (severity(ruling.verdict) <= severity(worst.verdict)) continue;
    if (ruling.verdict != Verdict::Consistent) {
      const bool is_bin = (left.is_binned && left.find(*row.outcome) != nullptr) ||
                          (right.is_binned && right.find(*row.outcome) != nullptr);
      ruling.detail =
          "in the row " + (is_bin ? bin_label(*row.outcome) : to_string(*row.outcome)) + ", " + ruling.detail;
    }
    worst = std::move(ruling);
  }
  if (worst.verdict == Verdict::Holds && (left.is_binned || right.is_binned))
    return {Verdict::Consistent, "it holds in every bin"};
  if (worst.verdict == Verdict::Holds && !(lists_all(left) && lists_all(right))) {
    return {Verdict::Consistent, "it holds in every row that was listed"};
  }
  return worst;
}

}  // namespace

std::vector<Sides> pair_up(const Quantity& left, const Quantity& right) {
  if (!left.is_table && !right.is_table) return {{std::nullopt, left.cell, right.cell}};
  const Quantity first = as_table(left);
  const Quantity second = as_table(right);
  const auto cell_of = [&](const Quantity& side, const Value& outcome) -> Cell {
    if (!side.is_table) return side.cell;
    if (const Cell* cell = side.find(outcome)) return *cell;
    if (side.is_distribution || !lists_all(side)) return side.unlisted;
    if (first.is_distribution || second.is_distribution) return constant_cell(Value::integer(0));
    return {Answer::undefined("one side has no such row")};
  };
  std::vector<Sides> pairs;
  for (const auto& [outcome, cell] : first.rows) pairs.push_back({outcome, cell, cell_of(second, outcome)});
  for (const auto& [outcome, cell] : second.rows) {
    if (first.find(outcome) == nullptr) pairs.push_back({outcome, cell_of(first, outcome), cell});
  }
  return pairs;
}

Ruling decide(const ir::Claim& claim, const Quantity& left, const Quantity& right, double sigmas) {
  if (left.is_table || right.is_table) return decide_rows(claim, left, right, sigmas);
  return decide_sides(claim, {std::nullopt, left.cell, right.cell}, sigmas);
}

}  // namespace surely::compare
