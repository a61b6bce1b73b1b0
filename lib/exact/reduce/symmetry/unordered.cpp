#include "exact/reduce/symmetry/unordered.hpp"

#include <algorithm>

#include "exact/reduce/flow.hpp"
#include "exact/reduce/graph/chains.hpp"
#include "exact/reduce/symmetry/any_order.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

/// Shorter lists have few orders anyway.
constexpr std::size_t shortest_list = 5;

using IdSet = std::set<ir::Id>;

/// Whether its second operand gives places in its first.
bool takes_place(const ir::Instruction& instruction) {
  using enum Builtin;
  return instruction.is(Item) || instruction.is(SetItem) || instruction.is(Pop) || instruction.is(Gather);
}

bool joins_lists(const ir::Instruction& instruction) {
  return instruction.is(Builtin::Add) || instruction.is(Builtin::Extend);
}

/// Draws of places, what chooses among them, and the instructions that use them.
struct PlaceGroup {
  IdSet ids;
  std::vector<const ir::Instruction*> draws;
  std::vector<const ir::Instruction*> uses;
};

class ListFinder {
 public:
  ListFinder(const ir::Program& program, Budget& budget)
      : program_(program), budget_(budget), flow_(program), definitions_(ir::find_definitions(program)) {}

  /// Looks at the list of which this is a version, unless it has already.
  void consider(ir::Id version, UnorderedLists& found) {
    if (seen_.contains(version)) return;
    versions_.clear();
    keeps_order_.clear();
    picks_.clear();
    followed_.clear();
    if (!gather(version) ||
        !std::all_of(versions_.begin(), versions_.end(), [&](ir::Id id) { return is_blind(id); }))
      return;
    const auto is_long = [&](ir::Id id) { return analysis()[id].length.high >= shortest_list; };
    if (std::none_of(versions_.begin(), versions_.end(), is_long)) return;
    std::set_difference(versions_.begin(), versions_.end(), keeps_order_.begin(), keeps_order_.end(),
                        std::inserter(found.sortable, found.sortable.end()));
    found.picks.merge(picks_);
  }

 private:
  /// The places that are drawn together with this one, if nothing else is read of them.
  std::optional<PlaceGroup> trace(ir::Id place) const {
    PlaceGroup group;
    for (ir::Ids pending{place}; !pending.empty();) {
      const ir::Id id = pending.back();
      pending.pop_back();
      if (!group.ids.insert(id).second) continue;
      const Flow::Variable& variable = flow_[id];
      const ir::Instruction* const maker = definitions_[index(id)];
      if (maker == nullptr || variable.escapes || variable.loop != flow_[place].loop) return {};
      if (maker->is(Distribution::Integer) || maker->is(Distribution::Permutation)) {
        group.draws.push_back(maker);
        if (!is_place(*maker) && !variable.targets.empty()) return {};
      } else if (const auto source = stepped_from(*maker)) {
        pending.push_back(*source);
      } else if (!maker->is(Builtin::Select) && maker->op != ir::Op::If) {
        return {};
      }
      pending.insert(pending.end(), variable.sources.begin(), variable.sources.end());
      pending.insert(pending.end(), variable.targets.begin(), variable.targets.end());
      for (const ir::Instruction* reader : variable.readers) {
        if (!follow_reader(*reader, id, group, pending)) return {};
      }
    }
    return group;
  }

  const ir::Analysis& analysis() { return analysis_ ? *analysis_ : analysis_.emplace(program_); }

  bool is_constant(ir::Id id, std::int64_t value) const {
    return program_.constant(id) != nullptr && *program_.constant(id) == Value::integer(value);
  }

  /// The deck of which it reads a card, or the roll from 1 that it makes a place of.
  std::optional<ir::Id> stepped_from(const ir::Instruction& step) const {
    const ir::Instruction* const draw = step.op == ir::Op::Apply && step.operands.size() == 2
                                            ? definitions_[index(step.operands[0])]
                                            : nullptr;
    if (draw == nullptr) return {};
    const bool is_card = step.is(Builtin::Item) && draw->is(Distribution::Permutation) &&
                         program_.constant(step.operands[1]) != nullptr;
    const bool is_shift =
        is_one_less(step) && draw->is(Distribution::Integer) && is_constant(draw->operands[0], 1);
    return is_card || is_shift ? std::optional(step.operands[0]) : std::nullopt;
  }

  /// Whether one of a group's instructions gives a place as it stands.
  bool is_place(const ir::Instruction& maker) const {
    return maker.op != ir::Op::Draw || (maker.is(Distribution::Integer) && is_constant(maker.operands[0], 0));
  }

