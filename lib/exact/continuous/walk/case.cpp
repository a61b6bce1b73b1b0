#include "exact/continuous/walk/case.hpp"

#include <bit>

#include "exact/continuous/algebra/constant.hpp"
#include "exact/continuous/algebra/functions.hpp"
#include "exact/continuous/integral/signs.hpp"
#include "exact/continuous/numeric/points.hpp"
#include "exact/continuous/walk/counts.hpp"

namespace surely::exact::continuous {
namespace {

/// Nothing more is to be done with the current row.
struct Abandon {};

constexpr std::int64_t most_values = 4096;
/// A count that is compared with a number below this is followed all the way there.
constexpr double most_values_in_full = 250;

[[noreturn]] void give_up_on_values() { throw GaveUp{"a value has too many outcomes that matter"}; }
[[noreturn]] void give_up_on_equality() { throw GaveUp{"two continuous values cannot be told apart"}; }

/// As asin(sin(x)) and sqrt(x^2 + 2*x + 1) have, so that they are equal to a line in part.
bool may_have_corner(const Factor& factor) {
  const Atom& atom = *factor.atom;
  const bool has_branch = atom.is(Function::Asin) || atom.is(Function::Acos) || !factor.power.is_integer();
  return has_branch && atom.variables.any() && !atom.argument.is_affine();
}

}  // namespace

Ball Truncation::mass(std::span<const Row> rows) {
  std::vector<Piece> pieces;
  for (const Row& row : rows) {
    for (const Count& count : row.counts) {
      if (count.law == Count::Law::Placeholder) throw ValueNeeded{};
    }
    pieces.push_back(without_counts(row));
  }
  const Expression total = integrator_.total(std::move(pieces));
  is_proven_ = is_proven_ && continuous::is_proven(total);
  return to_ball(total);
}

bool Truncation::cut(std::span<const Row> rows, const Ball& whole) {
  const Ball left = mass(rows);
  if (!left.is_finite() || (whole * Ball(Rational::from_double(cutoff_)) - left).sign() != 1) return false;
  lose(left);
  least_share_ = std::min(least_share_, (Ball(left.high()) / whole).to_double());
  return true;
}

void Case::for_each(const Row& row, Truncation& truncation, const std::function<void(Case&)>& work) {
  Case part(row, truncation);
  for (part.row = row;; part.open_.pop_back()) {
    Workspace::budget().spend(300 + 10 * row.values.size());
    try {
      work(part);
    } catch (const Abandon&) {  // NOLINT(bugprone-empty-catch): what is left of the row is in open_
    } catch (const LimitError& error) {
      throw GaveUp{error.what()};
    } catch (const ModelError&) {
      if (has_point(part.row.domain)) throw;
    }
    if (part.open_.empty()) return;
    part.row = std::move(part.open_.back());
  }
}

int Case::sign(const Expression& expression) {
  if (const Variables counts = expression.variables() & row.count_variables(); counts.any()) {
    Domain relaxed = row.domain;
    for (const Count& count : row.counts) {
      if (!counts[count.variable]) continue;
      relaxed.require_positive(Expression::variable(count.variable) - *least_value(count) +
                               Formula(Rational(1, 2)));
    }
    if (expression.is_affine()) {
      if (const auto sign = relaxed.sign_throughout(expression)) return *sign;
    } else if (const Interval range = relaxed.range(expression);
               !range.has(0) && !has_symbols(expression) && !relaxed.has_symbols()) {
      return range.low > 0 ? 1 : -1;
    }
    const auto line =
        expression.variables().count() == 1 ? as_line(expression, members(counts)[0]) : std::nullopt;
    peel(counts, line && to_ball(line->root()).to_double() < most_values_in_full);
  }
  std::vector<Domain> others;
  const auto sign = decide_sign(expression, row.domain, others);
  for (Domain& other : others) open_.emplace_back(row).domain = std::move(other);
  if (!sign) throw Abandon{};
  return *sign;
}

bool Case::is_zero(const Expression& expression) {
  const Expression expanded = expand_if_short(expression);
  const Variables counts = expanded.variables() & row.count_variables();
  if (counts.none()) {
    if (expanded.variables().none()) return sign_of_constant(expanded) == 0;
    // An analytic function that is not zero everywhere is zero almost nowhere.
    if (any_factor(expanded, may_have_corner) && may_vanish_in_part(expanded, row.domain))
      give_up_on_equality();
    for (const int side : {1, -1}) {
      for (const Domain& part : where_positive(expanded * side, {row.domain})) {
        if (has_point(part)) return false;
      }
    }
    if (has_point(row.domain)) give_up_on_equality();
    throw Abandon{};
  }
  if (expanded.variables().count() > 1 || !expanded.is_affine()) return sign(expanded) == 0;
  const auto is_it = [&](const Count& count) { return counts[count.variable]; };
  const Count& count = *std::find_if(row.counts.begin(), row.counts.end(), is_it);
  const auto root = as_rational(as_line(expanded, count.variable)->root());
  if (!root) return sign(expanded) == 0;
  const auto value = root->floor().to_int64();
  if (!value) give_up_on_values();
  if (!may_be(count, *value) || !root->is_integer()) return false;
  split(count, *value);
}

Integer Case::floor(const Expression& expression) {
  settle_counts(to_value(expression));
  const Interval range = row.domain.range(expression);
  if (std::max(range.low, -range.high) > 1e15 || (range.is_finite() && range.width() > most_values)) {
    give_up_on_values();
  }
  // Every run on a part of this row must ask about the same numbers, so the search starts from zero.
  const int side = sign(expression) >= 0 ? 1 : -1;
  const auto is_beyond = [&](std::int64_t size) {
    const int sign = this->sign(expression - side * size);
    return side > 0 ? sign >= 0 : sign < 0;
  };
  std::int64_t passed = 0, reach = 1;
  while (is_beyond(reach)) {
    passed = std::exchange(reach, 2 * reach);
    if (range.is_finite() || std::max(range.low, -range.high) > static_cast<double>(passed) * 1.01) continue;
    if (passed >= 4) try_to_cut();
    if (passed > most_values) give_up_on_values();
  }
  while (reach - passed > 1) {
    const std::int64_t middle = (passed + reach) / 2;
    (is_beyond(middle) ? passed : reach) = middle;
  }
  return side > 0 ? passed : -reach;
}

void Case::settle_counts(const Value& value) {
  if (row.counts.empty()) return;
  if (const Variables counts = variables_of(value) & row.count_variables(); counts.any()) peel(counts);
}

void Case::require_positive(const Expression& expression, bool strictly, const std::string& message) {
  if (expression.variables().none()) {
    if (sign_of_constant(expression) < (strictly ? 1 : 0)) throw ModelError(message);
    return;
  }
  settle_counts(to_value(expression));
  for (const Domain& part : where_positive(-expression, {row.domain})) {
    if (has_point(part)) throw ModelError(message);
  }
}

void Case::split(Count count, std::int64_t value) {
  const auto is_it = [&](const Count& other) { return other.variable == count.variable; };
  Row rest = row;
  Count& left = *std::find_if(rest.counts.begin(), rest.counts.end(), is_it);
  left.excluded.insert(std::upper_bound(left.excluded.begin(), left.excluded.end(), value), value);
  if (least_value(left)) open_.push_back(std::move(rest));
  std::erase_if(row.counts, is_it);
  Substitution fix(count.variable, value);
  row.substitute(fix);
  row.weight = row.weight * mass_at(count, value);
  if (!row.weight.is_zero()) open_.push_back(std::move(row));
  throw Abandon{};
}

void Case::peel(const Variables& among, bool is_finite) {
  const Count* chosen = nullptr;
  for (const Count& count : row.counts) {
    if (among[count.variable] && (chosen == nullptr || count.excluded.size() < chosen->excluded.size()))
      chosen = &count;
  }
  const std::int64_t value = *least_value(*chosen);
  const std::int64_t stride = std::max<std::int64_t>(std::bit_floor<std::uint64_t>(value) / 4, 8);
  is_finite = is_finite || chosen->law == Count::Law::Binomial;
  if (value >= 24 && value % stride == 0 && !is_finite) try_to_cut();
  if (value > truncation_.last_value && !is_finite) {
    truncation_.lose(truncation_.mass({&row, 1}));
    throw Abandon{};
  }
  if (value > most_values) give_up_on_values();
  split(*chosen, value);
}

void Case::try_to_cut() {
  if (!whole_mass_) whole_mass_ = truncation_.mass({&whole_, 1});
  if (truncation_.cut({&row, 1}, *whole_mass_)) throw Abandon{};
}

}  // namespace surely::exact::continuous
