#include "sample/compile/reals.hpp"

#include <algorithm>
#include <cmath>

#include "sample/compile/by_lane.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {
namespace {

std::optional<Rounding> rounding_of_value(const Value& value) {
  if (!value.is_number()) return std::nullopt;
  const double x = value.to_double();
  if (value.is(Kind::Real)) return std::isinf(x) ? Rounding::Whole : Rounding::Continuous;
  if (value.is_small() && std::abs(x) <= 0x1p53) return Rounding::Whole;
  if (!std::isnormal(x)) return std::nullopt;
  const bool is_simple =
      value.is(Kind::Fraction) && value.to_rational().denominator().bits() < 28 && std::abs(x) < 1e6;
  return is_simple ? Rounding::Nearest : Rounding::Rough;
}

bool is_test(Operation operation) {
  return (operation >= Operation::Equal && operation <= Operation::LessEqual) ||
         operation >= Operation::Close;
}

class RealArithmetic {
 public:
  RealArithmetic(Builder& builder, Builtin builtin, const Forms& operands, Hint hint)
      : builder_(builder), builtin_(builtin), operands_(operands), hint_(hint) {}

  std::optional<Form> run() {
    for (const Form& operand : operands_) {
      const auto rounding = rounding_of(operand);
      // Next to a continuous value, a number beyond the range of doubles may as well be 0 or inf.
      if (!rounding && !(operand.is_constant() && operand.value.is_number())) return std::nullopt;
      is_representable_ = is_representable_ && rounding;
      worst_ = std::max(worst_, rounding.value_or(Rounding::Rough));
      is_continuous_ = is_continuous_ || rounding == Rounding::Continuous;
    }
    return operands_.size() == 1 ? unary(operands_[0]) : binary(operands_[0], operands_[1]);
  }

 private:
  using Maybe = std::optional<Form>;

  Form map(Operation operation, const Forms& operands) { return real_map(builder_, operation, operands); }
  bool allows(Rounding rounding) const {
    return rounding == Rounding::Continuous ||
           (is_representable_ && (rounding == Rounding::Whole || builder_.may_round()));
  }
  static Form marked(Form form, Rounding rounding) {
    form.rounding = rounding;
    return form;
  }
  /// That of a result that is irrational in general.
  Rounding inexact() const { return is_continuous_ ? Rounding::Continuous : Rounding::Rough; }
  void refuse(const Form& bad) {
    if (hint_.may_fail || !is_continuous_) check_applies(builder_, bad, builtin_, operands_);
  }
  Form is_zero(const Form& a) {
    return map(rounding_of(a) == Rounding::Rough ? Operation::Close : Operation::Equal, {a, real(0)});
  }
  Form is_not_finite(const Form& a) {
    return negation(builder_, map(Operation::Less, {map(Operation::Abs, {a}), real(HUGE_VAL)}));
  }

  Maybe unary(const Form& a) {
    switch (builtin_) {
      case Builtin::Negate: return same_rounding(Operation::Subtract, {real(0), a});
      case Builtin::Abs: return same_rounding(Operation::Abs, {a});
      case Builtin::IsNone: return Value::boolean(false);
      case Builtin::Truth: return compare(Operation::NotEqual, a, real(0));
      case Builtin::Floor:
      case Builtin::Ceil:
      case Builtin::Round:
      case Builtin::ToInt: return round(a);
      default:
        return builtin_ >= Builtin::Sqrt && builtin_ <= Builtin::PhiInverse ? function(a) : std::nullopt;
    }
  }

  Maybe binary(const Form& a, const Form& b) {
    switch (builtin_) {
      case Builtin::Add: return arithmetic(Operation::Add, a, b);
      case Builtin::Subtract: return arithmetic(Operation::Subtract, a, b);
      case Builtin::Multiply: return arithmetic(Operation::Multiply, a, b);
      case Builtin::Divide: return arithmetic(Operation::Divide, a, b);
      case Builtin::Modulo: return modulo(a, b);
      case Builtin::Power: return power(a, b);
      case Builtin::Equal: return compare(Operation::Equal, a, b);
      case Builtin::NotEqual: return compare(Operation::NotEqual, a, b);
      case Builtin::Less: return compare(Operation::Less, a, b);
      case Builtin::LessEqual: return compare(Operation::LessEqual, a, b);
      case Builtin::Lesser: return same_rounding(Operation::Min, operands_);
      case Builtin::Greater: return same_rounding(Operation::Max, operands_);
      default: return std::nullopt;
    }
  }

  Maybe same_rounding(Operation operation, const Forms& operands) {
    return allows(worst_) ? Maybe(marked(map(operation, operands), worst_)) : std::nullopt;
  }