  bool is_one_less(const ir::Instruction& step) const {
    return (step.is(Builtin::Subtract) && is_constant(step.operands[1], 1)) ||
           (step.is(Builtin::Add) && is_constant(step.operands[1], -1));
  }

  bool follow_reader(const ir::Instruction& reader, ir::Id id, PlaceGroup& group, ir::Ids& pending) const {
    const ir::Ids& operands = reader.operands;
    const ir::Instruction& maker = *definitions_[index(id)];
    if (flow_[reader.results[0]].loop != flow_[id].loop) return false;
    if (stepped_from(reader) == id) {
      pending.push_back(reader.results[0]);
      return true;
    }
    if (reader.is(Builtin::Gather) ? !maker.is(Distribution::Permutation) : !is_place(maker)) return false;
    if (reader.is(Builtin::Equal) || reader.is(Builtin::NotEqual)) {
      pending.insert(pending.end(), operands.begin(), operands.end());
      return true;
    }
    group.uses.push_back(&reader);
    return takes_place(reader) && operands[1] == id && std::count(operands.begin(), operands.end(), id) == 1;
  }

  /// Finds all the versions. False if one goes elsewhere.
  bool gather(ir::Id first) {
    bool is_whole = true;
    for (ir::Ids pending{first}; !pending.empty();) {
      const ir::Id id = pending.back();
      pending.pop_back();
      if (program_.constant(id) != nullptr || !versions_.insert(id).second) continue;
      seen_.insert(id);
      const Flow::Variable& variable = flow_[id];
      is_whole = is_whole && !variable.escapes;
      pending.insert(pending.end(), variable.sources.begin(), variable.sources.end());
      pending.insert(pending.end(), variable.targets.begin(), variable.targets.end());
      for (const ir::Instruction* reader : variable.readers) {
        if (joins_lists(*reader) || (reader->is(Builtin::Pop) && reader->operands[0] == id))
          pending.push_back(reader->results[0]);
      }
    }
    return is_whole;
  }

  bool can_be_sorted(ir::Id version) {
    const ir::Facts& list = analysis()[version];
    const ir::Facts ascending = ir::facts_of(Value::boolean(false));
    return list.is({Kind::List}) && has_one_spelling(list) &&
           !ir::nested_kinds(list).meets({Kind::Formula, Kind::Set}) &&
           !ir::infer(Builtin::Sorted, std::vector{&list, &ascending}).may_fail;
  }

  /// Whether it is a Counter whose keys' order is not read.
  bool is_blind_counter(const ir::Instruction& counter) const {
    const auto only = [&](ir::Id id, const auto& is_allowed) {
      const Flow::Variable& variable = flow_[id];
      return !variable.escapes && variable.targets.empty() &&
             std::all_of(variable.readers.begin(), variable.readers.end(), [&](const ir::Instruction* read) {
               return ir::place_of(id, read->operands) == 0 && is_allowed(*read);
             });
    };
    const auto ignores_it = [](const ir::Instruction& read) {
      return reads_in_any_order(read, read.operands[0]);
    };
    return counter.is(Builtin::ToCounter) && only(counter.results[0], [&](const ir::Instruction& read) {
             return read.is(Builtin::Item) || read.is(Builtin::Length) ||
                    (read.is(Builtin::Values) && only(read.results[0], ignores_it));
           });
  }

  bool is_blind(ir::Id version) {
    std::set<const ir::Instruction*> others;
    for (const ir::Instruction* read : flow_[version].readers) {
      const ir::Ids& operands = read->operands;
      const bool is_first =
          operands[0] == version && std::count(operands.begin(), operands.end(), version) == 1;
      if (joins_lists(*read) || reads_in_any_order(*read, version) || is_blind_counter(*read)) continue;
      if (is_first && (read->is(Builtin::Append) || read->is(Builtin::Remove))) continue;
      if (is_first && takes_place(*read) && program_.constant(operands[1]) == nullptr) {
        if (!followed_.contains(operands[1]) && !follow_places(operands[1])) return false;
      } else if (read->is(Builtin::Item)) {
        others.insert(read);
      } else {
        return false;
      }
    }
    if (!can_be_sorted(version)) return false;
    if (others.empty()) return true;
    const ir::Interval length = analysis()[version].length;
    const auto size = static_cast<std::int64_t>(length.low);
    return length.low == length.high && size > 1 &&
           read_alike(program_, analysis(), {version, size, 0, size}, others, budget_);
  }

