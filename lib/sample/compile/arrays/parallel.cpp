/// Arrays side by side. A dict or a Counter is two: the keys in order of insertion, and their values. A list
/// of tuples that do not fit in a cell is one for each field.

#include "sample/compile/arrays.hpp"
#include "sample/compile/arrays/scanner.hpp"
#include "sample/compile/by_lane.hpp"
#include "sample/compile/shapes.hpp"

namespace surely::sample {
namespace {

constexpr std::size_t most_arrays = 8;

std::optional<Members> fields_of(const Form& form) {
  const auto tuple = as_collection(form, most_arrays);
  if (!tuple || tuple->kind != Kind::Tuple || tuple->members->size() > most_arrays ||
      !is_dense(*tuple->members))
    return std::nullopt;
  return *tuple->members;
}

std::optional<Form> rule_with_key(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  const Kind kind = operands[0].kind;
  const Form &keys = (*operands[0].members)[0].item, &values = (*operands[0].members)[1].item;
  const auto wider = is_hashable(operands[1]) ? with_room(builder, keys, operands[1]) : std::nullopt;
  if (!wider || !cells_decide_equality(*wider->element)) return std::nullopt;
  const Register key = cell_column(builder, operands[1], *wider->element);
  const Form place = with_scanner(builder, keys, [&](const auto& scanner) { return scanner.find(key); });
  const Form has = builder.apply(Builtin::Less, {place, array_length(builder, keys)});
  const bool must_have = builtin == Builtin::Pop || (builtin == Builtin::Item && kind == Kind::Dict);
  if (must_have && hint.may_fail) check_applies(builder, negation(builder, has), builtin, operands);
  if (builtin == Builtin::Contains) return has;
  if (builtin == Builtin::Pop) {
    const auto erase = [&](const auto& scanner) { return scanner.erase(place); };
    return parallel(kind, {with_scanner(builder, keys, erase), with_scanner(builder, values, erase)});
  }
  if (builtin == Builtin::SetItem) {
    const auto roomy = with_room(builder, values, operands[2]);
    if (!roomy) return std::nullopt;
    const Member added{operands[1], negation(builder, has)};
    return parallel(
        kind, {with_scanner(builder, *wider, [&](const auto& scanner) { return scanner.append(added); }),
               with_scanner(builder, *roomy,
                            [&](const auto& scanner) { return scanner.put(place, operands[2]); })});
  }
  const Form found = with_scanner(builder, values, [&](const auto& scanner) { return scanner.item(place); });
  return must_have ? found : select(builder, has, found, builtin == Builtin::Get ? operands[2] : whole(0));
}

/// Does the operation on each Array in turn. The operand at `split`, unless that is 0, is taken apart too.
std::optional<Form> rule_by_fields(Builder& builder, Builtin builtin, const Forms& operands, Hint hint,
                                   std::size_t split = 0) {
  const Members& arrays = *operands[0].members;
  std::optional<Forms> parts = Forms();
  if (builtin == Builtin::Add || builtin == Builtin::Extend) {
    const bool is_list = as_collection(operands[split]).value_or(operands[split]).kind == Kind::List;
    parts = is_list ? parallel_lists(operands[split], arrays.size()) : std::nullopt;
  } else if (split != 0) {
    for (const Member& field : fields_of(operands[split]).value_or(Members())) parts->push_back(field.item);
  }
  if (split != 0 && (!parts || parts->size() != arrays.size())) return std::nullopt;
  Forms results, one = operands;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    one[0] = arrays[i].item;
    if (split != 0) one[split] = (*parts)[i];
    const auto result = array_rule(builder, builtin, one, {nullptr, hint.may_fail && i == 0});
    if (!result) return result;
    results.push_back(*result);
  }
  return builtin == Builtin::Item ? builder.apply(Builtin::MakeTuple, results)
                                  : parallel(operands[0].kind, results);
}

/// The uses are the slices and the wanted cell of each field in turn.
void run_row_search(Machine& machine, const Step& step) {
  auto* out = machine.make<Cell>(step.results[0]);
  for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
    const auto has_at = [&]<class T>(T*, std::size_t use, std::size_t place) {
      const auto cells = machine.arena<T>().view(machine.integer_at(step.uses[use].column, lane));
      return place < cells.size() && cells[place] == *machine.input(step.uses[use + 1].column).from<T>(lane);
    };
    const std::size_t size = size_of(machine.integer_at(step.uses[0].column, lane));
    std::size_t place = 0;
    for (std::size_t use = 0; place < size && use < step.uses.size();) {
      const bool is_real = machine.plan().registers[step.uses[use + 1].column].lane == Lane::F64;
      const bool agrees = is_real ? has_at(static_cast<double*>(nullptr), use, place)
                                  : has_at(static_cast<Cell*>(nullptr), use, place);
      use = agrees ? use + 2 : 0;
      place += agrees ? 0 : 1;
    }
    out[lane] = static_cast<Cell>(place);
    machine.spend(2 * static_cast<double>(place));
  }
}

