#include "exact/continuous/walk/row.hpp"

#include "exact/continuous/algebra/constant.hpp"
#include "value/kinds.hpp"

namespace surely::exact::continuous {

Expression Row::add_count(Count::Law law, std::vector<Expression> arguments) {
  counts.push_back({fresh, law, std::move(arguments)});
  return add_variable();
}

Variables Row::count_variables() const {
  Variables all;
  for (const Count& count : counts) all.set(count.variable);
  return all;
}

void Row::substitute(Substitution& substitution) {
  domain.substitute(substitution);
  weight = substitution(weight);
  for (Value& value : values) value = substituted(value, substitution);
  for (Count& count : counts) {
    for (Expression& argument : count.arguments) argument = substitution(argument);
  }
}

void Row::rebase(Rebasing& change) {
  substitute(change.substitution);
  weight = weight * change.jacobian;
}

Value to_value(const Expression& expression) {
  if (expression.variables().none()) {
    if (const auto formula = to_formula(expression)) return Value::number(*formula);
  }
  return Value::handle(static_cast<std::int64_t>(Workspace::number_of(expression)));
}

bool is_expression(const Value& value) {
  return value.is(Kind::Handle) || (value.is_number() && !value.is(Kind::Real));
}

Expression to_expression(const Value& value) {
  return value.is(Kind::Handle) ? Workspace::numbered(value.small()) : value.to_formula();
}

Value map_handles(const Value& value, const std::function<Value(const Expression&)>& image) {
  if (!value.has_handles()) return value;
  if (value.is(Kind::Handle)) return image(to_expression(value));
  std::vector<Value> images;
  for (const Value& item : is_mapping(value) ? value.values() : value.items())
    images.push_back(map_handles(item, image));
  if (is_mapping(value))
    return Value::dict({value.items().begin(), value.items().end()}, std::move(images), value.kind());
  return value.is(Kind::Tuple) ? Value::tuple(std::move(images)) : Value::list(std::move(images));
}

void for_each_handle(const Value& value, const std::function<void(const Expression&)>& visit) {
  if (!value.has_handles()) return;
  if (value.is(Kind::Handle)) return visit(to_expression(value));
  for (const Value& item : is_mapping(value) ? value.values() : value.items()) for_each_handle(item, visit);
}

Variables variables_of(const Value& value) {
  Variables all;
  for_each_handle(value, [&](const Expression& expression) { all |= expression.variables(); });
  return all;
}

Value substituted(const Value& value, Substitution& substitution) {
  if ((variables_of(value) & substitution.replaced()).none()) return value;
  return map_handles(value, [&](const Expression& expression) { return to_value(substitution(expression)); });
}

}  // namespace surely::exact::continuous
