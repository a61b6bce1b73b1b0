#include "driver/setting.hpp"

#include "lower/lower.hpp"
#include "syntax/parse.hpp"

namespace surely::driver {

Value value_of_setting(std::string_view text) {
  const syntax::Expression expression = syntax::parse_expression(text);
  try {
    return lower::evaluate_constant(expression);
  } catch (const ModelError&) {
    if (expression.form != syntax::Expression::Form::Name) throw;
    return Value::str(expression.text);
  }
}

}  // namespace surely::driver
