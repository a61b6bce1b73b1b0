#pragma once
/// Integrating one variable out in closed form.

#include "exact/continuous/integral/domain.hpp"

namespace surely::exact::continuous {

/// A function that is `weight` on the domain and zero elsewhere. It is integrated over all its variables.
struct Piece {
  Domain domain;
  Expression weight = 1;

  Variables variables() const { return domain.variables() | weight.variables(); }
  /// A variable with no bounds drops out of sight if it cancels from the weight, though its integral is then
  /// infinite. This brings it back, as twice the integral over half of the line.
  void bring_back(std::size_t variable) {
    domain.require_positive(Expression::variable(variable));
    weight = weight * 2;
  }
};

/// The change after which the variable stands for `line`, an affine expression that has it.
struct Rebasing {
  Rebasing(const Expression& line, std::size_t variable);

  Substitution substitution;
  /// What a weight must be multiplied by.
  Formula jacobian;
};

/// What may come of an elimination. Some results are hard to go on from, and are best put off.
enum class Effort : std::uint8_t {
  Gentle,  ///< affine constraints only, and no Phi, logarithm or pole of a variable
  Normal,  ///< Phi as well
  Full,
};

/// Pieces without the variable that add up to the same integral. Null if there is no closed form.
std::optional<std::vector<Piece>> eliminate(const Piece& piece, std::size_t variable, Effort effort);
/// Eliminates one of the candidates: of those that can be, the one that should leave the fewest pieces.
std::optional<std::vector<Piece>> eliminate_any(const Piece& piece, const Variables& candidates,
                                                Effort effort);

}  // namespace surely::exact::continuous
