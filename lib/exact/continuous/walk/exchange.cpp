#include "exact/continuous/walk/exchange.hpp"

#include "exact/continuous/integral/signs.hpp"

namespace surely::exact::continuous {
namespace {

/// An item, and the variable that no other item has.
struct Member {
  Expression value;
  std::size_t variable;
};

std::vector<Member> members_of(std::span<const Value> items) {
  Variables seen, shared;
  for (const Value& item : items) {
    shared |= seen & variables_of(item);
    seen |= variables_of(item);
  }
  std::vector<Member> found;
  for (const Value& item : items) {
    const Variables own = variables_of(item) & ~shared;
    if (item.is(Kind::Handle) && own.count() == 1) found.push_back({to_expression(item), members(own)[0]});
  }
  return found;
}

/// Whether nothing that is read later changes when the two change places.
bool can_swap(const Row& row, const Member& a, const Member& b, const std::vector<bool>& survives) {
  Substitution swap(a.variable, Expression::variable(b.variable));
  swap.set(b.variable, Expression::variable(a.variable));
  if (swap(a.value) != b.value || (swap.replaced() & row.count_variables()).any()) return false;
  Row swapped = row;
  swapped.values.clear();
  swapped.substitute(swap);
  for (std::size_t i = 0; i < row.values.size(); ++i) {
    if (survives[i] && substituted(row.values[i], swap) != row.values[i]) return false;
  }
  return swapped.domain == row.domain && swapped.weight == row.weight && swapped.counts == row.counts;
}

/// 1 if the items rise with their variables, -1 if they fall, and 0 if that is not plain.
int direction_of(Domain domain, const Member& a, const Member& b) {
  const Domain own = domain.extract(a.value.variables() | b.value.variables());
  const std::vector<Domain> parts = where_positive(b.value - a.value, {own});
  for (const int direction : {1, -1}) {
    Domain expected = own;
    expected.require_positive((Expression::variable(b.variable) - Expression::variable(a.variable)) *
                              direction);
    if (parts.size() == 1 && parts[0] == expected) return direction;
  }
  return 0;
}

/// Makes the variables rise. Of bounds that each has alone, the first then needs only one and the last the
/// other.
void chain(Row& row, const std::vector<std::size_t>& variables) {
  Domain ordered;
  for (Constraint constraint : row.domain.constraints()) {
    const auto own = constraint.variable();
    if (own && std::find(variables.begin(), variables.end(), *own) != variables.end()) {
      if (*own != variables.front()) constraint.low.reset();
      if (*own != variables.back()) constraint.high.reset();
    }
    for (const Expression& side : constraint.sides()) ordered.require_positive(side);
  }
  for (std::size_t i = 1; i < variables.size(); ++i) {
    ordered.require_positive(Expression::variable(variables[i]) - Expression::variable(variables[i - 1]));
  }
  row.domain = std::move(ordered);
  row.weight = row.weight * Formula(factorial(variables.size()));
}

}  // namespace

bool order_exchangeable(Row& row, std::span<const Value> items, const std::vector<bool>& survives) {
  std::vector<std::vector<Member>> sets;
  for (const Member& member : members_of(items)) {
    const auto fits = [&](const std::vector<Member>& set) { return can_swap(row, set[0], member, survives); };
    const auto set = std::find_if(sets.begin(), sets.end(), fits);
    (set == sets.end() ? sets.emplace_back() : *set).push_back(member);
  }
  for (const std::vector<Member>& set : sets) {
    const int direction = set.size() > 1 ? direction_of(row.domain, set[0], set[1]) : 0;
    if (direction == 0) continue;
    std::vector<std::size_t> variables;
    for (const Member& member : set) variables.push_back(member.variable);
    if (direction < 0) std::reverse(variables.begin(), variables.end());
    chain(row, variables);
    if (set.size() == items.size()) return true;
  }
  return false;
}

}  // namespace surely::exact::continuous
