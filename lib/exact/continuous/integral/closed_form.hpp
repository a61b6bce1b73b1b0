#pragma once
/// Definite integrals in one variable, in closed form.

#include "exact/continuous/integral/domain.hpp"

namespace surely::exact::continuous {

/// One variable between two ends that lack it. A missing end is infinite.
struct Stretch {
  std::size_t variable = 0;
  std::optional<Expression> low;
  std::optional<Expression> high;
  /// Holds every point of the stretch. It is only asked for signs.
  const Domain* domain = nullptr;
};

/// Null unless each term has a closed form and is finite by itself.
std::optional<Expression> integrate_along(const Expression& integrand, const Stretch& stretch);

/// The same for `rest * exp(exponent)`, where the exponent is quadratic.
std::optional<Expression> integrate_bell(const Expression& rest, const Coefficients& exponent,
                                         const Stretch& stretch);

}  // namespace surely::exact::continuous
