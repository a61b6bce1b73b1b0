#pragma once

#include <cstdint>

namespace surely {

/// The real functions of one argument that every number type can apply.
enum class Function : std::uint8_t { Sqrt, Exp, Log, Sin, Cos, Tan, Asin, Acos, Atan, Erf, Phi, PhiInverse };

/// The name that a model calls it by.
const char* name(Function function);
double evaluate(Function function, double x);

}  // namespace surely
