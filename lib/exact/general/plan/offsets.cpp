#include "exact/general/plan/offsets.hpp"

#include <map>
#include <unordered_map>

#include "exact/general/plan/story.hpp"
#include "ir/builder.hpp"
#include "ir/dead_code.hpp"
#include "ir/uses.hpp"

namespace surely::exact::general {
namespace {

using Instructions = std::vector<ir::Instruction>;

/// A variable that is `base` plus an offset.
struct Shift {
  ir::Id base{};
  /// How many instructions lie between the two.
  int distance = 0;
  std::optional<ir::Id> offset;
};

/// Finds, in one block and those within, the variables that are one of some bases plus an offset.
class Shifts {
 public:
  Shifts(ir::Program& program, const ir::Analysis& analysis, std::size_t analysed, const Ids& bases)
      : program_(program), analysis_(analysis), analysed_(analysed) {
    for (const ir::Id base : bases) {
      if (is_whole(base)) shifts_[base] = {base, 0, program.add_constant(Value::integer(0))};
    }
  }

  const Shift* operator[](ir::Id id) const {
    const auto found = shifts_.find(id);
    return found == shifts_.end() ? nullptr : &found->second;
  }

  void find(const ir::Block& block) {
    for (const ir::Instruction& instruction : block.instructions) {
      const Ids& operands = instruction.operands;
      if (instruction.is(Builtin::Add) || instruction.is(Builtin::Subtract)) {
        const std::size_t side = shifted_side(instruction);
        if (is_whole(operands[1 - side]) && !shifts_.contains(operands[1 - side])) {
          note(instruction.results[0], operands[side], operands[side]);
        }
      } else if (instruction.is(Builtin::Select)) {
        note(instruction.results[0], operands[1], operands[2]);
      } else if (instruction.op == ir::Op::If) {
        for (const ir::Block& branch : instruction.blocks) find(branch);
        for (std::size_t i = 0; i < instruction.results.size(); ++i) {
          note(instruction.results[i], instruction.blocks[0].yields[i], instruction.blocks[1].yields[i]);
        }
      } else if (instruction.op == ir::Op::Loop && !defines_base(instruction)) {
        find_in_loop(instruction);
      }
    }
  }

  /// Computes each offset right after its variable.
  void add_offsets(ir::Block& block) {
    ir::Block extended;
    for (ir::Instruction& instruction : block.instructions) {
      if (instruction.op == ir::Op::If || (instruction.op == ir::Op::Loop && !defines_base(instruction)))
        add_offsets(instruction);
      const ir::Instruction& kept = extended.instructions.emplace_back(std::move(instruction));
      if (kept.op != ir::Op::Apply || !shifts_.contains(kept.results[0])) continue;
      Ids operands = kept.operands;
      for (std::size_t i = kept.is(Builtin::Select) ? 1 : 0; i < operands.size(); ++i) {
        if (shifts_.contains(operands[i])) operands[i] = *shifts_[operands[i]].offset;
      }
      Shift& shift = shifts_[kept.results[0]];
      shift.offset = ir::Builder(program_, extended, kept.span).apply(kept.builtin, std::move(operands));
    }
    block.instructions = std::move(extended.instructions);
  }

 private:
  bool is_whole(ir::Id id) const {
    return index(id) < analysed_ && analysis_[id].kinds.within(ir::whole_kinds);
  }

  bool defines_base(const ir::Instruction& loop) const {
    return std::any_of(loop.results.begin(), loop.results.end(),
                       [&](ir::Id id) { return (*this)[id] != nullptr && (*this)[id]->base == id; });
  }

  std::size_t shifted_side(const ir::Instruction& sum) const {
    return sum.is(Builtin::Add) && !shifts_.contains(sum.operands[0]) ? 1 : 0;
  }

  void note(ir::Id id, ir::Id one, ir::Id other) {
    const Shift* const a = (*this)[one];
    const Shift* const b = (*this)[other];
    if (a == nullptr || b == nullptr || a->base != b->base || index(id) >= analysed_) return;
    shifts_[id] = {a->base, std::max(a->distance, b->distance) + 1};
  }

