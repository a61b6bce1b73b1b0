#include <fmt/core.h>

#include <algorithm>

#include "lower/interpreter.hpp"
#include "lower/library/library.hpp"

namespace surely::lower {
namespace {

using syntax::Expression;
using syntax::Operator;

void unpack(Interpreter& self, const Expression& target, const Value& value, const FramePointer& frame) {
  const auto& parts = target.parts;
  const auto count = std::ssize(parts);
  const auto star =
      std::find_if(parts.begin(), parts.end(),
                   [](const Expression& part) { return part.form == Expression::Form::Starred; }) -
      parts.begin();
  Value list = as_data(self, value);
  if (star < count || !list.is(Kind::Tuple) || std::ssize(list.items()) != count) {
    list = operate(self, Builtin::Unpack,
                   {list, Value::integer(star < count ? count - 1 : count), Value::boolean(star < count)});
  }
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    if (i == star) {
      const Value stop = i + 1 == count ? Value() : Value::integer(i + 1 - count);
      assign(self, parts[i].parts[0], operate(self, Builtin::Slice, {list, Value::integer(i), stop, {}}),
             frame);
    } else {
      assign(self, parts[i], item_of(self, list, Value::integer(i < star ? i : i - count)), frame);
    }
  }
}

/// `collection[key] = value`. A short list of objects keeps its shape under a random index, as a branch for
/// each place, so that its elements can still be changed through other names.
void assign_item(Interpreter& self, const Value& collection, const Value& key, const Value& value) {
  constexpr std::size_t most_places = 32;
  const Value list = contents(self, collection);
  if (!is_random(key) || !list.is(Kind::List) || list.items().size() > most_places ||
      !(has_objects(self, list) || has_objects(self, value))) {
    return mutate(self, Builtin::SetItem, {collection, key, value});
  }
  std::vector<Value> places;
  while (places.size() < list.items().size()) places.push_back(Value::integer(std::ssize(places)));
  const Value chosen = item_of(self, Value::list(places), key);
  for (const Value& place : places) {
    branch(self, equals(self, chosen, place), [&] {
      mutate(self, Builtin::SetItem, {collection, place, value});
    });
  }
}

/// `xs[start:stop] = value`.
void assign_slice(Interpreter& self, const Expression& target, const Value& value,
                  const FramePointer& frame) {
  const Value list = evaluate(self, target.parts[0], frame);
  const Value start = evaluate(self, target.parts[1], frame), stop = evaluate(self, target.parts[2], frame);
  if (!evaluate(self, target.parts[3], frame).is(Kind::None) ||
      kinds_of(self, list) != ir::Kinds{Kind::List}) {
    throw Refusal("only a slice of a list, without a step, can be assigned to");
  }
  const Value result =
      operate(self, Builtin::Slice, {list, {}, start.is(Kind::None) ? Value::integer(0) : start, {}});
  const Value replaced = operate(self, Builtin::Slice, {list, start, stop, {}});
  const Value end = operate(self, Builtin::Add, {length_of(self, result), length_of(self, replaced)});
  mutate(self, Builtin::Extend, {result, as_data(self, value)});
  mutate(self, Builtin::Extend, {result, operate(self, Builtin::Slice, {list, end, {}, {}})});
  replace_contents(self, list, result);
}

/// `old op= operand`, which changes a list, set or dict in place.
Value augment(Interpreter& self, Operator op, const Value& old, const Value& operand) {
  const ir::Kinds kinds = kinds_of(self, old);
  if (!kinds.meets(ir::mutable_kinds)) return arithmetic(self, op, old, operand);
  if (!kinds.within(ir::mutable_kinds | ir::Kinds{Kind::None})) {
    throw Refusal("this is a collection in only some runs, so write x = x + y in place of x += y");
  }
  if (op == Operator::Add && !kinds.has(Kind::Counter)) {
    extend(self, old, operand);
  } else {
    replace_contents(self, old, arithmetic(self, op, old, operand));
  }
  return old;
}

}  // namespace

void assign(Interpreter& self, const Expression& target, const Value& value, const FramePointer& frame) {
  if (target.form == Expression::Form::Name) return assign_name(self, *frame, target.text, value);
  const Span outer = std::exchange(self.ir.span, target.span);
  if (target.form == Expression::Form::Index) {
    const Value collection = evaluate(self, target.parts[0], frame);
    assign_item(self, collection, evaluate(self, target.parts[1], frame), value);
  } else if (target.form == Expression::Form::Slice) {
    assign_slice(self, target, value, frame);
  } else {
    unpack(self, target, value, frame);
  }
  self.ir.span = outer;
}

void assign_step(Interpreter& self, const Expression& target, const Value& value, const FramePointer& frame) {
  const Override uncounted(self.bookkeeping, self.bookkeeping);
  assign(self, target, value, frame);
}

void assign_augmented(Interpreter& self, const syntax::Statement& statement, const FramePointer& frame) {
  const Expression& target = statement.parts[0];
  if (target.form == Expression::Form::Name) {
    const Value old = evaluate(self, target, frame);
    return assign(self, target, augment(self, statement.op, old, evaluate(self, statement.parts[1], frame)),
                  frame);
  }
  if (target.form != Expression::Form::Index) throw Refusal("write xs[a:b] = xs[a:b] + ys in full");
  const Value collection = evaluate(self, target.parts[0], frame);
  const Value key = evaluate(self, target.parts[1], frame);
  const Value old = item_of(self, collection, key);
  const Value result = augment(self, statement.op, old, evaluate(self, statement.parts[1], frame));
  // An element that changed in place is in the collection already.
  if (!is_object(old) || result != old || kinds_of(self, collection).has(Kind::Tuple)) {
    assign_item(self, collection, key, result);
  }
}

}  // namespace surely::lower
