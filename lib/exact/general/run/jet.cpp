#include "exact/general/run/jet.hpp"

#include "exact/quick.hpp"
#include "value/storage.hpp"

namespace surely::exact::general {
namespace {

Value combine_coefficients(Builtin builtin, const Value& a, const Value& b) {
  Value result;
  return apply_quickly(builtin, a, b, result) ? result : apply(builtin, {a, b});
}

const Value zero_coefficient = Value::integer(0);

const Value& coefficient(const Value& jet, std::size_t set) {
  if (jet.is(Kind::Tuple)) return jet.items()[set];
  return set == 0 ? jet : zero_coefficient;
}

Value product_coefficient(const Value& a, const Value& b, std::size_t set) {
  Value sum = Value::integer(0);
  for (std::size_t part = set;; part = (part - 1) & set) {
    const Value term =
        combine_coefficients(Builtin::Multiply, coefficient(a, part), coefficient(b, set ^ part));
    sum = combine_coefficients(Builtin::Add, sum, term);
    if (part == 0) return sum;
  }
}

}  // namespace

Value infinitesimals(int first, int count, int total) {
  if (count == 0) return Value::integer(0);
  std::vector<Value> coefficients(std::size_t{1} << total, Value::integer(0));
  for (int i = first; i < first + count; ++i) coefficients[std::size_t{1} << i] = Value::integer(1);
  return Value::tuple(std::move(coefficients));
}

Value apply_to_jets(Builtin builtin, const Value& a, const Value& b) {
  if (builtin == Builtin::Negate) return apply_to_jets(Builtin::Subtract, Value::integer(0), a);
  const std::size_t size = std::max(a.items().size(), b.items().size());
  if (size == 0) return combine_coefficients(builtin, a, b);
  if (builtin == Builtin::Power) {
    Value product = a;
    for (std::int64_t i = 1; i < b.small(); ++i) product = apply_to_jets(Builtin::Multiply, product, a);
    return product;
  }
  Value jet = Storage::make(Kind::Tuple, size);
  for (std::size_t set = 0; set < size; ++set) {
    Storage::push(jet, builtin == Builtin::Multiply
                           ? product_coefficient(a, b, set)
                           : combine_coefficients(builtin, coefficient(a, set),
                                                  builtin == Builtin::Divide ? b : coefficient(b, set)));
  }
  return jet;
}

const Value& top_coefficient(const Value& jet, int total) {
  return coefficient(jet, (std::size_t{1} << total) - 1);
}

}  // namespace surely::exact::general
