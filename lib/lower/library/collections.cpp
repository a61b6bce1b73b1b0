#include "lower/library/library.hpp"

namespace surely::lower {
namespace {

Value iterator(Interpreter& self, Entity::Form form, std::vector<Value> parts) {
  return self.add({.form = form, .parts = std::move(parts)});
}

Value length(Interpreter& self, Bound arguments) {
  const bool is_view =
      is_iterator(self, arguments[0]) && self.entity(arguments[0]).form == Entity::Form::View;
  return length_of(self, is_view ? self.entity(arguments[0]).parts[0] : arguments[0]);
}

Value range(Interpreter& self, Bound arguments) {
  if (is_absent(arguments[1]))
    return operate(self, Builtin::MakeRange, {Value::integer(0), arguments[0], Value::integer(1)});
  return operate(self, Builtin::MakeRange,
                 {arguments[0], arguments[1], given_or(arguments[2], Value::integer(1))});
}

Native conversion(std::string_view signature, Builtin builtin) {
  return {signature, [builtin](Interpreter& self, Bound arguments) {
            return operate(self, builtin, {as_data(self, given_or(arguments[0], Value::tuple({})))});
          }};
}

Value reversed(Interpreter& self, Bound arguments) {
  const Value sequence = is_iterator(self, arguments[0]) ? as_data(self, arguments[0]) : arguments[0];
  if (kinds_of(self, sequence).has(Kind::Set))
    throw ModelError("a set has no order to reverse; write sorted(s, reverse=True)");
  return iterator(self, Entity::Form::Reversed, {sequence, length_of(self, sequence)});
}

Value enumerate(Interpreter& self, Bound arguments) {
  return iterator(self, Entity::Form::Enumerate, {arguments[0], given_or(arguments[1], Value::integer(0))});
}

Value zip(Interpreter& self, Bound arguments) {
  const auto iterables = arguments[0].items();
  return iterator(self, Entity::Form::Zip, {iterables.begin(), iterables.end()});
}

Value map(Interpreter& self, Bound arguments) {
  const auto given = arguments[0].items();
  if (given.size() < 2) throw Refusal("an argument is missing: the call is map(function, xs)");
  if (given.size() == 2) return iterator(self, Entity::Form::Map, {given[1], given[0]});
  const Value zipped = iterator(self, Entity::Form::Zip, {given.begin() + 1, given.end()});
  return iterator(self, Entity::Form::Map, {zipped, given[0], Value::boolean(true)});
}

Value filter(Interpreter& self, Bound arguments) {
  return iterator(self, Entity::Form::Filter, {arguments[1], arguments[0]});
}

Value product(Interpreter& self, Bound arguments) {
  std::vector<Value> lists;
  for (const Value& iterable : arguments[0].items()) lists.push_back(as_data(self, iterable));
  const Value repeat = given_or(arguments[1], Value::integer(1));
  if (repeat.has_handles()) throw Refusal("the repeat of a product cannot be random");
  const Value factors = operate(self, Builtin::Multiply, {Value::tuple(std::move(lists)), repeat});
  return iterator(self, Entity::Form::Listed, {operate(self, Builtin::Product, factors.items())});
}

Native selections(std::string_view signature, Builtin builtin) {
  return {
      signature, [builtin](Interpreter& self, Bound arguments) {
        const Value list = as_data(self, arguments[0]);
        const bool takes_all = is_absent(arguments[1]) || arguments[1].is(Kind::None);
        const Value all = operate(self, builtin, {list, takes_all ? length_of(self, list) : arguments[1]});
        return iterator(self, Entity::Form::Listed, {all});
      }};
}

}  // namespace

Value list_of(Interpreter& self, const Value& iterable) {
  return is_iterator(self, iterable) ? as_data(self, iterable) : operate(self, Builtin::ToList, {iterable});
}

Value keys_of(Interpreter& self, const Value& list, const Value& key) {
  if (is_absent(key) || key.is(Kind::None)) return list;
  return as_data(self, iterator(self, Entity::Form::Map, {list, key}));
}

Value sorted(Interpreter& self, const Value& iterable, const Value& key, const Value& reverse) {
  const Value list = as_data(self, iterable);
  const Value backward = truth_of(self, given_or(reverse, Value::boolean(false)));
  const Value keys = keys_of(self, list, key);
  // Sorting by keys only moves the elements, so those that are objects stay themselves.
  const bool moves_objects = holds_objects(self, list);
  Value result = keys != list || moves_objects ? operate(self, Builtin::SortedBy, {list, keys, backward})
                                               : operate(self, Builtin::Sorted, {list, backward});
  if (!is_random(contents(self, result)) || moves_objects) return result;
  auto elements = known_elements(self, result);
  if (!elements) return result;
  if (keys == list && !elements->empty() && is_random(elements->front()) && !is_random(backward))
    self.sortings[id_of(elements->front())] = {resolve(self, list), *elements, is_true(backward)};
  return new_object(self, Value::list(std::move(*elements)));
}

Value dict_of(Interpreter& self, const Value& source) {
  const Value data = as_data(self, source);
  if (!holds_objects(self, data) && !is_array(contents(self, data))) {
    return operate(self, Builtin::ToDict, {data});
  }
  const bool is_dict = kinds_of(self, data).within({Kind::Dict, Kind::Counter});
  Value dict = new_object(self, Value::dict({}, {}));
  for_each(self, is_dict ? operate(self, Builtin::Items, {data}) : data, {[&](const Value& element) {
             const Value pair =
                 operate(self, Builtin::Unpack, {element, Value::integer(2), Value::boolean(false)});
             mutate(self, Builtin::SetItem,
                    {dict, item_of(self, pair, Value::integer(0)), item_of(self, pair, Value::integer(1))});
           }});
  return dict;
}

std::vector<Native> collection_functions() {
  return {
      {"len(xs)", length},
      {"range(start, stop=, step=)", range},
      conversion("list(xs=)", Builtin::ToList),
      conversion("tuple(xs=)", Builtin::ToTuple),
      conversion("set(xs=)", Builtin::ToSet),
      conversion("Counter(xs=)", Builtin::ToCounter),
      {"dict(pairs=)",
       [](Interpreter& self, Bound arguments) {
         return dict_of(self, given_or(arguments[0], Value::tuple({})));
       }},
      {"sorted(xs, *, key=, reverse=)",
       [](Interpreter& self, Bound arguments) {
         return sorted(self, arguments[0], arguments[1], arguments[2]);
       }},
      {"reversed(xs)", reversed},
      {"enumerate(xs, start=)", enumerate},
      {"zip(*iterables)", zip},
      {"map(*arguments)", map},
      {"filter(function, xs)", filter},
      {"product(*iterables, repeat=)", product},
      selections("permutations(xs, r=)", Builtin::Permutations),
      selections("combinations(xs, r)", Builtin::Combinations),
  };
}

}  // namespace surely::lower
