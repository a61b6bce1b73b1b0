#include "sample/machine/form.hpp"

#include <algorithm>
#include <bit>

#include "value/builtin.hpp"

namespace surely::sample {
namespace {

Value assemble_parallel(const Form& form, const std::function<Value(const Form&)>& leaf) {
  std::vector<Value> lists;
  for (const Member& member : *form.members) lists.push_back(leaf(member.item));
  if (form.kind == Kind::List) return apply(Builtin::Zip, lists);
  const auto keys = lists[0].items(), values = lists[1].items();
  return Value::dict({keys.begin(), keys.end()}, {values.begin(), values.end()}, form.kind);
}

}  // namespace

bool identical(const Form& a, const Form& b) {
  if (a.layout != b.layout || a.column != b.column || a.kind != b.kind || a.denominator != b.denominator) {
    return false;
  }
  if (a.is(Layout::Coded) && a.low != b.low) return false;
  if (!a.members) return a.value == b.value;
  return a.members == b.members || std::equal(a.members->begin(), a.members->end(), b.members->begin(),
                                              b.members->end(), [](const Member& x, const Member& y) {
                                                return identical(x.item, y.item) &&
                                                       identical(x.present, y.present) &&
                                                       identical(x.mapped, y.mapped);
                                              });
}

Value decode(const Form& form, std::int64_t number) {
  if (form.is(Layout::Coded)) {
    const auto entries = form.value.items();
    return entries[std::min<std::uint64_t>(number - form.low, entries.size() - 1)];
  }
  if (form.kind == Kind::Bool) return Value::boolean(number != 0);
  return form.denominator == 1 ? Value::integer(number) : Value::number(Rational(number, form.denominator));
}

Value decode_cell(const Form& element, Cell cell) {
  if (!element.members) return decode(element, cell);
  std::vector<Value> fields(element.members->size());
  const int bits = field_bits(fields.size());
  for (std::size_t i = fields.size(); i-- > 0; cell >>= bits)
    fields[i] = decode((*element.members)[i].item, (cell & ((1 << bits) - 1)) - (1 << (bits - 1)));
  return Value::tuple(std::move(fields));
}

Value assemble(const Form& form, const std::function<Value(const Form&)>& leaf) {
  if (form.is_constant()) return form.value;
  if (!form.members) return leaf(form);
  if (form.is(Layout::Parallel)) return assemble_parallel(form, leaf);
  std::vector<Value> items, mapped;
  items.reserve(form.members->size());
  if (form.is(Layout::Bits)) {
    std::int64_t first = form.low;
    for (const Member& word : *form.members) {
      auto bits = static_cast<std::uint64_t>(assemble(word.item, leaf).small());
      for (; bits != 0; bits &= bits - 1) items.push_back(Value::integer(first + std::countr_zero(bits)));
      first += 64;
    }
    return Value::set(std::move(items));
  }
  const bool is_mapping = form.kind == Kind::Dict || form.kind == Kind::Counter;
  for (const Member& member : *form.members) {
    if (!truth(assemble(member.present, leaf))) continue;
    items.push_back(assemble(member.item, leaf));
    if (is_mapping) mapped.push_back(assemble(member.mapped, leaf));
  }
  if (form.kind == Kind::None) return items.empty() ? Value() : items[0];
  if (is_mapping) return Value::dict(std::move(items), std::move(mapped), form.kind);
  return sequence_of(form.kind, std::move(items));
}

Value sequence_of(Kind kind, std::vector<Value> items) {
  if (kind == Kind::Set) return Value::set(std::move(items));
  if (kind != Kind::Str)
    return kind == Kind::List ? Value::list(std::move(items)) : Value::tuple(std::move(items));
  std::string text;
  for (const Value& letter : items) text += letter.text();
  return Value::str(std::move(text));
}

void list_registers(const Form& form, std::vector<Register>& registers) {
  if (form.is_constant()) return;
  if (!form.members) return registers.push_back(form.column);
  for (const Member& member : *form.members) {
    for (const Form* part : {&member.item, &member.present, &member.mapped}) list_registers(*part, registers);
  }
}

}  // namespace surely::sample
