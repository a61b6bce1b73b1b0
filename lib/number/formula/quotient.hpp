#pragma once
/// How a Formula is held.
///
/// Each variable of its polynomials is a root of an atom, and each atom has one variable: exp(1/2) + exp(1/3)
/// is x^3 + x^2, where x is the sixth root of exp(1). So the laws of powers are those of polynomials. The one
/// further law is that whole powers of a Radicand give way to its argument.
///
/// The normal form has only the atoms that occur, each with the lowest root that serves, and a denominator
/// whose leading coefficient is positive. A formula whose numerator is 0 is zero; that any other is not zero
/// is never assumed.

#include <functional>
#include <string>

#include "number/formula.hpp"
#include "number/formula/polynomial.hpp"

namespace surely::formula {

struct Atom {
  enum class Kind : std::uint8_t {
    Radicand,  ///< `argument`, which is positive: a prime, or a sum with no factors
    Pi,
    Symbol,  ///< `name`, with its check value as `argument`
    Call,    ///< `function` of `argument`
    Group,   ///< `argument`, left unexpanded since it has too many atoms or terms
  };

  Kind kind = Kind::Pi;
  Function function = Function::Exp;
  Formula argument;
  std::string name;
  /// These follow from the above.
  bool has_symbols = false;
  std::size_t hash = 0, size = 0, depth = 0;

  bool is(Function wanted) const { return kind == Kind::Call && function == wanted; }
};
using SharedAtom = std::shared_ptr<const Atom>;

/// Fills in the fields that follow from the others. Throws LimitError if atoms nest too deeply.
SharedAtom make_atom(Atom atom);

/// The atom to the power 1/root.
struct Variable {
  SharedAtom atom;
  Integer root = 1;
};

/// A list of variables, in an order that depends only on what their atoms are.
class Ring {
 public:
  explicit Ring(std::vector<Variable> variables);
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring();

  const std::vector<Variable>& variables() const { return variables_; }
  Polynomial::Context context() const { return &context_; }
  bool has_symbols() const { return has_symbols_; }
  bool has_roots() const { return has_roots_; }
  /// The polynomial of another ring in this one, which must be able to hold it.
  Polynomial adopt(const Polynomial& polynomial, const Ring& from) const;
  bool operator==(const Ring& other) const;

 private:
  std::vector<Variable> variables_;
  fmpz_mpoly_ctx_struct context_;
  bool has_symbols_ = false, has_roots_ = false;
};
using SharedRing = std::shared_ptr<const Ring>;

/// The least ring that can hold the polynomials of both.
SharedRing join(const SharedRing& a, const SharedRing& b);

struct Ratio {
  SharedRing ring;
  Polynomial numerator, denominator;
};

/// The normal form of a ratio whose polynomials have no common factor.
Formula normalise(Ratio ratio);
/// A polynomial of the ring as a formula.
Formula whole(const SharedRing& ring, Polynomial polynomial);
/// An exponent that is not whole needs a positive atom.
Formula power(const SharedAtom& atom, const Rational& exponent = 1);
/// Null for a rational number.
const Ratio* ratio_of(const Formula& formula);

struct Power {
  SharedAtom atom;
  Rational exponent;
};
/// A coefficient times powers of different atoms, in the ring's order.
struct Term {
  Rational coefficient;
  std::vector<Power> powers;
};
std::vector<Term> terms(const Ring& ring, const Polynomial& polynomial);
/// The formula as a sum, if its denominator is one term. Exponents may be negative.
std::optional<std::vector<Term>> expand(const Formula& formula);
Formula to_formula(const Term& term);
/// The atom that the formula is, or null.
const Atom* as_atom(const Formula& formula);

/// The formula with each symbol replaced by what `value_of` gives for it.
Formula replace_symbols(const Formula& formula, const std::function<Formula(const SharedAtom&)>& value_of);

}  // namespace surely::formula

/// Zero has none. Another rational number is `constant`, and anything else is `ratio`.
struct surely::Formula::Quotient {
  Rational constant;
  std::optional<formula::Ratio> ratio;

  static const Quotient& of(const Formula& formula);
  static Formula wrap(formula::Ratio ratio);
};
