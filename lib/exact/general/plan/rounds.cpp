/// Rounds. In a battle of dice, what a round takes from each army depends on the armies only through how many
/// dice they roll. The part of a round that reads only such small values becomes one step, which is worked
/// out once for each of them.

#include <array>
#include <unordered_map>
#include <unordered_set>

#include "exact/general/plan/story.hpp"
#include "ir/uses.hpp"

namespace surely::exact::general {
namespace {

using IdSet = std::unordered_set<ir::Id>;

/// A variable with no more values than this may be read or made by the part that is set apart.
constexpr double small_bits = 5;

struct RoundTraits {
  int draws = 0;
  bool has_effects = false;

  void add(const Story& story, const ir::Instruction& instruction) {
    const ir::Op op = instruction.op;
    draws += op == ir::Op::Draw ? 1 : 0;
    has_effects |=
        story.is_unbounded(instruction) || (op != ir::Op::Apply && op != ir::Op::Draw && op != ir::Op::If &&
                                            op != ir::Op::Loop && op != ir::Op::Fail);
    for (const ir::Block& block : instruction.blocks) {
      const int before = draws;
      for (const ir::Instruction& inner : block.instructions) add(story, inner);
      if (op == ir::Op::Loop) draws += draws - before;
    }
  }
};

/// The instructions of a body in three groups, to run in this order.
enum class Stage : std::uint8_t { Before, Apart, After };

std::vector<Stage> stages_of(const Story& story, const ir::Block& body) {
  std::unordered_map<ir::Id, Stage> made;
  std::vector<Stage> stages;
  for (const ir::Instruction& instruction : body.instructions) {
    RoundTraits traits;
    traits.add(story, instruction);
    Stage stage = traits.draws > 0 ? Stage::Apart : Stage::Before;
    bool reads_large = false;
    story.for_each_read(instruction, [&](ir::Id id) {
      const Stage source = made.contains(id) ? made[id] : Stage::Before;
      stage = std::max(stage, source);
      reads_large |= source == Stage::Before && story[id].bits > small_bits;
    });
    if (stage == Stage::Apart && reads_large) stage = Stage::After;
    for (const ir::Id result : instruction.results) made[result] = stage;
    stages.push_back(stage);
  }
  return stages;
}

/// Wraps the part that reads only small values in `if True`, if it draws more than once and makes little.
void set_apart(Story& story, ir::Block& body) {
  const std::vector<Stage> stages = stages_of(story, body);
  RoundTraits traits;
  IdSet read_later(body.yields.begin(), body.yields.end());
  Ids results;
  double bits = 0;
  for (std::size_t i = stages.size(); i-- > 0;) {
    const ir::Instruction& instruction = body.instructions[i];
    if (stages[i] == Stage::After) ir::for_each_use(instruction, [&](ir::Id id) { read_later.insert(id); });
    if (stages[i] != Stage::Apart) continue;
    traits.add(story, instruction);
    for (const ir::Id result : instruction.results) {
      if (!read_later.contains(result)) continue;
      results.push_back(result);
      // The total of an inner loop has few values, though no bound on them may be known.
      bits +=
          instruction.op == ir::Op::Loop && story[result].is_number() ? small_bits / 2 : story[result].bits;
    }
  }
  const bool has_rest = std::find(stages.begin(), stages.end(), Stage::After) != stages.end();
  if (traits.draws < 2 || !has_rest || bits > 2 * small_bits || results.empty()) return;

  ir::Instruction apart{
      .op = ir::Op::If, .operands = {story.constant(Value::boolean(true))}, .results = results};
  apart.blocks.resize(2);
  std::array<std::vector<ir::Instruction>, 3> groups;
  for (std::size_t i = 0; i < stages.size(); ++i)
    groups[static_cast<int>(stages[i])].push_back(std::move(body.instructions[i]));
  apart.span = groups[1][0].span;
  ir::Block& inner = apart.blocks[0];
  inner = {.instructions = std::move(groups[1]), .yields = results};
  for (const ir::Id result : results) {
    const ir::Id local = story.add_like(result);
    std::swap(story[local].may_fail, story[result].may_fail);
    const auto rename = [&](ir::Id& id) { id = id == result ? local : id; };
    ir::for_each_definition(inner, rename);
    ir::for_each_use(inner, rename);
    apart.blocks[1].yields.push_back(story.constant(Value::integer(0)));
  }
  body.instructions = std::move(groups[0]);
  body.instructions.push_back(std::move(apart));
  std::move(groups[2].begin(), groups[2].end(), std::back_inserter(body.instructions));
}

}  // namespace

void separate_rounds(Story& story) {
  ir::for_each_instruction(story.program.body, [&](ir::Instruction& loop) {
    if (loop.op != ir::Op::Forever && !story.is_unbounded(loop)) return;
    ir::Block& body = loop.blocks[0];
    RoundTraits traits;
    for (const ir::Instruction& instruction : body.instructions) traits.add(story, instruction);
    if (!traits.has_effects && traits.draws >= 2) set_apart(story, body);
  });
}

}  // namespace surely::exact::general
