/// A large system in floating point, by Eigen's sparse LU or else by iteration, with a proof of its error.
///
/// If r bounds the residual of the computed visits, and some t > 0 has t - t|A| >= c * r with c > 0, then the
/// series of |A| converges and no error exceeds t / c.

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseLU>
#include <cmath>
#include <functional>

#include "exact/general/chain/system.hpp"

namespace surely::exact::general {
namespace {

using SparseMatrix = Eigen::SparseMatrix<double>;
/// Sums are checked in a longer type, so that their own rounding hardly adds to the bound.
using Long = long double;

constexpr Long long_roundoff = std::numeric_limits<Long>::epsilon();

struct Term {
  int source = 0;
  int target = 0;
  /// The weight is `leading + trailing`, give or take `radius`.
  double leading = 0;
  double trailing = 0;
  double radius = 0;
};

Term term_of(int source, int target, const Weight& weight) {
  const Enclosure whole = weight.rounded();
  Term term{source, target, whole.middle(), 0, whole.radius()};
  if (weight.is_rational() && std::isfinite(term.leading)) {
    const Enclosure rest = (weight - Rational::from_double(term.leading)).rounded();
    term.trailing = rest.middle();
    term.radius = rest.radius();
  }
  term.radius += std::numeric_limits<double>::min();
  return term;
}

/// The transpose of I - A, or of I - |A|.
SparseMatrix matrix_of(const std::vector<Term>& terms, int size, bool of_sizes) {
  std::vector<Eigen::Triplet<double>> entries;
  for (int state = 0; state < size; ++state) entries.emplace_back(state, state, 1);
  for (const Term& term : terms) {
    entries.emplace_back(term.target, term.source, of_sizes ? -std::abs(term.leading) : -term.leading);
  }
  SparseMatrix matrix(size, size);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

/// Gives roughly the inverse of a matrix times a vector.
using Inverse = std::function<Eigen::VectorXd(const Eigen::VectorXd&)>;

/// Empty if it cannot.
Inverse by_factors(const SparseMatrix& matrix) {
  const auto factors = std::make_shared<Eigen::SparseLU<SparseMatrix>>();
  // Pivots on the diagonal keep even the smallest visits accurate.
  factors->setPivotThreshold(0);
  factors->compute(matrix);
  // When it runs out of memory at the start, Eigen 3.4 sets only the message.
  if (!factors->lastErrorMessage().empty() || factors->info() != Eigen::Success) return {};
  return [factors](const Eigen::VectorXd& vector) { return factors->solve(vector); };
}

/// Small entries are only as accurate as the large ones.
Inverse by_iteration(const SparseMatrix& matrix, Context& context) {
  return [matrix, &context](const Eigen::VectorXd& vector) -> Eigen::VectorXd {
    const double scale = vector.lpNorm<Eigen::Infinity>();
    if (!(scale > 0)) return vector;
    constexpr double most_steps = 3000;
    const auto step_work = static_cast<double>(4 * matrix.nonZeros() + 20 * matrix.rows());
    Eigen::BiCGSTAB<SparseMatrix> solver(matrix);
    solver.setTolerance(1e-10);
    solver.setMaxIterations(static_cast<Eigen::Index>(
        std::min(most_steps, static_cast<double>(context.budget.left()) / 8 / step_work)));
    const Eigen::VectorXd solution = solver.solve(vector / scale);
    context.spend(step_work * static_cast<double>(solver.iterations()));
    return scale * solution;
  };
}

struct Residual {
  Eigen::VectorXd middle;
  /// At least its true size.
  Eigen::VectorXd bound;
};

Residual residual_of(const std::vector<Term>& terms, const std::vector<Enclosure>& inflow, std::int64_t scale,
                     const std::vector<Long>& visits) {
  constexpr Long least = 1e-280L;
  const int size = static_cast<int>(visits.size());
  std::vector<Long> sums(size), errors(size);
  for (int i = 0; i < size; ++i) {
    sums[i] = inflow[i].middle(scale) - visits[i];
    errors[i] = inflow[i].radius(scale) + std::abs(sums[i]) * long_roundoff + least;
  }
  for (const Term& term : terms) {
    const Long product = visits[term.source] * (Long{term.leading} + term.trailing);
    sums[term.target] += product;
    errors[term.target] += std::abs(visits[term.source]) * term.radius +
                           (std::abs(product) + std::abs(sums[term.target])) * long_roundoff;
  }
  Residual residual{Eigen::VectorXd(size), Eigen::VectorXd(size)};
  for (int i = 0; i < size; ++i) {
    residual.middle[i] = static_cast<double>(sums[i]);
    residual.bound[i] = static_cast<double>((std::abs(sums[i]) + errors[i]) * 1.001L);
  }
  return residual;
}

/// Whether `errors - errors |A|` is at least `residual`, and all are positive.
bool dominates(const std::vector<Term>& terms, const Eigen::VectorXd& errors,
               const Eigen::VectorXd& residual) {
  std::vector<Long> sums(residual.begin(), residual.end());
  for (const Term& term : terms) {
    const Long size = std::abs(Long{term.leading} + term.trailing) + term.radius;
    sums[term.target] = (sums[term.target] + errors[term.source] * size) * (1 + 4 * long_roundoff);
  }
  for (int i = 0; i < errors.size(); ++i) {
    if (!(errors[i] > 0 && errors[i] >= sums[i] && std::isfinite(errors[i]))) return false;
  }
  return true;
}

}  // namespace

std::optional<std::vector<Weight>> solve_numerically(const System& system, Context& context) {
  const int size = static_cast<int>(system.rows.size());
  std::vector<Term> terms;
  std::vector<Enclosure> inflow;
  double largest = -1e18;
  int bandwidth = 1;
  for (int state = 0; state < size; ++state) {
    for (const auto& [target, weight] : system.rows[state]) {
      terms.push_back(term_of(state, static_cast<int>(target), weight));
      bandwidth = std::max(bandwidth, std::abs(state - static_cast<int>(target)));
    }
    inflow.push_back(system.inflow[state].rounded());
    largest = std::max(largest, inflow.back().log2());
  }
  const auto scale = static_cast<std::int64_t>(largest);
  // Nodes are numbered by their distance from the start, so the band is about as wide as a separator.
  const double band = bandwidth;
  context.spend(400.0 * static_cast<double>(terms.size()) + 1000.0 * size);
  const double factoring_work = 20 * band * size + 0.3 * band * band * band;
  const bool iterates = factoring_work > static_cast<double>(context.budget.left());
  context.spend(iterates ? 0 : factoring_work);
  context.budget.require_memory(
      static_cast<std::uint64_t>(size * 1000.0 + (iterates ? 0 : 12 * band * band)));
  const auto invert = [&](bool of_sizes) {
    const SparseMatrix matrix = matrix_of(terms, size, of_sizes);
    return iterates ? by_iteration(matrix, context) : by_factors(matrix);
  };

  Inverse inverse = invert(false);
  if (!inverse) return std::nullopt;
  std::vector<Long> visits(size);
  Residual residual = residual_of(terms, inflow, scale, visits);
  for (int refinement = 0; refinement < 3; ++refinement) {
    const Eigen::VectorXd correction = inverse(residual.middle);
    for (int i = 0; i < size; ++i) visits[i] += correction[i];
    residual = residual_of(terms, inflow, scale, visits);
  }
  const bool has_negatives =
      std::any_of(terms.begin(), terms.end(), [](const Term& term) { return term.leading < 0; });
  if (has_negatives) inverse = invert(true);
  if (!inverse) return std::nullopt;
  if (iterates) residual.bound.array() += 1e-6 * residual.bound.maxCoeff();
  // The slack lets the test pass where the residual is tiny beside the error that flows through.
  Eigen::VectorXd errors = inverse(residual.bound);
  const Eigen::VectorXd slack = 2 * residual.bound + 1e-13 * errors.cwiseAbs();
  errors = inverse(slack);
  if (!dominates(terms, errors, residual.bound)) return std::nullopt;

  std::vector<Weight> enclosures;
  for (int i = 0; i < size; ++i) {
    const auto middle = static_cast<double>(visits[i]);
    enclosures.emplace_back(Enclosure(middle, errors[i] * 1.001 + std::abs(middle) * 0x1p-52, scale));
  }
  return enclosures;
}

}  // namespace surely::exact::general
