/// What the cells of an Array hold, and how other forms become Arrays.

#include "sample/compile/arrays.hpp"
#include "sample/compile/arrays/scanner.hpp"
#include "sample/compile/by_lane.hpp"
#include "sample/compile/shapes.hpp"

namespace surely::sample {
namespace {

constexpr std::size_t most_fields = 4;
constexpr double most_spelt_out = 128;

/// Numbers are held as themselves. Other values go by the builder's codes, which never change, so that
/// widening an element's shape leaves the cells as they are.
std::optional<Form> scalar_cell(Builder& builder, const Form& shape, std::int64_t largest) {
  if (const auto exact = exact_shape(shape); exact && exact->kind != Kind::None) {
    if (exact->low >= largest || exact->high <= -largest) return std::nullopt;
    Form cell = integer_shape(std::max(exact->low, -largest),
                              std::clamp(exact->high, exact->low + 1, largest), exact->kind);
    if (cell.kind == Kind::Bool) cell = integer_shape(0, 1, Kind::Bool);
    cell.denominator = exact->denominator;
    cell.lane = Lane::I32;
    return cell;
  }
  std::map<std::int64_t, Value> by_code;
  for (const Value& value : possible_values(shape)) by_code[builder.code_of(value)] = value;
  if (by_code.empty() || by_code.rbegin()->first > largest) return std::nullopt;
  Form cell = integer_shape(by_code.begin()->first, by_code.rbegin()->first);
  std::vector<Value> entries(cell.high - cell.low + 1, by_code.begin()->second);
  for (const auto& [code, value] : by_code) entries[code - cell.low] = value;
  cell.layout = Layout::Coded;
  cell.lane = Lane::I32;
  cell.value = Value::tuple(std::move(entries));
  return cell;
}

std::int64_t largest_field(std::size_t fields) { return (1 << (field_bits(fields) - 1)) - 1; }

std::optional<Form> tuple_cell(Builder& builder, const Form& shape) {
  const auto tuple = as_collection(shape);
  if (!tuple || tuple->kind != Kind::Tuple) return std::nullopt;
  Members fields = *tuple->members;
  if (fields.empty() || fields.size() > most_fields || !is_dense(fields)) return std::nullopt;
  const std::int64_t largest = largest_field(fields.size());
  for (Member& field : fields) {
    // Tuples from a table can go by their codes instead, so there is no need to guess that they fit.
    const auto exact = exact_shape(field.item);
    if (!shape.members && exact && std::max(-exact->low, exact->high) > largest) return std::nullopt;
    const auto cell = scalar_cell(builder, field.item, largest);
    if (!cell) return std::nullopt;
    field.item = *cell;
  }
  return collection(Kind::Tuple, std::move(fields));
}

std::optional<Form> element_shape(Builder& builder, const Forms& items) {
  Form shape = items[0];
  for (const Form& item : items) shape = unify(builder, shape, item);
  if (shape.is(Layout::Real)) return holds_rounded(shape) ? std::nullopt : std::optional(shape);
  const auto tuple = tuple_cell(builder, shape);
  return tuple ? tuple : scalar_cell(builder, shape, largest_cell);
}

/// Whether cells that were written for one element mean the same for the other.
bool are_held_alike(const Form& a, const Form& b) {
  if (a.layout != b.layout || a.denominator != b.denominator) return false;
  return !a.members ||
         std::equal(a.members->begin(), a.members->end(), b.members->begin(), b.members->end(),
                    [](const Member& x, const Member& y) { return are_held_alike(x.item, y.item); });
}

/// An Exact, or a constant.
Form number_in_cell(Builder& builder, const Form& item, const Form& element, std::int64_t largest) {
  if (element.is(Layout::Coded)) {
    std::vector<Value> codes = possible_values(item);
    for (Value& code : codes) code = Value::integer(builder.code_of(code));
    return coded(item, std::move(codes));
  }
  const auto exact = over(builder, as_exact(builder, item).value(), element.denominator);
  if (!exact) throw Surprise{Surprise::arrays};
  builder.guard(is_outside(builder, *exact, -largest, largest), Surprise::arrays);
  return narrowed(index_column(*exact), -largest, largest);
}

Form scalar_in(Register column, Form element) {
  element.column = column;
  return element.is(Layout::Coded) ? coded(element, possible_values(element, ~std::size_t{0})) : element;
}

}  // namespace

Form array_shape(Kind kind, const Form& element) {
  Form shape;
  shape.layout = Layout::Array;
  shape.lane = Lane::I64;
  shape.kind = kind;
  shape.element = std::make_shared<const Form>(element);
  return shape;
}

Register cell_column(Builder& builder, const Form& item, const Form& element) {
  if (element.is(Layout::Real)) return real_column(builder, item);
  if (!element.members)
    return column_of(builder, number_in_cell(builder, item, element, largest_cell), Lane::I32);
  const Members fields = *as_collection(item).value().members;
  const std::int64_t largest = largest_field(fields.size());
  Form cell = whole(0);
  std::int64_t biases = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Form number = number_in_cell(builder, fields[i].item, (*element.members)[i].item, largest);
    cell = builder.apply(Builtin::Add,
                         {builder.apply(Builtin::Multiply, {cell, whole(2 * (largest + 1))}), number});
    biases = (2 * biases + 1) * (largest + 1);
  }
  return column_of(builder, builder.apply(Builtin::Add, {cell, whole(biases)}), Lane::I32);
}

