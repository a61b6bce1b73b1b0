#include "sample/rare/rewrite/schedule.hpp"

#include <algorithm>

#include "ir/builder.hpp"
#include "ir/effects.hpp"
#include "ir/uses.hpp"

namespace surely::sample::rare {
namespace {

/// Dealing takes about the square of this many instructions.
constexpr std::int64_t most_dealt = 64;

void deal(ir::Builder& builder, std::int64_t deck, std::int64_t hand, ir::Ids& cards) {
  ir::Ids ranks;
  for (std::int64_t i = 0; i < hand; ++i) {
    ir::Id card = builder.draw(Distribution::Integer, {builder.integer(0), builder.integer(deck - i - 1)});
    ranks.push_back(card);
    for (std::int64_t earlier = i - 1; earlier >= 0; --earlier) {
      card = builder.apply(Builtin::Add, {card, builder.apply(Builtin::LessEqual, {ranks[earlier], card})});
    }
    cards.push_back(card);
  }
}

/// A depth-first walk that lists each instruction of the body after those that it reads.
class DemandOrder {
 public:
  explicit DemandOrder(const ir::Program& program) : makers_(program.size(), none) {
    const auto& instructions = program.body.instructions;
    std::vector<std::size_t> heights;
    for (std::size_t place = 0; place < instructions.size(); ++place) {
      std::vector<std::size_t> needed;
      ir::for_each_use(instructions[place], [&](ir::Id id) {
        if (makers_[index(id)] != none) needed.push_back(makers_[index(id)]);
      });
      // The longest chain is taken first, from the back: a sum so far, before its next term.
      std::stable_sort(needed.begin(), needed.end(), [&](auto a, auto b) { return heights[a] < heights[b]; });
      heights.push_back(needed.empty() ? 0 : heights[needed.back()] + 1);
      needs_.push_back(std::move(needed));
      for (const ir::Id result : instructions[place].results) makers_[index(result)] = place;
    }
    is_listed_.resize(instructions.size());
  }

  void demand(std::size_t place) {
    for (std::vector<std::size_t> path{place}; !path.empty();) {
      const std::size_t top = path.back();
      if (!needs_[top].empty()) {
        path.push_back(needs_[top].back());
        needs_[top].pop_back();
        continue;
      }
      if (!is_listed_[top]) order_.push_back(top);
      is_listed_[top] = true;
      path.pop_back();
    }
  }

  const std::vector<std::size_t>& order() const { return order_; }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  std::vector<std::size_t> makers_, order_;
  std::vector<std::vector<std::size_t>> needs_;
  std::vector<bool> is_listed_;
};

}  // namespace

void deal_card_by_card(ir::Program& program) {
  const auto size = [&](ir::Id id) {
    const Value* value = program.constant(id);
    return value != nullptr && value->is_small() ? value->small() : -1;
  };
  for (ir::Instruction& instruction : std::exchange(program.body.instructions, {})) {
    if (instruction.is(Distribution::Permutation)) {
      const std::int64_t deck = size(instruction.operands[0]), hand = size(instruction.operands[1]);
      if (hand >= 0 && hand <= std::min(deck, most_dealt)) {
        ir::Builder builder(program, program.body, instruction.span);
        instruction.op = ir::Op::Apply;
        instruction.builtin = Builtin::MakeList;
        instruction.operands.clear();
        deal(builder, deck, hand, instruction.operands);
      }
    }
    program.body.instructions.push_back(std::move(instruction));
  }
}

void delay_instructions(ir::Program& program) {
  const ir::Analysis analysis(program);
  DemandOrder walk(program);
  auto instructions = std::exchange(program.body.instructions, {});
  for (std::size_t place = 0; place < instructions.size(); ++place) {
    const ir::Effects effects = ir::effects_of(instructions[place], analysis);
    if (effects.observes || effects.may_not_end) walk.demand(place);
  }
  for (std::size_t place = 0; place < instructions.size(); ++place) walk.demand(place);
  for (const std::size_t place : walk.order())
    program.body.instructions.push_back(std::move(instructions[place]));
}

}  // namespace surely::sample::rare
