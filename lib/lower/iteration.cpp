/// Going through an iterable. Generators, `map` and `filter` push their elements at a Sink, so they are as
/// lazy as Python's. All else is read by position, through a Cursor, so that `zip` can go through several at
/// once.

#include <fmt/core.h>

#include <algorithm>

#include <fmt/core.h>

#include "lower/interpreter.hpp"

namespace surely::lower {
namespace {

using syntax::Expression;

struct Cursor {
  /// The number of elements, as it is now.
  std::function<Value()> count;
  std::function<Value(const Value& position)> at;
  /// The objects that are being read, each with its contents at the start.
  std::vector<std::pair<Value, Value>> sources;
  /// The variables and objects that a generator read when it was listed ahead of time, as they were then.
  std::map<Cell, Value> premises;
};

/// A copy of the iterator's entity, which can be read only once.
Entity take_iterator(Interpreter& self, const Value& iterator) {
  Entity entity = self.entity(iterator);
  if (entity.is_function()) throw ModelError("a function has no elements; to call it, add brackets: f()");
  if (entity.form == Entity::Form::View) return entity;
  if (!is_true(self.store[entity.unread].valid)) {
    throw Refusal(
        "this iterator has been read before, and Python would go on from where it stopped; "
        "write list(...) around it where it is made");
  }
  self.store.edit(entity.unread) = {};
  return entity;
}

Cursor data_cursor(Interpreter& self, const Value& data) {
  const bool is_indexed = kinds_of(self, data).within({Kind::List, Kind::Tuple, Kind::Range, Kind::None});
  const Value sequence = is_indexed ? data : operate(self, Builtin::ToList, {data});
  if (const Value inside = contents(self, data); inside.is(Kind::None))
    operate(self, Builtin::ToList, {inside});
  Cursor cursor{[&self, sequence] { return length_of(self, sequence); },
                [&self, sequence](const Value& position) { return element_at(self, sequence, position); }};
  if (is_object(data)) cursor.sources.emplace_back(data, contents(self, data));
  return cursor;
}

/// Reads the values from the dict itself once it has changed, as Python does.
Cursor view_cursor(Interpreter& self, const Value& dict, Builtin view) {
  const Value before = contents(self, dict), listed = operate(self, view, {dict});
  const Value keys = view == Builtin::Keys ? listed : operate(self, Builtin::Keys, {dict});
  const auto at = [&self, dict, view, before, listed, keys](const Value& position) {
    if (view == Builtin::Keys || contents(self, dict) == before) return element_at(self, listed, position);
    const Value key = element_at(self, keys, position);
    const Value value = item_of(self, dict, key);
    return view == Builtin::Values ? value : Value::tuple({key, value});
  };
  return {[&self, listed] { return length_of(self, listed); }, at, {{dict, before}}};
}

Cursor cursor_of(Interpreter& self, const Value& iterable);

Cursor zip_cursor(Interpreter& self, const std::vector<Value>& iterables) {
  std::vector<decltype(Cursor::count)> counts;
  std::vector<decltype(Cursor::at)> readers;
  Cursor zip;
  for (const Value& iterable : iterables) {
    Cursor cursor = cursor_of(self, iterable);
    counts.push_back(std::move(cursor.count));
    readers.push_back(std::move(cursor.at));
    zip.sources.insert(zip.sources.end(), cursor.sources.begin(), cursor.sources.end());
    zip.premises.merge(cursor.premises);
  }
  zip.count = [&self, counts] {
    Value least = counts.empty() ? Value::integer(0) : counts[0]();
    for (std::size_t i = 1; i < counts.size(); ++i)
      least = operate(self, Builtin::Lesser, {least, counts[i]()});
    return least;
  };
  zip.at = [readers](const Value& position) {
    std::vector<Value> elements;
    for (const auto& at : readers) elements.push_back(at(position));
    return Value::tuple(std::move(elements));
  };
  return zip;
}

bool pushes(Interpreter& self, const Value& iterable) {
  if (!is_iterator(self, iterable)) return false;
  const Entity& entity = self.entity(iterable);
  return entity.form == Entity::Form::Enumerate ? pushes(self, entity.parts[0])
                                                : entity.form <= Entity::Form::Filter;
}

[[noreturn]] void refuse_to_zip(std::string_view which) {
  throw Refusal(fmt::format("a generator that {} cannot be zipped; write list(...) around it", which));
}

/// Lists a generator ahead of time, which makes no difference unless it changes something, observes, or reads
/// what the loop changes.
Cursor generator_cursor(Interpreter& self, const Value& generator) {
  const Attempt attempt(self);
  const std::uint64_t observations = self.observations;
  const std::size_t logged = self.store.log.size();
  const Cell outer_limit = self.store.log_below;
  const Override logging(self.store.log_below, self.store.size());
  // A memoised call reads nothing, so calls from before are made again.
  std::optional<Override<Memo>> forgetting;
  if (outer_limit == 0) forgetting.emplace(self.memo, Memo{});
  Cursor cursor = data_cursor(self, as_data(self, generator));
  const auto is_visible = [&](Cell cell) { return self.store.is_visible(cell); };
  const std::vector<Cell> changed = attempt.changed();
  if (std::any_of(changed.begin(), changed.end(), is_visible)) refuse_to_zip("changes a variable");
  if (self.observations != observations) refuse_to_zip("observes");
  for (const Cell cell : std::set(self.store.log.begin() + logged, self.store.log.end())) {
    if (is_visible(cell)) cursor.premises.emplace(cell, self.store[cell].value);
  }
  if (outer_limit == 0) self.store.log.clear();
  return cursor;
}

Cursor cursor_of(Interpreter& self, const Value& iterable) {
  if (!has_tag(iterable, Tag::Entity)) return data_cursor(self, iterable);
  if (pushes(self, iterable)) return generator_cursor(self, iterable);
  const Entity entity = take_iterator(self, iterable);
  if (entity.form == Entity::Form::Zip) return zip_cursor(self, entity.parts);
  if (entity.form == Entity::Form::View) return view_cursor(self, entity.parts[0], entity.view);
  Cursor inner = cursor_of(self, entity.parts[0]);
  if (entity.form == Entity::Form::Enumerate) {
    inner.at = [&self, at = inner.at, start = entity.parts[1]](const Value& position) {
      return Value::tuple({operate(self, Builtin::Add, {start, position}), at(position)});
    };
  } else if (entity.form == Entity::Form::Reversed) {
    const Value count = entity.parts[1];
    const Value last = operate(self, Builtin::Subtract, {count, Value::integer(1)});
    return {[count] { return count; },
            [&self, at = inner.at, last](const Value& position) {
              return at(operate(self, Builtin::Subtract, {last, position}));
            }};
  }
  return inner;
}

/// After each step: a set or dict must have kept its size, and if a list has not, its length is the loop's
/// test.
void check_sizes(Interpreter& self, const Cursor& cursor, Span span) {
  for (const auto& [object, before] : cursor.sources) {
    const Value now = contents(self, object);
    if (is_random(before) && now == before) continue;
    const Value length = length_of(self, now), length_before = length_of(self, before);
    if (length == length_before) continue;
    if (!kinds_of(self, object).has(Kind::List)) {
      fail_unless(self, equals(self, length, length_before),
                  "a set or dict changed size while a loop went through it");
    } else if (self.trace == nullptr && self.suspects.resizing.insert(site_of(span)).second) {
      throw StartOver{};
    }
  }
}

void go_through(Interpreter& self, const Cursor& cursor, const Sink& sink) {
  Repetition loop{.span = self.ir.span};
  const auto is_wanted = [&] { return sink.wanted ? self.store[*sink.wanted].value : Value::boolean(true); };
  // Starting over would make a traced run draw again.
  if (self.trace != nullptr || self.suspects.resizing.contains(site_of(loop.span))) {
    loop.test = [&](const Value& step) {
      return operate(self, Builtin::And, {is_wanted(), operate(self, Builtin::Less, {step, cursor.count()})});
    };
  } else {
    loop.count = cursor.count();
    loop.is_flat = true;
    loop.takes_all_steps = !sink.wanted && !sink.may_leave;
    if (sink.wanted) loop.test = [&](const Value&) { return is_wanted(); };
  }
  loop.body = [&](const Value& step) {
    for (const auto& [cell, before] : cursor.premises) {
      if (self.store[cell].value != before) refuse_to_zip("reads what the loop changes");
    }
    sink.take(cursor.at(step));
    if (!cursor.sources.empty() && proceed(self)) check_sizes(self, cursor, loop.span);
  };
  repeat(self, loop);
  self.ir.span = loop.span;
}

void run_clauses(Interpreter& self, const Expression& comprehension, std::size_t next, const Value& first,
                 const FramePointer& frame, const Sink& sink) {
  if (next == comprehension.parts.size()) return sink.take(evaluate(self, comprehension.parts[0], frame));
  const Expression& clause = comprehension.parts[next];
  const auto rest = [&] { run_clauses(self, comprehension, next + 1, first, frame, sink); };
  if (clause.form == Expression::Form::IfClause)
    return branch(self, evaluate_condition(self, clause.parts[0], frame), rest);
  const Value iterable = next == 1 ? first : evaluate(self, clause.parts[1], frame);
  const auto take = [&](const Value& element) {
    assign_step(self, clause.parts[0], element, frame);
    rest();
  };
  const Span outer = std::exchange(self.ir.span, clause.span);
  for_each(self, iterable, {take, sink.wanted, sink.may_leave});
  self.ir.span = outer;
}

/// What a `map`, a `filter` or an `enumerate` does with each element that it is given.
std::function<void(const Value&)> adapter(Interpreter& self, const Entity& entity, const Sink& sink) {
  if (entity.form == Entity::Form::Map) {
    return [&](const Value& element) {
      const bool is_zipped = entity.parts.size() > 2;
      const auto given = is_zipped ? element.items() : std::span(&element, 1);
      sink.take(call(self, entity.parts[1], {{given.begin(), given.end()}}));
    };
  }
  if (entity.form == Entity::Form::Filter) {
    return [&](const Value& element) {
      const Value keep = entity.parts[1].is(Kind::None) ? element : call(self, entity.parts[1], {{element}});
      branch(self, truth_of(self, keep), [&] { sink.take(element); });
    };
  }
  return [&self, &sink, counter = self.store.temporary(entity.parts[1])](const Value& element) {
    const Value number = self.store[counter].value;
    self.store.set(counter, operate(self, Builtin::Add, {number, Value::integer(1)}));
    sink.take(Value::tuple({number, element}));
  };
}

}  // namespace

bool is_iterator(Interpreter& self, const Value& value) {
  return has_tag(value, Tag::Entity) && !self.entity(value).is_function();
}

void for_each(Interpreter& self, const Value& iterable, const Sink& sink) {
  if (!pushes(self, iterable)) return go_through(self, cursor_of(self, iterable), sink);
  const auto level = self.nest();
  const Entity entity = take_iterator(self, iterable);
  if (entity.form == Entity::Form::Generator)
    return comprehend(self, *entity.scope, entity.frame, entity.parts[0], sink);
  for_each(self, entity.parts[0], {adapter(self, entity, sink), sink.wanted, sink.may_leave});
}

void comprehend(Interpreter& self, const Scope& scope, const FramePointer& parent, const Value& first,
                const Sink& sink) {
  run_clauses(self, *scope.expression, 1, first, new_frame(self, scope, parent), sink);
}

void for_each_batch(Interpreter& self, const Value& iterable, const std::function<void(const Value&)>& take) {
  if (!pushes(self, iterable)) return take(as_data(self, iterable));
  for_each(self, iterable, {[&](const Value& element) { take(Value::list({element})); }});
}

Value as_data(Interpreter& self, const Value& value) {
  if (!is_iterator(self, value)) return value;
  if (const Entity& entity = self.entity(value); entity.form == Entity::Form::View) {
    return operate(self, entity.view, {entity.parts[0]});
  }
  if (self.entity(value).form == Entity::Form::Listed) return take_iterator(self, value).parts[0];
  Value list = new_object(self, Value::list({}));
  for_each(self, value, {[&](const Value& element) { mutate(self, Builtin::Append, {list, element}); }});
  return list;
}

}  // namespace surely::lower
