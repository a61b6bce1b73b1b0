/// The comparison test: toward each end, find the terms that grow fastest. If they grow too fast and share a
/// sign, nothing can cancel them.

#include "exact/continuous/integral/divergence.hpp"

#include "exact/continuous/algebra/constant.hpp"

namespace surely::exact::continuous {
namespace {

/// How a term behaves toward an end. Its integral is infinite if this is at least {0, 0}.
struct Growth {
  /// 1 if it grows exponentially, -1 if it fades so.
  int exponential = 0;
  /// The power of a quantity that tends to infinity, in a scale where 0 is the borderline.
  Rational degree;

  auto operator<=>(const Growth&) const = default;
};

/// `direction` is 1 toward the high end. Null if the term is of no form that is understood.
std::optional<Growth> growth_of(const Term& term, std::size_t x, const std::optional<Formula>& end,
                                int direction) {
  Growth growth{0, end ? -1 : 1};
  for (const auto& [atom, exponent] : term.factors) {
    if (!atom->variables[x]) continue;
    if (end && (atom->is(Function::Sin) || atom->is(Function::Cos)) && atom->argument.is_affine()) {
      if (sign_of_constant(Substitution(x, *end)(atom->base())) == 0) growth.degree -= exponent;
      continue;
    }
    const bool is_exponential = atom->is(Function::Exp);
    const Expression inside = is_exponential ? atom->argument : atom->base();
    const Expression centred = end ? Substitution(x, Expression::variable(x) + *end)(inside) : inside;
    const auto polynomial = coefficients(centred, x);
    if (!polynomial || polynomial->empty()) return std::nullopt;
    const auto& [degree, lead] = end ? *polynomial->begin() : *polynomial->rbegin();
    if (!is_exponential) {
      growth.degree += exponent * (end ? -degree : degree);
    } else if (!end && degree > 0) {
      growth.exponential = sign_of_constant(lead) * (degree % 2 == 0 ? 1 : direction);
    }
  }
  if (growth.exponential != 0) growth.degree = 0;
  return growth;
}

bool diverges_toward(const Piece& piece, std::size_t x, const std::optional<Formula>& end, int direction) {
  Growth fastest;
  std::vector<std::optional<int>> signs;
  for (const Term& term : piece.weight.terms()) {
    const auto growth = growth_of(term, x, end, direction);
    if (!growth) return false;
    if (*growth > fastest) signs.clear();
    if (*growth >= fastest) signs.push_back(piece.domain.sign_throughout(term));
    fastest = std::max(fastest, *growth);
  }
  const auto agrees = [&](const std::optional<int>& sign) { return sign && sign == signs[0]; };
  return signs.size() == 1 || (!signs.empty() && std::all_of(signs.begin(), signs.end(), agrees));
}

}  // namespace

bool diverges(const Piece& piece) {
  if (piece.variables().count() != 1 || !piece.domain.is_affine()) return false;
  const std::size_t x = members(piece.variables())[0];
  const Constraint ends = piece.domain.constraints().empty() ? Constraint{} : piece.domain.constraints()[0];
  const auto has_call = [&](const Atom& atom) { return !is_polynomial(atom.argument, atom.variables); };
  const Piece opened{piece.domain, expand(piece.weight, has_call, 500).value_or(piece.weight)};
  const auto shows_it = [&](const Piece& form) {
    return diverges_toward(form, x, ends.low, -1) || diverges_toward(form, x, ends.high, 1);
  };
  return shows_it(opened) || shows_it({piece.domain, factored(opened.weight, true)});
}

}  // namespace surely::exact::continuous