/// Contains, Index and Remove.
std::optional<Form> search_rows(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  Forms arrays = parallel_lists(operands[0]).value();
  const auto fields = fields_of(operands[1]);
  if (!fields || fields->size() != arrays.size()) return std::nullopt;
  std::vector<Register> uses;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const auto wider = with_room(builder, arrays[i], (*fields)[i].item);
    if (!wider || !cells_decide_equality(*wider->element)) return std::nullopt;
    uses.insert(uses.end(), {arrays[i].column, cell_column(builder, (*fields)[i].item, *wider->element)});
  }
  const Form place = builder.renew(integer_shape(0, size_mask));
  builder.emit(Step::Role::Careful, 6, uses, {place.column}, run_row_search);
  const Form has = builder.apply(Builtin::Less, {place, array_length(builder, arrays[0])});
  if (builtin == Builtin::Contains) return has;
  if (hint.may_fail) check_applies(builder, negation(builder, has), builtin, operands);
  if (builtin == Builtin::Index) return place;
  for (Form& array : arrays)
    array = with_scanner(builder, array, [&](const auto& scanner) { return scanner.erase(place); });
  return parallel(Kind::List, arrays);
}

std::optional<Form> rule_for_rows(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  switch (builtin) {
    case Builtin::ToList:
    case Builtin::Item:
    case Builtin::Pop:
    case Builtin::Slice:
    case Builtin::Reversed: return rule_by_fields(builder, builtin, operands, hint);
    case Builtin::Add:
    case Builtin::Extend:
    case Builtin::Append:
    case Builtin::SetItem:
    case Builtin::Insert: return rule_by_fields(builder, builtin, operands, hint, operands.size() - 1);
    case Builtin::Contains:
    case Builtin::Index:
    case Builtin::Remove: return search_rows(builder, builtin, operands, hint);
    default: return std::nullopt;
  }
}

std::optional<Form> commonest(Builder& builder, const Form& counter, const Form& wanted) {
  const bool is_count = wanted.value.is_small() && wanted.value.small() >= 0;
  if (counter.kind != Kind::Counter || !(is_count || identical(wanted, Value()))) return std::nullopt;
  const Forms lists = parallel_lists(counter).value();
  const auto sorted = ordering_rule(
      builder, Builtin::SortedBy, {parallel(Kind::List, lists), lists[1], Value::boolean(true)}, cannot_fail);
  if (!sorted || !is_count) return sorted;
  return builder.apply(Builtin::Slice, {*sorted, Value(), wanted, Value()}, cannot_fail);
}

std::optional<Form> rule_for_dicts(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  const Forms lists = parallel_lists(operands[0]).value();
  switch (builtin) {
    case Builtin::Keys: return lists[0];
    case Builtin::Values: return lists[1];
    case Builtin::Items: return parallel(Kind::List, lists);
    case Builtin::MostCommon: return commonest(builder, operands[0], operands[1]);
    case Builtin::Sorted: return builder.apply(builtin, {lists[0], operands[1]}, hint);
    case Builtin::Min:
    case Builtin::Max:
      if (hint.may_fail)
        check_applies(builder, negation(builder, builder.apply(Builtin::Truth, {lists[0]})), builtin,
                      operands);
      [[fallthrough]];
    case Builtin::ToList:
    case Builtin::ToSet: return builder.apply(builtin, {lists[0]}, hint);
    case Builtin::Contains:
    case Builtin::Item:
    case Builtin::Get:
    case Builtin::SetItem:
    case Builtin::Pop: return rule_with_key(builder, builtin, operands, hint);
    default: return std::nullopt;
  }
}

