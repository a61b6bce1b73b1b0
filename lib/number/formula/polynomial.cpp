#include <algorithm>
#include <cmath>

#include "diagnostic/error.hpp"
#include "number/guards.hpp"
#include "number/work.hpp"

// clang-format off
#include "number/formula/polynomial.hpp"
#include <flint/fmpz_mpoly_factor.h>
// clang-format on

namespace surely::formula {
namespace {

std::vector<fmpz*> pointers(std::vector<Integer>& integers) {
  std::vector<fmpz*> result;
  result.reserve(integers.size());
  for (Integer& integer : integers) result.push_back(integer.raw());
  return result;
}

double total_degree(const Polynomial& polynomial) {
  Integer degree;
  fmpz_mpoly_total_degree_fmpz(degree.raw(), polynomial.raw(), polynomial.context());
  return degree.to_double();
}

double coefficient_words(const Polynomial& polynomial) {
  return 1 + static_cast<double>(polynomial.coefficient_bits()) / 64;
}

/// Also counts its work: term by term, or as one long product if that is less.
void require_small_product(const Polynomial& a, const Polynomial& b) {
  constexpr double most_bits = 1 << 28;
  constexpr double most_pairs = 4e8;
  const auto bits = static_cast<double>(a.coefficient_bits() + b.coefficient_bits());
  require_bits(bits);
  const double pairs = static_cast<double>(a.length()) * static_cast<double>(b.length());
  const double by_terms = pairs * (20 + product_work(coefficient_words(a), coefficient_words(b)));
  if (by_terms < 1e6) return Operation::count(by_terms);
  double dense = bits + 128;
  for (std::size_t i = 0; i < a.variables(); ++i) dense *= (a.degree(i) + b.degree(i) + 1).to_double();
  if (pairs * (bits + 128) > most_bits && (pairs > most_pairs || dense > most_bits))
    throw LimitError("this formula has too many terms");
  Operation::count(std::min(by_terms, product_work(dense / 64, dense / 64)));
}

Polynomial cancel_constant(Polynomial& a, Polynomial& constant) {
  Integer divisor = abs(constant.coefficient(0));
  for (std::size_t term = 0; term < a.length() && divisor != 1; ++term) {
    divisor = gcd(divisor, a.coefficient(term));
  }
  if (divisor != 1) {
    for (Polynomial* each : {&a, &constant}) {
      fmpz_mpoly_scalar_divexact_fmpz(each->raw(), each->raw(), divisor.raw(), a.context());
    }
  }
  return Polynomial(a.context(), divisor);
}

}  // namespace

Polynomial::Polynomial(Context context, const Integer& constant) : context_(context) {
  fmpz_mpoly_init(&value_, context_);
  if (!constant.is_zero()) fmpz_mpoly_set_fmpz(&value_, constant.raw(), context_);
}

Polynomial::Polynomial(const Polynomial& other) : Polynomial(other.context_) {
  fmpz_mpoly_set(&value_, &other.value_, context_);
}

Polynomial::Polynomial(Polynomial&& other) noexcept : Polynomial(other.context_) {
  std::swap(value_, other.value_);
}

Polynomial& Polynomial::operator=(Polynomial other) noexcept {
  std::swap(context_, other.context_);
  std::swap(value_, other.value_);
  return *this;
}

Polynomial::~Polynomial() { fmpz_mpoly_clear(&value_, context_); }

Polynomial Polynomial::power(Context context, std::size_t variable, const Integer& exponent) {
  Polynomial result(context);
  std::vector<Integer> exponents(result.variables());
  exponents[variable] = exponent;
  result.append(1, std::move(exponents));
  return result;
}

Integer Polynomial::coefficient(std::size_t term) const {
  Integer result;
  fmpz_set(result.raw(), value_.coeffs + term);
  return result;
}

std::vector<Integer> Polynomial::exponents(std::size_t term) const {
  std::vector<Integer> result(variables());
  fmpz_mpoly_get_term_exp_fmpz(pointers(result).data(), &value_, term, context_);
  return result;
}

void Polynomial::append(const Integer& coefficient, std::vector<Integer> exponents) {
  fmpz_mpoly_push_term_fmpz_fmpz(&value_, coefficient.raw(), pointers(exponents).data(), context_);
}

Integer Polynomial::degree(std::size_t variable) const {
  Integer result;
  fmpz_mpoly_degree_fmpz(result.raw(), &value_, variable, context_);
  return result;
}

std::vector<Integer> Polynomial::strides() const {
  std::vector<Integer> least(variables());
  std::vector<Integer> steps(variables());
  fmpz_mpoly_deflation(least.front().raw(), steps.front().raw(), &value_, context_);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = gcd(steps[i], least[i]);
  return steps;
}

void Polynomial::mark_used(std::span<int> used) const {
  std::vector<int> own(used.size());
  fmpz_mpoly_used_vars(own.data(), &value_, context_);
  for (std::size_t i = 0; i < used.size(); ++i) used[i] |= own[i];
}

std::size_t Polynomial::coefficient_bits() const { return std::abs(fmpz_mpoly_max_bits(&value_)); }

Polynomial Polynomial::common_term() const {
  if (length() > 1) Operation::count(gcd_work(coefficient_words(*this), coefficient_words(*this)));
  Polynomial result(context_);
  fmpz_mpoly_term_content(result.raw(), &value_, context_);
  return result;
}

Polynomial Polynomial::operator-() const {
  Polynomial result(context_);
  fmpz_mpoly_neg(result.raw(), &value_, context_);
  return result;
}

Polynomial operator+(const Polynomial& a, const Polynomial& b) {
  Polynomial result(a.context_);
  fmpz_mpoly_add(result.raw(), a.raw(), b.raw(), a.context_);
  return result;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  if (a.is_one()) return b;
  if (b.is_one()) return a;
  require_small_product(a, b);
  Polynomial result(a.context_);
  fmpz_mpoly_mul(result.raw(), a.raw(), b.raw(), a.context_);
  return result;
}

bool operator==(const Polynomial& a, const Polynomial& b) {
  return fmpz_mpoly_equal(a.raw(), b.raw(), a.context_) != 0;
}

std::pair<Polynomial, Polynomial> divide(const Polynomial& a, const Polynomial& b) {
  if (b.length() == 0) fail_division_by_zero();
  std::pair result{Polynomial(a.context()), Polynomial(a.context())};
  fmpz_mpoly_divrem(result.first.raw(), result.second.raw(), a.raw(), b.raw(), a.context());
  return result;
}

Polynomial cancel(Polynomial& a, Polynomial& b) {
  constexpr double highest_degree = 20'000;
  if (b.length() == 1 && b.is_constant()) return cancel_constant(a, b);
  if (a.length() == 1 && a.is_constant()) return cancel_constant(b, a);
  const Polynomial::Context context = a.context();
  Polynomial divisor(context, 1);
  if (a == b) {
    b = divisor;
    return std::exchange(a, divisor);
  }
  if (std::max(total_degree(a), total_degree(b)) <= highest_degree) {
    Operation::count(gcd_work(static_cast<double>(a.length()) * coefficient_words(a),
                              static_cast<double>(b.length()) * coefficient_words(b)));
    Polynomial rest_of_a(context);
    Polynomial rest_of_b(context);
    if (fmpz_mpoly_gcd_cofactors(divisor.raw(), rest_of_a.raw(), rest_of_b.raw(), a.raw(), b.raw(),
                                 context)) {
      a = std::move(rest_of_a);
      b = std::move(rest_of_b);
      return divisor;
    }
  }
  if (!fmpz_mpoly_gcd(divisor.raw(), a.common_term().raw(), b.common_term().raw(), context)) {
    return Polynomial(context, 1);
  }
  a = divide(a, divisor).first;
  b = divide(b, divisor).first;
  return divisor;
}

std::vector<std::pair<Polynomial, std::int64_t>> factors(const Polynomial& polynomial) {
  if (polynomial.is_constant()) return {};
  const double degree = total_degree(polynomial);
  const double size = static_cast<double>(polynomial.length()) * (polynomial.coefficient_bits() + 64);
  if (degree > 2000 || size > 4e6 || polynomial.variables() > 12) return {{polynomial, 1}};
  const Polynomial::Context context = polynomial.context();
  const auto split = degree <= 64 && size <= 1e5 ? fmpz_mpoly_factor : fmpz_mpoly_factor_squarefree;
  std::vector<std::pair<Polynomial, std::int64_t>> result;
  fmpz_mpoly_factor_t found;
  fmpz_mpoly_factor_init(found, context);
  if (split(found, polynomial.raw(), context) != 0) {
    for (long i = 0; i < found->num; ++i) {
      result.emplace_back(Polynomial(context), fmpz_get_si(found->exp + i));
      std::swap(*result.back().first.raw(), found->poly[i]);
    }
  } else {
    result.emplace_back(polynomial, 1);
  }
  fmpz_mpoly_factor_clear(found, context);
  return result;
}

}  // namespace surely::formula
