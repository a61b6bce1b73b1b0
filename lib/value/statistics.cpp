/// Folds of a collection into one value.

#include "value/operations.hpp"

namespace surely::builtins {
namespace {

Value count_at_least(std::size_t least, const Value& xs, const char* function) {
  const std::size_t size = count_elements(xs);
  if (size < least) {
    refuse("{} needs at least {}, but got {}", function, least == 1 ? "one value" : "two values",
           describe(xs));
  }
  return Value::integer(static_cast<std::int64_t>(size));
}

Value extreme(const Value& xs, const char* function, Value (*better)(const Value&, const Value&)) {
  count_at_least(1, xs, function);
  if (xs.is(Kind::Range)) return better(item(xs, Value::integer(0)), item(xs, Value::integer(-1)));
  const Elements elements(xs);
  Value best = elements[0];
  for (const Value& element : elements.all().subspan(1)) best = better(best, element);
  return best;
}

Value midpoint(const Value& a, const Value& b) { return divide(plus(a, b), Value::integer(2)); }

/// By halves, which keeps the operands of a long product alike in size.
Value product_of(std::span<const Value> factors) {
  constexpr std::size_t few = 16;
  if (factors.size() > few) {
    const Value left = product_of(factors.first(factors.size() / 2));
    return multiply(left, product_of(factors.subspan(factors.size() / 2)));
  }
  Value result = Value::integer(1);
  for (const Value& factor : factors) result = multiply(result, factor);
  return result;
}

}  // namespace

Value sum(const Value& xs) {
  if (xs.is(Kind::Range) && truth(xs)) return multiply(midpoint(min(xs), max(xs)), length(xs));
  Value total = Value::integer(0);
  for (const Value& element : Elements(xs)) total = add(total, element);
  return total;
}

Value prod(const Value& xs) { return product_of(Elements(xs).all()); }
Value min(const Value& xs) { return extreme(xs, "min", lesser); }
Value max(const Value& xs) { return extreme(xs, "max", greater); }

Value mean(const Value& xs) {
  const Value size = count_at_least(1, xs, "mean");
  return divide(sum(xs), size);
}

Value median(const Value& xs) {
  const std::int64_t size = count_at_least(1, xs, "median").small();
  const Value ordered = xs.is(Kind::Range) ? xs : sorted(xs, Value::boolean(false));
  Value upper = item(ordered, Value::integer(size / 2));
  if (size % 2 == 1) return upper;
  return midpoint(item(ordered, Value::integer(size / 2 - 1)), upper);
}

Value variance(const Value& xs) {
  const std::int64_t size = count_at_least(2, xs, "variance").small();
  const Value centre = mean(xs);
  Value squares = Value::integer(0);
  for (const Value& element : Elements(xs)) {
    const Value deviation = subtract(element, centre);
    squares = add(squares, multiply(deviation, deviation));
  }
  return divide(squares, Value::integer(size - 1));
}

}  // namespace surely::builtins