/// The results are the distinct cells in order of appearance, and how often each occurs.
void run_counts(Machine& machine, const Step& step) {
  Arena<Cell>& arena = machine.arena<Cell>();
  Slice *const keys = machine.make<Slice>(step.results[0]), *const counts =
                                                                machine.make<Slice>(step.results[1]);
  for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
    const Slice items = machine.integer_at(step.uses[0].column, lane);
    keys[lane] = arena.allocate(size_of(items));
    counts[lane] = arena.allocate(size_of(items));
    Cell *const seen = arena.write(keys[lane]), *const times = arena.write(counts[lane]);
    std::size_t size = 0;
    for (const Cell item : arena.view(items)) {
      const std::size_t place = std::find(seen, seen + size, item) - seen;
      seen[place] = item;
      times[place] = place < size ? times[place] + 1 : 1;
      size = std::max(size, place + 1);
    }
    keys[lane] += size;
    counts[lane] += size;
    machine.spend(static_cast<double>(size_of(items) * (16 + size)) / 4);
  }
}

}  // namespace

std::optional<Form> count_each(Builder& builder, const Form& array) {
  const Form& element = *array.element;
  if (element.is(Layout::Real) || !is_hashable(element) || !cells_decide_equality(element))
    return std::nullopt;
  Form count = integer_shape(1, size_mask);
  count.lane = Lane::I32;
  const Form keys = builder.renew(array_shape(Kind::List, element)),
             counts = builder.renew(array_shape(Kind::List, count));
  builder.emit(Step::Role::Careful, 8, {array.column}, {keys.column, counts.column}, run_counts);
  return parallel(Kind::Counter, {keys, counts});
}

Form parallel(Kind kind, const Forms& arrays) {
  Members members;
  for (const Form& array : arrays) members.push_back({array});
  Form form = collection(kind, std::move(members));
  form.layout = Layout::Parallel;
  return form;
}

std::optional<Forms> parallel_lists(const Form& form, std::size_t expected) {
  Forms lists;
  if (form.is(Layout::Parallel)) {
    for (const Member& member : *form.members) lists.push_back(member.item);
    return lists;
  }
  const auto all = as_collection(form);
  if (!all || (all->kind != Kind::List && all->kind < Kind::Dict)) return std::nullopt;
  std::vector<Members> columns(all->kind == Kind::List ? expected : 2);
  for (const Member& row : *all->members) {
    const auto fields = all->kind == Kind::List ? fields_of(row.item) : Members{{row.item}, {row.mapped}};
    if (fields && &row == all->members->data()) columns.resize(fields->size());
    if (!fields || fields->size() != columns.size() || fields->empty()) return std::nullopt;
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].push_back({(*fields)[i].item, row.present});
  }
  for (Members& column : columns) lists.push_back(collection(Kind::List, std::move(column)));
  return lists;
}

std::optional<Form> unify_parallel(Builder& builder, const Form& a, const Form& b) {
  const auto kind_of = [&](const Form& form) { return as_collection(form).value_or(form).kind; };
  const auto x = parallel_lists(a, parallel_lists(b).value_or(Forms()).size());
  const auto y = x ? parallel_lists(b, x->size()) : x;
  if (!x || !y || x->empty() || x->size() != y->size() || kind_of(a) != kind_of(b)) return std::nullopt;
  Forms arrays;
  for (std::size_t i = 0; i < x->size(); ++i) {
    const auto array = unify_arrays(builder, (*x)[i], (*y)[i]);
    if (!array) return array;
    arrays.push_back(*array);
  }
  return parallel(kind_of(a), arrays);
}

std::optional<Form> as_parallel(Builder& builder, const Form& form) {
  const auto shape = unify_parallel(builder, form, form);
  if (!shape) return shape;
  Forms lists = parallel_lists(form).value();
  for (Form& list : lists) list = as_array(builder, list).value();
  return parallel(shape->kind, lists);
}

std::optional<Form> parallel_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  if (builtin == Builtin::Length || builtin == Builtin::Truth)
    return builder.apply(builtin, {operands[0].members->front().item}, hint);
  if (builtin == Builtin::Copy) return rule_by_fields(builder, builtin, operands, hint);
  return (operands[0].kind == Kind::List ? rule_for_rows : rule_for_dicts)(builder, builtin, operands, hint);
}

}  // namespace surely::sample
