/// Symmetry, for like dice that are each asked only whether they repeat an earlier one: `day in seen` of a
/// list, or `any(a == b ...)` over all pairs. With k different faces so far out of n, that is a flip of k/n.

#include <fmt/core.h>

#include <algorithm>

#include "exact/reduce/rewriting.hpp"
#include "ir/builder.hpp"
#include "ir/substitution.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::size_t fewest_repeating_dice = 5;

bool is_test_of_sameness(const ir::Instruction& test) {
  return test.is(Builtin::Equal) || test.is(Builtin::NotEqual);
}

/// One of the dice, and its tests against the earlier ones.
struct Roll {
  const ir::Instruction* draw = nullptr;
  std::vector<const ir::Instruction*> tests;
  /// The number of the other die in each test.
  std::vector<std::uint32_t> others;
  std::uint32_t readings = 0;
};

class RollFinder {
 public:
  explicit RollFinder(const ir::Program& program) : program_(program), numbers_(program.size(), none) {}

  /// The dice in their order, if those that are compared at all are read in just that way.
  std::vector<Roll> find() {
    ir::for_each_instruction(program_.body, [&](const ir::Instruction& instruction) { note(instruction); });
    std::erase_if(rolls_, [](const Roll& roll) { return roll.readings == 0; });
    if (rolls_.size() < fewest_repeating_dice) return {};
    uses_ = ir::count_uses(program_);
    readers_.resize(program_.size());
    ends_.resize(program_.size());
    ir::for_each_instruction(program_.body, [&](const ir::Instruction& instruction) {
      for (const ir::Id operand : instruction.operands) readers_[index(operand)] = &instruction;
    });
    for (std::size_t earlier = 0; earlier < rolls_.size(); ++earlier) {
      if (!is_fit(rolls_[earlier], earlier)) return {};
    }
    return std::move(rolls_);
  }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;
  /// A bool, and its value if a test that goes into it finds a match.
  using Link = std::pair<ir::Id, bool>;

  void note(const ir::Instruction& instruction) {
    const ir::Ids& operands = instruction.operands;
    const auto is_short_int = [&](ir::Id id) {
      const Value* const value = program_.constant(id);
      return value != nullptr && value->is_small() && value->is(Kind::Int);
    };
    if (instruction.is(Distribution::Integer) && is_short_int(operands[0]) && is_short_int(operands[1]) &&
        program_.constant(operands[0])->small() < program_.constant(operands[1])->small()) {
      numbers_[index(instruction.results[0])] = rolls_.size();
      rolls_.push_back({&instruction});
    }
    if (!is_test_of_sameness(instruction)) return;
    const auto [first, last] = std::minmax(numbers_[index(operands[0])], numbers_[index(operands[1])]);
    if (last == none || first == last) return;
    Roll& roll = rolls_[last];
    roll.others.push_back(first);
    roll.tests.push_back(&instruction);
    ++roll.readings;
    ++rolls_[first].readings;
  }

  bool is_fit(Roll& roll, std::size_t earlier) {
    std::sort(roll.others.begin(), roll.others.end());
    const auto joins_the_first = [&](const ir::Instruction* test) {
      return end_of_chain(*test) == end_of_chain(*roll.tests[0]);
    };
    return roll.draw->operands == rolls_[0].draw->operands && roll.tests.size() == earlier &&
           std::adjacent_find(roll.others.begin(), roll.others.end()) == roll.others.end() &&
           roll.readings == uses_[index(roll.draw->results[0])] &&
           std::all_of(roll.tests.begin(), roll.tests.end(), joins_the_first);
  }

  Link end_of_chain(const ir::Instruction& test) {
    return end_of_chain({test.results[0], test.is(Builtin::Equal)});
  }

  /// The last of the links by which a match goes into "any of these".
  Link end_of_chain(Link link) {
    const auto [id, if_matched] = link;
    const ir::Instruction* const reader = uses_[index(id)] == 1 ? readers_[index(id)] : nullptr;
    if (reader == nullptr ||
        !(reader->is(Builtin::Not) || reader->is(if_matched ? Builtin::Or : Builtin::And)))
      return link;
    std::optional<Link>& end = ends_[index(id)][if_matched ? 1 : 0];
    if (!end) end = end_of_chain({reader->results[0], if_matched != reader->is(Builtin::Not)});
    return *end;
  }

  const ir::Program& program_;
  /// By index of id: its place among the rolls, how often it is read, what reads it last, and where that
  /// leads.
  std::vector<std::uint32_t> numbers_, uses_;
  std::vector<const ir::Instruction*> readers_;
  std::vector<std::array<std::optional<Link>, 2>> ends_;
  std::vector<Roll> rolls_;
};

