/// Exact solution of a dense system by FLINT, which lifts a solution modulo a prime (Dixon's method).

#include "exact/general/chain/system.hpp"

// clang-format off
#include "number/flint.hpp"
#include <flint/fmpq_mat.h>
// clang-format on

namespace surely::exact::general {
namespace {

class FractionMatrix {
 public:
  FractionMatrix(long rows, long columns) { fmpq_mat_init(&matrix_, rows, columns); }
  FractionMatrix(const FractionMatrix&) = delete;
  FractionMatrix& operator=(const FractionMatrix&) = delete;
  ~FractionMatrix() { fmpq_mat_clear(&matrix_); }

  fmpq* at(long row, long column) { return fmpq_mat_entry(&matrix_, row, column); }
  fmpq_mat_struct* get() { return &matrix_; }

 private:
  fmpq_mat_struct matrix_{};
};

}  // namespace

std::vector<Weight> solve_densely(const System& system) {
  const auto size = static_cast<long>(system.rows.size());
  FractionMatrix matrix(size, size), inflow(size, 1), solution(size, 1);
  fmpq_mat_one(matrix.get());
  for (long state = 0; state < size; ++state) {
    fmpq_set(inflow.at(state, 0), raw(system.inflow[state].to_rational()));
    for (const auto& [target, weight] : system.rows[state]) {
      fmpq_sub(matrix.at(target, state), matrix.at(target, state), raw(weight.to_rational()));
    }
  }
  if (fmpq_mat_solve_dixon(solution.get(), matrix.get(), inflow.get()) == 0) {
    throw GaveUp{"the series of a mean does not converge"};
  }
  std::vector<Weight> visits;
  for (long state = 0; state < size; ++state) {
    Rational value;
    fmpq_set(raw(value), solution.at(state, 0));
    visits.emplace_back(value);
  }
  return visits;
}

}  // namespace surely::exact::general
