#pragma once
/// Integrates pieces: in closed form as far as that goes, and what is left by quadrature.

#include "exact/continuous/integral/eliminate.hpp"

namespace surely::exact::continuous {

/// Thrown when an integral is shown to be infinite.
struct Diverges {};

class Integrator {
 public:
  /// With `digits_suffice`, it passes over closed forms that are long.
  explicit Integrator(bool digits_suffice = false) : digits_suffice_(digits_suffice) {}

  /// The sum of the pieces' integrals, which has no variables. With `may_diverge`, either the positive or the
  /// negative part must be finite; without it, both. Throws GaveUp, and Diverges.
  Expression total(std::vector<Piece> pieces, bool may_diverge = false);
  /// Integrates out all variables but those to keep.
  std::vector<Piece> marginal(std::vector<Piece> pieces, const Variables& keep, bool may_diverge = false);
  /// Integrates out some variables that are independent of the rest and of `keep`, if there are such.
  bool detach(Piece& piece, const Variables& keep, bool may_diverge = false);

  /// The most dimensions that any quadrature has had.
  std::size_t dimensions() const { return dimensions_; }

 private:
  std::vector<Piece> step(Piece piece, const Variables& keep, bool may_diverge);
  std::optional<Expression> term_by_term(const Piece& piece, bool may_diverge);
  Expression remembered(Piece piece, bool may_diverge);
  Expression numerically(const Piece& piece, bool may_diverge);

  std::unordered_multimap<std::size_t, std::pair<Piece, Expression>> known_;
  std::size_t dimensions_ = 0;
  bool digits_suffice_;
};

}  // namespace surely::exact::continuous
