#include "exact/general/table/table.hpp"

#include <cassert>
#include <tuple>

namespace surely::exact::general {

Table Table::certain(Ids names, const Word* key) {
  Table table(std::move(names));
  table[key] = 1;
  return table;
}

std::uint32_t Table::place_of(ir::Id column) const {
  assert(contains(columns, column));
  return std::find(columns.begin(), columns.end(), column) - columns.begin();
}

Places Table::places_of(const Ids& names) const {
  Places places(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) places[i] = place_of(names[i]);
  return places;
}

Weight Table::factor_for(const Integer& divisor) {
  if (divisor == denominator) return 1;
  if (is_rounded) return Enclosure(1) / Enclosure(divisor);
  if (empty()) {
    denominator = divisor;
    return 1;
  }
  const Integer common = gcd(denominator, divisor);
  Integer factor = floor_divide(denominator, common);
  if (common != divisor) {
    const Weight growth = floor_divide(divisor, common);
    for (Weight& weight : weights) weight *= growth;
    denominator *= *growth.whole();
  }
  return factor;
}

void Table::add(const Table& other) {
  if (other.empty()) return;
  if (other.is_rounded) round();
  const Places places = other.places_of(columns);
  const Weight factor = factor_for(other.denominator);
  std::vector<Word> key(columns.size());
  for (std::size_t row = 0; row < other.size(); ++row) {
    gather(other.keys[row], places, key.data());
    (*this)[key.data()].add_product(other.weights[row], factor);
  }
}

void Table::divide(const Integer& divisor) {
  if (!is_rounded) {
    denominator *= divisor;
  } else if (divisor != 1) {
    const Weight factor = factor_for(divisor);
    for (Weight& weight : weights) weight *= factor;
  }
}

void Table::clear_fractions() {
  if (is_rounded) return;
  Integer multiple = 1;
  for (const Weight& weight : weights) {
    if (weight.fraction() != nullptr) multiple = lcm(multiple, weight.fraction()->denominator());
  }
  if (multiple == 1) return;
  for (Weight& weight : weights) weight *= multiple;
  denominator *= multiple;
}

void Table::cancel() {
  Integer common = denominator;
  for (const Weight& weight : weights) {
    if (weight.whole() == nullptr) return;
    common = gcd(common, *weight.whole());
    if (common == 1) return;
  }
  for (Weight& weight : weights) weight = floor_divide(*weight.whole(), common);
  denominator = floor_divide(denominator, common);
}

void Table::round() {
  if (is_rounded) return;
  const Weight divisor = Enclosure(denominator);
  for (Weight& weight : weights) weight = weight / divisor;
  denominator = 1;
  is_rounded = true;
}

void Table::clear() {
  keys.clear();
  weights.clear();
  denominator = 1;
  is_rounded = false;
}

void Leaks::add(const Leaks& other, const Weight& share) {
  if (!other.never.is_zero()) never.add_product(other.never, share);
  if (!other.lost.is_zero()) lost.add_product(other.lost, share);
  drops |= other.drops;
  is_provisional |= other.is_provisional;
  const auto place = [](const Cause& of) { return std::tuple(of.span.line, of.span.column); };
  if (other.cause && (!cause || place(*other.cause) > place(*cause))) cause = other.cause;
}

void Leaks::add_later(const Leaks& other, const Weight& share) {
  if (other.cause) cause.reset();
  add(other, share);
}

}  // namespace surely::exact::general
