#include "driver/setting.hpp"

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

lower::Settings settings_of(const Options& options) {
  lower::Settings settings{.stop = options.sampling.stop, .memory = options.memory};
  for (const auto& [name, text] : options.settings) {
    try {
      settings.overrides[name] = value_of_setting(text);
    } catch (const ModelError& error) {
      throw ModelError("in the value of " + name + ": " + error.what());
    }
  }
  return settings;
}

}  // namespace surely::driver
