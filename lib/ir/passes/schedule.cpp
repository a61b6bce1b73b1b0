/// List scheduling of each block, to keep few values live.
///
/// Draws and cards wait until something joins them with another value. Pure code and effects run as soon as
/// their operands are there, so two folds over the same dice advance together. An instruction that is the
/// last to read a value runs next, even if it needs fresh draws. Otherwise the order stays, and effects keep
/// theirs.

#include <algorithm>

#include "ir/effects.hpp"
#include "ir/passes/passes.hpp"
#include "ir/uses.hpp"

namespace surely::ir::passes {
namespace {

constexpr std::uint32_t nowhere = ~0U;

class BlockScheduler {
 public:
  /// `places` gives each id's place in its block, and is `nowhere` for those of other blocks.
  BlockScheduler(Block& block, const Analysis& analysis, const std::vector<std::uint32_t>& places,
                 const std::vector<bool>& is_deck)
      : code_(block.instructions), nodes_(code_.size() + 1) {
    std::uint32_t last_effect = nowhere;
    for (std::uint32_t i = 0; i < code_.size(); ++i) {
      nodes_[i].first_input = inputs_.size();
      for_each_use(code_[i], [&](Id id) { add_input(i, places[index(id)]); });
      const Effects effects = effects_of(code_[i], analysis);
      if (effects.any()) add_input(i, std::exchange(last_effect, i));
      const bool deals = code_[i].is(Builtin::Item) && is_deck[index(code_[i].operands[0])];
      classify(i, effects, deals);
    }
    nodes_.back().first_input = inputs_.size();
    link_readers();
    for (const Id id : block.yields) {
      if (places[index(id)] != nowhere) nodes_[places[index(id)]].unread += 2;
    }
  }

  void run() {
    for (const bool waits : {false, true}) {
      for (std::uint32_t i = 0; i < code_.size(); ++i) {
        if (nodes_[i].waits != waits) continue;
        force(i);
        run_last_readers();
      }
    }
    if (std::is_sorted(order_.begin(), order_.end())) return;
    std::vector<Instruction> ordered;
    ordered.reserve(order_.size());
    for (const std::uint32_t i : order_) ordered.push_back(std::move(code_[i]));
    code_ = std::move(ordered);
  }

 private:
  struct Node {
    std::uint32_t first_input = 0;
    std::uint32_t first_reader = 0;
    std::uint32_t last_reader = nowhere;
    /// Inputs and readers that have not run.
    std::uint32_t missing = 0;
    std::uint32_t unread = 0;
    /// Whether it runs once its inputs have, and whether only when it is needed.
    bool is_eager = false;
    bool waits = false;
    /// Whether it waits, and so does all that it needs.
    bool is_fresh = false;
    bool done = false;
  };

  std::span<const std::uint32_t> inputs(std::uint32_t i) const {
    return std::span(inputs_).subspan(nodes_[i].first_input,
                                      nodes_[i + 1].first_input - nodes_[i].first_input);
  }
  std::span<const std::uint32_t> readers(std::uint32_t i) const {
    return std::span(readers_).subspan(nodes_[i].first_reader,
                                       nodes_[i + 1].first_reader - nodes_[i].first_reader);
  }

  void add_input(std::uint32_t reader, std::uint32_t input) {
    if (input == nowhere || std::exchange(nodes_[input].last_reader, reader) == reader) return;
    inputs_.push_back(input);
    ++nodes_[input].unread;
    ++nodes_[reader].missing;
  }

  void classify(std::uint32_t i, Effects effects, bool deals) {
    Node& node = nodes_[i];
    const auto own = std::span(inputs_).subspan(node.first_input);
    const bool follows = code_[i].op == Op::Apply && own.size() == 1 && nodes_[own[0]].waits;
    node.is_eager = !effects.draws && !deals;
    node.waits = !effects.any() && (code_[i].op == Op::Draw || deals || follows);
    node.is_fresh = node.waits && std::all_of(own.begin(), own.end(),
                                              [&](std::uint32_t input) { return nodes_[input].is_fresh; });
  }

  void link_readers() {
    std::uint32_t end = 0;
    for (Node& node : nodes_) node.first_reader = end += node.unread;
    readers_.resize(end);
    for (std::uint32_t i = code_.size(); i-- > 0;) {
      for (const std::uint32_t input : inputs(i)) readers_[--nodes_[input].first_reader] = i;
    }
  }

  void note_last_reader(std::uint32_t i) {
    if (nodes_[i].unread != 1 || code_[i].results.empty() || code_[i].is(Distribution::Permutation)) return;
    for (const std::uint32_t reader : readers(i)) {
      if (!nodes_[reader].done) last_readers_.push_back(reader);
    }
  }

  /// Runs it, and then all that is eager and ready.
  void emit(std::uint32_t first) {
    std::size_t next = order_.size();
    const auto add = [&](std::uint32_t i) {
      nodes_[i].done = true;
      order_.push_back(i);
    };
    for (add(first); next < order_.size(); ++next) {
      const std::uint32_t i = order_[next];
      for (const std::uint32_t reader : readers(i)) {
        if (--nodes_[reader].missing == 0 && nodes_[reader].is_eager) add(reader);
      }
      for (const std::uint32_t input : inputs(i)) {
        --nodes_[input].unread;
        note_last_reader(input);
      }
      note_last_reader(i);
    }
  }

  void force(std::uint32_t target) {
    for (stack_.assign(1, target); !stack_.empty();) {
      const std::uint32_t i = stack_.back();
      if (nodes_[i].done || nodes_[i].missing == 0) {
        stack_.pop_back();
        if (!nodes_[i].done) emit(i);
      } else {
        stack_.insert(stack_.end(), inputs(i).rbegin(), inputs(i).rend());
      }
    }
  }

  void run_last_readers() {
    for (std::size_t next = 0; next < last_readers_.size(); ++next) {
      const std::uint32_t reader = last_readers_[next];
      const auto is_at_hand = [&](std::uint32_t input) {
        return nodes_[input].done || nodes_[input].is_fresh;
      };
      if (nodes_[reader].missing <= 2 &&
          std::all_of(inputs(reader).begin(), inputs(reader).end(), is_at_hand))
        force(reader);
    }
    last_readers_.clear();
  }

  std::vector<Instruction>& code_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> inputs_;
  std::vector<std::uint32_t> readers_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> stack_;
  std::vector<std::uint32_t> last_readers_;
};

void schedule_block(Block& block, const Analysis& analysis, std::vector<std::uint32_t>& places,
                    std::vector<bool>& is_deck) {
  for (Instruction& instruction : block.instructions) {
    if (instruction.is(Distribution::Permutation)) is_deck[index(instruction.results[0])] = true;
    for (Block& inner : instruction.blocks) schedule_block(inner, analysis, places, is_deck);
  }
  if (block.instructions.size() < 2) return;
  for (std::uint32_t i = 0; i < block.instructions.size(); ++i) {
    for (const Id id : block.instructions[i].results) places[index(id)] = i;
  }
  BlockScheduler(block, analysis, places, is_deck).run();
  for (const Instruction& instruction : block.instructions) {
    for (const Id id : instruction.results) places[index(id)] = nowhere;
  }
}

}  // namespace

void schedule(Program& program, const Analysis& analysis) {
  std::vector<std::uint32_t> places(program.size(), nowhere);
  std::vector<bool> is_deck(program.size());
  schedule_block(program.body, analysis, places, is_deck);
}

}  // namespace surely::ir::passes
