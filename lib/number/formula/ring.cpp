/// Atoms, and the lists of them that polynomials are written in.

#include <algorithm>
#include <tuple>

#include "diagnostic/error.hpp"
#include "number/formula/quotient.hpp"

namespace surely::formula {
namespace {

std::weak_ordering order(const SharedAtom& a, const SharedAtom& b) {
  if (a == b) return std::weak_ordering::equivalent;
  const auto key = [](const Atom& atom) { return std::tie(atom.kind, atom.function, atom.name, atom.hash); };
  const std::weak_ordering by_key = key(*a) <=> key(*b);
  if (std::is_neq(by_key) || a->argument == b->argument) return by_key;
  return a <=> b;
}

}  // namespace

SharedAtom make_atom(Atom atom) {
  constexpr std::size_t deepest = 1000;
  constexpr std::size_t largest = 1'000'000;
  atom.has_symbols = atom.kind == Atom::Kind::Symbol || atom.argument.has_symbols();
  atom.hash = atom.argument.hash() * 131 + std::hash<std::string>()(atom.name) +
              static_cast<std::size_t>(atom.kind) * 17 + static_cast<std::size_t>(atom.function);
  atom.size = 1;
  if (const Ratio* inner = ratio_of(atom.argument)) {
    atom.size += inner->numerator.length() + inner->denominator.length();
    for (const Variable& variable : inner->ring->variables()) {
      atom.size += variable.atom->size;
      atom.depth = std::max(atom.depth, variable.atom->depth + 1);
    }
  }
  if (atom.depth > deepest || atom.size > largest) throw LimitError("this formula is nested too deeply");
  return std::make_shared<const Atom>(std::move(atom));
}

Ring::Ring(std::vector<Variable> variables) : variables_(std::move(variables)) {
  fmpz_mpoly_ctx_init(&context_, static_cast<long>(variables_.size()), ORD_LEX);
  for (const Variable& variable : variables_) {
    has_symbols_ |= variable.atom->has_symbols;
    has_roots_ |= variable.root != 1;
  }
}

Ring::~Ring() { fmpz_mpoly_ctx_clear(&context_); }

Polynomial Ring::adopt(const Polynomial& polynomial, const Ring& from) const {
  Polynomial result(context());
  if (*this == from) {
    fmpz_mpoly_set(result.raw(), polynomial.raw(), context());
    return result;
  }
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (std::size_t source = 0, target = 0; source < from.variables_.size() && target < variables_.size();) {
    const auto side = order(from.variables_[source].atom, variables_[target].atom);
    if (std::is_eq(side)) places.emplace_back(source, target);
    if (std::is_lteq(side)) ++source;
    if (std::is_gteq(side)) ++target;
  }
  // Both rings order their atoms alike, so the terms stay in order.
  for (std::size_t term = 0; term < polynomial.length(); ++term) {
    const std::vector<Integer> old_exponents = polynomial.exponents(term);
    std::vector<Integer> exponents(variables_.size());
    for (const auto& [source, target] : places) {
      if (old_exponents[source].is_zero()) continue;
      exponents[target] =
          floor_divide(old_exponents[source] * variables_[target].root, from.variables_[source].root);
    }
    result.append(polynomial.coefficient(term), std::move(exponents));
  }
  return result;
}

bool Ring::operator==(const Ring& other) const {
  const auto same = [](const Variable& a, const Variable& b) {
    return a.root == b.root && std::is_eq(order(a.atom, b.atom));
  };
  return this == &other || std::equal(variables_.begin(), variables_.end(), other.variables_.begin(),
                                      other.variables_.end(), same);
}

SharedRing join(const SharedRing& a, const SharedRing& b) {
  if (*a == *b) return a;
  std::vector<Variable> merged;
  auto other = b->variables().begin();
  const auto end = b->variables().end();
  for (const Variable& variable : a->variables()) {
    while (other != end && std::is_lt(order(other->atom, variable.atom))) merged.push_back(*other++);
    merged.push_back(variable);
    if (other != end && std::is_eq(order(other->atom, variable.atom))) {
      merged.back().root = lcm(variable.root, other++->root);
    }
  }
  merged.insert(merged.end(), other, end);
  auto joined = std::make_shared<const Ring>(std::move(merged));
  if (*joined == *a) return a;
  return *joined == *b ? b : joined;
}

}  // namespace surely::formula
