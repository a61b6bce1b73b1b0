#include "value/cost.hpp"

#include <cmath>

#include "number/work.hpp"
#include "value/storage.hpp"

namespace surely {
namespace {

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

std::uint64_t surcharge(Builtin builtin, const Value& result) {
  return static_cast<std::uint64_t>(Operation::last_work() + work_on_collection(builtin, result));
}

}  // namespace surely
