#pragma once
/// The builtins, on values that may depend on continuous draws.

#include "exact/continuous/walk/case.hpp"
#include "value/builtin.hpp"

namespace surely::exact::continuous {

/// `survives` says which of the row's values are read later. Throws ModelError without a place, and GaveUp.
Value operate(Case& now, Builtin builtin, std::vector<Value> operands, const std::vector<bool>& survives);

/// The two halves of operate(). Each gives null for a builtin or operands that are not its business.
std::optional<Value> operate_on_numbers(Case& now, Builtin builtin, std::span<const Value> operands);
std::optional<Value> operate_on_sequences(Case& now, Builtin builtin, std::span<const Value> operands,
                                          const std::vector<bool>& survives);

/// Python's `==`, and its `<` as a sign.
bool are_equal(Case& now, const Value& a, const Value& b);
int compare(Case& now, const Value& a, const Value& b);

/// Raises the error that Python would if each Handle were a number, or else gives up.
[[noreturn]] void refuse_operands(Case& now, Builtin builtin, std::span<const Value> operands);

}  // namespace surely::exact::continuous
