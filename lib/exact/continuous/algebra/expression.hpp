#pragma once
/// Real functions of the continuous draws: sums of terms, each a Formula times powers of atoms.
///
/// A product of sums is not multiplied out. Each sum becomes one atom, a Group, so `(1 - x)^68584` stays one
/// term, a joint density stays a product of its factors, and `(x - 0.3)^2` keeps its accuracy near 0.3.

#include <bitset>
#include <deque>
#include <unordered_map>

#include "diagnostic/budget.hpp"
#include "number/formula.hpp"

namespace surely::exact::continuous {

/// Variables are numbered from 0.
using Variables = std::bitset<256>;

struct Atom;

struct Factor {
  const Atom* atom = nullptr;
  /// If it is not whole, the atom is positive.
  Rational power = 1;

  bool is_natural() const { return power.is_integer() && power.sign() > 0; }
  bool operator==(const Factor&) const = default;
};

struct Term {
  Formula coefficient = 1;
  /// In the order of their atoms' ranks. At most one is an exponential: it is last, and its power is 1.
  std::vector<Factor> factors;

  Variables variables() const;
  bool operator==(const Term&) const = default;
};

/// Immutable and cheap to copy. It must not outlive the Workspace that it was made in.
class Expression {
 public:
  Expression() = default;
  Expression(const Formula& constant) : Expression(Term{constant, {}}) {}
  Expression(std::int64_t whole) : Expression(Formula(whole)) {}
  Expression(Term term);
  /// The sum of the terms.
  explicit Expression(std::vector<Term> terms);
  static Expression variable(std::size_t number);

  /// In a fixed order, with a term that has no factors first.
  const std::vector<Term>& terms() const;
  Variables variables() const { return sum_ ? sum_->variables : Variables(); }
  bool has(std::size_t variable) const { return sum_ && sum_->variables[variable]; }
  bool is_zero() const { return !sum_; }
  /// The value, if no term has a factor.
  std::optional<Formula> plain() const;
  /// The term that has no factors.
  Formula offset() const;
  /// Whether it is a constant plus multiples of variables, as it stands.
  bool is_affine() const;
  std::size_t hash() const;

  /// The same form. Different forms may still be one function.
  friend bool operator==(const Expression& a, const Expression& b) {
    return a.sum_ == b.sum_ || a.terms() == b.terms();
  }

 private:
  struct Sum {
    std::vector<Term> terms;
    Variables variables;
  };

  std::shared_ptr<const Sum> sum_;
};

/// Equal atoms are one object.
struct Atom {
  enum class Kind : std::uint8_t {
    Variable,  ///< `number`
    Group,     ///< (argument)
    Call,      ///< function(argument); never Sqrt or Tan, which are powers and quotients
    LogGamma,  ///< log(gamma(argument))
    Inexact,   ///< a positive constant that is within `error` of `value`; `argument` only tells them apart
  };

  Kind kind = Kind::Group;
  Function function = Function::Exp;
  std::size_t number = 0;
  Expression argument;
  double value = 0;
  double error = 0;
  Variables variables;
  std::size_t rank = 0;

  bool is(Function wanted) const { return kind == Kind::Call && function == wanted; }
  bool is_positive() const { return kind == Kind::Inexact || is(Function::Exp) || is(Function::Phi); }
  /// What a power of it is a power of: a Group's argument, or else the atom itself.
  Expression base() const;
};

/// While it lives, it owns this thread's atoms and charges the algebra to a budget.
class Workspace {
 public:
  explicit Workspace(Budget& budget);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  /// While it lives, the work is charged to this share of what is left.
  class Ration {
   public:
    explicit Ration(double fraction);
    Ration(const Ration&) = delete;
    Ration& operator=(const Ration&) = delete;
    ~Ration();

   private:
    Budget share_;
    Budget* whole_;
  };

  static Budget& budget();
  static const Atom* intern(Atom atom);
  /// A number that equal expressions share, and the way back from it.
  static std::size_t number_of(const Expression& expression);
  static const Expression& numbered(std::size_t number);
  /// How many atoms there are so far.
  static std::size_t size();

 private:
  Budget* budget_;
  std::deque<Atom> atoms_;
  std::unordered_multimap<std::size_t, const Atom*> by_hash_;
  Workspace* outer_;
};

Expression operator-(const Expression& a);
Expression operator+(const Expression& a, const Expression& b);
Expression operator-(const Expression& a, const Expression& b);
Expression operator*(const Expression& a, const Expression& b);
Expression operator/(const Expression& a, const Expression& b);
Expression sum_of(const std::vector<Expression>& parts);
/// The product with each term of one multiplied by each term of the other.
Expression multiply_out(const Expression& a, const Expression& b);
/// The base must not be negative unless the exponent is whole.
Expression power(const Expression& base, const Rational& exponent);
/// The same as one term: the factors that all terms share, times a Group of what is left.
/// With `over_one_denominator`, the Group has no negative powers.
Term factored(const Expression& expression, bool over_one_denominator = false);

/// Those numbered below `count`.
inline Variables first_variables(std::size_t count) { return ~(~Variables() << count); }
/// The numbers of the variables in a set, in order.
std::vector<std::size_t> members(const Variables& variables);

}  // namespace surely::exact::continuous
