#include "exact/reduce/symmetry/family.hpp"

#include <algorithm>
#include <map>

#include "exact/reduce/flow.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

bool is_keyed(const ir::Instruction& instruction) {
  using enum Builtin;
  return is_update(instruction) || instruction.is(Contains) || instruction.is(Item) || instruction.is(Get);
}

class FamilyFinder {
 public:
  FamilyFinder(const ir::Program& program, Distribution drawn)
      : program_(program),
        drawn_(drawn),
        flow_(program),
        definitions_(ir::find_definitions(program)),
        uses_(ir::count_uses(program)) {}

  std::vector<Family> find() {
    std::vector<Family> families;
    std::set<ir::Id> seen;
    ir::for_each_instruction(program_.body, [&](const ir::Instruction& instruction) {
      if (!is_update(instruction) || seen.contains(instruction.results[0])) return;
      Family family;
      const bool is_whole = gather(instruction.results[0], family);
      seen.insert(family.versions.begin(), family.versions.end());
      if (is_whole && find_keys(family) && count_packs(family)) families.push_back(std::move(family));
    });
    return families;
  }

 private:
  /// Finds all the versions, and what reads them. False if one comes from elsewhere or goes elsewhere.
  bool gather(ir::Id first, Family& family) {
    std::set<ir::Id> starts;
    bool is_whole = true;
    for (ir::Ids pending{first}; !pending.empty();) {
      const ir::Id id = pending.back();
      pending.pop_back();
      if (program_.constant(id) != nullptr) {
        starts.insert(id);
      } else if (family.versions.insert(id).second) {
        is_whole = is_whole && !flow_[id].escapes && !flow_[id].sources.empty();
        pending.insert(pending.end(), flow_[id].sources.begin(), flow_[id].sources.end());
        pending.insert(pending.end(), flow_[id].targets.begin(), flow_[id].targets.end());
      }
    }
    if (!is_whole || starts.size() != 1) return false;
    family.start = *starts.begin();
    std::set<ir::Id> keys;
    for (const ir::Id version : family.versions) {
      const ir::Instruction* maker = definitions_[index(version)];
      if (maker != nullptr && is_update(*maker)) keys.insert(maker->operands[1]);
      for (const ir::Instruction* reader : flow_[version].readers) {
        const bool has_key =
            is_keyed(*reader) &&
            (trace_key(reader->operands[1]) ||
             (reader->is(Builtin::Contains) && flow_[reader->operands[1]].carrier != nullptr));
        if (!has_key && !is_update(*reader)) family.readers.push_back(reader);
        if (has_key) keys.insert(reader->operands[1]);
        if ((has_key || is_update(*reader)) &&
            std::count(reader->operands.begin() + 1, reader->operands.end(), version) > 0)
          return false;
      }
    }
    return std::all_of(keys.begin(), keys.end(), [&](ir::Id key) {
      if (flow_[key].carrier != nullptr) return add_carried_key(key, family);
      // A key that is handed to a loop is added with the one that it becomes.
      const ir::Ids& targets = flow_[key].targets;
      return targets.empty()
                 ? add_key(key, family)
                 : targets.size() == 1 && keys.contains(targets[0]) && flow_[targets[0]].carrier != nullptr;
    });
  }

  /// The step's one operand that is not constant, if it is a step that may give each draw its own key.
  std::optional<ir::Id> step_input(const ir::Instruction& step) const {
    const bool shifts = step.is(Builtin::Add) || step.is(Builtin::Subtract);
    if (!shifts && !step.is(Builtin::Item)) return {};
    const Value* left = program_.constant(step.operands[0]);
    const Value* right = program_.constant(step.operands[1]);
    if (left != nullptr && (shifts ? left->is(Kind::Int) : left->kind() >= Kind::Str))
      return step.operands[1];
    return shifts && right != nullptr && right->is(Kind::Int) ? std::optional(step.operands[0])
                                                              : std::nullopt;
  }

