#include "number/sequence/relation.hpp"

// clang-format off
#include "number/flint.hpp"
#include <flint/fmpz_mat.h>
#include <flint/fmpz_poly.h>
#include <flint/fmpz_poly_factor.h>
#include <flint/nmod_mat.h>
#include <flint/ulong_extras.h>
// clang-format on

namespace surely::sequence {
namespace {

constexpr std::uint64_t prime = (std::uint64_t{1} << 62) - 57;

Integer copy_of(const fmpz* value) {
  Integer result;
  fmpz_set(result.raw(), value);
  return result;
}

long rank_of_residues(const std::vector<const Column*>& columns, long first_row, long rows) {
  const auto count = static_cast<long>(columns.size());
  nmod_mat_t matrix;
  nmod_mat_init(matrix, rows, count, prime);
  for (long row = 0; row < rows; ++row) {
    for (long i = 0; i < count; ++i) nmod_mat_entry(matrix, row, i) = columns[i]->residues()[first_row + row];
  }
  const long rank = nmod_mat_rank(matrix);
  nmod_mat_clear(matrix);
  return rank;
}

}  // namespace

Column::Column(std::vector<Rational> values) : values_(std::move(values)) {
  for (const Rational& value : values_) {
    const std::uint64_t below = fmpz_fdiv_ui(value.denominator().raw(), prime);
    const std::uint64_t above = fmpz_fdiv_ui(value.numerator().raw(), prime);
    residues_.push_back(below == 0 ? 0 : n_mulmod2(above, n_invmod(below, prime), prime));
  }
}

std::optional<std::vector<Integer>> only_relation(const std::vector<const Column*>& columns,
                                                  std::size_t first_row) {
  const auto count = static_cast<long>(columns.size());
  const auto rows = static_cast<long>(columns.front()->values().size() - first_row);
  if (rank_of_residues(columns, first_row, rows) != count - 1) return std::nullopt;
  fmpz_mat_t matrix;
  fmpz_mat_t kernel;
  fmpz_mat_init(matrix, rows, count);
  fmpz_mat_init(kernel, count, count);
  for (long row = 0; row < rows; ++row) {
    Integer scale = 1;
    for (const Column* column : columns) scale = lcm(scale, column->values()[first_row + row].denominator());
    for (long i = 0; i < count; ++i) {
      fmpz_set(fmpz_mat_entry(matrix, row, i),
               (columns[i]->values()[first_row + row] * scale).numerator().raw());
    }
  }
  std::optional<std::vector<Integer>> relation;
  if (fmpz_mat_nullspace(kernel, matrix) == 1) {
    relation.emplace();
    for (long i = 0; i < count; ++i) relation->push_back(copy_of(fmpz_mat_entry(kernel, i, 0)));
  }
  fmpz_mat_clear(kernel);
  fmpz_mat_clear(matrix);
  return relation;
}

std::vector<Rational> rational_roots(const std::vector<Integer>& coefficients) {
  fmpz_poly_t polynomial;
  fmpz_poly_factor_t factors;
  fmpz_poly_init(polynomial);
  fmpz_poly_factor_init(factors);
  for (std::size_t i = 0; i < coefficients.size(); ++i)
    fmpz_poly_set_coeff_fmpz(polynomial, i, coefficients[i].raw());
  fmpz_poly_factor(factors, polynomial);
  std::vector<Rational> roots;
  for (long i = 0; i < factors->num; ++i) {
    const fmpz_poly_struct& factor = factors->p[i];
    if (factor.length == 2) roots.emplace_back(-copy_of(factor.coeffs), copy_of(factor.coeffs + 1));
  }
  fmpz_poly_factor_clear(factors);
  fmpz_poly_clear(polynomial);
  return roots;
}

}  // namespace surely::sequence
