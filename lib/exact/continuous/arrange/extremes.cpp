/// Lowering writes the greatest of a list as a chain of comparisons, which splits rows by who is ahead.

#include <algorithm>
#include <map>

#include "exact/continuous/arrange/arrange.hpp"
#include "ir/builder.hpp"
#include "ir/facts.hpp"
#include "ir/uses.hpp"

namespace surely::exact::continuous {
namespace {

using ir::Id;
using ir::Ids;
using ir::Instruction;

bool is_extreme(const Instruction& instruction) {
  return instruction.is(Builtin::Lesser) || instruction.is(Builtin::Greater);
}

/// Replaces each instruction of the program's body for which `rewrite` emits code and gives true. The last
/// instruction emitted takes over its result.
template <class Rewrite>
void rewrite_body(ir::Program& program, const Rewrite& rewrite) {
  ir::Block rewritten;
  for (const Instruction& instruction : program.body.instructions) {
    ir::Builder emit(program, rewritten, instruction.span);
    if (rewrite(instruction, emit)) {
      rewritten.instructions.back().results = instruction.results;
    } else {
      rewritten.instructions.push_back(instruction);
    }
  }
  program.body.instructions = std::move(rewritten.instructions);
}

class SortSharer {
 public:
  explicit SortSharer(ir::Program& program) : program_(program), definitions_(ir::find_definitions(program)) {
    for (const Instruction& instruction : program.body.instructions) {
      if (const auto items = sorted_items(instruction)) sorts_[*items];
    }
  }

  bool rewrite(const Instruction& instruction, ir::Builder& emit) {
    const auto items = is_extreme(instruction) ? leaves(instruction) : sorted_items(instruction);
    const auto sort = items ? sorts_.find(*items) : sorts_.end();
    if (sort == sorts_.end()) return false;
    if (!sort->second)
      sort->second =
          emit.apply(Builtin::Sorted, {emit.apply(Builtin::MakeList, *items), emit.boolean(false)});
    if (is_extreme(instruction)) {
      emit.apply(Builtin::Item, {*sort->second, emit.integer(instruction.is(Builtin::Lesser) ? 0 : -1)});
    } else if (instruction.is(Builtin::Median)) {
      emit.apply(Builtin::Median, {*sort->second});
    } else {
      emit.apply(truth(*program_.constant(instruction.operands[1])) ? Builtin::Reversed : Builtin::Copy,
                 {*sort->second});
    }
    return true;
  }

 private:
  using Items = Ids;

  /// What a sort or a median is of, in the order of their ids, if each is a continuous value.
  std::optional<Items> sorted_items(const Instruction& instruction) const {
    const bool sorts =
        instruction.is(Builtin::Sorted) && program_.constant(instruction.operands[1]) != nullptr;
    if (!sorts && !instruction.is(Builtin::Median)) return std::nullopt;
    const Instruction* list = definitions_[ir::index(instruction.operands[0])];
    if (list == nullptr || !list->is(Builtin::MakeList) || list->operands.size() < 3) return std::nullopt;
    Items items = list->operands;
    if (!std::all_of(items.begin(), items.end(),
                     [&](Id id) { return analysis_[id].kinds == ir::Kinds{Kind::Real}; }))
      return std::nullopt;
    std::sort(items.begin(), items.end());
    return items;
  }

  std::optional<Items> leaves(const Instruction& root) const {
    if (sorts_.empty()) return std::nullopt;
    Items found;
    for (Items open = root.operands; !open.empty() && found.size() < most_leaves;) {
      const Instruction* definition = definitions_[ir::index(open.back())];
      if (definition == nullptr || !definition->is(root.builtin)) found.push_back(open.back());
      open.pop_back();
      if (definition != nullptr && definition->is(root.builtin))
        open.insert(open.end(), definition->operands.begin(), definition->operands.end());
    }
    if (found.size() == most_leaves) return std::nullopt;
    std::sort(found.begin(), found.end());
    return found;
  }

  static constexpr std::size_t most_leaves = 256;

  ir::Program& program_;
  ir::Analysis analysis_{program_};
  std::vector<const Instruction*> definitions_;
  std::map<Items, std::optional<Id>> sorts_;
};

class ThresholdDistributor {
 public:
  explicit ThresholdDistributor(const ir::Program& program)
      : program_(program), definitions_(ir::find_definitions(program)), other_uses_(ir::count_uses(program)) {
    const auto& body = program.body.instructions;
    for (auto instruction = body.rbegin(); instruction != body.rend(); ++instruction) {
      if (!is_threshold(*instruction) && !(is_extreme(*instruction) && opens(instruction->results[0])))
        continue;
      for (const Id id : instruction->operands) --other_uses_[ir::index(id)];
    }
  }

  bool rewrite(const Instruction& instruction, ir::Builder& emit) {
    if (!is_threshold(instruction)) return false;
    const std::size_t side = program_.constant(instruction.operands[0]) == nullptr ? 0 : 1;
    if (!opens(instruction.operands[side])) return false;
    tested_.clear();
    test(instruction, side, instruction.operands[side], emit);
    return true;
  }

 private:
  bool is_threshold(const Instruction& instruction) const {
    const auto is_number = [&](Id id) {
      return program_.constant(id) != nullptr && program_.constant(id)->is_number();
    };
    return (instruction.is(Builtin::Less) || instruction.is(Builtin::LessEqual)) &&
           std::any_of(instruction.operands.begin(), instruction.operands.end(), is_number);
  }

  bool opens(Id id) const {
    const Instruction* definition = definitions_[ir::index(id)];
    return definition != nullptr && is_extreme(*definition) && other_uses_[ir::index(id)] == 0;
  }

  /// Emits the comparison with `id` for its operand on this side.
  Id test(const Instruction& comparison, std::size_t side, Id id, ir::Builder& emit) {
    if (const auto known = tested_.find(id); known != tested_.end()) return known->second;
    Ids operands = comparison.operands;
    operands[side] = id;
    if (!opens(id)) return tested_[id] = emit.apply(comparison.builtin, operands);
    const Instruction& extreme = *definitions_[ir::index(id)];
    for (std::size_t i = 0; i < 2; ++i) operands[i] = test(comparison, side, extreme.operands[i], emit);
    return tested_[id] =
               emit.apply(extreme.is(Builtin::Greater) == (side == 0) ? Builtin::And : Builtin::Or, operands);
  }

  const ir::Program& program_;
  std::vector<const Instruction*> definitions_;
  /// How often each is read by anything but a threshold, or an extreme that only thresholds read.
  std::vector<std::uint32_t> other_uses_;
  std::unordered_map<Id, Id> tested_;
};

}  // namespace

void share_sorts(ir::Program& program) {
  SortSharer sharer(program);
  rewrite_body(program, [&](const Instruction& one, ir::Builder& emit) { return sharer.rewrite(one, emit); });
}

void distribute_thresholds(ir::Program& program) {
  ThresholdDistributor distributor(program);
  rewrite_body(program,
               [&](const Instruction& one, ir::Builder& emit) { return distributor.rewrite(one, emit); });
}

}  // namespace surely::exact::continuous