  /// Back to its draw.
  std::optional<Family::Key> trace_key(ir::Id id) const {
    Family::Key key{definitions_[index(id)]};
    while (key.draw != nullptr && !key.draw->is(drawn_)) {
      const ir::Instruction* deck =
          key.draw->is(Builtin::Item) ? definitions_[index(key.draw->operands[0])] : nullptr;
      if (deck != nullptr && deck->is(Distribution::Permutation) && drawn_ == Distribution::Integer) {
        key.deck = deck;
        break;
      }
      const auto input = step_input(*key.draw);
      if (!input || uses_[index(*input)] != 1) return {};
      key.steps.insert(key.steps.begin(), key.draw);
      key.draw = definitions_[index(*input)];
    }
    return key.draw != nullptr ? std::optional(key) : std::nullopt;
  }

  /// If a loop carries the key, adds the keys that flow into it, each paired with the version beside it.
  bool add_carried_key(ir::Id id, Family& family) {
    const ir::Instruction* loop = flow_[id].carrier;
    if (loop == nullptr || flow_[id].readers.empty() || flow_[id].readers.size() != uses_[index(id)])
      return false;
    const ir::Block& body = loop->blocks[0];
    const ir::Id base = flow_[id].readers.front()->operands[0];
    const std::size_t place = ir::place_of(id, body.parameters);
    if (flow_[base].carrier != loop || uses_[index(loop->results[place - 1])] != 0 ||
        !add_uses(id, base, &body, family))
      return false;
    family.carried_keys[id] = base;
    const std::size_t partner = ir::place_of(base, body.parameters);
    return add_key(loop->operands[place], family, loop->operands[partner]) &&
           add_key(body.yields[place], family, body.yields[partner]);
  }

  /// `partner` is the version that a loop takes along with the key, if one does.
  bool add_key(ir::Id id, Family& family, std::optional<ir::Id> partner = {}) {
    auto key = trace_key(id);
    if (!key || flow_[id].readers.size() + (partner ? 1 : 0) != uses_[index(id)]) return false;
    const Flow::Variable& drawn = flow_[key->draw->results[0]];
    key->span = key->draw->span;
    key->base = flow_[id].readers.empty() ? *partner : flow_[id].readers.front()->operands[0];
    key->known_after = flow_[key->base].rank > drawn.rank ? key->base : key->draw->results[0];
    if (partner && (!comes_of(*partner, key->base, id, 8) || flow_[id].passed_in != drawn.loop)) {
      return false;
    }
    family.keys.push_back(*key);
    return add_uses(id, key->base, drawn.loop, family);
  }

  bool add_uses(ir::Id key, ir::Id base, const ir::Block* loop, Family& family) {
    for (const ir::Instruction* reader : flow_[key].readers) {
      const ir::Ids& operands = reader->operands;
      const bool is_own = is_update(*reader)
                              ? family.versions.contains(reader->results[0])
                              : operands[0] == family.start || family.versions.contains(operands[0]);
      if (!is_keyed(*reader) || !is_own || operands[1] != key ||
          std::count(operands.begin(), operands.end(), key) != 1 || flow_[reader->results[0]].loop != loop ||
          !comes_of(operands[0], base, key, 8)) {
        return false;
      }
      family.keyed.push_back(reader);
      if (reader->is(Builtin::Remove) && !flow_[reader->results[0]].is_guarded) family.removes_safely = false;
    }
    return true;
  }

  /// Whether the version is the base, changed at most at this key.
  bool comes_of(ir::Id version, ir::Id base, ir::Id key, int depth) {
    if (version == base) return true;
    const ir::Instruction* maker = definitions_[index(version)];
    if (depth == 0 || maker == nullptr || maker->op == ir::Op::Loop) return false;
    if (is_update(*maker) && maker->operands[1] != key) return false;
    return std::all_of(flow_[version].sources.begin(), flow_[version].sources.end(),
                       [&](ir::Id source) { return comes_of(source, base, key, depth - 1); });
  }

