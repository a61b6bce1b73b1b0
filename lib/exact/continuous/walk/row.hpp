#pragma once
/// One row of the table that is pushed through a program: the values of the live variables, as functions of
/// continuous draws, and the density of those draws.

#include "exact/continuous/integral/eliminate.hpp"
#include "value/value.hpp"

namespace surely::exact::continuous {

/// A discrete draw with many outcomes, kept as a variable until its value is needed. Its mass is not yet in
/// the row's weight, which is a polynomial in it.
struct Count {
  enum class Law : std::uint8_t {
    Poisson,      ///< (mean)
    Binomial,     ///< (n, p)
    Geometric,    ///< (p)
    Placeholder,  ///< stands for a value that must not matter
    Noise,        ///< (variance): all else that is known is that its mean is zero, given all but other Noise
  };

  std::size_t variable = 0;
  Law law = Law::Placeholder;
  std::vector<Expression> arguments;
  /// The values that other rows have taken, in order.
  std::vector<std::int64_t> excluded;

  bool operator==(const Count&) const = default;
};

/// Thrown when the value of a Placeholder or of Noise is needed.
struct ValueNeeded {};

/// A number that depends on variables is a Handle, for the Workspace's number of its expression.
struct Row : Piece {
  std::vector<Value> values;
  std::vector<Count> counts;
  /// No variable has this number or a higher one.
  std::size_t fresh = 0;
  /// Whether every polynomial in its variables is known to have a finite mean.
  bool has_light_tails = true;

  /// Call it when a draw is made whose tail falls off at this rate.
  void note_rate(const Expression& rate) {
    has_light_tails = has_light_tails && (rate.variables().none() || domain.range(rate).low > 0);
  }
  /// The same with another domain and weight.
  Row with(Piece piece) const { return {std::move(piece), values, counts, fresh, has_light_tails}; }

  Expression add_variable() { return Expression::variable(fresh++); }
  Expression add_count(Count::Law law, std::vector<Expression> arguments = {});
  Variables count_variables() const;
  void substitute(Substitution& substitution);
  void rebase(Rebasing& change);
};

Value to_value(const Expression& expression);
/// Whether it is a Handle or an exact number.
bool is_expression(const Value& value);
Expression to_expression(const Value& value);
/// The value with each Handle in it, at any depth, replaced.
Value map_handles(const Value& value, const std::function<Value(const Expression&)>& image);
void for_each_handle(const Value& value, const std::function<void(const Expression&)>& visit);
Variables variables_of(const Value& value);
Value substituted(const Value& value, Substitution& substitution);

}  // namespace surely::exact::continuous
