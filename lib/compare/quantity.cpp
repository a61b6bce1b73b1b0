#include "compare/quantity.hpp"

#include <algorithm>
#include <cmath>

#include "compare/study.hpp"
#include "number/decimal.hpp"
#include "value/kinds.hpp"

namespace surely::compare {
namespace {

using AnswerKind = exact::Answer::Kind;

/// The doubles on either side of a number, or the one that it is.
ir::Interval enclose(const Value& number) {
  const double near = number.to_double();
  if (number.is(Kind::Real)) return {near, near};
  if (number.is_rational() && std::isfinite(near) && Rational::from_double(near) == number.to_rational()) {
    return {near, near};
  }
  return {std::nextafter(near, -ir::infinity), std::nextafter(near, ir::infinity)};
}

}  // namespace

void Noise::add(const Noise& other, double factor) {
  for (const auto& [source, part] : other.parts) parts[source] += factor * part;
  for (const auto& [query, overlap] : other.overlaps) overlaps[query] += factor * overlap;
}

double Noise::size() const {
  double apart = 0;
  double shared = 0;
  for (const auto& [source, part] : parts) apart = std::hypot(apart, part);
  for (const auto& [query, overlap] : overlaps) shared = std::hypot(shared, overlap);
  return shared < apart ? std::sqrt(apart - shared) * std::sqrt(apart + shared) : 0;
}

const Cell* Quantity::find(const Value& outcome) const {
  const auto row = std::partition_point(rows.begin(), rows.end(),
                                        [&](const Row& each) { return order(each.outcome, outcome) < 0; });
  return row != rows.end() && order(row->outcome, outcome) == 0 ? &row->cell : nullptr;
}

Cell constant_cell(const Value& value) {
  Cell cell{exact::Answer::exact(value)};
  if (!value.is_number() || has_symbols(value)) return cell;
  const double near = value.to_double();
  if (value.is(Kind::Real) && std::isinf(near)) cell.exact.kind = AnswerKind::Infinite;
  if (std::isfinite(near)) {
    cell.sampled = {.figure = {.value = near, .effective = ir::infinity}, .possible = enclose(value)};
  }
  return cell;
}

Quantity as_table(const Quantity& quantity) {
  const Value& value = quantity.cell.exact.value;
  if (quantity.is_table || !is_mapping(value)) return quantity;
  Quantity table{.is_table = true, .is_complete = true, .queries = quantity.queries};
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    table.rows.push_back({value.items()[i], constant_cell(value.values()[i])});
  }
  std::sort(table.rows.begin(), table.rows.end(),
            [](const auto& a, const auto& b) { return order(a.outcome, b.outcome) < 0; });
  return table;
}

exact::Answer if_computable(exact::Answer answer) {
  if (answer.kind != AnswerKind::Exact || !answer.value.is(Kind::Formula)) return answer;
  try {
    answer.value.to_double();
    return answer;
  } catch (const LimitError& error) {
    return exact::Answer::none(error.what());
  }
}

bool has_symbols(const Value& value) {
  if (value.is(Kind::Formula)) return value.to_formula().has_symbols();
  const auto any = [](std::span<const Value> items) {
    return std::any_of(items.begin(), items.end(), [](const Value& item) { return has_symbols(item); });
  };
  if (is_mapping(value)) return any(value.items()) || any(value.values());
  return (is_array(value) || value.is(Kind::Set)) && any(value.items());
}

Value at_check_values(const Value& value) {
  if (!has_symbols(value)) return value;
  if (value.is(Kind::Formula)) return Value::number(value.to_formula().at_check_values());
  const auto each = [](std::span<const Value> items) {
    std::vector<Value> result;
    for (const Value& item : items) result.push_back(at_check_values(item));
    return result;
  };
  if (value.is(Kind::Tuple)) return Value::tuple(each(value.items()));
  if (value.is(Kind::List)) return Value::list(each(value.items()));
  if (value.is(Kind::Set)) return Value::set(each(value.items()));
  return Value::dict(each(value.items()), each(value.values()), value.kind());
}

exact::Solution at_check_values(exact::Solution solution) {
  solution.answer.value = at_check_values(solution.answer.value);
  for (auto& [outcome, answer] : solution.rows) {
    outcome = at_check_values(outcome);
    answer.value = at_check_values(answer.value);
  }
  for (auto* answer : {&solution.rest, &solution.evidence, &solution.never_ends}) {
    if (*answer) (*answer)->value = at_check_values((*answer)->value);
  }
  std::stable_sort(solution.rows.begin(), solution.rows.end(),
                   [](const auto& a, const auto& b) { return order(a.outcome, b.outcome) < 0; });
  return solution;
}

bool is_number(const exact::Answer& answer) {
  return answer.kind == AnswerKind::Digits || (answer.kind == AnswerKind::Exact && answer.value.is_number());
}

ir::Interval interval_of(const exact::Answer& answer) {
  if (answer.kind == AnswerKind::Exact || answer.kind == AnswerKind::Infinite) {
    return answer.value.is_number() ? enclose(answer.value) : ir::Interval{};
  }
  ir::Interval interval;
  if (answer.low) interval.low = enclose(Value::number(*answer.low)).low;
  if (answer.high) interval.high = enclose(Value::number(*answer.high)).high;
  return interval;
}

std::string bin_label(const Value& bin) {
  const Value& low = bin.items()[0];
  const Value& high = bin.items()[1];
  if (!low.is_rational()) return "below " + to_decimal(high.to_rational());
  if (!high.is_rational()) return to_decimal(low.to_rational()) + " or more";
  return "[" + to_decimal(low.to_rational()) + ", " + to_decimal(high.to_rational()) + ")";
}

std::string describe(const exact::Answer& answer, int digits) {
  if (answer.kind == AnswerKind::Digits) return to_decimal((*answer.low + *answer.high) / 2, digits);
  if (answer.kind == AnswerKind::Bounds) {
    const std::string low = answer.low ? to_decimal(*answer.low, digits) : "-inf";
    return "between " + low + " and " + (answer.high ? to_decimal(*answer.high, digits) : "inf");
  }
  if (!answer.value.is_number() || answer.value.is(Kind::Real) || answer.value.is(Kind::Bool)) {
    return repr(answer.value);
  }
  const Ball ball = answer.value.to_formula().to_ball();
  return ball.sign() ? to_decimal(ball, digits) : "0";
}

}  // namespace surely::compare
