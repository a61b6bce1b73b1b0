#pragma once
/// The built-in functions and methods. Each file in this folder defines a table of them.

#include "lower/interpreter.hpp"

namespace surely::lower {

/// One value for each parameter of the signature, absent() where an optional one was left out.
using Bound = std::span<const Value>;

struct Native {
  using Body = std::function<Value(Interpreter& self, Bound arguments)>;

  Native(std::string_view signature, Body body)
      : signature(Signature::parse(signature)), body(std::move(body)) {}
  /// One that applies a builtin to its arguments, with any iterator listed.
  Native(std::string_view signature, Builtin builtin);

  Signature signature;
  Body body;
};

std::vector<Native> number_functions();
std::vector<Native> collection_functions();
std::vector<Native> fold_functions();
std::vector<Native> draw_functions();

void define_built_ins(Interpreter& self);
Value call_native(Interpreter& self, const Native& native, Arguments arguments);
Value call_method(Interpreter& self, const Value& receiver, const std::string& name, Arguments arguments);

inline Value given_or(const Value& argument, const Value& fallback) {
  return is_absent(argument) ? fallback : argument;
}

/// A new list of the elements of any iterable.
Value list_of(Interpreter& self, const Value& iterable);
Value sorted(Interpreter& self, const Value& iterable, const Value& key, const Value& reverse);
void extend(Interpreter& self, const Value& list, const Value& iterable);
Value dict_of(Interpreter& self, const Value& source);
/// The list of `key(x)` for each x of the list.
Value keys_of(Interpreter& self, const Value& list, const Value& key);

/// Applies `step` to the value so far and each element in turn.
Value accumulate(Interpreter& self, const Value& iterable, Value start, Builtin step);
/// `all(iterable)`, `any(iterable)`, and `any(test(x) for x in iterable)` for a test that gives a bool.
Value all_true(Interpreter& self, const Value& iterable);
Value any_true(Interpreter& self, const Value& iterable);
Value holds_of_any(Interpreter& self, const Value& iterable, const std::function<Value(const Value&)>& test);
/// `x in collection`, `collection.count(x)` and `collection.index(x)`.
Value contains(Interpreter& self, const Value& collection, const Value& x);
Value count_of(Interpreter& self, const Value& collection, const Value& x);
Value index_of(Interpreter& self, const Value& collection, const Value& x);

}  // namespace surely::lower
