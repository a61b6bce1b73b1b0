/// Symmetry, for cards that are only compared with each other. If only their order matters, the cards that
/// are dealt may as well be the whole deck. If only sameness matters, they may be renamed so that the first
/// of two decks is in order. So it may be if the two are only read side by side, as in a game of snap.

#include <algorithm>
#include <map>
#include <set>

#include "exact/reduce/edit.hpp"
#include "exact/reduce/graph/dice.hpp"
#include "exact/reduce/graph/exchangeable.hpp"
#include "exact/reduce/graph/unfold.hpp"
#include "exact/reduce/rewriting.hpp"
#include "exact/reduce/symmetry/naming.hpp"
#include "ir/prepare.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

/// Whether the instruction gives each of a deck's cards a name of its own, and keeps their order if need be.
bool names_cards(const ir::Instruction& step, const Value& constant, const Value& cards,
                 Comparison comparison) {
  if (step.is(Builtin::Add)) return constant.is_rational();
  if (!step.is(Builtin::Item) || comparison == Comparison::Order ||
      !(constant.is(Kind::List) || constant.is(Kind::Tuple)) ||
      !can_be_names(ir::element_of(ir::facts_of(constant))))
    return false;
  const Value names = Value::set({constant.items().begin(), constant.items().end()});
  return names.items().size() == constant.items().size() &&
         Value::integer(std::ssize(names.items())) == cards;
}

/// Follows the cards of some decks through the operations that treat them as names.
class CardFollower {
 public:
  CardFollower(const ir::Program& program, const Value& cards, Comparison comparison)
      : program_(program), cards_(cards), comparison_(comparison), uses_(ir::count_uses(program)) {}

  bool are_only_compared(const std::set<ir::Id>& decks) {
    ir::for_each_instruction(program_.body, [&](const ir::Instruction& instruction) {
      if (instruction.op != ir::Op::Apply) return;
      if (instruction.is(Builtin::Item) && decks.contains(instruction.operands[0])) {
        named_[instruction.results[0]] = {Naming::Name};
        --uses_[index(instruction.operands[0])];
      } else if (!follow_renaming(instruction)) {
        follow_rule(instruction);
      }
    });
    const auto is_accounted_for = [&](ir::Id id) { return uses_[index(id)] == 0; };
    return std::all_of(decks.begin(), decks.end(), is_accounted_for) &&
           std::all_of(named_.begin(), named_.end(),
                       [&](const auto& card) { return is_accounted_for(card.first); });
  }

 private:
  struct Named {
    Naming naming = Naming::Plain;
    /// The constant that gave the cards their names, or None.
    Value namer;
  };

  bool follow_renaming(const ir::Instruction& step) {
    if (step.operands.size() != 2) return false;
    const std::size_t side = step.is(Builtin::Item) || !named_.contains(step.operands[0]) ? 1 : 0;
    const auto card = named_.find(step.operands[side]);
    const Value* const constant = program_.constant(step.operands[1 - side]);
    if (card == named_.end() || card->second.naming != Naming::Name || !card->second.namer.is(Kind::None) ||
        constant == nullptr || !names_cards(step, *constant, cards_, comparison_)) {
      return false;
    }
    named_[step.results[0]] = {Naming::Name, *constant};
    --uses_[index(card->first)];
    return true;
  }

  void follow_rule(const ir::Instruction& apply) {
    std::vector<Naming> namings;
    const Value* namer = nullptr;
    for (const ir::Id operand : apply.operands) {
      const auto found = named_.find(operand);
      const Value* const constant = program_.constant(operand);
      const bool is_empty =
          constant != nullptr && (*constant == Value::set({}) || *constant == Value::list({}));
      namings.push_back(found != named_.end() ? found->second.naming
                        : is_empty            ? Naming::Holder
                                              : Naming::Plain);
      if (found == named_.end()) continue;
      if (namer != nullptr && *namer != found->second.namer) return;
      namer = &found->second.namer;
    }
    const NamingRule* const rule =
        namer != nullptr ? find_rule(apply.builtin, namings, comparison_) : nullptr;
    if (rule == nullptr || (rule->result == Naming::Sorted && !can_sort_names(namer->items()))) return;
    if (holds_names(rule->result)) named_[apply.results[0]] = {rule->result, *namer};
    for (const ir::Id operand : apply.operands) --uses_[index(operand)];
  }

  const ir::Program& program_;
  const Value& cards_;
  const Comparison comparison_;
  /// By index of id: the readings that are not yet accounted for.
  std::vector<std::uint32_t> uses_;
  std::map<ir::Id, Named> named_;
};

/// Whether the program treats all places in two whole decks alike, as long as they stay side by side.
bool are_read_in_pairs(const ir::Program& program, const std::set<ir::Id>& decks, Budget& whole) {
  constexpr std::int64_t most_cards = 500;
  Budget budget = whole.share(0.02);
  Graph graph(program, budget);
  Part part{.outputs = program.body.yields};
  Unfolding unfolding;
  std::vector<std::vector<std::uint32_t>> sources;
  try {
    for (const ir::Instruction& instruction : program.body.instructions) {
      if (instruction.op != ir::Op::Draw || !decks.contains(instruction.results[0])) {
        if (!can_unfold(program, instruction) || holds(instruction, ir::Op::Draw)) return false;
        part.instructions.push_back(&instruction);
        continue;
      }
      const std::int64_t size = program.constant(instruction.operands[0])->small();
      if (instruction.operands[0] != instruction.operands[1] || size < 2 || size > most_cards) return false;
      Nodes cards(size);
      sources.emplace_back();
      for (Node& card : cards) {
        card = graph.unknown(ir::integers({0, static_cast<double>(size - 1)}));
        sources.back().push_back(graph[card].source);
      }
      unfolding.given.emplace_back(instruction.results[0], graph.apply(Builtin::MakeList, cards));
    }
    const Node root = unfold(program, part, unfolding, graph).root;
    return !graph.may_be_fault(root) && !reads_counter_order(graph, root) &&
           is_exchangeable(graph, root, sources[0], sources[1]);
  } catch (const GaveUp&) {
    return false;
  }
}

}  // namespace

void simplify_compared_cards(Rewriting& rewriting) {
  ir::Program& program = rewriting.query.program;
  ir::Instruction* first = nullptr;
  std::set<ir::Id> decks;
  for (ir::Instruction& draw : program.body.instructions) {
    if (!draw.is(Distribution::Permutation)) continue;
    if (first == nullptr) first = &draw;
    if (draw.operands[0] == first->operands[0]) decks.insert(draw.results[0]);
  }
  if (first == nullptr) return;
  const Value* cards = program.constant(first->operands[0]);
  const Value* dealt = program.constant(first->operands[1]);
  if (cards == nullptr || dealt == nullptr || !dealt->is_small()) return;
  if (decks.size() > 1 &&
      (CardFollower(program, *cards, Comparison::Sameness).are_only_compared(decks) ||
       (decks.size() == 2 && *cards == *dealt && are_read_in_pairs(program, decks, rewriting.budget)))) {
    become(*first, Builtin::ToList, {program.add_constant(Value::range({.size = dealt->small()}))});
    ir::optimise(program);
    rewriting.tell("The decks are only compared with each other, so I left the first in order.");
  } else if (std::is_lt(order(*dealt, *cards)) &&
             CardFollower(program, *cards, Comparison::Order).are_only_compared({first->results[0]})) {
    first->operands[0] = first->operands[1];
    rewriting.tell(
        "Only the order of the cards that are dealt matters, so I left the others out of the deck.");
  }
}

}  // namespace surely::exact::reduce
