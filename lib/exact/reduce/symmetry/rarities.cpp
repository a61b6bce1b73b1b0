/// Symmetry, for a set that collects values of a few different weights. Those of one weight are alike, so a
/// new one may as well be the next of them in order, and an old one the first.

#include <fmt/core.h>

#include <algorithm>

#include "exact/reduce/rewriting.hpp"
#include "exact/reduce/symmetry/family.hpp"

namespace surely::exact::reduce {
namespace {

/// For each weight, the places in the draw's list that have it.
using Rarities = std::map<Rational, std::vector<Value>>;

Rarities find_rarities(const Value& weights) {
  Rarities rarities;
  std::int64_t place = 0;
  for (const Value& weight : weights.items())
    rarities[weight.to_rational()].push_back(Value::integer(place++));
  return rarities;
}

/// Whether it starts empty, only grows, and is read only for its size.
bool is_collection(const ir::Program& program, const Family& family) {
  using enum Builtin;
  const auto collects = [](const ir::Instruction* use) { return use->is(AddTo) || use->is(Contains); };
  const auto measures = [](const ir::Instruction* read) { return read->is(Length) || read->is(Truth); };
  return *program.constant(family.start) == Value::set({}) && family.carried_keys.empty() &&
         std::all_of(family.keyed.begin(), family.keyed.end(), collects) &&
         std::all_of(family.readers.begin(), family.readers.end(), measures) &&
         std::ssize(find_rarities(*family.weights)) < family.size;
}

void redraw_by_rarity(ir::Program& program, const Family& family) {
  std::vector<Value> weights, places, keys, sizes;
  for (const auto& [weight, own] : find_rarities(*family.weights)) {
    weights.push_back(Value::number(weight * std::ssize(own)));
    sizes.push_back(Value::integer(std::ssize(own)));
    places.push_back(Value::list(own));
    std::vector<Value> own_keys;
    for (const Value& place : own) own_keys.push_back(family.key_at(program, place.small()));
    keys.push_back(Value::set(std::move(own_keys)));
  }
  const auto draw_place = [&](ir::Id set, ir::Builder& builder) {
    using enum Builtin;
    const ir::Id rarity = builder.draw(Distribution::Categorical, {builder.constant(Value::list(weights))});
    const auto of_rarity = [&](const std::vector<Value>& table) {
      return builder.apply(Item, {builder.constant(Value::list(table)), rarity});
    };
    const ir::Id held = builder.apply(Length, {builder.apply(BitAnd, {set, of_rarity(keys)})});
    const ir::Id is_old = builder.draw(Distribution::Flip, {builder.apply(Divide, {held, of_rarity(sizes)})});
    return builder.apply(Item,
                         {of_rarity(places), builder.apply(Select, {is_old, builder.integer(0), held})});
  };
  replace_draws(program, family, draw_place, [](ir::Instruction&, ir::Builder&) {});
}

}  // namespace

void collect_by_rarity(Rewriting& rewriting) {
  ir::Program& program = rewriting.query.program;
  for (;;) {
    const std::vector<Family> families = find_families(program, Distribution::Categorical);
    const auto family = std::find_if(families.begin(), families.end(), [&](const Family& candidate) {
      return is_collection(program, candidate);
    });
    if (family == families.end()) return;
    rewriting.budget.spend(500 * program.size());
    rewriting.tell(
        fmt::format("Of the {} values, those of one weight are alike, so I kept how many of them had been "
                    "seen, not which.",
                    family->size));
    redraw_by_rarity(program, *family);
  }
}

}  // namespace surely::exact::reduce