  /// A carried variable that starts shifted is taken to stay so, until the body shows otherwise.
  void find_in_loop(const ir::Instruction& loop) {
    const ir::Block& body = loop.blocks[0];
    std::vector<bool> stays(loop.results.size(), true);
    for (bool is_stable = false; !is_stable;) {
      ir::for_each_definition(loop, [&](ir::Id id) { shifts_.erase(id); });
      for (std::size_t i = 0; i < stays.size(); ++i) {
        if (stays[i]) note(body.parameters[i + 1], loop.operands[i + 1], loop.operands[i + 1]);
      }
      find(body);
      is_stable = true;
      for (std::size_t i = 0; i < stays.size(); ++i) {
        note(loop.results[i], body.parameters[i + 1], body.yields[i + 1]);
        stays[i] = shifts_.contains(loop.results[i]);
        is_stable &= stays[i] == shifts_.contains(body.parameters[i + 1]);
      }
    }
  }

  void add_offsets(ir::Instruction& compound) {
    const bool is_loop = compound.op == ir::Op::Loop;
    std::vector<std::size_t> places;
    for (std::size_t i = 0, count = compound.results.size(); i < count; ++i) {
      if (!shifts_.contains(compound.results[i])) continue;
      places.push_back(is_loop ? i + 1 : i);
      shifts_[compound.results[i]].offset = program_.add_variable();
      compound.results.push_back(*shifts_[compound.results[i]].offset);
      if (!is_loop) continue;
      Ids& parameters = compound.blocks[0].parameters;
      parameters.push_back(program_.add_variable());
      shifts_[parameters[i + 1]].offset = parameters.back();
      compound.operands.push_back(*shifts_[compound.operands[i + 1]].offset);
    }
    for (ir::Block& block : compound.blocks) {
      add_offsets(block);
      for (const std::size_t place : places) block.yields.push_back(*shifts_[block.yields[place]].offset);
    }
  }

  ir::Program& program_;
  const ir::Analysis& analysis_;
  const std::size_t analysed_;
  std::unordered_map<ir::Id, Shift> shifts_;
};

/// Two carried variables of one loop, by their places.
using Pair = std::pair<std::size_t, std::size_t>;

class OffsetWriter {
 public:
  OffsetWriter(ir::Program& program, const ir::Analysis& analysis)
      : program_(program), analysis_(analysis), analysed_(program.size()) {}

  bool changed = false;

  /// Only the outermost loops without a bound are changed.
  void visit(ir::Block& block) {
    Ids endless;
    for (ir::Instruction& instruction : block.instructions) {
      if (!is_endless_loop(program_, instruction)) {
        for (ir::Block& inner : instruction.blocks) visit(inner);
      } else if (!instruction.results.empty()) {
        endless.push_back(instruction.results[0]);
      }
    }
    constexpr std::size_t most_loops = 64;
    endless.resize(std::min(endless.size(), most_loops));
    for (const ir::Id first_result : endless) change_loop(block, first_result);
  }

 private:
  static Instructions::iterator definition_of(ir::Block& block, ir::Id id) {
    return std::find_if(
        block.instructions.begin(), block.instructions.end(),
        [&](const ir::Instruction& instruction) { return contains(instruction.results, id); });
  }

  void change_loop(ir::Block& outer, ir::Id first_result) {
    ir::Instruction& loop = *definition_of(outer, first_result);
    ir::Block& body = loop.blocks[0];
    const Ids carried(body.parameters.begin() + 1, body.parameters.end());
    const Ids results = loop.results;
    Shifts inside(program_, analysis_, analysed_, carried);
    inside.find(body);
    std::vector<bool> is_additive;
    for (std::size_t i = 0; i < carried.size(); ++i) {
      const Shift* const next = inside[body.yields[i + 1]];
      is_additive.push_back(next != nullptr && next->base == carried[i]);
    }
    std::map<Pair, Ids> differences;
    ir::for_each_instruction(body, [&](const ir::Instruction& test) {
      const std::optional<Pair> pair = compared(test, inside, carried);
      if (pair && is_additive[pair->first] && is_additive[pair->second]) differences[*pair];
    });
    std::vector<std::size_t> distant;
    for (std::size_t i = 0; i < carried.size(); ++i) {
      if (is_additive[i] && inside[body.yields[i + 1]]->distance >= 3) distant.push_back(i);
    }
    if (differences.empty() && distant.empty()) return;
    changed = true;
    inside.add_offsets(body);

    ir::Block before;
    for (auto& [pair, ids] : differences) ids = carry_difference(loop, pair, inside, before);
    compare_by_differences(body, inside, carried, differences, 0);
    for (const std::size_t place : distant) add_at_once(body, place, inside);
    outer.instructions.insert(definition_of(outer, first_result), before.instructions.begin(),
                              before.instructions.end());
    if (differences.empty()) return;
    Shifts after(program_, analysis_, analysed_, results);
    after.find(outer);
    after.add_offsets(outer);
    compare_by_differences(outer, after, results, differences, 1);
  }

