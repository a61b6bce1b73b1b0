/// Sinking. An instruction without effects may move into the innermost arm that holds all its uses, but not
/// into a loop. Pure code goes no deeper than its operands do, since it would keep them live on the way.

#include <algorithm>

#include "ir/effects.hpp"
#include "ir/passes/passes.hpp"
#include "ir/uses.hpp"

namespace surely::ir::passes {
namespace {

class Sinker {
 public:
  Sinker(Program& program, const Analysis& analysis)
      : program_(program),
        analysis_(analysis),
        homes_(program.size(), none),
        definitions_(find_definitions(program)) {}

  void run() {
    add_block(program_.body, none, true);
    find_targets();
    limit_by_operands();
    find_targets();
    move_code();
  }

 private:
  static constexpr std::uint32_t none = ~0U;

  struct Place {
    Block* block;
    std::uint32_t parent;
    std::uint32_t depth;
    bool is_arm;
    std::vector<Instruction> arrivals;
  };
  /// Inner instructions come before the one that holds them.
  struct Node {
    Instruction* instruction;
    std::uint32_t home;
    std::uint32_t target;
    std::uint32_t deepest;
  };

  void add_block(Block& block, std::uint32_t parent, bool is_arm) {
    const std::uint32_t place = places_.size();
    const std::uint32_t depth = parent == none ? 0 : places_[parent].depth + 1;
    places_.push_back({&block, parent, depth, is_arm, {}});
    for (Instruction& instruction : block.instructions) {
      for (Block& inner : instruction.blocks) add_block(inner, place, instruction.op == Op::If);
      const bool moves = (instruction.op == Op::Apply || instruction.op == Op::Draw) &&
                         !own_effects(instruction, analysis_).any();
      for (const Id id : instruction.results) homes_[index(id)] = nodes_.size();
      nodes_.push_back({&instruction, place, place, moves ? none : depth});
    }
  }

  std::uint32_t common_place(std::uint32_t a, std::uint32_t b) const {
    while (a != b && a != none) {
      std::uint32_t& deeper = places_[a].depth > places_[b].depth ? a : b;
      deeper = places_[deeper].parent;
    }
    return b;
  }

  void find_targets() {
    std::vector<std::uint32_t> used_in(program_.size(), none);
    const auto use = [&](const Ids& ids, std::uint32_t place) {
      for (const Id id : ids) {
        if (homes_[index(id)] != none) used_in[index(id)] = common_place(used_in[index(id)], place);
      }
    };
    for (std::uint32_t place = 0; place < places_.size(); ++place) use(places_[place].block->yields, place);
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
      node->target = node->home;
      if (node->deepest > places_[node->home].depth &&
          used_in[index(node->instruction->results[0])] != none) {
        node->target = used_in[index(node->instruction->results[0])];
        for (std::uint32_t place = node->target; place != node->home; place = places_[place].parent) {
          if (!places_[place].is_arm || places_[place].depth > node->deepest)
            node->target = places_[place].parent;
        }
      }
      use(node->instruction->operands, node->target);
    }
  }

  void limit_by_operands() {
    for (Node& node : nodes_) {
      node.deepest = places_[node.target].depth;
      const Instruction& instruction = *node.instruction;
      if (instruction.op != Op::Apply || instruction.operands.empty() ||
          is_card(instruction, definitions_[index(instruction.operands[0])]))
        continue;
      for (const Id id : instruction.operands) {
        if (program_.constant(id) != nullptr) continue;
        node.deepest =
            std::min(node.deepest, homes_[index(id)] == none ? 0 : nodes_[homes_[index(id)]].deepest);
      }
      node.deepest = std::max(node.deepest, places_[node.home].depth);
    }
  }

  void move_code() {
    for (const Node& node : nodes_) {
      if (node.target != node.home)
        places_[node.target].arrivals.push_back(std::exchange(*node.instruction, {}));
    }
    for (Place& place : places_) {
      std::vector<Instruction>& code = place.block->instructions;
      std::erase_if(code,
                    [](const Instruction& left) { return left.op == Op::Apply && left.results.empty(); });
      code.insert(code.begin(), std::make_move_iterator(place.arrivals.begin()),
                  std::make_move_iterator(place.arrivals.end()));
    }
  }

  Program& program_;
  const Analysis& analysis_;
  std::vector<Place> places_;
  std::vector<Node> nodes_;
  /// By id: the node that defines it.
  std::vector<std::uint32_t> homes_;
  std::vector<const Instruction*> definitions_;
};

class Nester {
 public:
  explicit Nester(Program& program)
      : program_(program), uses_(count_uses(program)), is_dealt_(program.size()) {
    const std::vector<const Instruction*> definitions = find_definitions(program);
    for_each_instruction(program.body, [&](const Instruction& instruction) {
      if (instruction.op != Op::Apply || instruction.operands.empty()) return;
      is_dealt_[index(instruction.results[0])] =
          is_card(instruction, definitions[index(instruction.operands[0])]) || reads_cards(instruction);
    });
  }

  void visit(Block& block) {
    constexpr int most_depth = 200;
    std::vector<Instruction>& code = block.instructions;
    for (Instruction& instruction : code) {
      for (Block& inner : instruction.blocks) visit(inner);
    }
    int depth = 0;
    for (std::size_t i = code.size(); i-- > 1;)
      depth = depth < most_depth && nest(code[i - 1], code[i]) ? depth + 1 : 0;
    std::erase_if(code, [](const Instruction& left) { return left.op == Op::If && left.blocks.empty(); });
  }

 private:
  bool reads_cards(const Instruction& instruction) const {
    bool reads = false;
    for_each_use(instruction,
                 [&](Id id) { reads = reads || (index(id) < is_dealt_.size() && is_dealt_[index(id)]); });
    return reads;
  }

  /// Whether the arm is `yield False` on the false side, or `yield True` on the true side.
  bool is_shortcut(const Instruction& link, std::size_t side) const {
    const Block& arm = link.blocks[side];
    const Value* value = program_.constant(arm.yields[0]);
    return arm.instructions.empty() && value != nullptr && *value == Value::boolean(side == 0);
  }

  bool nest(Instruction& first, Instruction& second) {
    if (first.op != Op::If || second.op != Op::If || first.results != second.operands ||
        second.results.size() != 1 || uses_[index(first.results[0])] != 1)
      return false;
    for (const std::size_t side : {0, 1}) {
      if (!is_shortcut(first, side) || !is_shortcut(second, side) || !reads_cards(first)) continue;
      Block& arm = first.blocks[1 - side];
      second.operands = std::exchange(arm.yields, first.results);
      std::swap(first.results, second.results);
      arm.instructions.push_back(std::exchange(second, {.op = Op::If}));
      return true;
    }
    return false;
  }

  Program& program_;
  std::vector<std::uint32_t> uses_;
  std::vector<bool> is_dealt_;
};

}  // namespace

void sink(Program& program, const Analysis& analysis) { Sinker(program, analysis).run(); }

void nest_short_circuits(Program& program) { Nester(program).visit(program.body); }

}  // namespace surely::ir::passes
