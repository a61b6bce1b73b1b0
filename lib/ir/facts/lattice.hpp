#pragma once
/// Ways to make and combine Facts that only inference and the analysis need.

#include "ir/facts.hpp"

namespace surely::ir {

using Operands = std::span<const Facts* const>;

inline constexpr Kinds exact_kinds{Kind::Int, Kind::Fraction, Kind::Formula};
inline constexpr Kinds array_kinds{Kind::Tuple, Kind::List};
inline constexpr Kinds sequence_kinds = array_kinds | Kinds{Kind::Str, Kind::Range};
inline constexpr Kinds mapping_kinds{Kind::Dict, Kind::Counter};
/// Longer tuples and lists have no Facts::fields.
inline constexpr std::size_t most_fields = 8;

Facts booleans(bool may_be_false = true, bool may_be_true = true);
Facts reals(Interval range);
/// A collection or string of one of these kinds.
Facts collection(Kinds kinds, Interval length, const Facts& element, const Facts& mapped = {});
/// A tuple or list of these items.
Facts array(Kind kind, Operands items);
Facts mapped_of(const Facts& facts);

/// Draws the consequences among a number's kinds, range and denominator.
Facts tightened(Facts facts);
/// What is left if it is known to be of these kinds, or, where it is a number, in this range.
Facts restricted(Facts facts, Kinds kinds);
Facts restricted(Facts facts, Interval range);
/// `facts = join(facts, more)`, quickly.
void include(Facts& facts, const Facts& more);
/// What holds of a value that fits both.
Facts meet(const Facts& a, const Facts& b);
/// Their least common multiple or product, or 0 if either is 0 or the result is large.
std::int64_t common_denominator(std::int64_t a, std::int64_t b);
std::int64_t product_denominator(std::int64_t a, std::int64_t b);

/// Whether `a < b` never fails, and whether the value can be in a set.
bool comparable(const Facts& a, const Facts& b);
bool hashable(const Facts& facts);

/// The parts of infer(). Each gives nothing for a builtin that is another's.
std::optional<Inference> infer_logic(Builtin builtin, Operands operands);
std::optional<Inference> infer_arithmetic(Builtin builtin, Operands operands);
Inference infer_collection(Builtin builtin, Operands operands);

}  // namespace surely::ir
