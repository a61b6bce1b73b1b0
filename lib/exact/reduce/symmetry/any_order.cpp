#include "exact/reduce/symmetry/any_order.hpp"

#include "exact/reduce/graph/dice.hpp"
#include "exact/reduce/graph/exchangeable.hpp"
#include "exact/reduce/graph/unfold.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

bool is_calculation(const ir::Program& program, const ir::Instruction& instruction) {
  return can_unfold(program, instruction) && !holds(instruction, ir::Op::Draw) &&
         !holds(instruction, ir::Op::Observe);
}

/// Unfolds the readers on a list of unknowns, and sees whether those are exchangeable.
struct AlikeTest {
  const ir::Program& program;
  const ir::Analysis& analysis;
  const Swappable& swappable;
  const std::set<const ir::Instruction*>& readers;
  Budget& budget;

  bool holds_in(const ir::Block& block) {
    const ir::Id list = swappable.list;
    const auto has_reader = [&](const ir::Instruction& instruction) {
      return any_within(instruction, [&](const ir::Instruction& inner) { return readers.contains(&inner); });
    };
    const Outline outline(program, block);
    budget.spend(500 * outline.size());
    Places places;
    std::vector<bool> is_in(outline.size());
    std::set<ir::Id> outside;
    for (std::uint32_t place = 0; place < outline.size(); ++place) {
      const ir::Instruction& instruction = outline[place];
      const auto inputs = outline.inputs(place);
      const auto is_made_within = [&](ir::Id id) {
        return outline.definition(id) && is_in[*outline.definition(id)];
      };
      if (has_reader(instruction)) {
        if (!is_calculation(program, instruction) || ir::place_of(list, inputs) == inputs.size()) {
          const auto is_fine = [&](const ir::Block& inner) { return holds_in(inner); };
          if (!std::all_of(instruction.blocks.begin(), instruction.blocks.end(), is_fine)) return false;
          continue;
        }
      } else if (std::none_of(inputs.begin(), inputs.end(), is_made_within) ||
                 ir::place_of(list, inputs) < inputs.size() || !is_calculation(program, instruction)) {
        continue;
      }
      std::remove_copy_if(inputs.begin(), inputs.end(), std::inserter(outside, outside.end()),
                          is_made_within);
      is_in[place] = true;
      places.push_back(place);
    }
    return places.empty() || treats_alike(outline.part(places), outside);
  }

  bool treats_alike(const Part& part, const std::set<ir::Id>& inputs) {
    const ir::Id list = swappable.list;
    Graph graph(program, budget);
    Nodes entries;
    std::vector<std::uint32_t> keyed;
    const ir::Facts entry = ir::element_of(analysis[list]);
    for (std::int64_t place = 0; place < swappable.length; ++place) {
      entries.push_back(graph.unknown(entry));
      if (place >= swappable.first && place < swappable.first + swappable.count)
        keyed.push_back(graph[entries.back()].source);
    }
    Unfolding unfolding{.rounds = static_cast<std::size_t>(swappable.length)};
    for (const ir::Id input : inputs) {
      unfolding.given.emplace_back(
          input, input == list ? graph.apply(Builtin::MakeList, entries) : graph.unknown(analysis[input]));
    }
    const Node root = unfold(program, part, unfolding, graph).root;
    return !graph.may_be_fault(root) && !reads_counter_order(graph, root) &&
           is_exchangeable(graph, root, keyed);
  }
};

}  // namespace

bool reads_in_any_order(const ir::Instruction& read, ir::Id id) {
  return read.op == ir::Op::Apply && ignores_order(read.builtin) && ir::place_of(id, read.operands) == 0 &&
         std::count(read.operands.begin(), read.operands.end(), id) == 1;
}

bool read_alike(const ir::Program& program, const ir::Analysis& analysis, const Swappable& places,
                const std::set<const ir::Instruction*>& readers, Budget& budget) {
  return AlikeTest{program, analysis, places, readers, budget}.holds_in(program.body);
}

ir::Id first_like_a_drawn_entry(ir::Id entries, ir::Builder& builder) {
  const ir::Id frequencies = builder.apply(Builtin::ToCounter, {entries});
  const ir::Id kind =
      builder.draw(Distribution::Categorical, {builder.apply(Builtin::Values, {frequencies})});
  const ir::Id entry = builder.apply(Builtin::Item, {builder.apply(Builtin::Keys, {frequencies}), kind});
  return builder.apply(Builtin::Index, {entries, entry});
}

}  // namespace surely::exact::reduce
