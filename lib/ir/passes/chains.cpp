/// `a + (b + (c + d))` keeps every term live until the last is known, and `((a + b) + c) + d` keeps one.
/// Recursion leaves chains of the first kind, and so do early exits once they are flattened to Selects.

#include <algorithm>

#include "ir/builder.hpp"
#include "ir/facts/lattice.hpp"
#include "ir/passes/passes.hpp"
#include "ir/uses.hpp"

namespace surely::ir::passes {
namespace {

class Turner {
 public:
  Turner(Program& program, const Analysis& analysis)
      : program_(program), analysis_(analysis), uses_(count_uses(program)), origins_(program.size()) {}

  /// Says whether it turned any.
  bool visit(Block& block) {
    std::vector<Instruction>& code = block.instructions;
    bool changed = false;
    for (Instruction& instruction : code) {
      for (Block& inner : instruction.blocks) changed = visit(inner) || changed;
    }
    locate(code);
    std::unordered_map<std::size_t, Block> turned;
    std::vector<bool> is_linked(code.size()), is_dropped(code.size());
    for (std::size_t root = code.size(); root-- > 0;) {
      if (is_linked[root] || !is_link(code[root])) continue;
      const Chain chain = chain_from(code[root]);
      const bool turns = chain.size() >= fewest_links && ready(chain.front()) < ready(chain.back());
      for (const Link& link : chain) {
        const auto place = static_cast<std::size_t>(link.instruction - code.data());
        is_linked[place] = true;
        is_dropped[place] = turns;
      }
      if (turns) turned[root] = turn(chain);
    }
    for (const Instruction& instruction : code) {
      for (const Id id : instruction.results) origin(id) = {};
    }
    if (turned.empty()) return changed;
    std::vector<Instruction> old = std::exchange(code, {});
    for (std::size_t i = 0; i < old.size(); ++i) {
      if (!is_dropped[i]) code.push_back(std::move(old[i]));
      if (turned.contains(i)) std::ranges::move(turned[i].instructions, std::back_inserter(code));
    }
    return true;
  }

 private:
  /// Empty for what comes from outside the current block.
  struct Origin {
    const Instruction* instruction = nullptr;
    /// The place of the last draw that it needs, counting from 1. A deck is one draw, so a chain over its
    /// cards stays as it is: the solver stops dealing where the outer links decide.
    std::size_t ready = 0;
  };
  struct Link {
    const Instruction* instruction;
    /// Which operand is the rest of the chain.
    std::size_t rest;

    Id operand(std::size_t which) const { return instruction->operands[which]; }
    /// The term of a sum, or what a Select gives if it stops here.
    Id own() const { return operand(instruction->is(Builtin::Select) ? 3 - rest : 0); }
  };
  /// The outermost link comes first.
  using Chain = std::vector<Link>;
  static constexpr std::size_t fewest_links = 6;

  Origin& origin(Id id) { return origins_[index(id)]; }

  void locate(const std::vector<Instruction>& code) {
    for (std::size_t i = 0; i < code.size(); ++i) {
      std::size_t ready = code[i].op == Op::Apply ? 0 : i + 1;
      for (const Id id : code[i].operands) ready = std::max(ready, origin(id).ready);
      for (const Id id : code[i].results) origin(id) = {&code[i], ready};
    }
  }

  bool is_link(const Instruction& link) const {
    const auto is_whole = [&](Id id) { return analysis_[id].is(whole_kinds); };
    return link.is(Builtin::And) || link.is(Builtin::Or) || link.is(Builtin::Select) ||
           (link.is(Builtin::Add) && std::ranges::all_of(link.operands, is_whole));
  }

  std::size_t ready(const Link& link) {
    return std::max(origin(link.operand(0)).ready, origin(link.own()).ready);
  }

  Link link_at(const Instruction& instruction) {
    const bool goes_on_if_false = instruction.is(Builtin::Select) && next_link(instruction, 2) != nullptr;
    return {&instruction, goes_on_if_false ? 2U : 1U};
  }

  const Instruction* next_link(const Instruction& link, std::size_t operand) {
    const Id id = link.operands[operand];
    const Instruction* next = origin(id).instruction;
    return uses_[index(id)] == 1 && next != nullptr && next->is(link.builtin) && is_link(*next) ? next
                                                                                                : nullptr;
  }

  /// As far as each link reads draws that are no earlier than those of the link outside it.
  Chain chain_from(const Instruction& root) {
    Chain chain{link_at(root)};
    while (const Instruction* next = next_link(*chain.back().instruction, chain.back().rest)) {
      if (ready(link_at(*next)) < ready(chain.back())) break;
      chain.push_back(link_at(*next));
    }
    return chain;
  }

  Block turn(const Chain& chain) {
    const Instruction& root = *chain.front().instruction;
    Block block;
    Builder out(program_, block, root.span);
    Id value = chain.front().own();
    Id has_stopped = out.boolean(false);
    for (const Link& link : chain) {
      const Id next = &link == &chain.back() ? link.operand(link.rest) : (&link + 1)->own();
      if (!root.is(Builtin::Select)) {
        value = out.apply(root.builtin, {value, next});
        continue;
      }
      const Id stops = link.rest == 2 ? link.operand(0) : out.apply(Builtin::Not, {link.operand(0)});
      has_stopped = &link == &chain.front() ? stops : out.apply(Builtin::Or, {has_stopped, stops});
      value = out.apply(Builtin::Select, {has_stopped, value, next});
    }
    block.instructions.back().results = root.results;
    return block;
  }

  Program& program_;
  const Analysis& analysis_;
  std::vector<std::uint32_t> uses_;
  std::vector<Origin> origins_;
};

}  // namespace

bool turn_chains(Program& program, const Analysis& analysis) {
  return Turner(program, analysis).visit(program.body);
}

}  // namespace surely::ir::passes
