#include "exact/continuous/walk/operations.hpp"

#include <fmt/core.h>

#include "exact/continuous/algebra/functions.hpp"
#include "value/kinds.hpp"
#include "value/operand_use.hpp"

namespace surely::exact::continuous {
namespace {

/// Splits the row where a factor of the divisor changes sign, so that no pole lies inside a domain.
Expression reciprocal(Case& now, const Expression& divisor) {
  now.settle_counts(to_value(divisor));
  if (expand_if_short(divisor).is_zero()) throw ModelError("division by zero");
  const Term term = factored(divisor);
  for (const Factor& factor : term.factors) {
    if (factor.power.sign() > 0 && !factor.atom->is_positive()) now.sign(factor.atom->base());
  }
  return power(divisor, -1);
}

/// A root of an even power is an absolute value, which is not analytic until the row is split.
Expression root(Case& now, const Expression& base, const Rational& exponent) {
  const Term term = factored(base);
  Expression rest = term.coefficient;
  Expression result = 1;
  for (const Factor& factor : term.factors) {
    if ((factor.power / 2).is_integer()) {
      result = result * power(factor.atom->base() * now.sign(factor.atom->base()), factor.power * exponent);
    } else {
      rest = rest * Term{1, {factor}};
    }
  }
  return result * power(rest, exponent);
}

Expression raise(Case& now, const Expression& base, const Expression& exponent) {
  now.settle_counts(to_value(exponent));
  const auto rational = as_rational(exponent);
  if (rational && rational->is_integer()) {
    return rational->sign() >= 0 ? power(base, *rational) : power(reciprocal(now, base), -*rational);
  }
  now.require_positive(
      base, false, "a negative number has no real power that is not whole, and this base can be negative");
  if (rational) return root(now, base, *rational);
  if (base.is_zero()) now.require_positive(exponent, false, "division by zero");
  return real_power(base, exponent);
}

Expression apply_function(Case& now, Function function, const Expression& x) {
  now.settle_counts(to_value(x));
  const auto require = [&](const Expression& positive, const char* wanted) {
    now.require_positive(positive, false,
                         fmt::format("{} needs {}, and this one sometimes is not", name(function), wanted));
  };
  switch (function) {
    case Function::Sqrt: require(x, "a number that is at least 0"); return root(now, x, Rational(1, 2));
    case Function::Log: require(x, "a positive number"); break;
    case Function::Asin:
    case Function::Acos: require((1 - x) * (1 + x), "a number from -1 to 1"); break;
    case Function::PhiInverse: require(x * (1 - x), "a number between 0 and 1"); break;
    case Function::Tan: return call(Function::Sin, x) * reciprocal(now, call(Function::Cos, x));
    default: break;
  }
  return call(function, x);
}

Expression floor_of(Case& now, const Expression& x) { return Formula(now.floor(x)); }

std::optional<Expression> of_one_number(Case& now, Builtin builtin, const Expression& x) {
  if (builtin >= Builtin::Sqrt && builtin <= Builtin::PhiInverse) {
    return apply_function(
        now, static_cast<Function>(static_cast<int>(builtin) - static_cast<int>(Builtin::Sqrt)), x);
  }
  switch (builtin) {
    case Builtin::Negate: return -x;
    case Builtin::Abs: return x * now.sign(x);
    case Builtin::Floor: return floor_of(now, x);
    case Builtin::Ceil: return -floor_of(now, -x);
    case Builtin::Round: return floor_of(now, x + Formula(Rational(1, 2)));
    case Builtin::ToInt: return now.sign(x) >= 0 ? floor_of(now, x) : -floor_of(now, -x);
    default: return std::nullopt;
  }
}

std::optional<Expression> of_two_numbers(Case& now, Builtin builtin, const Expression& x,
                                         const Expression& y) {
  switch (builtin) {
    case Builtin::Add: return x + y;
    case Builtin::Subtract: return x - y;
    case Builtin::Multiply: return x * y;
    case Builtin::Divide: return x * reciprocal(now, y);
    case Builtin::FloorDivide: return floor_of(now, x * reciprocal(now, y));
    case Builtin::Modulo: return x - y * floor_of(now, x * reciprocal(now, y));
    case Builtin::Power: return raise(now, x, y);
    case Builtin::Round: {
      const auto digits = as_rational(y);
      if (!digits || !digits->is_integer() || abs(*digits) > 100) return std::nullopt;
      const Expression scale = power(10, *digits);
      return *of_one_number(now, builtin, x * scale) / scale;
    }
    default: return std::nullopt;
  }
}

}  // namespace

void refuse_operands(Case& now, Builtin builtin, std::span<const Value> operands) {
  std::vector<Value> stand_ins;
  for (const Value& operand : operands) {
    now.settle_counts(operand);
    stand_ins.push_back(map_handles(operand, [](const Expression&) { return Value::real(0.5); }));
  }
  // Whether these fail depends on the value, which a stand-in does not have.
  const bool looks_up =
      builtin == Builtin::Remove || builtin == Builtin::Index ||
      std::any_of(operands.begin(), operands.end(), [](auto& one) { return one.is(Kind::Real); });
  if (!looks_up) apply(builtin, stand_ins);
  throw GaveUp{fmt::format("the solver cannot follow a continuous value through '{}'", name(builtin))};
}

bool are_equal(Case& now, const Value& a, const Value& b) {
  if (!a.has_handles() && !b.has_handles()) return equal(a, b);
  if (is_expression(a) && is_expression(b)) return now.is_zero(to_expression(a) - to_expression(b));
  for (const Value* one : {&a, &b}) {
    if (one->is(Kind::Handle)) now.settle_counts(*one);
  }
  if (a.is(Kind::Handle) || b.is(Kind::Handle)) return false;
  if (!is_array(a) || !is_array(b)) refuse_operands(now, Builtin::Equal, std::vector{a, b});
  const auto same = [&](const Value& x, const Value& y) { return are_equal(now, x, y); };
  return a.kind() == b.kind() &&
         std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(), same);
}

