/// Mark and sweep. A value that is carried round a loop, or passed to a recursive call, is one slot with
/// several ids: its parameter, its result and those of the calls stay or go together.

#include "ir/dead_code.hpp"

#include <algorithm>

#include "ir/effects.hpp"
#include "ir/uses.hpp"

namespace surely::ir {
namespace {

class Slicer {
 public:
  explicit Slicer(Program& program) : program_(program), homes_(program.size()), live_(program.size()) {
    nodes_.reserve(program.size());
    nodes_.emplace_back();
    nodes_[0].live = true;
    number(program.body, 0);
  }

  bool slice(const std::function<bool(const Instruction&)>& is_chosen) {
    need(program_.body.yields);
    for (std::uint32_t node = 1; node < nodes_.size(); ++node) {
      if (is_chosen(*nodes_[node].instruction)) keep(node);
    }
    while (!pending_.empty()) {
      const Id id = pending_.back();
      pending_.pop_back();
      follow(id);
    }
    sweep(program_.body, 1);
    return changed_;
  }

 private:
  /// Instructions are numbered outer before inner, from 1.
  struct Node {
    const Instruction* instruction = nullptr;
    std::uint32_t parent = 0;
    /// The first node after those within.
    std::uint32_t end = 0;
    /// A Call and its Recursion are linked in a ring.
    std::uint32_t next_call = 0;
    bool live = false;
  };
  struct Home {
    std::uint32_t node = 0;
    std::uint32_t place = 0;
    bool is_parameter = false;
  };

  void number(const Block& block, std::uint32_t parent) {
    for (std::uint32_t i = 0; i < block.parameters.size(); ++i)
      homes_[index(block.parameters[i])] = {parent, i, true};
    for (const Instruction& instruction : block.instructions) {
      const std::uint32_t node = nodes_.size();
      nodes_.push_back({&instruction, parent, 0, node});
      for (std::uint32_t i = 0; i < instruction.results.size(); ++i)
        homes_[index(instruction.results[i])] = {node, i};
      if (instruction.op == Op::Call) std::swap(nodes_[node].next_call, nodes_[callee(node)].next_call);
      for (const Block& inner : instruction.blocks) number(inner, node);
      nodes_[node].end = nodes_.size();
    }
  }

  std::uint32_t callee(std::uint32_t node) const {
    const std::uint32_t function = nodes_[node].instruction->function;
    while (nodes_[node].instruction->op != Op::Recursion || nodes_[node].instruction->function != function) {
      node = nodes_[node].parent;
    }
    return node;
  }

  template <class Visit>
  void for_each_call(std::uint32_t first, const Visit& visit) {
    std::uint32_t node = first;
    do {
      visit(node);
      node = nodes_[node].next_call;
    } while (node != first);
  }

  void need(Id id) {
    if (live_[index(id)]) return;
    live_[index(id)] = true;
    if (homes_[index(id)].node != 0) pending_.push_back(id);
  }
  void need(const Ids& ids) {
    for (const Id id : ids) need(id);
  }

  void keep(std::uint32_t node) {
    for (; !nodes_[node].live; node = nodes_[node].parent) {
      nodes_[node].live = true;
      const Instruction& instruction = *nodes_[node].instruction;
      switch (instruction.op) {
        case Op::Loop: need(instruction.blocks[0].yields[0]); [[fallthrough]];
        case Op::If: need(instruction.operands[0]); break;
        case Op::Recursion: for_each_call(node, [&](std::uint32_t call) { keep(call); }); break;
        case Op::Forever:
        case Op::Call: break;
        default: need(instruction.operands);
      }
    }
  }

  void follow(Id id) {
    const Home home = homes_[index(id)];
    keep(home.node);
    const Instruction& instruction = *nodes_[home.node].instruction;
    if (instruction.op == Op::If) {
      for (const Block& arm : instruction.blocks) need(arm.yields[home.place]);
    } else if (instruction.op == Op::Loop || instruction.op == Op::Forever) {
      const std::size_t skipped = instruction.op == Op::Loop ? 1 : 0;
      const std::size_t place = home.place + (home.is_parameter ? 0 : skipped);
      if (place < skipped) return;
      const Block& body = instruction.blocks[0];
      for (const Id part : {instruction.operands[place], body.parameters[place], body.yields[place],
                            instruction.results[place - skipped]})
        need(part);
    } else if (instruction.op == Op::Recursion || instruction.op == Op::Call) {
      for_each_call(home.node, [&](std::uint32_t node) {
        const Instruction& call = *nodes_[node].instruction;
        need(home.is_parameter ? call.operands[home.place] : call.results[home.place]);
        if (!home.is_parameter && call.op == Op::Recursion) need(call.blocks[0].yields[home.place]);
      });
    }
  }

  /// Keeps the first `skipped` ids, and of the rest those whose `owners` are live.
  void filter(Ids& ids, std::span<const Id> owners, std::size_t skipped = 0) {
    std::size_t kept = skipped;
    for (std::size_t i = skipped; i < ids.size(); ++i) {
      if (live_[index(owners[i - skipped])]) ids[kept++] = ids[i];
    }
    changed_ = changed_ || kept < ids.size();
    ids.resize(kept);
  }

  void sweep_slots(Instruction& instruction, std::uint32_t node) {
    if (instruction.op == Op::Recursion || instruction.op == Op::Call) {
      filter(instruction.operands, nodes_[callee(node)].instruction->blocks[0].parameters);
    } else if (instruction.blocks.empty()) {
      return;
    }
    const std::size_t skipped = instruction.op == Op::Loop ? 1 : 0;
    if (instruction.op == Op::Loop || instruction.op == Op::Forever)
      filter(instruction.operands, instruction.results, skipped);
    for (Block& block : instruction.blocks) {
      filter(block.yields, instruction.results, skipped);
      filter(block.parameters, std::span(block.parameters).subspan(skipped), skipped);
    }
    filter(instruction.results, instruction.results);
  }

  /// Returns the node after the block.
  std::uint32_t sweep(Block& block, std::uint32_t node) {
    std::size_t kept = 0;
    for (Instruction& instruction : block.instructions) {
      if (nodes_[node].live || instruction.op == Op::Fail) {
        std::uint32_t inner = node + 1;
        for (Block& within : instruction.blocks) inner = sweep(within, inner);
        sweep_slots(instruction, node);
        Instruction& place = block.instructions[kept++];
        if (&place != &instruction) place = std::move(instruction);
      }
      node = nodes_[node].end;
    }
    changed_ = changed_ || kept < block.instructions.size();
    block.instructions.resize(kept);
    return node;
  }

  Program& program_;
  std::vector<Node> nodes_;
  std::vector<Home> homes_;
  std::vector<bool> live_;
  Ids pending_;
  bool changed_ = false;
};

}  // namespace

bool slice(Program& program, const std::function<bool(const Instruction&)>& is_chosen) {
  return Slicer(program).slice(is_chosen);
}

bool remove_dead_code(Program& program, const Analysis& analysis) {
  return slice(program,
               [&](const Instruction& instruction) { return own_effects(instruction, analysis).any(); });
}

}  // namespace surely::ir