  Maybe arithmetic(Operation operation, const Form& a, const Form& b) {
    Rounding rounding = inexact();
    if (!is_continuous_ && worst_ == Rounding::Whole) {
      // Two integer columns come here only when their result is too large.
      const bool is_mixed = !exact_shape(a) || !exact_shape(b);
      rounding = operation == Operation::Divide ? Rounding::Nearest
                 : is_mixed                     ? Rounding::Whole
                                                : Rounding::Rough;
    }
    if (!allows(rounding)) return std::nullopt;
    if (operation == Operation::Divide && hint_.may_fail) {
      refuse(b.is_constant() ? Value::boolean(!truth(b.value)) : is_zero(b));
    }
    const Form result = marked(map(operation, {a, b}), rounding);
    if (rounding == Rounding::Rough && (operation == Operation::Add || operation == Operation::Subtract)) {
      builder_.guard(map(Operation::Cancels, {a, result}), Surprise::rounding);
    }
    return result;
  }

  Maybe compare(Operation operation, const Form& a, const Form& b) {
    const bool is_continuous = builtin_ == Builtin::Truth ? worst_ == Rounding::Continuous : is_continuous_;
    if (!is_continuous && !allows(worst_)) return std::nullopt;
    if (!is_continuous && worst_ == Rounding::Rough)
      builder_.guard(map(Operation::Close, {a, b}), Surprise::rounding);
    return map(operation, {a, b});
  }

  Maybe modulo(const Form& a, const Form& b) {
    if (!is_continuous_ || !b.is_constant() || !std::isnormal(b.value.to_double())) return std::nullopt;
    const Form quotient = map(Operation::Floor, {map(Operation::Divide, {a, b})});
    return map(Operation::MultiplyAdd, {quotient, real(-b.value.to_double()), a});
  }

  Maybe power(const Form& a, const Form& b) {
    if (!allows(inexact())) return std::nullopt;
    const bool is_root = b.is_constant() && b.value.to_double() == 0.5;
    const Form result = is_root ? map(Operation::Sqrt, {a})
                                : real_by_lane(builder_, {a, b}, 12, [](Machine&, std::span<const double> x) {
                                    return std::pow(x[0], x[1]);
                                  });
    refuse(is_not_finite(result));
    return marked(result, inexact());
  }

  Maybe function(const Form& a) {
    if (!allows(inexact())) return std::nullopt;
    Form result;
    switch (builtin_) {
      case Builtin::Sqrt: result = map(Operation::Sqrt, {a}); break;
      case Builtin::Exp: result = map(Operation::Exp, {a}); break;
      case Builtin::Log: result = map(Operation::Log, {a}); break;
      case Builtin::Sin: result = map(Operation::Sin, {a}); break;
      case Builtin::Cos: result = map(Operation::Cos, {a}); break;
      default:
        result = real_by_lane(builder_, {a}, 15, [builtin = builtin_](Machine&, std::span<const double> x) {
          return surely::apply(builtin, {Value::real(x[0])}).to_double();
        });
    }
    if (worst_ == Rounding::Rough && builtin_ == Builtin::Log) refuse(is_zero(a));
    refuse(is_not_finite(result));
    return marked(result, inexact());
  }

  Maybe round(const Form& a) {
    if (!allows(worst_) || builder_.guessed_bound(builder_.subject) == 0) return std::nullopt;
    const auto ceiling = [&] {
      return map(Operation::Subtract,
                 {real(0), map(Operation::Floor, {map(Operation::Subtract, {real(0), a})})});
    };
    Form result = builtin_ == Builtin::Ceil
                      ? ceiling()
                      : map(builtin_ == Builtin::Round ? Operation::Round : Operation::Floor, {a});
    if (builtin_ == Builtin::ToInt)
      result = map(Operation::Select, {map(Operation::Less, {a, real(0)}), ceiling(), result});
    if (worst_ == Rounding::Rough) {
      const Form twice = map(Operation::Add, {a, a});
      builder_.guard(map(Operation::Close, {twice, map(Operation::Round, {twice})}), Surprise::rounding);
    }
    return to_integers(builder_, result, hint_.facts != nullptr ? hint_.facts->range : ir::Interval{});
  }

  Builder& builder_;
  Builtin builtin_;
  const Forms& operands_;
  Hint hint_;
  Rounding worst_ = Rounding::Continuous;
  /// Whether an operand is continuous, and so the result of arithmetic is.
  bool is_continuous_ = false;
  bool is_representable_ = true;
};

}  // namespace

Form real_shape(Rounding rounding) {
  Form form;
  form.layout = Layout::Real;
  form.lane = Lane::F64;
  form.rounding = rounding;
  return form;
}

std::optional<Rounding> rounding_of(const Form& form) {
  if (form.is(Layout::Real)) return form.rounding;
  if (form.is_constant()) return rounding_of_value(form.value);
  if (form.is(Layout::Exact)) {
    if (std::max(-form.low, form.high) > std::int64_t{1} << 53) return Rounding::Rough;
    return form.denominator == 1        ? Rounding::Whole
           : form.denominator < 1 << 28 ? Rounding::Nearest
                                        : Rounding::Rough;
  }
  if (!form.is(Layout::Coded)) return std::nullopt;
  Rounding worst = Rounding::Continuous;
  for (const Value& entry : form.value.items()) {
    const auto rounding = rounding_of_value(entry);
    if (!rounding) return std::nullopt;
    worst = std::max(worst, *rounding);
  }
  return worst;
}