  /// The places among `bases` of the two that a subtraction or a comparison is about, in order.
  static std::optional<Pair> compared(const ir::Instruction& test, const Shifts& shifts, const Ids& bases) {
    const bool compares = test.is(Builtin::Subtract) || test.is(Builtin::Less) ||
                          test.is(Builtin::LessEqual) || test.is(Builtin::Equal) ||
                          test.is(Builtin::NotEqual);
    if (!compares) return std::nullopt;
    const Shift* const a = shifts[test.operands[0]];
    const Shift* const b = shifts[test.operands[1]];
    if (a == nullptr || b == nullptr || a->base == b->base) return std::nullopt;
    const std::size_t first = ir::place_of(a->base, bases);
    const std::size_t second = ir::place_of(b->base, bases);
    return Pair(std::min(first, second), std::max(first, second));
  }

  /// Returns the difference at the start of a step, and after the loop.
  Ids carry_difference(ir::Instruction& loop, Pair pair, const Shifts& inside, ir::Block& before) {
    ir::Block& body = loop.blocks[0];
    const auto offset = [&](std::size_t place) { return *inside[body.yields[place + 1]]->offset; };
    const Ids starts{loop.operands[pair.first + 1], loop.operands[pair.second + 1]};
    loop.operands.push_back(ir::Builder(program_, before, loop.span).apply(Builtin::Subtract, starts));
    loop.results.push_back(program_.add_variable());
    body.parameters.push_back(program_.add_variable());
    ir::Builder builder(program_, body, loop.span);
    const ir::Id change = builder.apply(Builtin::Subtract, {offset(pair.first), offset(pair.second)});
    body.yields.push_back(builder.apply(Builtin::Add, {body.parameters.back(), change}));
    return {body.parameters.back(), loop.results.back()};
  }

  /// Turns `x OP y` into `x - y OP 0`, with the difference taken from the carried one.
  void compare_by_differences(ir::Block& block, const Shifts& shifts, const Ids& bases,
                              const std::map<Pair, Ids>& differences, std::size_t which) {
    ir::Block extended;
    for (ir::Instruction& test : block.instructions) {
      for (ir::Block& inner : test.blocks) compare_by_differences(inner, shifts, bases, differences, which);
      const std::optional<Pair> pair = compared(test, shifts, bases);
      if (pair && differences.contains(*pair)) {
        ir::Builder builder(program_, extended, test.span);
        const Shift& left = *shifts[test.operands[0]];
        const ir::Id gap =
            builder.apply(Builtin::Subtract, {*left.offset, *shifts[test.operands[1]]->offset});
        const Builtin toward = left.base == bases[pair->first] ? Builtin::Add : Builtin::Subtract;
        test.operands = {builder.apply(toward, {gap, differences.at(*pair)[which]}), builder.integer(0)};
      }
      extended.instructions.push_back(std::move(test));
    }
    block.instructions = std::move(extended.instructions);
  }

  /// Defines a carried variable's next value as itself plus its whole offset.
  void add_at_once(ir::Block& body, std::size_t place, const Shifts& inside) {
    const ir::Id next = body.yields[place + 1];
    const ir::Id offset = *inside[next]->offset;
    const auto old = definition_of(body, next);
    std::replace(old->results.begin(), old->results.end(), next, program_.add_variable());
    body.instructions.insert(definition_of(body, offset) + 1,
                             make_apply(Builtin::Add, {body.parameters[place + 1], offset}, next, old->span));
  }

  ir::Program& program_;
  const ir::Analysis& analysis_;
  /// Variables from this index on are new, and have no facts.
  const std::size_t analysed_;
};

}  // namespace

std::optional<ir::Program> with_offsets(const ir::Program& program, const ir::Analysis& analysis) {
  bool has_loops = false;
  ir::for_each_instruction(program.body,
                           [&](const ir::Instruction& loop) { has_loops |= is_endless_loop(program, loop); });
  if (!has_loops) return std::nullopt;
  ir::Program changed = program;
  OffsetWriter writer(changed, analysis);
  writer.visit(changed.body);
  if (!writer.changed) return std::nullopt;
  ir::remove_dead_code(changed);
  return changed;
}

}  // namespace surely::exact::general