/// The first test of each die gets its flip. The others find no match, and drop out of their chain.
class RollFlipper {
 public:
  RollFlipper(ir::Program& program, const std::vector<Roll>& rolls)
      : program_(program),
        faces_(program.constant(rolls[0].draw->operands[1])->to_integer() -
               program.constant(rolls[0].draw->operands[0])->to_integer() + 1),
        truths_{program.add_constant(Value::boolean(false)), program.add_constant(Value::boolean(true))},
        roles_(program.size()),
        replacements_(program.size()) {
    for (const Roll& roll : rolls) {
      roles_[index(roll.draw->results[0])] = Role::Die;
      for (const ir::Instruction* test : roll.tests)
        roles_[index(test->results[0])] = test == roll.tests[0] ? Role::FirstTest : Role::OtherTest;
    }
  }

  const Integer& faces() const { return faces_; }

  void rewrite(ir::Block& block) {
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      replace(instruction.operands);
      rewrite_blocks(instruction);
      ir::Builder builder(program_, block, instruction.span);
      if (const auto simpler = simplify(instruction, builder)) {
        replacements_[index(instruction.results[0])] = simpler;
      } else {
        block.instructions.push_back(std::move(instruction));
      }
    }
    replace(block.yields);
  }

 private:
  enum class Role : std::uint8_t { None, Die, FirstTest, OtherTest };

  /// An arm may know whether the last die was a repeat. Any die in it is followed by none outside.
  void rewrite_blocks(ir::Instruction& instruction) {
    const ir::Id repeats = repeats_;
    const bool tests_it = instruction.op == ir::Op::If && instruction.operands[0] == repeats;
    for (std::size_t arm = 0; arm < instruction.blocks.size(); ++arm) {
      if (tests_it) repeats_ = truths_[1 - arm];
      rewrite(instruction.blocks[arm]);
    }
    repeats_ = repeats;
  }

  void replace(ir::Ids& ids) const {
    for (ir::Id& id : ids) id = replacements_[index(id)].value_or(id);
  }

  std::optional<ir::Id> simplify(const ir::Instruction& instruction, ir::Builder& builder) {
    using enum Builtin;
    if (instruction.op != ir::Op::Apply && instruction.op != ir::Op::Draw) return {};
    const ir::Ids& operands = instruction.operands;
    switch (roles_[index(instruction.results[0])]) {
      case Role::Die: return flip(builder);
      case Role::OtherTest: return truths_[instruction.is(NotEqual) ? 1 : 0];
      case Role::FirstTest: {
        const ir::Id later = std::max(operands[0], operands[1]);
        return instruction.is(Equal) ? later : builder.apply(Not, {later});
      }
      case Role::None: break;
    }
    for (std::size_t side = 0; side < operands.size(); ++side) {
      const bool is_false = operands[side] == truths_[0];
      if (!is_false && operands[side] != truths_[1]) continue;
      if (instruction.is(Not)) return truths_[is_false ? 1 : 0];
      if (instruction.is(is_false ? Or : And)) return operands[1 - side];
    }
    return {};
  }

  /// Whether the next die repeats an earlier one. Each result has a higher id than the one before.
  ir::Id flip(ir::Builder& builder) {
    using enum Builtin;
    if (rolled_++ == 0) return repeats_;
    const auto fold = [&](Builtin builtin, ir::Id a, ir::Id b) {
      if (program_.constant(a) == nullptr || program_.constant(b) == nullptr)
        return builder.apply(builtin, {a, b});
      return builder.constant(apply(builtin, {*program_.constant(a), *program_.constant(b)}));
    };
    const ir::Id faces = builder.constant(Value::number(faces_));
    different_ = fold(Add, different_, fold(Subtract, builder.integer(1), repeats_));
    // The bound changes nothing, but shows that the chance is one.
    if (faces_ < rolled_) different_ = fold(Lesser, different_, faces);
    return repeats_ = builder.draw(Distribution::Flip, {fold(Divide, different_, faces)});
  }

  ir::Program& program_;
  const Integer faces_;
  const std::array<ir::Id, 2> truths_;
  /// By index of id.
  std::vector<Role> roles_;
  std::vector<std::optional<ir::Id>> replacements_;
  /// How many dice there have been, how many different faces before the last, and whether that repeats one.
  std::int64_t rolled_ = 0;
  ir::Id different_ = program_.add_constant(Value::integer(0));
  ir::Id repeats_ = truths_[0];
};

}  // namespace

void flip_for_repeats(Rewriting& rewriting) {
  ir::Program& program = rewriting.query.program;
  const std::vector<Roll> rolls = RollFinder(program).find();
  if (rolls.empty()) return;
  RollFlipper flipper(program, rolls);
  flipper.rewrite(program.body);
  ir::compact(program);
  rewriting.tell(
      fmt::format("Each draw is only asked if it repeats an earlier one, so I kept how many of the {} values "
                  "had been seen.",
                  flipper.faces().to_string()));
}

}  // namespace surely::exact::reduce
