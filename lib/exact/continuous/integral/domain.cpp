#include "exact/continuous/integral/domain.hpp"

#include "exact/continuous/algebra/constant.hpp"
#include "exact/continuous/integral/simplex.hpp"
#include "exact/continuous/numeric/tape.hpp"

namespace surely::exact::continuous {
namespace {

Constraint as_constraint(const Expression& expression) {
  const Formula offset = expression.offset();
  const Expression rest = expression - offset;
  const Formula lead = rest.terms()[0].coefficient;
  Constraint constraint{rest * (1 / lead)};
  (lead.sign() > 0 ? constraint.low : constraint.high) = -offset / lead;
  return constraint;
}

void tighten(Constraint& own, const Constraint& other) {
  if (other.low && (!own.low || (*other.low - *own.low).sign() > 0)) own.low = other.low;
  if (other.high && (!own.high || (*other.high - *own.high).sign() < 0)) own.high = other.high;
}

Interval enclosure(const Formula& constant) { return Interval::around(estimate_of(constant)); }

Interval allowed_by(const Constraint& constraint) {
  return {constraint.low ? enclosure(*constraint.low).low : -HUGE_VAL,
          constraint.high ? enclosure(*constraint.high).high : HUGE_VAL};
}

/// Narrows each variable of an affine constraint by what the others can be.
void propagate(const Constraint& constraint, std::vector<Interval>& ranges) {
  const std::vector<Term>& terms = constraint.form.terms();
  std::vector<Interval> slopes;
  for (const Term& term : terms) slopes.push_back(enclosure(term.coefficient));
  const auto range_of = [&](std::size_t i) -> Interval& { return ranges[terms[i].factors[0].atom->number]; };
  const Interval allowed = allowed_by(constraint);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    Interval left = allowed;
    for (std::size_t j = 0; j < terms.size(); ++j) {
      if (j != i) left = left + -(slopes[j] * range_of(j));
    }
    left = left * power(slopes[i], -1);
    range_of(i) = {std::max(range_of(i).low, left.low), std::min(range_of(i).high, left.high)};
  }
}

}  // namespace

std::optional<std::size_t> Constraint::variable() const {
  if (form.terms().size() != 1 || !form.is_affine()) return std::nullopt;
  return form.terms()[0].factors[0].atom->number;
}

std::vector<Expression> Constraint::sides() const {
  std::vector<Expression> all;
  if (low) all.push_back(form - *low);
  if (high) all.push_back(*high - form);
  return all;
}

std::vector<Expression> Domain::sides() const {
  std::vector<Expression> all;
  for (const Constraint& constraint : constraints_) {
    for (Expression& side : constraint.sides()) all.push_back(std::move(side));
  }
  return all;
}

Variables Domain::variables() const {
  Variables all;
  for (const Constraint& constraint : constraints_) all |= constraint.form.variables();
  return all;
}

bool Domain::is_affine() const {
  return std::all_of(constraints_.begin(), constraints_.end(),
                     [](auto& one) { return one.form.is_affine(); });
}

void Domain::insert(const Constraint& constraint) {
  const std::size_t key = Workspace::number_of(constraint.form);
  const auto at = std::lower_bound(keys_.begin(), keys_.end(), key);
  const auto place = constraints_.begin() + (at - keys_.begin());
  if (at != keys_.end() && *at == key) return tighten(*place, constraint);
  keys_.insert(at, key);
  constraints_.insert(place, constraint);
}

void Domain::require_positive(const Expression& expression) {
  if (expression.variables().any()) insert(as_constraint(expression));
}

/// Whether the affine constraints, and any on the same form, leave room for one more.
bool Domain::admits(const Constraint& constraint) const {
  Workspace::budget().spend(200 + 100 * constraints_.size());
  std::vector<Constraint> linked{constraint};
  std::vector<const Constraint*> others;
  for (const Constraint& own : constraints_) {
    if (own.form == constraint.form) {
      tighten(linked[0], own);
    } else if (own.form.is_affine()) {
      others.push_back(&own);
    }
  }
  if (linked[0].low && linked[0].high && (*linked[0].high - *linked[0].low).sign() <= 0) return false;
  if (!constraint.form.is_affine()) return true;
  Variables reached = constraint.form.variables();
  const auto is_linked = [&](const Constraint* other) {
    if ((other->form.variables() & reached).none()) return false;
    reached |= other->form.variables();
    linked.push_back(*other);
    return true;
  };
  while (std::erase_if(others, is_linked) > 0) {
  }
  return linked.size() == 1 || is_feasible(linked);
}

