#include <fmt/core.h>

#include <algorithm>

#include "diagnostic/limits.hpp"
#include "lower/interpreter.hpp"
#include "lower/library/library.hpp"

namespace surely::lower {
namespace {

/// A call that took fewer steps is quicker to repeat than to remember.
constexpr std::uint64_t least_memoised_steps = 24;

Value call_one_of(Interpreter& self, const std::vector<Value>& parts, std::size_t option,
                  const Arguments& arguments) {
  const auto call_it = [&] { return call(self, parts[option + 1], arguments); };
  if (option + 2 == parts.size()) return call_it();
  const auto level = self.nest();
  return choose(self, equals(self, parts[0], Value::integer(static_cast<std::int64_t>(option))), call_it,
                [&] { return call_one_of(self, parts, option + 1, arguments); });
}

/// A call is remembered if its arguments and result are constants, and it neither drew nor changed anything.
/// What it read from outside is watched, and any change to that empties the memo.
Value call_memoised(Interpreter& self, const Value& closure, std::vector<Value> arguments) {
  if (std::any_of(arguments.begin(), arguments.end(), std::mem_fn(&Value::has_handles))) {
    return call_closure(self, closure, std::move(arguments));
  }
  const auto refresh = [&] {
    if (std::exchange(self.memo.epoch, self.store.epoch) != self.store.epoch && !self.memo.results.empty())
      self.memo.results = {};
  };
  std::vector<Value> parts = arguments;
  parts.push_back(Value::integer(number_of(closure)));
  Value key = Value::tuple(std::move(parts));
  refresh();
  if (const auto found = self.memo.results.find(key); found != self.memo.results.end()) {
    self.progress += key.hash();
    return found->second;
  }
  const Cell first_cell = self.store.size();
  const auto before = std::tuple(self.effects, self.ir.count);
  const std::uint64_t steps = self.steps;
  const Override watch(self.store.watch_below, first_cell);
  const Cell oldest_change = std::exchange(self.store.oldest_change, first_cell);
  Value result;
  try {
    result = call_closure(self, closure, std::move(arguments));
  } catch (...) {
    self.store.oldest_change = std::min(self.store.oldest_change, oldest_change);
    throw;
  }
  if (self.store.oldest_change >= first_cell && before == std::tuple(self.effects, self.ir.count) &&
      !result.has_handles() && self.steps - steps >= least_memoised_steps) {
    refresh();
    self.memo.results.emplace(std::move(key), result);
    self.spend(least_memoised_steps);
  }
  self.store.oldest_change = std::min(self.store.oldest_change, oldest_change);
  return result;
}

}  // namespace

Value call(Interpreter& self, const Value& function, Arguments arguments) {
  if (!has_tag(function, Tag::Entity) || !self.entity(function).is_function()) {
    throw ModelError("this is not a function; to multiply, write *");
  }
  const Entity& entity = self.entity(function);
  if (entity.form == Entity::Form::Native) return call_native(self, *entity.native, std::move(arguments));
  if (entity.form == Entity::Form::OneOf) return call_one_of(self, entity.parts, 0, arguments);
  std::vector<Value> bound = lower::bind(entity.scope->signature, std::move(arguments));
  for (std::size_t i = 0; i < bound.size(); ++i) {
    if (is_absent(bound[i])) bound[i] = entity.parts[i];
  }
  return call_memoised(self, function, std::move(bound));
}

Value run_body(Interpreter& self, const Value& closure, std::vector<Value> arguments) {
  const Override deeper(self.calls, self.calls + 1);
  if (self.calls > limits::recursion) {
    throw LimitError(
        fmt::format("calls are nested more than {} deep; does this recursion end?", limits::recursion));
  }
  const Scope& scope = *self.entity(closure).scope;
  const Cell result = self.store.temporary(absent());
  const FramePointer frame = new_frame(self, scope, self.entity(closure).frame);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    self.store.set(frame->first + i, std::move(arguments[i]));

  Value value;
  if (scope.body == nullptr) {
    value = evaluate(self, scope.expression->parts.back(), frame);
  } else {
    const Override inside(self.result, result);
    contain(self, [&] {
      execute(self, *scope.body, frame);
      if (proceed(self)) self.store.set(result, {});
    });
    leave(self, Flow::Normal);
    value = self.store[result].value;
  }
  if (frame.use_count() == 1 && self.store.size() == frame->first + frame->size) self.store.truncate(result);
  return value;
}

}  // namespace surely::lower
