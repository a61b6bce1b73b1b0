#include "lower/library/library.hpp"

namespace surely::lower {
namespace {

Value logarithm(Interpreter& self, Bound arguments) {
  Value natural = operate(self, Builtin::Log, {arguments[0]});
  if (is_absent(arguments[1])) return natural;
  return operate(self, Builtin::Divide, {natural, operate(self, Builtin::Log, {arguments[1]})});
}

Value greatest_divisor(Interpreter& self, Bound arguments) {
  Value divisor = Value::integer(0);
  for (const Value& number : arguments[0].items()) divisor = operate(self, Builtin::Gcd, {divisor, number});
  return divisor;
}

Value arrangements(Interpreter& self, Bound arguments) {
  return operate(self, Builtin::Perm, {arguments[0], given_or(arguments[1], arguments[0])});
}

Value quotient_and_remainder(Interpreter& self, Bound arguments) {
  return Value::tuple(
      {operate(self, Builtin::FloorDivide, arguments), operate(self, Builtin::Modulo, arguments)});
}

Value to_bool(Interpreter& self, Bound arguments) { return truth_of(self, arguments[0]); }

}  // namespace

std::vector<Native> number_functions() {
  return {
      {"abs(x)", Builtin::Abs},
      {"bool(x)", to_bool},
      {"int(x)", Builtin::ToInt},
      {"str(x)", Builtin::ToStr},
      {"round(number, ndigits=)", Builtin::Round},
      {"floor(x)", Builtin::Floor},
      {"ceil(x)", Builtin::Ceil},
      {"pow(base, exp)", Builtin::Power},
      {"divmod(x, y)", quotient_and_remainder},
      {"sqrt(x)", Builtin::Sqrt},
      {"exp(x)", Builtin::Exp},
      {"log(x, base=)", logarithm},
      {"sin(x)", Builtin::Sin},
      {"cos(x)", Builtin::Cos},
      {"tan(x)", Builtin::Tan},
      {"asin(x)", Builtin::Asin},
      {"acos(x)", Builtin::Acos},
      {"atan(x)", Builtin::Atan},
      {"erf(x)", Builtin::Erf},
      {"Phi(x)", Builtin::Phi},
      {"Phi_inv(p)", Builtin::PhiInverse},
      {"factorial(n)", Builtin::Factorial},
      {"comb(n, k)", Builtin::Comb},
      {"perm(n, k=)", arrangements},
      {"gcd(*integers)", greatest_divisor},
  };
}

}  // namespace surely::lower
