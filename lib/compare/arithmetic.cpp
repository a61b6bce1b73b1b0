/// Exact answers combine as values, digits as balls, and bounds as intervals. Estimates combine by the delta
/// method, to second order, with derivatives taken over one standard error.

#include "compare/arithmetic.hpp"

#include <algorithm>
#include <cmath>

#include "ir/facts.hpp"

namespace surely::compare {
namespace {

using exact::Answer;

bool is_value(const Answer& answer) {
  return answer.kind == Answer::Kind::Exact || answer.kind == Answer::Kind::Infinite;
}

Answer combine_values(Builtin builtin, std::span<const Answer> operands) {
  std::vector<Value> values;
  for (const Answer& operand : operands) values.push_back(operand.value);
  const bool on_numbers =
      std::all_of(values.begin(), values.end(), [](const Value& x) { return x.is_number(); });
  try {
    const Value result = surely::apply(builtin, values);
    if (!result.is(Kind::Real))
      return has_symbols(result) ? Answer::exact(result) : if_computable(Answer::exact(result));
    const double real = result.to_double();
    if (std::isnan(real)) return Answer::undefined("this arithmetic on infinities has no value");
    if (std::isinf(real)) return {.kind = Answer::Kind::Infinite, .value = result};
    return Answer::exact(Value::number(Rational::from_double(real)));
  } catch (const LimitError& error) {
    return Answer::none(error.what());
  } catch (const ModelError& error) {
    if (!on_numbers || builtin > Builtin::PhiInverse) throw;
    return Answer::undefined(error.what());
  }
}

std::optional<Ball> combine_balls(Builtin builtin, std::span<const Answer> operands) {
  std::vector<Ball> balls;
  for (const Answer& operand : operands) {
    if (!is_number(operand)) return std::nullopt;
    balls.push_back(is_value(operand) ? operand.value.to_formula().to_ball()
                                      : Ball::between(*operand.low, *operand.high));
  }
  if (builtin >= Builtin::Sqrt && builtin <= Builtin::PhiInverse) {
    return evaluate(static_cast<Function>(static_cast<int>(builtin) - static_cast<int>(Builtin::Sqrt)),
                    balls[0]);
  }
  switch (builtin) {
    case Builtin::Add: return balls[0] + balls[1];
    case Builtin::Subtract: return balls[0] - balls[1];
    case Builtin::Multiply: return balls[0] * balls[1];
    case Builtin::Divide: return balls[0] / balls[1];
    case Builtin::Power: return pow(balls[0], balls[1]);
    case Builtin::Negate: return -balls[0];
    default: return std::nullopt;
  }
}

/// The facts of a constant, or else of any real number in the range.
ir::Facts facts_within(const Answer& answer, ir::Interval range) {
  if (answer.kind == Answer::Kind::Exact && (range.is_point() || !answer.value.is_number())) {
    if (!answer.value.is_number() || answer.value.to_double() == range.low) return ir::facts_of(answer.value);
  }
  return {.kinds = {Kind::Real}, .range = range};
}

ir::Facts combine_facts(Builtin builtin, const std::vector<ir::Facts>& operands) {
  std::vector<const ir::Facts*> pointers;
  for (const ir::Facts& facts : operands) pointers.push_back(&facts);
  ir::Facts result = ir::infer(builtin, pointers).result;
  if (result.kinds == ir::Kinds{} || !result.kinds.within(ir::number_kinds) || result.range.empty())
    result.range = {};
  return result;
}

Answer combine_bounds(Builtin builtin, std::span<const Answer> operands) {
  const bool proven = std::all_of(operands.begin(), operands.end(), [](const Answer& x) { return x.proven; });
  if (const auto ball = combine_balls(builtin, operands); ball && ball->is_finite()) {
    return Answer::between(ball->low(), ball->high(), proven);
  }
  std::vector<ir::Facts> facts;
  for (const Answer& operand : operands) facts.push_back(facts_within(operand, interval_of(operand)));
  const ir::Facts result = combine_facts(builtin, facts);
  const auto [low, high] = result.range;
  if (low == high && std::isinf(low)) return {.kind = Answer::Kind::Infinite, .value = Value::real(low)};
  if (result.kinds.within({Kind::Bool})) {
    if (low == high) return Answer::exact(Value::boolean(low != 0));
  } else if (std::isfinite(low) || std::isfinite(high)) {
    const auto end = [](double x) {
      return std::isfinite(x) ? std::optional(Rational::from_double(x)) : std::nullopt;
    };
    return Answer::between(end(low), end(high), proven);
  }
  return Answer::none("the bounds on its parts do not settle it");
}

/// The operation on doubles; NaN outside its domain.
double value_at(Builtin builtin, std::vector<Value> point) {
  try {
    const Value result = surely::apply(builtin, point);
    return result.is_number() ? result.to_double() : std::nan("");
  } catch (const ModelError&) {
    return std::nan("");
  }
}

/// Adds one operand's share of the error to `noise`, and returns the size of its share of second order.
double propagate(Builtin builtin, std::vector<Value> point, std::size_t index, const Sampled& operand,
                 double centre, Noise& noise) {
  const auto [value, error] = std::pair(operand.figure.value, operand.figure.standard_error);
  if (error == 0) return 0;
  const double step = std::max(error, 1e-10 * std::abs(value));
  const auto change = [&, value = value](double side) {
    point[index] = Value::real(value + side * step);
    return value_at(builtin, point) - centre;
  };
  double up = change(1);
  double down = change(-1);
  if (!std::isfinite(up)) up = -down;
  if (!std::isfinite(down)) down = -up;
  noise.add(operand.noise, (up - down) / (2 * step));
  return step == error ? std::abs(up + down) / std::sqrt(2.0) : 0;
}

std::optional<Sampled> combine_samples(Builtin builtin, std::span<const Cell* const> operands,
                                       Noise::Source source) {
  Sampled result{.figure = {.effective = ir::infinity}};
  std::vector<Value> point;
  std::vector<ir::Facts> facts;
  for (const Cell* operand : operands) {
    if (!operand->sampled) return std::nullopt;
    const sample::Figure& figure = operand->sampled->figure;
    const bool is_constant = std::isinf(figure.effective) && is_value(operand->exact);
    point.push_back(is_constant ? operand->exact.value : Value::real(figure.value));
    facts.push_back(facts_within(is_constant ? operand->exact : Answer{}, operand->sampled->possible));
    result.figure.effective = std::min(result.figure.effective, figure.effective);
    if (result.figure.doubt.empty()) result.figure.doubt = figure.doubt;
    if (result.excuse.empty()) result.excuse = operand->sampled->excuse;
  }
  result.figure.value = value_at(builtin, point);
  double curvature = 0;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    curvature = std::hypot(
        curvature, propagate(builtin, point, i, *operands[i]->sampled, result.figure.value, result.noise));
  }
  if (builtin == Builtin::Multiply) {
    curvature = operands[0]->sampled->figure.standard_error * operands[1]->sampled->figure.standard_error;
  }
  if (curvature > 0) result.noise.parts[source] = curvature;
  result.figure.standard_error = result.noise.size();
  if (!std::isfinite(result.figure.value) || !std::isfinite(result.figure.standard_error))
    return std::nullopt;
  result.possible = combine_facts(builtin, facts).range;
  return result;
}

}  // namespace

Answer combine(Builtin builtin, std::span<const Answer> operands) {
  for (const Answer::Kind lacking : {Answer::Kind::Undefined, Answer::Kind::None}) {
    for (const Answer& operand : operands) {
      if (operand.kind == lacking) return operand;
    }
  }
  const bool on_values = std::all_of(operands.begin(), operands.end(), is_value);
  return on_values ? combine_values(builtin, operands) : combine_bounds(builtin, operands);
}

Cell combine(Builtin builtin, std::span<const Cell* const> operands, Noise::Source source) {
  if (builtin == Builtin::Select && operands[0]->exact.kind == Answer::Kind::Exact) {
    return *operands[truth(operands[0]->exact.value) ? 1 : 2];
  }
  std::vector<Answer> answers;
  for (const Cell* operand : operands) answers.push_back(operand->exact);
  return {combine(builtin, answers), combine_samples(builtin, operands, source)};
}

}  // namespace surely::compare
