#pragma once
/// The pure operations on values: the one definition of their meaning, for lowering and both engines.
/// Each behaves as the Python beside it. Those that Python does in place return the changed collection.

#include <initializer_list>

#include "value/value.hpp"

namespace surely {

enum class Builtin : std::uint8_t {
  // Operators. On collections and strings too, where Python has them.
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Modulo,
  Power,
  Negate,
  Abs,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Lesser,   ///< min(a, b)
  Greater,  ///< max(a, b)
  BitOr,    ///< a | b, of sets, dicts, Counters or two bools; integers are refused
  BitAnd,   ///< a & b, likewise

  // Logic. Conditions, and the operands of Not, And and Or, are always bools.
  Truth,  ///< bool(x)
  Not,
  And,
  Or,
  Select,  ///< (condition, a, b)
  IsNone,

  // Numbers. Sqrt to PhiInverse are in the order of Function.
  Sqrt,
  Exp,
  Log,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Erf,
  Phi,
  PhiInverse,
  Floor,
  Ceil,
  Round,  ///< (x) or (x, digits)
  ToInt,
  Factorial,
  Comb,
  Perm,  ///< (n, k)
  Gcd,   ///< (a, b)

  // Making collections.
  MakeTuple,  ///< (items...)
  MakeList,
  MakeSet,
  MakeDict,   ///< (key, value, key, value...)
  MakeRange,  ///< (start, stop, step)
  ToTuple,    ///< of any iterable
  ToList,
  ToSet,
  ToDict,     ///< of a dict, or of pairs
  ToCounter,  ///< of a dict of counts, or of the things to count
  ToStr,
  Copy,  ///< xs.copy(): the same value, of a list, set, dict or Counter

  // Reading them. Results that Python gives as an iterator or a view are lists.
  Length,
  Item,      ///< xs[i], d[key]
  Slice,     ///< (xs, start, stop, step), each bound an int or None
  Contains,  ///< (xs, x): x in xs
  Count,     ///< (xs, x)
  Index,     ///< (xs, x)
  Unpack,    ///< (xs, n, starred): the elements as a list, if there are n, or at least n when starred
  Gather,    ///< (xs, indices): [xs[i] for i in indices]
  Reversed,
  Sorted,        ///< (xs, reverse)
  SortedBy,      ///< (xs, keys, reverse), stable
  Zip,           ///< (iterables...)
  Product,       ///< (iterables...), as in itertools
  Permutations,  ///< (xs, k)
  Combinations,  ///< (xs, k)
  Sum,           ///< (xs)
  Prod,
  Min,
  Max,
  Mean,
  Median,
  Variance,
  Keys,
  Values,
  Items,
  Get,         ///< (d, key, default)
  MostCommon,  ///< (counter, n or None)
  Union,       ///< (set, iterable)
  Intersection,
  Join,   ///< (separator, strings)
  Split,  ///< (text, separator or None, most splits)
  StartsWith,
  EndsWith,

  // Changing them.
  SetItem,  ///< (xs, i, x)
  Append,
  Extend,
  Insert,  ///< (xs, i, x)
  Pop,     ///< (list, i) or (dict, key): what is left. Item reads the element
  Remove,  ///< (list or set, x)
  AddTo,   ///< set.add(x)
  Discard,
  Update,  ///< of a set, dict or Counter
};

/// Its name in printed IR: "floor_divide".
const char* name(Builtin builtin);

/// Throws ModelError, without a place, where Python raises. It may move from `operands`, which lets it change
/// a collection in place; after a throw they are unchanged.
///
/// Handles may stand wherever an operation only moves them about: as elements of tuples and lists, and as
/// the values of dicts.
Value apply(Builtin builtin, std::span<Value> operands);
Value apply(Builtin builtin, std::initializer_list<Value> operands);
/// Without these two, a vector of operands would find std::apply.
inline Value apply(Builtin builtin, std::vector<Value>& operands) {
  return apply(builtin, std::span(operands));
}
inline Value apply(Builtin builtin, std::vector<Value>&& operands) {
  return apply(builtin, std::span(operands));
}

}  // namespace surely
