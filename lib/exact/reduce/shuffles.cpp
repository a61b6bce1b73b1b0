/// Brings the ways to draw without replacement to one form: a Permutation of a known number of cards, no more
/// than are read.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "exact/reduce/edit.hpp"
#include "exact/reduce/flow.hpp"
#include "exact/reduce/rewriting.hpp"

#include "ir/facts.hpp"
#include "ir/prepare.hpp"
#include "ir/substitution.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

using Definitions = std::vector<const ir::Instruction*>;

/// A short calculation from one Integer draw and constants.
struct FunctionOfDraw {
  const ir::Program& program;
  const Definitions& definitions;
  const ir::Instruction* draw = nullptr;

  std::optional<Value> at(ir::Id id, std::int64_t offset, int depth = 3) {
    if (const Value* constant = program.constant(id)) return *constant;
    const ir::Instruction* maker = definitions[index(id)];
    if (maker == nullptr) return {};
    if (maker->is(Distribution::Integer) && (draw == nullptr || draw == maker)) {
      draw = maker;
      const auto low = at(maker->operands[0], 0, 0);
      return low && low->is_small() ? std::optional(Value::integer(low->small() + offset)) : std::nullopt;
    }
    if (maker->op != ir::Op::Apply || depth == 0) return {};
    std::vector<Value> operands;
    for (const ir::Id operand : maker->operands) {
      const auto value = at(operand, offset, depth - 1);
      if (!value) return {};
      operands.push_back(*value);
    }
    try {
      return apply(maker->builtin, std::span(operands));
    } catch (const ModelError&) {
      return {};
    }
  }

  /// Whether the draw has `count` faces, and the variable is then `expected(0)`, `expected(1)` and so on.
  template <class Expected>
  bool runs_through(ir::Id id, std::int64_t count, const Expected& expected) {
    for (std::int64_t offset = 0; offset < count; ++offset) {
      if (at(id, offset) != expected(offset)) return false;
    }
    if (draw == nullptr) return count == 1;
    const Value* high = program.constant(draw->operands[1]);
    return program.constant(draw->operands[0]) != nullptr && high != nullptr &&
           *high == at(draw->results[0], count - 1);
  }
};

/// A constant list from which elements are taken out at random, and whose order is never read.
class Urn {
 public:
  Urn(const ir::Program& program, const Flow& flow, const Definitions& definitions)
      : program_(program), flow_(flow), definitions_(definitions) {}

  /// Follows the list from the first Remove or Pop on.
  bool follow(const ir::Instruction& removal) {
    start = removal.operands[0];
    const auto items = program_.constant(start)->items();
    size = std::ssize(items);
    // Remove takes the first equal element, which must be the same as the one drawn.
    const ir::Kinds kinds = ir::nested_kinds(ir::facts_of(*program_.constant(start)));
    if (size < 2 || (kinds.has(Kind::Bool) && kinds.has(Kind::Int))) return false;
    FunctionOfDraw function{program_, definitions_};
    const auto expected = [&](std::int64_t i) {
      return removal.is(Builtin::Pop) ? Value::integer(i) : items[i];
    };
    if (!function.runs_through(removal.operands[1], size, expected)) return false;
    first_draw = function.draw->results[0];
    for (const ir::Instruction* next = &removal; next != nullptr; ++taken) {
      if (flow_[next->results[0]].loop != flow_[first_draw].loop || !follow_rest(next)) return false;
    }
    return !cards.empty();
  }

  ir::Id start{};
  ir::Id first_draw{};
  std::int64_t size = 0;
  std::int64_t taken = 1;
  /// The results of the instructions that read an element, and its place in the deal.
  std::map<ir::Id, std::int64_t> cards;
  /// The results of the others that read the list, and what may stand for them.
  std::map<ir::Id, Value> settled;

 private:
  /// Looks at what reads the list that a removal leaves, and moves on to the next removal, or null.
  bool follow_rest(const ir::Instruction*& removal) {
    const ir::Id list = std::exchange(removal, nullptr)->results[0];
    const Flow::Variable& variable = flow_[list];
    settled[list] = {};
    std::optional<ir::Id> place;
    for (const ir::Instruction* read : variable.readers) {
      const ir::Id result = read->results[0];
      if (read->operands[0] != list || flow_[result].loop != variable.loop) return false;
      if (read->is(Builtin::Length) || read->is(Builtin::Truth)) {
        settled[result] =
            read->is(Builtin::Length) ? Value::integer(size - taken) : Value::boolean(size > taken);
        continue;
      }
      if (read->is(Builtin::Item)) {
        cards[result] = taken;
      } else if (!(read->is(Builtin::Pop) || read->is(Builtin::Remove)) ||
                 std::exchange(removal, read) != nullptr) {
        return false;
      }
      const ir::Id which = read->operands[1];
      if (read->is(Builtin::Remove) ? !cards.contains(which) || cards[which] != taken
                                    : std::exchange(place, which).value_or(which) != which) {
        return false;
      }
    }
    const auto is_next = [&](ir::Id target) { return removal != nullptr && target == removal->results[0]; };
    return !variable.escapes && std::all_of(variable.targets.begin(), variable.targets.end(), is_next) &&
           (!place || is_drawn_only_for(*place, list));
  }

