/// The table of built-in operations.

#include "value/builtin.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "number/work.hpp"
#include "value/operations.hpp"

namespace surely {
namespace builtins {
namespace {

Value is_equal(const Value& a, const Value& b) { return Value::boolean(equal(a, b)); }
Value is_not_equal(const Value& a, const Value& b) { return Value::boolean(!equal(a, b)); }
Value is_true(const Value& x) { return Value::boolean(truth(x)); }
Value is_false(const Value& x) { return Value::boolean(!truth(x)); }
Value is_none(const Value& x) { return Value::boolean(x.is(Kind::None)); }
Value both(const Value& a, const Value& b) { return Value::boolean(truth(a) && truth(b)); }
Value either(const Value& a, const Value& b) { return Value::boolean(truth(a) || truth(b)); }
Value pick(const Value& condition, Value& a, Value& b) { return std::move(truth(condition) ? a : b); }

template <Function function>
Value function_of(const Value& x) {
  return real_function(function, x);
}

template <class... Parameters>
constexpr std::size_t arity(Value (*)(Parameters...)) {
  return sizeof...(Parameters);
}

/// Calls a function that names its operands one by one.
template <auto function>
Value spread(Operands operands) {
  assert(operands.size() == arity(function));
  return [&]<std::size_t... place>(std::index_sequence<place...>) { return function(operands[place]...); }
  (std::make_index_sequence<arity(function)>());
}

struct Definition {
  Builtin builtin;
  const char* name;
  Value (*function)(Operands);
};

constexpr Definition definitions[] = {
    {Builtin::Add, "add", spread<add>},
    {Builtin::Subtract, "subtract", spread<subtract>},
    {Builtin::Multiply, "multiply", spread<multiply>},
    {Builtin::Divide, "divide", spread<divide>},
    {Builtin::FloorDivide, "floor_divide", spread<floor_divide>},
    {Builtin::Modulo, "modulo", spread<modulo>},
    {Builtin::Power, "power", spread<power>},
    {Builtin::Negate, "negate", spread<negate>},
    {Builtin::Abs, "abs", spread<absolute>},
    {Builtin::Equal, "equal", spread<is_equal>},
    {Builtin::NotEqual, "not_equal", spread<is_not_equal>},
    {Builtin::Less, "less", spread<less>},
    {Builtin::LessEqual, "less_equal", spread<less_equal>},
    {Builtin::Lesser, "lesser", spread<lesser>},
    {Builtin::Greater, "greater", spread<greater>},
    {Builtin::BitOr, "bit_or", spread<bit_or>},
    {Builtin::BitAnd, "bit_and", spread<bit_and>},
    {Builtin::Truth, "truth", spread<is_true>},
    {Builtin::Not, "not", spread<is_false>},
    {Builtin::And, "and", spread<both>},
    {Builtin::Or, "or", spread<either>},
    {Builtin::Select, "select", spread<pick>},
    {Builtin::IsNone, "is_none", spread<is_none>},
    {Builtin::Sqrt, "sqrt", spread<function_of<Function::Sqrt>>},
    {Builtin::Exp, "exp", spread<function_of<Function::Exp>>},
    {Builtin::Log, "log", spread<function_of<Function::Log>>},
    {Builtin::Sin, "sin", spread<function_of<Function::Sin>>},
    {Builtin::Cos, "cos", spread<function_of<Function::Cos>>},
    {Builtin::Tan, "tan", spread<function_of<Function::Tan>>},
    {Builtin::Asin, "asin", spread<function_of<Function::Asin>>},
    {Builtin::Acos, "acos", spread<function_of<Function::Acos>>},
    {Builtin::Atan, "atan", spread<function_of<Function::Atan>>},
    {Builtin::Erf, "erf", spread<function_of<Function::Erf>>},
    {Builtin::Phi, "phi", spread<function_of<Function::Phi>>},
    {Builtin::PhiInverse, "phi_inverse", spread<function_of<Function::PhiInverse>>},
    {Builtin::Floor, "floor", spread<floor>},
    {Builtin::Ceil, "ceil", spread<ceil>},
    {Builtin::Round, "round", round},
    {Builtin::ToInt, "to_int", spread<to_int>},
    {Builtin::Factorial, "factorial", spread<factorial>},
    {Builtin::Comb, "comb", spread<comb>},
    {Builtin::Perm, "perm", spread<perm>},
    {Builtin::Gcd, "gcd", spread<gcd>},
    {Builtin::MakeTuple, "make_tuple", make_tuple},
    {Builtin::MakeList, "make_list", make_list},
    {Builtin::MakeSet, "make_set", [](Operands items) { return make_set(items); }},
    {Builtin::MakeDict, "make_dict", make_dict},
    {Builtin::MakeRange, "make_range", spread<make_range>},
    {Builtin::ToTuple, "to_tuple", spread<to_tuple>},
    {Builtin::ToList, "to_list", spread<to_list>},
    {Builtin::ToSet, "to_set", spread<to_set>},
    {Builtin::ToDict, "to_dict", spread<to_dict>},
    {Builtin::ToCounter, "to_counter", spread<to_counter>},
    {Builtin::ToStr, "to_str", spread<to_str>},
    {Builtin::Copy, "copy", spread<copy>},
    {Builtin::Length, "length", spread<length>},
    {Builtin::Item, "item", spread<item>},
    {Builtin::Slice, "slice", spread<slice>},
    {Builtin::Contains, "contains", spread<contains>},
    {Builtin::Count, "count", spread<count>},
    {Builtin::Index, "index", spread<index>},
    {Builtin::Unpack, "unpack", spread<unpack>},
    {Builtin::Gather, "gather", spread<gather>},
    {Builtin::Reversed, "reversed", spread<reversed>},
    {Builtin::Sorted, "sorted", spread<sorted>},
    {Builtin::SortedBy, "sorted_by", spread<sorted_by>},
    {Builtin::Zip, "zip", zip},
    {Builtin::Product, "product", product},
    {Builtin::Permutations, "permutations", spread<permutations>},
    {Builtin::Combinations, "combinations", spread<combinations>},
    {Builtin::Sum, "sum", spread<sum>},
    {Builtin::Prod, "prod", spread<prod>},
    {Builtin::Min, "min", spread<min>},
    {Builtin::Max, "max", spread<max>},
    {Builtin::Mean, "mean", spread<mean>},
    {Builtin::Median, "median", spread<median>},
    {Builtin::Variance, "variance", spread<variance>},
    {Builtin::Keys, "keys", spread<keys>},
    {Builtin::Values, "values", spread<values>},
    {Builtin::Items, "items", spread<items>},
    {Builtin::Get, "get", spread<get>},
    {Builtin::MostCommon, "most_common", spread<most_common>},
    {Builtin::Union, "union", spread<set_union>},
    {Builtin::Intersection, "intersection", spread<set_intersection>},
    {Builtin::Join, "join", spread<join>},
    {Builtin::Split, "split", spread<split>},
    {Builtin::StartsWith, "starts_with", spread<starts_with>},
    {Builtin::EndsWith, "ends_with", spread<ends_with>},
    {Builtin::SetItem, "set_item", spread<set_item>},
    {Builtin::Append, "append", spread<append>},
    {Builtin::Extend, "extend", spread<extend>},
    {Builtin::Insert, "insert", spread<insert>},
    {Builtin::Pop, "pop", spread<pop>},
    {Builtin::Remove, "remove", spread<remove>},
    {Builtin::AddTo, "add_to", spread<add_to>},
    {Builtin::Discard, "discard", spread<discard>},
    {Builtin::Update, "update", spread<update>},
};

constexpr bool follows_the_enum() {
  std::size_t place = 0;
  for (const Definition& definition : definitions) {
    if (static_cast<std::size_t>(definition.builtin) != place++) return false;
  }
  return place == static_cast<std::size_t>(Builtin::Update) + 1;
}
static_assert(follows_the_enum());

}  // namespace
}  // namespace builtins

const char* name(Builtin builtin) { return builtins::definitions[static_cast<std::size_t>(builtin)].name; }

Value apply(Builtin builtin, std::span<Value> operands) {
  const Operation operation;
  return builtins::definitions[static_cast<std::size_t>(builtin)].function(operands);
}

Value apply(Builtin builtin, std::initializer_list<Value> operands) {
  std::array<Value, 4> few;
  if (operands.size() > few.size()) return apply(builtin, std::vector<Value>(operands));
  std::copy(operands.begin(), operands.end(), few.begin());
  return apply(builtin, std::span<Value>(few.data(), operands.size()));
}

}  // namespace surely