Register real_column(Builder& builder, const Form& form) {
  if (form.is(Layout::Real)) return form.column;
  if (form.is_constant() && form.value.is_number()) return builder.constant(form.value.to_double());
  if (form.is(Layout::Exact)) {
    const Register numerators = column_of(builder, form, Lane::F64);
    if (form.denominator == 1) return numerators;
    return builder.map(Operation::Divide, Lane::F64, Lane::F64,
                       {numerators, builder.constant(static_cast<double>(form.denominator))});
  }
  const auto entries = form.value.items();
  if (form.is(Layout::Coded) && std::all_of(entries.begin(), entries.end(), std::mem_fn(&Value::is_number))) {
    const Value key = Value::list({Value::integer(form.column), Value::integer(form.low), form.value});
    return builder
        .remember(key,
                  [&] {
                    const auto exact = exact_shape(form);
                    Form reals = real_shape(Rounding::Rough);
                    if (exact && exact->lane == Lane::I8 && exact->denominator == 1 && entries.size() > 2) {
                      reals.column = column_of(builder, form, Lane::F64);
                      return reals;
                    }
                    std::vector<std::int64_t> bits;
                    for (const Value& entry : entries)
                      bits.push_back(std::bit_cast<std::int64_t>(entry.to_double()));
                    reals.column = look_up(builder, form, bits, Lane::F64);
                    return reals;
                  })
        .column;
  }
  const auto as_number = [](Machine&, std::span<Value> values) {
    if (values[0].is_number()) return std::move(values[0]);
    throw ModelError(std::string("a number is needed here, not a value of type ") + name(values[0].kind()));
  };
  return by_lane(builder, {form}, real_shape(Rounding::Rough), 5, as_number).column;
}

Form real_map(Builder& builder, Operation operation, const Forms& operands) {
  std::vector<Register> columns;
  for (const Form& operand : operands) {
    const bool is_condition = operation == Operation::Select && columns.empty();
    columns.push_back(is_condition ? column_of(builder, operand, Lane::I8) : real_column(builder, operand));
  }
  if (operation == Operation::Sin || operation == Operation::Cos) {
    if (builder.plan.registers[columns[0]].constant) columns[0] = builder.copy(columns[0]);
  }
  if (is_test(operation)) return bool_form(builder.map(operation, Lane::F64, Lane::I8, columns));
  Form result = real_shape(Rounding::Continuous);
  result.column = builder.map(operation, Lane::F64, Lane::F64, columns);
  return result;
}

Form real_by_lane(Builder& builder, const Forms& operands, float cost,
                  std::function<double(Machine&, std::span<const double>)> compute) {
  std::vector<Register> uses{column_of(builder, builder.fate.alive, Lane::I8)};
  for (const Form& operand : operands) uses.push_back(real_column(builder, operand));
  const Form result = builder.renew(real_shape(Rounding::Continuous));
  const bool is_rounded = std::any_of(operands.begin(), operands.end(), holds_rounded);
  builder.emit(
      Step::Role::Effect, cost, uses, {result.column},
      [compute = std::move(compute), is_rounded, place = builder.span](Machine& machine, const Step& step) {
        auto* out = machine.make<double>(step.results[0]);
        const Input alive = machine.input(step.uses[0].column);
        std::vector<double> values(step.uses.size() - 1);
        try {
          for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
            for (std::size_t i = 0; i < values.size(); ++i) {
              values[i] = *machine.input(step.uses[i + 1].column).from<double>(lane);
            }
            out[lane] = *alive.from<std::int8_t>(lane) != 0 ? compute(machine, values) : 0;
          }
        } catch (ModelError& error) {
          if (is_rounded) throw Surprise{};
          error.locate(place);
          throw;
        }
      });
  return result;
}

Form to_integers(Builder& builder, const Form& reals, ir::Interval bounds) {
  const auto guess = static_cast<double>(builder.guessed_bound(builder.subject));
  if (guess == 0 && !(std::max(-bounds.low, bounds.high) < 0x1p50)) {
    return by_lane(builder, {reals}, boxed_shape(), 20,
                   [](Machine&, std::span<Value> values) { return apply(Builtin::Floor, values); });
  }
  if (!(std::max(-bounds.low, bounds.high) < 0x1p50)) {
    const Form fits =
        real_map(builder, Operation::LessEqual, {real_map(builder, Operation::Abs, {reals}), real(guess)});
    builder.guard(negation(builder, fits), builder.subject);
    bounds = {std::clamp(bounds.low, -guess, guess - 1), std::clamp(bounds.high, 1 - guess, guess)};
  }
  Form result = integer_shape(static_cast<std::int64_t>(std::ceil(bounds.low)),
                              static_cast<std::int64_t>(std::floor(bounds.high)));
  const auto conversion =
      static_cast<Operation>(static_cast<int>(Operation::ToI8) + static_cast<int>(result.lane));
  result.column = builder.map(conversion, Lane::F64, result.lane, {reals.column});
  return narrowed(result, nullptr);
}

std::optional<Form> real_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  if (builtin > Builtin::ToInt || operands.size() > 2) return std::nullopt;
  return RealArithmetic(builder, builtin, operands, hint).run();
}

}  // namespace surely::sample