  /// Whether the cards of each deck all go into the set, straight after one another.
  bool count_packs(Family& family) const {
    std::map<const ir::Instruction*, std::vector<Family::Key*>> packs;
    for (Family::Key& key : family.keys) {
      if (key.deck != nullptr) packs[key.deck].push_back(&key);
    }
    for (auto& [deck, pack] : packs) {
      std::sort(pack.begin(), pack.end(), [&](const Family::Key* a, const Family::Key* b) {
        return flow_[a->base].rank < flow_[b->base].rank;
      });
      const Value* size = program_.constant(deck->operands[1]);
      if (size == nullptr || !size->is_small() || size->small() > family.size ||
          uses_[index(deck->results[0])] != pack.size())
        return false;
      std::set<std::int64_t> places;
      for (std::size_t i = 0; i < pack.size(); ++i) {
        const Value* place = program_.constant(pack[i]->draw->operands[1]);
        if (place == nullptr || !place->is_small() || place->small() < 0 || place->small() >= size->small() ||
            !places.insert(place->small()).second ||
            flow_[pack[i]->id()].loop != flow_[deck->results[0]].loop)
          return false;
        const ir::Instruction* maker = definitions_[index(pack[i]->base)];
        if (i > 0 && (maker == nullptr || !maker->is(Builtin::AddTo) ||
                      maker->operands != ir::Ids{pack[i - 1]->base, pack[i - 1]->id()}))
          return false;
        pack[i]->dealt_before = std::ssize(places) - 1;
      }
    }
    return true;
  }

  /// Whether the draw's faces are constant.
  bool find_faces(const Family::Key& key, Family& family) const {
    const ir::Instruction& draw = key.deck != nullptr ? *key.deck : *key.draw;
    const Value* const first = program_.constant(draw.operands[0]);
    if (first == nullptr) return false;
    if (draw.is(Distribution::Categorical)) {
      const auto is_weight = [](const Value& weight) {
        return weight.is_rational() && weight.to_rational().sign() > 0;
      };
      family.weights = *first;
      family.size = std::ssize(first->items());
      return std::all_of(first->items().begin(), first->items().end(), is_weight);
    }
    const Value* const last = key.deck != nullptr ? first : program_.constant(draw.operands[1]);
    const auto is_modest = [](const Value* end) {
      return end != nullptr && end->is_small() && end->to_integer().bits() < 62;
    };
    if (!is_modest(first) || !is_modest(last)) return false;
    family.low = key.deck != nullptr ? 0 : first->small();
    family.size = last->small() - family.low + (key.deck != nullptr ? 0 : 1);
    return true;
  }

  /// Whether all keys are drawn in one way, which gives each draw a different key.
  bool find_keys(Family& family) const {
    const auto recipe = [&](const Family::Key& key) {
      std::vector<std::size_t> words{index((key.deck != nullptr ? key.deck : key.draw)->operands[0])};
      if (key.deck == nullptr) words.push_back(index(key.draw->operands.back()));
      for (const ir::Instruction* step : key.steps) {
        words.push_back(static_cast<std::size_t>(step->builtin));
        for (const ir::Id operand : step->operands)
          words.push_back(program_.constant(operand) != nullptr ? index(operand) + 1 : 0);
      }
      return words;
    };
    const Family::Key& first = family.keys.front();
    const auto is_like_first = [&](const Family::Key& key) { return recipe(key) == recipe(first); };
    if (!std::all_of(family.keys.begin(), family.keys.end(), is_like_first) || !find_faces(first, family))
      return false;
    const auto looks_up = [](const ir::Instruction* step) { return step->is(Builtin::Item); };
    if (std::none_of(first.steps.begin(), first.steps.end(), looks_up)) return family.size > 0;
    constexpr std::int64_t most_listed_keys = 100'000;
    try {
      std::vector<Value> keys;
      for (std::int64_t i = 0; i < std::min(family.size, most_listed_keys); ++i)
        keys.push_back(family.key_at(program_, i));
      return family.size > 0 && std::ssize(apply(Builtin::MakeSet, std::span(keys)).items()) == family.size;
    } catch (const ModelError&) {
      return false;
    }
  }

