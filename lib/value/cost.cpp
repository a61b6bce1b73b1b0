#include "value/cost.hpp"

#include <algorithm>

#include "value/storage.hpp"

namespace surely {
namespace {

double work_on_numbers(Builtin builtin, std::span<const Value> operands, const Value& result) {
  using enum Builtin;
  constexpr std::size_t longest_free = 32;
  constexpr double copying = 8, gcd_in_products = 10;
  const std::size_t left = words_of_number(operands.front()), right = words_of_number(operands.back());
  const std::size_t longest = std::max({left, right, words_of_number(result)});
  if (longest <= longest_free) return 0;

  // GMP multiplies in a time for each word of the longer factor that grows ever more slowly with the shorter.
  const bool builds_up = builtin == Power || (builtin >= Factorial && builtin <= Perm);
  const auto shorter = static_cast<double>(builds_up ? longest : std::min(left, right));
  const double product = std::min({shorter / 2, 3 * std::sqrt(shorter), 400.0});
  const bool reduces = builtin == Divide || builtin == Gcd || operands.front().is(Kind::Fraction) ||
                       operands.back().is(Kind::Fraction);
  const bool multiplies = builds_up || (builtin >= Multiply && builtin <= Modulo);
  const double products = reduces && !builds_up ? gcd_in_products : multiplies ? 1 : 0;
  return static_cast<double>(longest) * (copying + products * product);
}

double work_on_formula(const Value& value) {
  return value.is(Kind::Formula) ? 1500 + 2 * static_cast<double>(Storage::payload<Formula>(value).size())
                                 : 0;
}

double work_on_collection(Builtin builtin, const Value& result) {
  using enum Builtin;
  const auto size = static_cast<double>(result.items().size());
  if (size < 100'000) return 0;
  if (builtin == ToSet || builtin == Sorted || builtin == SortedBy) return 8 * size * std::log2(size);
  return builtin >= ToTuple && builtin <= ToDict ? 16 * size : 0;
}

}  // namespace

std::size_t words_of_number(const Value& value) {
  if (value.is(Kind::Int) && !value.is_small()) return 1 + Storage::payload<Integer>(value).bits() / 64;
  if (!value.is(Kind::Fraction)) return 0;
  const Rational& fraction = Storage::payload<Rational>(value);
  return 1 + (fraction.numerator().bits() + fraction.denominator().bits()) / 64;
}

std::uint64_t surcharge(Builtin builtin, std::span<const Value> operands, const Value& result) {
  const bool is_arithmetic =
      builtin <= Builtin::Greater || (builtin >= Builtin::Sqrt && builtin <= Builtin::Gcd);
  if (!is_arithmetic) return static_cast<std::uint64_t>(work_on_collection(builtin, result));
  return static_cast<std::uint64_t>(work_on_numbers(builtin, operands, result) + work_on_formula(result) +
                                    work_on_formula(operands.front()) + work_on_formula(operands.back()));
}

}  // namespace surely