bool Domain::may_be_positive(const Expression& expression) const {
  if (expression.variables().none()) return sign_of_constant(expression) > 0;
  if (!admits(as_constraint(expression))) return false;
  // What holds at the check values need not hold around them.
  return expression.is_affine() || has_symbols() || continuous::has_symbols(expression) ||
         range(expression).high > 0;
}

std::optional<int> Domain::sign_throughout(const Expression& expression) const {
  if (expression.variables().none()) return sign_of_constant(expression);
  if (expression.terms().size() > 1 || expression.is_affine()) {
    if (!may_be_positive(-expression)) return 1;
    if (!may_be_positive(expression)) return -1;
    return std::nullopt;
  }
  int sign = expression.terms()[0].coefficient.sign();
  for (const auto& [atom, exponent] : expression.terms()[0].factors) {
    if (atom->is_positive() || !exponent.is_integer() || (exponent / 2).is_integer()) continue;
    const auto own = atom->kind <= Atom::Kind::Group ? sign_throughout(atom->base()) : std::nullopt;
    if (!own) return std::nullopt;
    sign *= *own;
  }
  return sign;
}

Domain Domain::extract(const Variables& variables) {
  Domain parts[2];
  for (std::size_t i = 0; i < constraints_.size(); ++i) {
    Domain& part = parts[(constraints_[i].form.variables() & variables).any()];
    part.constraints_.push_back(std::move(constraints_[i]));
    part.keys_.push_back(keys_[i]);
  }
  *this = std::move(parts[0]);
  return std::move(parts[1]);
}

void Domain::drop_redundant() {
  for (std::size_t i = constraints_.size(); i-- > 0;) {
    Constraint& own = constraints_[i];
    if (!own.form.is_affine()) continue;
    if (auto low = std::exchange(own.low, std::nullopt); low && admits({own.form, {}, low})) own.low = low;
    if (auto high = std::exchange(own.high, std::nullopt); high && admits({own.form, high, {}}))
      own.high = high;
    if (own.low || own.high) continue;
    constraints_.erase(constraints_.begin() + i);
    keys_.erase(keys_.begin() + i);
  }
}

void Domain::substitute(Substitution& substitution) {
  const Domain changed = extract(substitution.replaced());
  for (const Constraint& constraint : changed.constraints_) {
    Constraint image = constraint;
    image.form = substitution(constraint.form);
    if (image.form.offset().is_zero() && !image.form.is_zero() && image.form.terms()[0].coefficient == 1) {
      insert(image);
    } else {
      for (const Expression& side : image.sides()) require_positive(side);
    }
  }
}

std::vector<Interval> Domain::box(const std::vector<std::size_t>& variables) const {
  std::vector<Interval> ranges(Variables().size());
  std::vector<const Constraint*> joint;
  for (const Constraint& constraint : constraints_) {
    if (const auto variable = constraint.variable()) {
      ranges[*variable] = allowed_by(constraint);
    } else if (constraint.form.is_affine()) {
      joint.push_back(&constraint);
    }
  }
  for (std::size_t round = 0; round < std::min<std::size_t>(joint.size(), 6); ++round) {
    for (const Constraint* constraint : joint) propagate(*constraint, ranges);
  }
  std::vector<Interval> result;
  for (const std::size_t variable : variables) result.push_back(ranges[variable]);
  return result;
}

Interval Domain::range(const Expression& expression) const {
  const std::vector<std::size_t> variables = members(expression.variables());
  return Tape(expression, variables)(box(variables));
}

bool Domain::has_symbols() const {
  return std::any_of(constraints_.begin(), constraints_.end(), [](const Constraint& one) {
    return (one.low && one.low->has_symbols()) || (one.high && one.high->has_symbols()) ||
           continuous::has_symbols(one.form);
  });
}

std::size_t Domain::hash() const {
  std::size_t seed = 0;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    const Constraint& one = constraints_[i];
    seed = (seed * 1'000'003 + keys_[i]) * 8191 + (one.low ? one.low->hash() : 0) * 31 +
           (one.high ? one.high->hash() : 0);
  }
  return seed;
}

}  // namespace surely::exact::continuous
