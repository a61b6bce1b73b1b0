#include "exact/continuous/walk/straighten.hpp"

#include "exact/continuous/algebra/functions.hpp"
#include "exact/continuous/integral/signs.hpp"

namespace surely::exact::continuous {
namespace {

/// Puts `image` for x, where `slope` is the size of its derivative. False unless the domain stays affine.
bool change_variable(Row& row, std::size_t x, const Expression& image, const Expression& slope,
                     bool is_positive) {
  const Domain own = row.domain.extract(Variables().set(x));
  if (is_positive) row.domain.require_positive(Expression::variable(x));
  Substitution change(x, image);
  std::vector<Domain> parts{std::exchange(row.domain, {})};
  for (const Expression& side : own.sides()) parts = where_positive(change(side), std::move(parts));
  if (parts.size() != 1 || !parts[0].is_affine()) return false;
  row.substitute(change);
  row.domain = std::move(parts[0]);
  row.weight = row.weight * slope;
  return true;
}

/// Makes a power or a logarithm of a line in one variable that variable.
bool straighten_factor(Row& row, const Factor& factor) {
  const bool is_log = factor.atom->is(Function::Log) && factor.power == 1;
  const Expression inside = is_log ? factor.atom->argument : factor.atom->base();
  if (!inside.is_affine() || inside.variables().count() != 1) return false;
  if (factor.power == 1 && !is_log) return true;
  const std::size_t x = members(inside.variables())[0];
  Rebasing to_inside(inside, x);
  row.rebase(to_inside);
  const Expression y = Expression::variable(x);
  if (is_log) return change_variable(row, x, call(Function::Exp, y), call(Function::Exp, y), false);
  if ((factor.power / 2).is_integer() && !row.domain.variables().test(x)) {
    row.weight = row.weight + Substitution(x, -y)(row.weight);
  } else if (row.domain.may_be_positive(-y)) {
    return false;
  }
  const Rational inverse = 1 / factor.power;
  return change_variable(row, x, power(y, inverse), power(y, inverse - 1) * Formula(abs(inverse)), true);
}

/// Makes a variable times some function of one other a variable.
bool straighten_product(Row& row, Term product) {
  const auto is_variable = [](const Factor& one) {
    return one.atom->kind == Atom::Kind::Variable && one.power == 1;
  };
  const auto own = std::find_if(product.factors.rbegin(), product.factors.rend(), is_variable);
  if (own == product.factors.rend() || product.variables().count() != 2) return false;
  const std::size_t x = own->atom->number;
  product.factors.erase(std::next(own).base());
  const Expression other = Term{1, product.factors};
  const auto sign = other.has(x) ? std::nullopt : row.domain.sign_throughout(other);
  return sign && change_variable(row, x, Expression::variable(x) / other, power(other * *sign, -1), false);
}

bool straighten_value(Row& row, const Expression& value) {
  const Expression curved = value - value.offset();
  if (curved.terms().size() == 1) return straighten_product(row, curved.terms()[0]);
  Variables seen;
  for (const Term& term : curved.terms()) {
    if (term.factors.size() != 1 || (term.variables() & seen).any()) return false;
    seen |= term.variables();
  }
  return std::all_of(curved.terms().begin(), curved.terms().end(),
                     [&](const Term& term) { return straighten_factor(row, term.factors[0]); });
}

}  // namespace

std::optional<Row> straightened(const Row& row, const Variables& frozen) {
  Variables seen;
  Variables shared = frozen | row.count_variables();
  std::vector<Expression> candidates;
  for (const Count& count : row.counts) {
    for (const Expression& argument : count.arguments) shared |= argument.variables();
  }
  for (const Value& value : row.values) {
    for_each_handle(value, [&](const Expression& expression) {
      shared |= seen & expression.variables();
      seen |= expression.variables();
      if (!expression.is_affine() && expression.variables().count() == 2) candidates.push_back(expression);
    });
  }
  for (const Expression& candidate : candidates) {
    if ((candidate.variables() & shared).any()) continue;
    Row changed = row;
    changed.has_light_tails = row.has_light_tails && is_polynomial(candidate, ~Variables());
    if (straighten_value(changed, candidate)) return changed;
  }
  return std::nullopt;
}

}  // namespace surely::exact::continuous