  const ir::Program& program_;
  const Distribution drawn_;
  Flow flow_;
  std::vector<const ir::Instruction*> definitions_;
  std::vector<std::uint32_t> uses_;
};

}  // namespace

Value Family::key_at(const ir::Program& program, std::int64_t offset) const {
  Value key = Value::integer(low + offset);
  for (const ir::Instruction* step : keys.front().steps) {
    const Value* left = program.constant(step->operands[0]);
    key = left != nullptr ? apply(step->builtin, {*left, key})
                          : apply(step->builtin, {key, *program.constant(step->operands[1])});
  }
  return key;
}

void redraw_keys(ir::Program& program, const Family& family,
                 const std::function<void(std::size_t, ir::Block&)>& make_key,
                 const std::function<void(ir::Instruction&, ir::Builder&)>& convert) {
  std::multimap<ir::Id, std::size_t> waiting;
  std::set<ir::Id> dropped;
  for (std::size_t i = 0; i < family.keys.size(); ++i) {
    const Family::Key& key = family.keys[i];
    waiting.emplace(key.known_after, i);
    dropped.insert(key.draw->results[0]);
    for (const ir::Instruction* step : key.steps) dropped.insert(step->results[0]);
  }
  const std::function<void(ir::Block&)> rebuild = [&](ir::Block& block) {
    ir::Builder builder(program, block);
    const auto make_keys_after = [&](const ir::Ids& ids) {
      for (const ir::Id id : ids) {
        for (auto [key, end] = waiting.equal_range(id); key != end; ++key) make_key(key->second, block);
      }
    };
    std::vector<ir::Instruction> instructions = std::exchange(block.instructions, {});
    make_keys_after(block.parameters);
    for (ir::Instruction& instruction : instructions) {
      const ir::Ids results = instruction.results;
      if (results.empty() || !dropped.contains(results[0])) {
        for (ir::Block& inner : instruction.blocks) rebuild(inner);
        builder.span = instruction.span;
        convert(instruction, builder);
        block.instructions.push_back(std::move(instruction));
      }
      make_keys_after(results);
    }
  };
  rebuild(program.body);
}

void replace_draws(ir::Program& program, const Family& family,
                   const std::function<ir::Id(ir::Id, ir::Builder&)>& draw_offset,
                   const std::function<void(ir::Instruction&, ir::Builder&)>& convert) {
  // For each key, the instruction that takes an offset to a draw, and the steps from there.
  std::vector<std::vector<ir::Instruction>> recipes;
  for (const Family::Key& key : family.keys) {
    recipes.push_back({{.builtin = Builtin::Add,
                        .span = key.draw->span,
                        .operands = {program.add_constant(Value::integer(family.low))},
                        .results = key.draw->results}});
    for (const ir::Instruction* step : key.steps) recipes.back().push_back(*step);
  }
  const auto make_key = [&](std::size_t number, ir::Block& block) {
    ir::Builder builder(program, block, family.keys[number].span);
    recipes[number][0].operands.push_back(draw_offset(family.keys[number].base, builder));
    for (ir::Instruction& step : recipes[number]) block.instructions.push_back(std::move(step));
  };
  redraw_keys(program, family, make_key, convert);
}

std::vector<Family> find_families(const ir::Program& program, Distribution drawn) {
  bool has_update = false;
  bool has_draw = false;
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    has_update |= is_update(instruction);
    has_draw |= instruction.is(drawn) ||
                (drawn == Distribution::Integer && instruction.is(Distribution::Permutation));
  });
  return has_update && has_draw ? FamilyFinder(program, drawn).find() : std::vector<Family>{};
}

}  // namespace surely::exact::reduce
