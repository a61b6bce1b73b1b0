#pragma once
/// Substituting in expressions, multiplying them out, differentiating them and taking them apart.

#include <functional>
#include <map>

#include "exact/continuous/algebra/expression.hpp"

namespace surely::exact::continuous {

/// Replaces variables by expressions, all at once.
class Substitution {
 public:
  Substitution() = default;
  Substitution(std::size_t variable, const Expression& image) { set(variable, image); }
  /// Call it before the first use.
  void set(std::size_t variable, const Expression& image);
  void set(const Atom& atom, const Expression& image);

  const Variables& replaced() const { return replaced_; }
  Expression operator()(const Expression& expression);

 private:
  const Expression& image_of(const Atom& atom);

  Variables replaced_;
  std::unordered_map<const Atom*, Expression> images_;
};

/// Multiplies out the natural powers of the Groups that `wanted` picks. Null if that takes too many terms.
std::optional<Expression> expand(const Expression& expression, const std::function<bool(const Atom&)>& wanted,
                                 std::size_t most_terms = 20'000);
/// The same, for each Group that has one of these variables.
std::optional<Expression> expand(const Expression& expression, const Variables& variables,
                                 std::size_t most_terms = 20'000);
/// How many terms that would give if no two of them merged.
double count_expanded(const Expression& expression, const std::function<bool(const Atom&)>& wanted);
/// Multiplied out if that is short, else unchanged.
Expression expand_if_short(const Expression& expression);

/// The coefficient of each power of the variable, if it is a polynomial in that variable.
using Coefficients = std::map<std::int64_t, Expression>;
std::optional<Coefficients> coefficients(const Expression& expression, std::size_t variable);

/// slope * x + rest, where neither has x.
struct Line {
  Expression slope;
  Expression rest;

  Expression root() const { return -rest / slope; }
};
std::optional<Line> as_line(const Expression& expression, std::size_t variable);

/// Whether the variables `among` appear only in natural powers and sums.
bool is_polynomial(const Expression& expression, const Variables& among);
/// The term as a product of what has any of the variables and what has none.
std::pair<Term, Term> separate(const Term& term, const Variables& variables);
/// Throws GaveUp at a LogGamma.
Expression derivative(const Expression& expression, std::size_t variable);

/// Calls `visit` on each factor at any depth. It looks inside each atom only once.
void for_each_factor(const Expression& expression, const std::function<void(const Factor&)>& visit);
bool any_factor(const Expression& expression, const std::function<bool(const Factor&)>& test);
bool has_symbols(const Expression& expression);

}  // namespace surely::exact::continuous
