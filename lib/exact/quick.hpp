#pragma once

#include "value/builtin.hpp"

namespace surely::exact {

/// The commonest operations on short ints, without a call. Returns false if apply() must do it instead.
/// An operation of one operand ignores `b`.
[[gnu::always_inline]] inline bool apply_quickly(Builtin builtin, const Value& a, const Value& b,
                                                 Value& result) {
  if (!b.is_small()) return false;
  const std::int64_t y = b.small();
  const auto give = [&](const Value& value) __attribute__((always_inline)) {
    result = value;
    return true;
  };
  if (builtin == Builtin::Item && (a.is(Kind::Tuple) || a.is(Kind::List))) {
    return static_cast<std::size_t>(y) < a.items().size() && give(a.items()[y]);
  }
  if (!a.is_small()) return false;
  const std::int64_t x = a.small();
  std::int64_t z = 0;
  switch (builtin) {
    case Builtin::Add: return !__builtin_add_overflow(x, y, &z) && give(Value::integer(z));
    case Builtin::Subtract: return !__builtin_sub_overflow(x, y, &z) && give(Value::integer(z));
    case Builtin::Multiply: return !__builtin_mul_overflow(x, y, &z) && give(Value::integer(z));
    case Builtin::FloorDivide: return x >= 0 && y > 0 && give(Value::integer(x / y));
    case Builtin::Modulo: return x >= 0 && y > 0 && give(Value::integer(x % y));
    case Builtin::Equal: return give(Value::boolean(x == y));
    case Builtin::NotEqual: return give(Value::boolean(x != y));
    case Builtin::Less: return give(Value::boolean(x < y));
    case Builtin::LessEqual: return give(Value::boolean(x <= y));
    case Builtin::Lesser: return give(y < x ? b : a);
    case Builtin::Greater: return give(y > x ? b : a);
    case Builtin::Not: return give(Value::boolean(x == 0));
    case Builtin::And: return give(Value::boolean(x != 0 && y != 0));
    case Builtin::Or: return give(Value::boolean(x != 0 || y != 0));
    default: return false;
  }
}

}  // namespace surely::exact