Form element_in(Builder& builder, Register cells, const Form& element) {
  if (!element.members) return scalar_in(cells, element);
  const auto with = [&](Operation operation, Register column, std::int64_t number) {
    return builder.map(operation, Lane::I32, Lane::I32, {column, builder.constant(Lane::I32, number)});
  };
  Members fields = *element.members;
  const int bits = field_bits(fields.size());
  for (auto field = fields.rbegin(); field != fields.rend(); ++field) {
    const Register biased = with(Operation::And, cells, (1 << bits) - 1);
    field->item = scalar_in(with(Operation::Subtract, biased, 1 << (bits - 1)), field->item);
    cells = with(Operation::ShiftRight, cells, bits);
  }
  return collection(Kind::Tuple, std::move(fields));
}

bool cells_decide_equality(const Form& element) {
  if (element.members)
    return std::ranges::all_of(*element.members,
                               [](const Member& field) { return cells_decide_equality(field.item); });
  if (!element.is(Layout::Coded)) return true;
  const std::vector<Value> values = distinct(possible_values(element));
  return Value::set(values).items().size() == values.size();
}

bool cells_decide_order(const Form& element) {
  if (!element.members) return !element.is(Layout::Coded);
  return std::ranges::all_of(*element.members,
                             [](const Member& field) { return cells_decide_order(field.item); });
}

Form array_length(Builder& builder, const Form& array) {
  Form size = integer_shape(0, size_mask);
  size.column = builder.map(Operation::And, Lane::I32, Lane::I32,
                            {builder.map(Operation::ToI32, Lane::I64, Lane::I32, {array.column}),
                             builder.constant(Lane::I32, size_mask)});
  return size;
}

std::optional<Form> unify_arrays(Builder& builder, const Form& a, const Form& b) {
  if (!builder.may_use_arrays()) return std::nullopt;
  Forms items;
  std::vector<Kind> kinds;
  for (const Form* form : {&a, &b}) {
    const auto listed = form->is(Layout::Array)
                            ? collection(form->kind, {{*form->element}})
                            : as_collection(*form, form->is_constant() ? most_moved : most_members);
    if (!listed) return std::nullopt;
    kinds.push_back(listed->kind);
    for (const Member& member : *listed->members) items.push_back(member.item);
  }
  if (kinds[0] != kinds[1] || kinds[0] == Kind::None || kinds[0] == Kind::Tuple || kinds[0] > Kind::Set ||
      items.empty())
    return std::nullopt;
  const auto element = element_shape(builder, items);
  for (const Form* form : {&a, &b}) {
    const Form* held = form->element.get();
    if (!element || (held != nullptr && !are_held_alike(*held, *element))) return std::nullopt;
  }
  return array_shape(kinds[0], *element);
}

std::optional<Form> array_from(Builder& builder, const ir::Facts& facts) {
  if (facts.kinds != ir::Kinds{Kind::List} || !facts.element) return std::nullopt;
  const Form list = collection(Kind::List, {{shape_from(builder, facts.element.get(), Surprise::arrays)}});
  return unify_arrays(builder, list, list);
}

Register conform_array(Builder& builder, const Form& form, const Form& shape) {
  // A procedure's shapes come from the facts, and need not suit the forms that it is given.
  if (!unify_arrays(builder, shape, form)) throw Surprise{Surprise::arrays};
  if (form.is(Layout::Array)) return form.column;
  const Members members = *as_collection(form, most_moved).value().members;
  if (members.empty()) return builder.constant(Lane::I64, 0);
  return with_scanner(builder, shape, [&](const auto& scanner) { return scanner.made_of(members); }).column;
}

std::optional<Form> with_room(Builder& builder, const Form& array, const Form& item) {
  auto wider = unify_arrays(builder, array, collection(array.kind, {{item}}));
  if (wider) wider->column = array.column;
  return wider;
}

std::optional<Form> as_array(Builder& builder, const Form& form) {
  if (form.is(Layout::Array)) return form;
  auto array = unify_arrays(builder, form, form);
  if (array) array->column = conform_array(builder, form, *array);
  return array;
}

std::optional<Form> spell_out_array(Builder& builder, const Form& array, ir::Interval length) {
  if (length.empty() || length.high > most_spelt_out) return std::nullopt;
  const Form size = array_length(builder, array);
  Members members;
  for (std::int64_t i = 0; static_cast<double>(i) < length.high; ++i) {
    members.push_back(
        {with_scanner(builder, array, [&](const auto& scanner) { return scanner.item(whole(i)); })});
    if (static_cast<double>(i) >= length.low)
      members.back().present = builder.apply(Builtin::Less, {whole(i), size});
  }
  return collection(array.kind, std::move(members));
}

}  // namespace surely::sample
