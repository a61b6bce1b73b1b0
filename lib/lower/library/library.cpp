#include "lower/library/library.hpp"

#include <limits>

namespace surely::lower {

Native::Native(std::string_view signature, Builtin builtin)
    : Native(signature, [builtin](Interpreter& self, Bound arguments) {
        std::vector<Value> operands;
        for (const Value& argument : arguments) {
          if (!is_absent(argument)) operands.push_back(as_data(self, argument));
        }
        return operate(self, builtin, operands);
      }) {}

void define_built_ins(Interpreter& self) {
  static const std::vector<Native> tables[] = {number_functions(), collection_functions(), fold_functions(),
                                               draw_functions()};
  for (const auto& table : tables) {
    for (const Native& native : table) {
      self.built_ins[native.signature.name] = self.add({.form = Entity::Form::Native, .native = &native});
    }
  }
  static const Value pi = Value::number(Formula::pi()),
                     e = Value::number(evaluate(Function::Exp, Formula(1)));
  self.built_ins["pi"] = pi;
  self.built_ins["e"] = e;
  self.built_ins["inf"] = Value::real(std::numeric_limits<double>::infinity());
}

Value call_native(Interpreter& self, const Native& native, Arguments arguments) {
  return native.body(self, lower::bind(native.signature, std::move(arguments)));
}

}  // namespace surely::lower