  bool follow_places(ir::Id place) {
    const std::optional<PlaceGroup> group = trace(place);
    if (!group) return false;
    followed_.insert(group->ids.begin(), group->ids.end());
    ir::Id base = group->uses[0]->operands[0];
    for (const ir::Instruction* use : group->uses) {
      if (flow_[use->operands[0]].rank < flow_[base].rank) base = use->operands[0];
    }
    IdSet derived{base};
    const auto is_own = [&](const ir::Instruction* use) {
      return derives(use->operands[0], *group, derived);
    };
    const auto fits = [&](const ir::Instruction* draw) { return covers(*draw, base, derived); };
    if (!versions_.contains(base) || !std::all_of(group->uses.begin(), group->uses.end(), is_own) ||
        !std::all_of(group->draws.begin(), group->draws.end(), fits)) {
      return false;
    }
    derived.erase(base);
    keeps_order_.merge(derived);
    const ir::Instruction& draw = *group->draws[0];
    if (group->draws.size() == 1 && draw.is(Distribution::Integer) && !analysis().may_fail(draw.results[0]) &&
        flow_[base].rank < flow_[draw.results[0]].rank && is_hashable(ir::element_of(analysis()[base]))) {
      picks_[draw.results[0]] = base;
    }
    return true;
  }

  /// Whether the version comes of those `derived` by setting the group's places. If so, it is added to them.
  bool derives(ir::Id version, const PlaceGroup& group, IdSet& derived) const {
    if (derived.contains(version)) return true;
    const ir::Instruction* const maker = definitions_[index(version)];
    const bool is_step =
        maker != nullptr && (maker->op == ir::Op::If || maker->is(Builtin::Select) ||
                             (maker->is(Builtin::SetItem) && group.ids.contains(maker->operands[1])));
    const ir::Ids& sources = flow_[version].sources;
    return is_step &&
           std::all_of(sources.begin(), sources.end(),
                       [&](ir::Id source) { return derives(source, group, derived); }) &&
           derived.insert(version).second;
  }

  /// Whether the draw has a face for each element of the base, and no other.
  bool covers(const ir::Instruction& draw, ir::Id base, const IdSet& derived) {
    const bool is_deck = draw.is(Distribution::Permutation);
    if (!is_deck && !is_constant(draw.operands[0], 0) && !is_constant(draw.operands[0], 1)) return false;
    const bool is_short = !is_deck && is_constant(draw.operands[0], 0);
    const ir::Id bound = draw.operands[is_deck ? 0 : 1];
    const ir::Interval length = analysis()[base].length;
    if (program_.constant(bound) != nullptr)
      return length.low == length.high &&
             is_constant(bound, static_cast<std::int64_t>(length.low) - (is_short ? 1 : 0));
    const ir::Instruction* maker = definitions_[index(bound)];
    if (is_short)
      maker = maker != nullptr && is_one_less(*maker) ? definitions_[index(maker->operands[0])] : nullptr;
    return maker != nullptr && maker->is(Builtin::Length) && derived.contains(maker->operands[0]);
  }

  const ir::Program& program_;
  Budget& budget_;
  const Flow flow_;
  const std::vector<const ir::Instruction*> definitions_;
  std::optional<ir::Analysis> analysis_;
  IdSet seen_;

  // Of the list in hand.
  IdSet versions_;
  /// The versions that are read at a place which was drawn for an earlier one.
  IdSet keeps_order_;
  std::map<ir::Id, ir::Id> picks_;
  IdSet followed_;
};

}  // namespace

UnorderedLists find_unordered_lists(const ir::Program& program, Budget& budget) {
  std::vector<const ir::Instruction*> leads;
  std::vector<bool> is_row_of_table(program.size());
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    const auto varies = [&](ir::Id id) { return program.constant(id) == nullptr; };
    const ir::Ids& operands = instruction.operands;
    if (instruction.is(Builtin::Item)) {
      is_row_of_table[index(instruction.results[0])] =
          !varies(operands[0]) || is_row_of_table[index(operands[0])];
      if (is_row_of_table[index(instruction.results[0])]) return;
    }
    if (takes_place(instruction) ? varies(operands[0]) && varies(operands[1])
                                 : instruction.is(Builtin::MakeList) && operands.size() >= shortest_list) {
      leads.push_back(&instruction);
    }
  });
  if (leads.empty()) return {};
  budget.spend(1000 * program.size());
  UnorderedLists found;
  ListFinder finder(program, budget);
  for (const ir::Instruction* lead : leads)
    finder.consider(takes_place(*lead) ? lead->operands[0] : lead->results[0], found);
  return found;
}

}  // namespace surely::exact::reduce