  bool is_drawn_only_for(ir::Id place, ir::Id list) const {
    FunctionOfDraw function{program_, definitions_};
    if (taken == size || !function.runs_through(place, size - taken, Value::integer)) return false;
    if (function.draw == nullptr) return true;
    const auto is_only_read = [&](ir::Id id, const auto& is_allowed) {
      const Flow::Variable& variable = flow_[id];
      return !variable.escapes && variable.targets.empty() && variable.loop == flow_[list].loop &&
             std::all_of(variable.readers.begin(), variable.readers.end(), is_allowed);
    };
    const ir::Id drawn = function.draw->results[0];
    return is_only_read(place, [&](const ir::Instruction* read) { return read->operands[0] == list; }) &&
           (drawn == place ||
            is_only_read(drawn, [&](const ir::Instruction* read) { return read->results[0] == place; }));
  }

  const ir::Program& program_;
  const Flow& flow_;
  const Definitions& definitions_;
};

void shuffle_urn(ir::Program& program, const Urn& urn) {
  ir::Id deck{};
  edit(program, [&](ir::Instruction& instruction, ir::Builder& builder) {
    using enum Builtin;
    const ir::Id result = instruction.results.empty() ? urn.start : instruction.results[0];
    if (result == urn.first_draw) {
      deck = builder.draw(Distribution::Permutation,
                          {builder.integer(urn.size), builder.integer(std::min(urn.taken, urn.size))});
      become(instruction, Add, {instruction.operands[0], builder.apply(Item, {deck, builder.integer(0)})});
    } else if (urn.cards.contains(result)) {
      become(instruction, Item,
             {urn.start, builder.apply(Item, {deck, builder.integer(urn.cards.at(result))})});
    } else if (urn.settled.contains(result)) {
      become(instruction, Item,
             {builder.constant(Value::tuple({urn.settled.at(result)})), builder.integer(0)});
    }
  });
  ir::optimise(program);
}

bool shuffle_one_urn(ir::Program& program) {
  std::vector<const ir::Instruction*> removals;
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    if (!instruction.is(Builtin::Remove) && !instruction.is(Builtin::Pop)) return;
    const Value* list = program.constant(instruction.operands[0]);
    if (list != nullptr && list->is(Kind::List)) removals.push_back(&instruction);
  });
  if (removals.empty()) return false;
  const Flow flow(program);
  const Definitions definitions = ir::find_definitions(program);
  for (const ir::Instruction* removal : removals) {
    if (Urn urn(program, flow, definitions); urn.follow(*removal)) {
      shuffle_urn(program, urn);
      return true;
    }
  }
  return false;
}

/// A hand of random size is the start of the largest one.
void deal_largest_hands(ir::Program& program) {
  const auto has_random_size = [&](const ir::Instruction& draw) {
    return draw.is(Distribution::Permutation) && program.constant(draw.operands[0]) != nullptr &&
           program.constant(draw.operands[1]) == nullptr;
  };
  bool is_needed = false;
  ir::for_each_instruction(program.body,
                           [&](const ir::Instruction& draw) { is_needed |= has_random_size(draw); });
  if (!is_needed) return;
  const ir::Analysis analysis(program);
  edit(program, [&](ir::Instruction& draw, ir::Builder& builder) {
    if (!has_random_size(draw) || analysis.may_fail(draw.results[0])) return;
    const ir::Facts& size = analysis[draw.operands[1]];
    const bool fits =
        size.is({Kind::Int}) && size.range.high <= program.constant(draw.operands[0])->to_double();
    if (!fits || size.range.high > 1000 || size.range.high < 0) return;
    const ir::Id hand = builder.draw(Distribution::Permutation,
                                     {draw.operands[0], builder.integer(std::llround(size.range.high))});
    const ir::Id none = builder.constant({});
    become(draw, Builtin::Slice, {hand, none, draw.operands[1], none});
  });
}

/// A copy of `code` for each value of the int `size` from `low` to `high`, and the branches that choose one.
ir::Block by_cases(ir::Program& program, const ir::Block& code, ir::Id size, std::int64_t low,
                   std::int64_t high) {
  if (low == high) {
    ir::Substitution given;
    given.set(size, program.add_constant(Value::integer(low)));
    return given.clone(program, code);
  }
  const std::int64_t middle = std::midpoint(low, high);
  ir::Block lower = by_cases(program, code, size, low, middle);
  ir::Block upper = by_cases(program, code, size, middle + 1, high);
  ir::Block both;
  ir::Builder builder(program, both, code.instructions.front().span);
  both.yields = builder.branch(builder.apply(Builtin::LessEqual, {size, builder.integer(middle)}),
                               std::move(lower), std::move(upper));
  return both;
}

bool has_random_deck(const ir::Program& program, const ir::Instruction& draw) {
  return draw.is(Distribution::Permutation) && program.constant(draw.operands[0]) == nullptr;
}

