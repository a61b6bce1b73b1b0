/// Symmetry, for a list that serves as an urn. If nothing can notice its order, it may as well be kept
/// sorted, so that there is one state for each multiset instead of one for each sequence.

#include <algorithm>

#include "exact/reduce/edit.hpp"
#include "exact/reduce/rewriting.hpp"
#include "exact/reduce/symmetry/any_order.hpp"
#include "exact/reduce/symmetry/unordered.hpp"
#include "ir/dead_code.hpp"
#include "ir/substitution.hpp"

namespace surely::exact::reduce {
namespace {

/// The list that a loop's body spells out from its carried variables alone, and then reads at a random place.
ir::Instruction* find_carried_list(const ir::Program& program, ir::Instruction& loop) {
  if (loop.op != ir::Op::Loop) return nullptr;
  ir::Block& body = loop.blocks[0];
  const std::set<ir::Id> carried(body.parameters.begin() + 1, body.parameters.end());
  std::map<ir::Id, ir::Instruction*> lists;
  ir::Instruction* found = nullptr;
  ir::for_each_instruction(body, [&](ir::Instruction& instruction) {
    const ir::Ids& operands = instruction.operands;
    if (instruction.is(Builtin::MakeList)) {
      const std::set<ir::Id> members(operands.begin(), operands.end());
      if (members.size() == operands.size() &&
          std::includes(carried.begin(), carried.end(), members.begin(), members.end()))
        lists[instruction.results[0]] = &instruction;
    } else if ((instruction.is(Builtin::Item) || instruction.is(Builtin::Gather)) &&
               lists.contains(operands[0]) && program.constant(operands[1]) == nullptr) {
      found = lists[operands[0]];
    }
  });
  return found;
}

/// Makes the loop carry that list in place of its elements. The code that must follow it goes to `after`.
void carry_whole(ir::Program& program, ir::Instruction& loop, ir::Instruction& list, ir::Builder& before,
                 ir::Block& after) {
  ir::Block& body = loop.blocks[0];
  const ir::Id parameter = program.add_variable();
  const ir::Id result = program.add_variable();
  const ir::Ids members = list.operands;
  become(list, Builtin::Copy, {parameter});
  ir::Block first;
  ir::Ids starts, nexts;
  for (const ir::Id member : members) {
    const auto place = static_cast<std::ptrdiff_t>(ir::place_of(member, body.parameters));
    const auto read = [&](ir::Block& block, ir::Id whole, ir::Id element) {
      ir::Builder(program, block, loop.span)
          .apply(Builtin::Item, {whole, before.integer(std::ssize(starts))});
      block.instructions.back().results = {element};
    };
    read(first, parameter, member);
    read(after, result, loop.results[place - 1]);
    starts.push_back(loop.operands[place]);
    nexts.push_back(body.yields[place]);
    for (ir::Ids* ids : {&loop.operands, &body.parameters, &body.yields}) ids->erase(ids->begin() + place);
    loop.results.erase(loop.results.begin() + place - 1);
  }
  body.instructions.insert(body.instructions.begin(), first.instructions.begin(), first.instructions.end());
  loop.operands.push_back(before.apply(Builtin::MakeList, starts));
  body.parameters.push_back(parameter);
  body.yields.push_back(ir::Builder(program, body, loop.span).apply(Builtin::MakeList, nexts));
  loop.results.push_back(result);
}

void carry_lists_whole(ir::Program& program, ir::Block& block) {
  for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
    for (ir::Block& inner : instruction.blocks) carry_lists_whole(program, inner);
    ir::Block after;
    if (ir::Instruction* const list = find_carried_list(program, instruction)) {
      ir::Builder before(program, block, instruction.span);
      carry_whole(program, instruction, *list, before, after);
    }
    block.instructions.push_back(std::move(instruction));
    std::move(after.instructions.begin(), after.instructions.end(), std::back_inserter(block.instructions));
  }
}

class ListSorter {
 public:
  ListSorter(ir::Program& program, const UnorderedLists& lists) : program_(program), lists_(lists) {}

  void rebuild(ir::Block& block) {
    const std::size_t outer = added_.size();
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      for (ir::Block& inner : instruction.blocks) rebuild(inner);
      ir::Builder builder(program_, block, instruction.span);
      if (instruction.op == ir::Op::Draw && lists_.picks.contains(instruction.results[0])) {
        const ir::Id place = first_like_a_drawn_entry(lists_.picks.at(instruction.results[0]), builder);
        become(instruction, Builtin::Add, {place, instruction.operands[0]});
      } else if (instruction.op == ir::Op::Apply && lists_.sortable.contains(instruction.results[0])) {
        sort(instruction, builder, block);
      }
      block.instructions.push_back(std::move(instruction));
    }
    for (; added_.size() > outer; added_.pop_back()) longer_.erase(added_.back());
  }

 private:
  void sort(ir::Instruction& maker, ir::Builder& builder, ir::Block& block) {
    if (maker.is(Builtin::Select) || maker.is(Builtin::Copy)) return;
    if (maker.is(Builtin::MakeList)) return become(maker, Builtin::Copy, {gather(maker.operands, builder)});
    const ir::Id unsorted = program_.add_variable();
    block.instructions.emplace_back(maker).results = {unsorted};
    become(maker, Builtin::Sorted, {unsorted, builder.boolean(false)});
  }

  /// Adds one member at a time, so that each can be forgotten. Lists that start alike share those steps.
  ir::Id gather(const ir::Ids& members, ir::Builder& builder) {
    ir::Id list = builder.constant(Value::list({}));
    for (const ir::Id member : members) {
      const auto [entry, is_new] = longer_.try_emplace({list, member});
      if (is_new) {
        added_.push_back(entry->first);
        entry->second = builder.apply(
            Builtin::Sorted, {builder.apply(Builtin::Append, {list, member}), builder.boolean(false)});
      }
      list = entry->second;
    }
    return list;
  }

  ir::Program& program_;
  const UnorderedLists& lists_;
  /// The sorted list that each list and member make, for those in the blocks around the present place.
  std::map<std::pair<ir::Id, ir::Id>, ir::Id> longer_;
  std::vector<std::pair<ir::Id, ir::Id>> added_;
};

bool sort_unordered_lists(ir::Program& program, Budget& whole) {
  UnorderedLists lists;
  try {
    Budget budget = whole.share(0.1);
    lists = find_unordered_lists(program, budget);
  } catch (const GaveUp&) {
    return false;
  }
  if (!lists.sortable.empty()) ListSorter(program, lists).rebuild(program.body);
  return !lists.sortable.empty();
}

}  // namespace

void keep_urns_sorted(Rewriting& rewriting) {
  ir::Program& program = rewriting.query.program;
  bool has_carried_list = false;
  ir::for_each_instruction(program.body, [&](ir::Instruction& loop) {
    has_carried_list |= find_carried_list(program, loop) != nullptr;
  });
  bool is_sorted = false;
  if (has_carried_list) {
    ir::Program changed = program;
    carry_lists_whole(changed, changed.body);
    ir::remove_dead_code(changed);
    is_sorted = sort_unordered_lists(changed, rewriting.budget);
    if (is_sorted) program = std::move(changed);
  }
  if (is_sorted || sort_unordered_lists(program, rewriting.budget))
    rewriting.tell("Nothing reads the order of a list, so I kept it sorted.");
}

}  // namespace surely::exact::reduce