int compare(Case& now, const Value& a, const Value& b) {
  if (!a.has_handles() && !b.has_handles())
    return truth(apply(Builtin::Less, {a, b})) ? -1 : equal(a, b) ? 0 : 1;
  if (is_expression(a) && is_expression(b)) return now.sign(to_expression(a) - to_expression(b));
  if (a.is(Kind::Real) && b.is(Kind::Handle)) return -compare(now, b, a);
  if (a.is(Kind::Handle) && b.is(Kind::Real)) {
    now.settle_counts(a);
    return b.to_double() > 0 ? -1 : 1;
  }
  if (!is_array(a) || a.kind() != b.kind()) refuse_operands(now, Builtin::Less, std::vector{a, b});
  for (std::size_t i = 0; i < std::min(a.items().size(), b.items().size()); ++i) {
    if (!are_equal(now, a.items()[i], b.items()[i])) return compare(now, a.items()[i], b.items()[i]);
  }
  return (a.items().size() > b.items().size()) - (a.items().size() < b.items().size());
}

std::optional<Value> operate_on_numbers(Case& now, Builtin builtin, std::span<const Value> operands) {
  switch (builtin) {
    case Builtin::Equal: return Value::boolean(are_equal(now, operands[0], operands[1]));
    case Builtin::NotEqual: return Value::boolean(!are_equal(now, operands[0], operands[1]));
    case Builtin::Less: return Value::boolean(compare(now, operands[0], operands[1]) < 0);
    case Builtin::LessEqual: return Value::boolean(compare(now, operands[0], operands[1]) <= 0);
    case Builtin::Lesser: return operands[compare(now, operands[1], operands[0]) < 0];
    case Builtin::Greater: return operands[compare(now, operands[1], operands[0]) > 0];
    default: break;
  }
  if (operands.empty() || operands.size() > 2 ||
      !std::all_of(operands.begin(), operands.end(), is_expression)) {
    return std::nullopt;
  }
  const Expression x = to_expression(operands[0]);
  if (builtin == Builtin::Truth) return Value::boolean(!now.is_zero(x));
  if (builtin == Builtin::IsNone) return now.settle_counts(operands[0]), Value::boolean(false);
  const auto result = operands.size() == 1 ? of_one_number(now, builtin, x)
                                           : of_two_numbers(now, builtin, x, to_expression(operands[1]));
  if (!result) return std::nullopt;
  return to_value(*result);
}

Value operate(Case& now, Builtin builtin, std::vector<Value> operands, const std::vector<bool>& survives) {
  bool is_plain = true;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Use use = use_of(builtin, i, operands[0]);
    const bool is_moved = use == Use::Stores || (use == Use::Rearranges && !operands[i].is(Kind::Handle));
    is_plain = is_plain && (is_moved || !operands[i].has_handles());
  }
  if (is_plain) return apply(builtin, operands);
  if (auto result = operate_on_numbers(now, builtin, operands)) return *result;
  if (auto result = operate_on_sequences(now, builtin, operands, survives)) return *result;
  refuse_operands(now, builtin, operands);
}

}  // namespace surely::exact::continuous