/// The rest of a block that shuffles a deck of random size is written out once for each size.
bool split_on_deck_size(ir::Program& program, ir::Block& block, const ir::Analysis& analysis) {
  constexpr double most_instructions = 50'000;
  constexpr double most_cards = 4096;
  constexpr std::int64_t small_hand = 3;
  auto& instructions = block.instructions;
  const auto deck = std::find_if(instructions.begin(), instructions.end(), [&](const ir::Instruction& draw) {
    if (!has_random_deck(program, draw)) return false;
    const Value* const hand = program.constant(draw.operands[1]);
    if (hand == nullptr) return draw.operands[0] == draw.operands[1];
    return &block == &program.body || hand->to_double() > small_hand;
  });
  if (deck == instructions.end()) return false;
  const ir::Id size = deck->operands[0];
  const ir::Facts& sizes = analysis[size];
  if (!sizes.is({Kind::Int}) || !sizes.range.within({-most_cards, most_cards})) return false;
  const auto first = std::find_if(instructions.begin(), deck, [&](const ir::Instruction& instruction) {
    return ir::place_of(size, instruction.operands) < instruction.operands.size();
  });
  const ir::Block rest{.instructions = {first, instructions.end()}, .yields = block.yields};
  double length = 0;
  bool is_plain = true;
  ir::for_each_instruction(rest, [&](const ir::Instruction& instruction) {
    ++length;
    is_plain = is_plain && instruction.op != ir::Op::Forever && instruction.op != ir::Op::Recursion;
  });
  const std::int64_t low = std::llround(sizes.range.low);
  const std::int64_t high = std::llround(sizes.range.high);
  if (!is_plain || low > high || length * static_cast<double>(high - low + 1) > most_instructions)
    return false;
  instructions.erase(first, instructions.end());
  ir::Block cases = by_cases(program, rest, size, low, high);
  std::move(cases.instructions.begin(), cases.instructions.end(), std::back_inserter(instructions));
  block.yields = cases.yields;
  return true;
}

/// In the outermost blocks that have one.
bool split_on_deck_sizes(ir::Program& program) {
  bool is_needed = false;
  ir::for_each_instruction(program.body,
                           [&](const ir::Instruction& draw) { is_needed |= has_random_deck(program, draw); });
  if (!is_needed) return false;
  const ir::Analysis analysis(program, false);
  const std::function<bool(ir::Block&)> visit = [&](ir::Block& block) {
    if (split_on_deck_size(program, block, analysis)) return true;
    bool is_split = false;
    for (ir::Instruction& instruction : block.instructions) {
      for (ir::Block& inner : instruction.blocks) is_split |= visit(inner);
    }
    return is_split;
  };
  if (!visit(program.body)) return false;
  ir::optimise(program);
  return true;
}

/// Where a deck is read only at known places, moves those to its top and deals no more.
void deal_only_what_is_read(ir::Program& program) {
  struct Deck {
    std::int64_t size = 0;
    std::uint32_t readings = 0;
    std::map<std::int64_t, std::int64_t> new_places;
  };
  std::map<ir::Id, Deck> decks;
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    const bool is_deck = instruction.is(Distribution::Permutation);
    if (!is_deck && !(instruction.is(Builtin::Item) && decks.contains(instruction.operands[0]))) return;
    const Value* number = program.constant(instruction.operands[1]);
    if (number == nullptr || !number->is_small()) return;
    if (is_deck) {
      const Value* cards = program.constant(instruction.operands[0]);
      if (cards != nullptr && cards->is_small() && number->small() <= cards->small())
        decks[instruction.results[0]].size = number->small();
      return;
    }
    Deck& deck = decks[instruction.operands[0]];
    if (number->small() < 0 || number->small() >= deck.size) return;
    ++deck.readings;
    deck.new_places[number->small()];
  });
  if (decks.empty()) return;
  const std::vector<std::uint32_t> uses = ir::count_uses(program);
  std::erase_if(decks, [&](const auto& deck) {
    return deck.second.readings == 0 || uses[index(deck.first)] != deck.second.readings;
  });
  ir::for_each_instruction(program.body, [&](ir::Instruction& instruction) {
    std::int64_t number = 0;
    if (instruction.is(Distribution::Permutation) && decks.contains(instruction.results[0])) {
      for (auto& [place, new_place] : decks[instruction.results[0]].new_places) new_place = number++;
    } else if (instruction.is(Builtin::Item) && decks.contains(instruction.operands[0])) {
      number = decks[instruction.operands[0]].new_places[program.constant(instruction.operands[1])->small()];
    } else {
      return;
    }
    instruction.operands[1] = program.add_constant(Value::integer(number));
  });
}

}  // namespace

void prepare_shuffles(Rewriting& rewriting) {
  ir::Program& program = rewriting.query.program;
  while (shuffle_one_urn(program)) {
    rewriting.budget.spend(1000 * program.size());
    rewriting.tell("Taking things out at random one by one is the same as shuffling them first.");
  }
  if (split_on_deck_sizes(program)) rewriting.tell("I took each size that the deck may have in turn.");
  deal_largest_hands(program);
  deal_only_what_is_read(program);
}

}  // namespace surely::exact::reduce
