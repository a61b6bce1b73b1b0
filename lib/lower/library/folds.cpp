/// Functions that boil a collection down to one value. Over a list of known length that holds random values
/// they are chains of scalar operations, which is the form that the loop written by hand takes too.

#include <algorithm>

#include "lower/library/library.hpp"

namespace surely::lower {
namespace {

/// The elements, if their number is known and some are random.
std::optional<std::vector<Value>> random_elements(Interpreter& self, const Value& data) {
  if (!resolve(self, data).has_handles()) return std::nullopt;
  return known_elements(self, data);
}

Value total_of(Interpreter& self, const Value& iterable, Value start, Builtin step, Builtin whole) {
  if (!is_iterator(self, iterable) || self.entity(iterable).form == Entity::Form::View) {
    const Value data = as_data(self, iterable);
    if (kinds_of(self, start).within(ir::number_kinds) && !random_elements(self, data)) {
      Value total = operate(self, whole, {data});
      return start == Value::integer(step == Builtin::Add ? 0 : 1) ? total
                                                                   : operate(self, step, {start, total});
    }
  }
  return accumulate(self, iterable, std::move(start), step);
}

Value sum_of(Interpreter& self, const Value& iterable, Value start = Value::integer(0)) {
  if (kinds_of(self, start).has(Kind::Str)) throw ModelError("sum does not add strings; write \"\".join(xs)");
  return total_of(self, iterable, std::move(start), Builtin::Add, Builtin::Sum);
}

Value sum(Interpreter& self, Bound arguments) {
  return sum_of(self, arguments[0], given_or(arguments[1], Value::integer(0)));
}

Value prod(Interpreter& self, Bound arguments) {
  return total_of(self, arguments[0], given_or(arguments[1], Value::integer(1)), Builtin::Multiply,
                  Builtin::Prod);
}

Value extreme_of(Interpreter& self, const Value& data, Builtin step, Builtin whole) {
  const auto elements = random_elements(self, data);
  if (!elements || elements->empty()) return operate(self, whole, {data});
  Value best = elements->front();
  for (const Value& element : std::span(*elements).subspan(1)) best = operate(self, step, {best, element});
  return best;
}

/// The first of the elements whose key is best.
Value best_by_keys(Interpreter& self, const Value& list, const Value& keys, Builtin whole) {
  const auto known = known_elements(self, keys);
  if (!known || known->empty()) {
    return item_of(self, list, operate(self, Builtin::Index, {keys, operate(self, whole, {keys})}));
  }
  Value best = Value::tuple({known->front(), Value::integer(0)});
  for (std::size_t i = 1; i < known->size(); ++i) {
    const Value &key = (*known)[i], &record = best.items()[0];
    const Value is_better = whole == Builtin::Min ? operate(self, Builtin::Less, {key, record})
                                                  : operate(self, Builtin::Less, {record, key});
    best = choose(
        self, is_better,
        [&] {
          return Value::tuple({key, Value::integer(static_cast<std::int64_t>(i))});
        },
        [&] { return best; });
  }
  return item_of(self, list, best.items()[1]);
}

Native extreme(std::string_view signature, Builtin step, Builtin whole) {
  return {signature, [step, whole](Interpreter& self, Bound arguments) {
            const Value data =
                arguments[0].items().size() == 1 ? as_data(self, arguments[0].items()[0]) : arguments[0];
            const auto best = [&] {
              if (is_absent(arguments[1]) && !holds_objects(self, data))
                return extreme_of(self, data, step, whole);
              const Value list = list_of(self, data);
              return best_by_keys(self, list, keys_of(self, list, arguments[1]), whole);
            };
            if (is_absent(arguments[2])) return best();
            return choose(self, truth_of(self, data), best, [&] { return arguments[2]; });
          }};
}

Value mean(Interpreter& self, Bound arguments) {
  const Value data = as_data(self, arguments[0]);
  if (!random_elements(self, data)) return operate(self, Builtin::Mean, {data});
  return operate(self, Builtin::Divide, {sum_of(self, data), length_of(self, data)});
}

Value median(Interpreter& self, Bound arguments) {
  const Value data = as_data(self, arguments[0]);
  if (!random_elements(self, data)) return operate(self, Builtin::Median, {data});
  const Value order = sorted(self, data, absent(), absent());
  const std::int64_t size = length_of(self, data).small();
  Value upper = item_of(self, order, Value::integer(size / 2));
  if (size % 2 == 1) return upper;
  const Value both = operate(self, Builtin::Add, {item_of(self, order, Value::integer(size / 2 - 1)), upper});
  return operate(self, Builtin::Divide, {both, Value::integer(2)});
}

Value variance(Interpreter& self, Bound arguments) {
  const Value data = as_data(self, arguments[0]);
  const auto elements = random_elements(self, data);
  const auto is_exact = [&](const Value& x) {
    return kinds_of(self, x).within(ir::whole_kinds | ir::Kinds{Kind::Fraction});
  };
  if (!elements || elements->size() < 2) return operate(self, Builtin::Variance, {data});
  // Exact numbers need only their running sums. Reals would lose digits that way, so they are centred first.
  const Value size = Value::integer(std::ssize(*elements));
  const Value total = sum_of(self, data), centre = operate(self, Builtin::Divide, {total, size});
  const bool are_exact = std::all_of(elements->begin(), elements->end(), is_exact);
  Value squares = Value::integer(0);
  for (const Value& element : *elements) {
    const Value x = are_exact ? element : operate(self, Builtin::Subtract, {element, centre});
    squares = operate(self, Builtin::Add, {squares, operate(self, Builtin::Multiply, {x, x})});
  }
  if (are_exact)
    squares = operate(self, Builtin::Subtract, {squares, operate(self, Builtin::Multiply, {total, centre})});
  return operate(self, Builtin::Divide, {squares, Value::integer(size.small() - 1)});
}

Value stdev(Interpreter& self, Bound arguments) {
  return operate(self, Builtin::Sqrt, {variance(self, arguments)});
}

Value next(Interpreter& self, Bound arguments) {
  if (!is_iterator(self, arguments[0]) || self.entity(arguments[0]).form == Entity::Form::View) {
    throw ModelError("next takes a generator; for the first element of a list write xs[0]");
  }
  const Cell first = self.store.temporary(arguments[1]),
             is_empty = self.store.temporary(Value::boolean(true));
  const auto take = [&](const Value& element) {
    self.store.set(first, element);
    self.store.set(is_empty, Value::boolean(false));
  };
  for_each(self, arguments[0], {take, is_empty});
  if (is_absent(arguments[1])) {
    fail_if(self, Value(self.store[is_empty].value),
            "next found no element; give it a default: next(..., None)");
  }
  return self.store[first].value;
}

constexpr const char* no_such_element = "index found no such element";

/// Looks no further than the match, so that no more cards are dealt.
Value first_match(Interpreter& self, std::span<const Value> elements, std::size_t position, const Value& x) {
  if (position == elements.size()) throw ModelError(no_such_element);
  return choose(
      self, equals(self, elements[position], x),
      [&] { return Value::integer(static_cast<std::int64_t>(position)); },
      [&] { return first_match(self, elements, position + 1, x); });
}

/// The same without branches, so that it keeps step with other passes over the elements, such as `x in xs`.
Value count_before(Interpreter& self, std::span<const Value> elements, const Value& x) {
  Value found = Value::boolean(false), count = Value::integer(0);
  for (const Value& element : elements) {
    found = operate(self, Builtin::Or, {found, equals(self, element, x)});
    count = operate(self, Builtin::Add, {count, operate(self, Builtin::Not, {found})});
  }
  fail_unless(self, found, no_such_element);
  return count;
}

}  // namespace

Value accumulate(Interpreter& self, const Value& iterable, Value start, Builtin step) {
  const Cell total = self.store.temporary(std::move(start));
  for_each(self, iterable, {[&](const Value& element) {
             self.store.set(total, operate(self, step, {self.store[total].value, element}));
           }});
  return self.store[total].value;
}

Value contains(Interpreter& self, const Value& collection, const Value& x) {
  const auto matches = [&](const Value& element) { return equals(self, element, x); };
  if (is_iterator(self, collection) && self.entity(collection).form != Entity::Form::View) {
    return holds_of_any(self, collection, matches);
  }
  const Value data = as_data(self, collection);
  const auto elements = is_array(contents(self, data)) ? random_elements(self, data) : std::nullopt;
  if (!elements) return operate(self, Builtin::Contains, {data, x});
  Value found = Value::boolean(false);
  for (const Value& element : *elements) found = operate(self, Builtin::Or, {found, matches(element)});
  return found;
}

Value count_of(Interpreter& self, const Value& collection, const Value& x) {
  const auto elements = random_elements(self, collection);
  if (!elements) return operate(self, Builtin::Count, {collection, x});
  Value count = Value::integer(0);
  for (const Value& element : *elements)
    count = operate(self, Builtin::Add, {count, equals(self, element, x)});
  return count;
}

Value index_of(Interpreter& self, const Value& collection, const Value& x) {
  const bool is_character = x.is(Kind::Str) && length_of(self, x) == Value::integer(1);
  const bool is_spelt =
      is_character && is_random(collection) && kinds_of(self, collection).within({Kind::Str});
  const auto elements = random_elements(self, is_spelt ? list_of(self, collection) : collection);
  if (elements && !self.has_shuffled) return count_before(self, *elements, x);
  if (!elements || std::ssize(*elements) > most_unrolled_exits)
    return operate(self, Builtin::Index, {collection, x});
  return first_match(self, *elements, 0, x);
}

std::vector<Native> fold_functions() {
  return {
      {"sum(xs, start=)", sum},
      {"prod(xs, *, start=)", prod},
      extreme("min(*xs, key=, default=)", Builtin::Lesser, Builtin::Min),
      extreme("max(*xs, key=, default=)", Builtin::Greater, Builtin::Max),
      {"mean(data)", mean},
      {"median(data)", median},
      {"variance(data)", variance},
      {"stdev(data)", stdev},
      {"all(xs)", [](Interpreter& self, Bound arguments) { return all_true(self, arguments[0]); }},
      {"any(xs)", [](Interpreter& self, Bound arguments) { return any_true(self, arguments[0]); }},
      {"next(iterator, default=)", next},
  };
}

}  // namespace surely::lower
