#include <fmt/core.h>

#include "lower/library/library.hpp"

namespace surely::lower {
namespace {

/// The first argument of each is the receiver.
struct Method {
  ir::Kinds receivers;
  Native native;
};

constexpr ir::Kinds lists{Kind::List}, sets{Kind::Set}, dicts{Kind::Dict, Kind::Counter}, strings{Kind::Str};
constexpr ir::Kinds sequences{Kind::List, Kind::Tuple, Kind::Str, Kind::Range};

[[noreturn]] void refuse_mixed_types(std::string_view method) {
  throw Refusal(fmt::format("'{}' needs the same type of collection in every run", method));
}

Native change(std::string_view signature, Builtin builtin) {
  return {signature, [builtin](Interpreter& self, Bound arguments) {
            mutate(self, builtin, {arguments.begin(), arguments.end()});
            return Value();
          }};
}

Native view(std::string_view signature, Builtin builtin) {
  return {signature, [builtin](Interpreter& self, Bound arguments) {
            return self.add({.form = Entity::Form::View, .parts = {arguments[0]}, .view = builtin});
          }};
}

Value take_out(Interpreter& self, const Value& collection, const Value& key) {
  Value element = item_of(self, collection, key);
  mutate(self, Builtin::Pop, {collection, key});
  return element;
}

Value pop_from_list(Interpreter& self, Bound arguments) {
  if (length_of(self, arguments[0]) == Value::integer(0))
    throw ModelError("there is nothing to pop: the list is empty");
  return take_out(self, arguments[0], given_or(arguments[1], Value::integer(-1)));
}

Value pop_from_dict(Interpreter& self, Bound arguments) {
  return choose(
      self, contains(self, arguments[0], arguments[1]),
      [&] { return take_out(self, arguments[0], arguments[1]); },
      [&] {
        return is_absent(arguments[2]) ? throw ModelError("pop found no such key in the dict") : arguments[2];
      });
}

Value pop_from_set(Interpreter& self, Bound arguments) {
  Value least = pop_from_list(self, {{list_of(self, arguments[0]), Value::integer(0)}});
  mutate(self, Builtin::Remove, {arguments[0], least});
  return least;
}

Value remove_from_list(Interpreter& self, Bound arguments) {
  if (!holds_objects(self, arguments[0])) {
    mutate(self, Builtin::Remove, {arguments[0], arguments[1]});
  } else {
    mutate(self, Builtin::Pop, {arguments[0], operate(self, Builtin::Index, arguments)});
  }
  return {};
}

Value extend_list(Interpreter& self, Bound arguments) {
  extend(self, arguments[0], arguments[1]);
  return {};
}

Value clear(Interpreter& self, Bound arguments) {
  const ir::Kinds kinds = kinds_of(self, arguments[0]);
  for (const Value& empty :
       {Value::list({}), Value::set({}), Value::dict({}, {}), Value::dict({}, {}, Kind::Counter)}) {
    if (!kinds.within({empty.kind()})) continue;
    replace_contents(self, arguments[0], empty);
    return {};
  }
  refuse_mixed_types("clear");
}

Value set_default(Interpreter& self, Bound arguments) {
  branch(
      self, contains(self, arguments[0], arguments[1]), [] {},
      [&] {
        mutate(self, Builtin::SetItem, {arguments[0], arguments[1], given_or(arguments[2], {})});
      });
  return item_of(self, arguments[0], arguments[1]);
}

/// A method of sets that is an operator, once its argument is a set too.
Native set_operator(std::string_view signature, Builtin builtin) {
  return {signature, [builtin](Interpreter& self, Bound arguments) {
            return operate(self, builtin,
                           {arguments[0], operate(self, Builtin::ToSet, {as_data(self, arguments[1])})});
          }};
}

Value sort(Interpreter& self, Bound arguments) {
  replace_contents(self, arguments[0], sorted(self, arguments[0], arguments[1], arguments[2]));
  return {};
}

Value reverse(Interpreter& self, Bound arguments) {
  replace_contents(self, arguments[0], operate(self, Builtin::Reversed, arguments));
  return {};
}

Value update(Interpreter& self, Bound arguments) {
  const bool is_plain_dict = kinds_of(self, arguments[0]).within({Kind::Dict, Kind::None});
  for_each_batch(self, arguments[1], [&](const Value& batch) {
    mutate(self, Builtin::Update, {arguments[0], is_plain_dict ? dict_of(self, batch) : batch});
  });
  return {};
}

Value get(Interpreter& self, Bound arguments) {
  const Value fallback = given_or(arguments[2], {});
  if (!holds_objects(self, arguments[0]) && !has_objects(self, fallback))
    return operate(self, Builtin::Get, {arguments[0], arguments[1], fallback});
  return choose(
      self, contains(self, arguments[0], arguments[1]),
      [&] { return item_of(self, arguments[0], arguments[1]); }, [&] { return Value(fallback); });
}

Value most_common(Interpreter& self, Bound arguments) {
  return operate(self, Builtin::MostCommon, {arguments[0], given_or(arguments[1], {})});
}

Value join(Interpreter& self, Bound arguments) {
  const Value data = as_data(self, arguments[1]);
  const auto elements = resolve(self, data).has_handles() ? known_elements(self, data) : std::nullopt;
  if (arguments[0] == Value::str("") && is_stream(self, data))
    return accumulate(self, data, arguments[0], Builtin::Add);
  if (!elements) return operate(self, Builtin::Join, {arguments[0], data});
  Value text = Value::str("");
  for (std::size_t i = 0; i < elements->size(); ++i) {
    if (i > 0 && arguments[0] != Value::str("")) text = operate(self, Builtin::Add, {text, arguments[0]});
    text = operate(self, Builtin::Add, {text, (*elements)[i]});
  }
  return text;
}

Value split(Interpreter& self, Bound arguments) {
  return operate(self, Builtin::Split,
                 {arguments[0], given_or(arguments[1], {}), given_or(arguments[2], Value::integer(-1))});
}

const std::vector<Method>& methods() {
  static const std::vector<Method> table{
      {lists, change("append(self, x)", Builtin::Append)},
      {lists, {"extend(self, xs)", extend_list}},
      {lists, change("insert(self, index, x)", Builtin::Insert)},
      {lists, {"pop(self, index=)", pop_from_list}},
      {lists, {"remove(self, x)", remove_from_list}},
      {lists, {"sort(self, *, key=, reverse=)", sort}},
      {lists, {"reverse(self)", reverse}},
      {ir::mutable_kinds, {"copy(self)", Builtin::Copy}},
      {ir::mutable_kinds, {"clear(self)", clear}},
      {sequences,
       {"count(self, x)", [](Interpreter& self, Bound given) { return count_of(self, given[0], given[1]); }}},
      {sequences,
       {"index(self, x)", [](Interpreter& self, Bound given) { return index_of(self, given[0], given[1]); }}},
      {sets, change("add(self, x)", Builtin::AddTo)},
      {sets, change("discard(self, x)", Builtin::Discard)},
      {sets, change("remove(self, x)", Builtin::Remove)},
      {sets, {"pop(self)", pop_from_set}},
      {sets, {"union(self, xs)", Builtin::Union}},
      {sets, {"intersection(self, xs)", Builtin::Intersection}},
      {sets, set_operator("difference(self, xs)", Builtin::Subtract)},
      {sets, set_operator("issubset(self, xs)", Builtin::LessEqual)},
      {sets | dicts, {"update(self, xs)", update}},
      {dicts, {"pop(self, key, default=)", pop_from_dict}},
      {dicts, {"get(self, key, default=)", get}},
      {dicts, {"setdefault(self, key, default=)", set_default}},
      {dicts, view("keys(self)", Builtin::Keys)},
      {dicts, view("values(self)", Builtin::Values)},
      {dicts, view("items(self)", Builtin::Items)},
      {{Kind::Counter}, {"most_common(self, n=)", most_common}},
      {strings, {"join(self, xs)", join}},
      {strings, {"split(self, sep=, maxsplit=)", split}},
      {strings, {"startswith(self, prefix)", Builtin::StartsWith}},
      {strings, {"endswith(self, suffix)", Builtin::EndsWith}},
  };
  return table;
}

[[noreturn]] void refuse_method(ir::Kinds kinds, const std::string& wanted) {
  std::string known;
  for (const Method& method : methods()) {
    if (method.receivers.meets(kinds))
      known += (known.empty() ? "; it has " : ", ") + method.native.signature.name;
  }
  unsigned kind = static_cast<unsigned>(Kind::Range);
  while (kind > 0 && !kinds.has(static_cast<Kind>(kind))) --kind;
  throw ModelError(
      fmt::format("a value of type {} has no method '{}'{}", name(static_cast<Kind>(kind)), wanted, known));
}

}  // namespace

void extend(Interpreter& self, const Value& list, const Value& iterable) {
  for_each_batch(self, iterable, [&](const Value& batch) { mutate(self, Builtin::Extend, {list, batch}); });
}

Value call_method(Interpreter& self, const Value& receiver, const std::string& name, Arguments arguments) {
  if (has_tag(receiver, Tag::Entity)) resolve(self, receiver);
  const ir::Kinds kinds = kinds_of(self, receiver);
  const Method* found = nullptr;
  for (const Method& method : methods()) {
    if (method.native.signature.name != name || !method.receivers.meets(kinds)) continue;
    if (found != nullptr) refuse_mixed_types(name);
    found = &method;
  }
  if (found == nullptr) refuse_method(kinds, name);
  arguments.positional.insert(arguments.positional.begin(), receiver);
  return call_native(self, found->native, std::move(arguments));
}

}  // namespace surely::lower
