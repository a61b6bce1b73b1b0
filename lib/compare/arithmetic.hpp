#pragma once
/// One operation on numbers that are known exactly, within bounds, or from a sample.

#include "compare/quantity.hpp"

namespace surely::compare {

/// An operation on numbers outside its domain is Undefined. Any other mistake throws ModelError.
exact::Answer combine(Builtin builtin, std::span<const exact::Answer> operands);

/// `source` names the error that is of second order in the operands' errors; it must be used only once.
Cell combine(Builtin builtin, std::span<const Cell* const> operands, Noise::Source source);

}  // namespace surely::compare
