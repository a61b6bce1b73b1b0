/// Making, reading, hashing and freeing values.

#include "value/value.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <memory>

#include "value/operations.hpp"

namespace surely {
namespace {

template <class Payload>
Value boxed(Kind kind, Payload payload) {
  return Storage::adopt(kind, new BoxOf<Payload>(std::move(payload)));
}

template <class Payload>
void delete_box(Value::Box* box) {
  delete static_cast<BoxOf<Payload>*>(box);
}

Value array_of(Kind kind, std::vector<Value>& items) {
  Value result = Storage::make(kind, items.size());
  for (Value& item : items) Storage::push(result, std::move(item));
  return result;
}

bool same_items(std::span<const Value> a, std::span<const Value> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

}  // namespace

const char* name(Kind kind) {
  static constexpr std::array names{"None",  "bool", "int", "fraction", "real",    "real",  "str",
                                    "tuple", "list", "set", "dict",     "Counter", "range", "value"};
  return names[static_cast<std::size_t>(kind)];
}

Value Value::number(const Integer& value) {
  const auto word = value.to_int64();
  return word ? integer(*word) : boxed(Kind::Int, value);
}

Value Value::number(const Rational& value) {
  return value.is_integer() ? number(value.numerator()) : boxed(Kind::Fraction, value);
}

Value Value::number(const Formula& value) {
  if (const auto rational = value.to_rational()) return number(*rational);
  Value result = boxed(Kind::Formula, value);
  result.box()->contents = Box::irrationals | (value.has_symbols() ? Box::symbols : 0);
  return result;
}

Value Value::real(double value) { return {Kind::Real, std::bit_cast<std::int64_t>(value)}; }

Value Value::str(std::string text) {
  require_room(static_cast<double>(text.size()));
  const std::size_t characters = count_characters(text);
  Value result = boxed(Kind::Str, std::move(text));
  result.box()->size = static_cast<std::uint32_t>(characters);
  return result;
}

Value Value::tuple(std::vector<Value> items) { return array_of(Kind::Tuple, items); }
Value Value::list(std::vector<Value> items) { return array_of(Kind::List, items); }
Value Value::set(std::vector<Value> items) { return builtins::make_set(items); }
Value Value::range(Range range) { return boxed(Kind::Range, range); }

Value Value::dict(std::vector<Value> keys, std::vector<Value> values, Kind kind) {
  assert(keys.size() == values.size());
  Value result = Storage::make(kind, keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i)
    Storage::put(result, std::move(keys[i]), std::move(values[i]));
  return result;
}

Integer Value::to_integer() const {
  assert(is(Kind::Int) || is(Kind::Bool));
  return boxed_ ? Storage::payload<Integer>(*this) : Integer(word_);
}

Rational Value::to_rational() const {
  return is(Kind::Fraction) ? Storage::payload<Rational>(*this) : Rational(to_integer());
}

Formula Value::to_formula() const {
  return is(Kind::Formula) ? Storage::payload<Formula>(*this) : Formula(to_rational());
}

double Value::to_double() const {
  assert(is_number());
  if (!boxed_) return is(Kind::Real) ? std::bit_cast<double>(word_) : static_cast<double>(word_);
  if (is(Kind::Fraction)) return Storage::payload<Rational>(*this).to_double();
  return is(Kind::Int) ? Storage::payload<Integer>(*this).to_double()
                       : Storage::payload<Formula>(*this).to_double();
}

const std::string& Value::text() const {
  assert(is(Kind::Str));
  return Storage::payload<std::string>(*this);
}

Range Value::as_range() const {
  assert(is(Kind::Range));
  return Storage::payload<Range>(*this);
}

bool Value::same_contents(const Value& a, const Value& b) {
  switch (a.kind_) {
    case Kind::Int: return Storage::payload<Integer>(a) == Storage::payload<Integer>(b);
    case Kind::Fraction: return Storage::payload<Rational>(a) == Storage::payload<Rational>(b);
    case Kind::Formula: return Storage::payload<Formula>(a) == Storage::payload<Formula>(b);
    case Kind::Str: return a.text() == b.text();
    case Kind::Range: return equal(a, b);
    default: return same_items(a.items(), b.items()) && same_items(a.values(), b.values());
  }
}

std::size_t Value::hash_box() const {
  std::size_t hash = box()->hash.load(std::memory_order_relaxed);
  if (hash != 0) return hash;
  switch (kind_) {
    case Kind::Int: hash = Storage::payload<Integer>(*this).hash(); break;
    case Kind::Fraction: hash = Storage::payload<Rational>(*this).hash(); break;
    case Kind::Formula: hash = Storage::payload<Formula>(*this).hash(); break;
    case Kind::Str: hash = std::hash<std::string>()(text()); break;
    case Kind::Range: hash = as_range().size == 0 ? 0 : scramble(as_range().start) + as_range().size; break;
    default:
      hash = static_cast<std::size_t>(kind_);
      for (const auto part : {items(), values()}) {
        for (const Value& item : part) hash = (std::rotl(hash, 23) ^ item.hash()) * 0x9e3779b97f4a7c15U;
      }
  }
  hash = scramble(hash);
  box()->hash.store(hash, std::memory_order_relaxed);
  return hash;
}

void Value::release() {
  Box* held = box();
  if (Storage::is_shared(*this) && held->holders.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  switch (kind_) {
    case Kind::Int: return delete_box<Integer>(held);
    case Kind::Fraction: return delete_box<Rational>(held);
    case Kind::Formula: return delete_box<Formula>(held);
    case Kind::Str: return delete_box<std::string>(held);
    case Kind::Range: return delete_box<Range>(held);
    default:
      std::destroy_n(held->items(), held->size);
      if (is_mapping(*this)) std::destroy_n(held->values(), held->size);
      ::operator delete(held);
  }
}

}  // namespace surely
