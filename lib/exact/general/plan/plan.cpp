#include "exact/general/plan/plan.hpp"

#include <cmath>

#include "exact/numbering.hpp"
#include "ir/uses.hpp"

namespace surely::exact::general {
namespace {

/// More draws than a kernel may have.
constexpr int too_many = 2;

/// The most draws on one path through the instruction, or too_many if it needs tables of its own.
int draws_in(const Story& story, const ir::Instruction& instruction) {
  if (instruction.op == ir::Op::Draw) return story[instruction.results[0]].is_moment ? too_many : 1;
  if (instruction.op != ir::Op::If)
    return instruction.blocks.empty() && instruction.op != ir::Op::Call ? 0 : too_many;
  int most = 0;
  for (const ir::Block& branch : instruction.blocks) {
    int count = 0;
    for (const ir::Instruction& inner : branch.instructions) {
      count += draws_in(story, inner);
      if (count >= too_many) return too_many;
    }
    most = std::max(most, count);
  }
  return most;
}

/// The most calls of a function on one path through its body; more than 1 if that is not simple to say.
int calls_in(const ir::Block& block, std::uint32_t function) {
  int count = 0;
  for (const ir::Instruction& instruction : block.instructions) {
    if (instruction.op == ir::Op::Call) count += instruction.function == function ? 1 : 2;
    int most = 0;
    for (const ir::Block& inner : instruction.blocks) most = std::max(most, calls_in(inner, function));
    count += instruction.op == ir::Op::If ? most : 2 * std::min(most, 1);
  }
  return count;
}

Ids joined(Ids first, const Ids& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// What a sequence starts with and must end with.
struct Boundary {
  Ids given;
  /// Those of `given` that must last.
  Ids kept;
  /// The variables whose values must end up in the columns `targets`.
  Ids sources;
  Ids targets;
};

class Planner {
 public:
  explicit Planner(Plan& plan) : plan_(plan), story_(plan.story), builder_(plan.story) {}

  /// With `unread`, notes there which of the given columns it never reads.
  Sequence compile(std::span<const ir::Instruction> instructions, const Boundary& boundary,
                   Ids* unread = nullptr) {
    Sequence sequence;
    std::vector<Piece> pieces = cut(instructions);
    name_results(boundary, sequence, pieces.back().moves);
    trace_lifetimes(pieces, boundary, sequence.old_names);
    for (const ir::Id id : unread != nullptr ? boundary.given : Ids{}) {
      if (!is_live(id)) unread->push_back(id);
    }
    sequence.steps.reserve(pieces.size());
    for (Piece& piece : pieces) {
      if (!piece.is_kernel) {
        sequence.steps.push_back(compile_compound(piece));
      } else if (!piece.code.empty() || !piece.moves.empty() || !piece.dead.empty()) {
        sequence.steps.push_back(compile_kernel(std::move(piece)));
      }
    }
    return sequence;
  }

 private:
  using Moves = std::vector<std::pair<ir::Id, ir::Id>>;

  /// The code of one step.
  struct Piece {
    std::span<const ir::Instruction> code;
    bool is_kernel = true;
    bool draws = false;
    Moves moves;
    /// What it reads from before it, which of that lasts, what it makes that lasts, and what it must clear
    /// away.
    Ids reads, lasting, made, dead;
  };

  /// Every draw starts a kernel, so that rows merge before they split again. The first and last pieces, and
  /// each after a compound one, are kernels, which may be empty.
  std::vector<Piece> cut(std::span<const ir::Instruction> instructions) const {
    std::vector<Piece> pieces(1);
    pieces.reserve(instructions.size() / 2 + 2);
    for (const ir::Instruction& instruction : instructions) {
      const int draws = draws_in(story_, instruction);
      if (draws == too_many) {
        pieces.push_back({.code = {&instruction, 1}, .is_kernel = instruction.op == ir::Op::Draw});
        pieces.emplace_back();
        continue;
      }
      const bool joins_first = repeats_ > 0 && pieces.size() == 1 && !pieces[0].draws;
      if (draws > 0 && !pieces.back().code.empty() && !joins_first) pieces.emplace_back();
      Piece& piece = pieces.back();
      piece.code = {&instruction - piece.code.size(), piece.code.size() + 1};
      piece.draws |= draws > 0;
    }
    return pieces;
  }

  /// A source's column is renamed if it can be, and else copied.
  void name_results(const Boundary& boundary, Sequence& sequence, Moves& moves) {
    sequence.new_names = boundary.targets;
    for (std::size_t i = 0; i < boundary.sources.size(); ++i) {
      ir::Id source = boundary.sources[i];
      const ir::Id target = boundary.targets[i];
      if (story_.is_constant(source) || contains(boundary.kept, source) ||
          contains(sequence.old_names, source) || story_[source].is_moment != story_[target].is_moment ||
          story_[source].classes != story_[target].classes) {
        moves.emplace_back(source, story_.add_like(target));
        source = moves.back().second;
      }
      sequence.old_names.push_back(source);
    }
  }

  bool is_live(ir::Id id) const { return live_[index(id)] == era_; }

  void trace_lifetimes(std::vector<Piece>& pieces, const Boundary& boundary, const Ids& results) {
    ++era_;
    live_.resize(story_.variables.size());
    seen_.resize(story_.variables.size());
    for (const ir::Id id : joined(boundary.kept, results)) live_[index(id)] = era_;
    for (std::size_t i = pieces.size(); i-- > 0;) {
      Piece& piece = pieces[i];
      for (const ir::Id id : list_variables(piece)) {
        if (is_live(id) || !piece.is_kernel) piece.made.push_back(id);
        if (!is_live(id) && !piece.is_kernel) pieces[i + 1].dead.push_back(id);
      }
      for (const ir::Id id : piece.reads) {
        if (is_live(id)) piece.lasting.push_back(id);
        live_[index(id)] = era_;
      }
    }
    for (const ir::Id id : boundary.given) {
      if (!is_live(id)) pieces[0].dead.push_back(id);
    }
  }

  /// Sets what the piece reads, in order of first use, and returns what it defines.
  const std::vector<ir::Id>& list_variables(Piece& piece) {
    made_.clear();
    ++visit_;
    const auto note = [&](ir::Id id, auto& list) {
      if (!story_.is_constant(id) && std::exchange(seen_[index(id)], visit_) != visit_) list.push_back(id);
    };
    for (const ir::Instruction& instruction : piece.code) {
      story_.for_each_read(instruction, [&](ir::Id id) { note(id, piece.reads); });
      for (const ir::Id id : instruction.results) note(id, made_);
    }
    for (const auto& [source, target] : piece.moves) {
      note(source, piece.reads);
      note(target, made_);
    }
    return made_;
  }

  std::uint32_t add_memo(const Kernel& kernel = {}) {
    plan_.kernels.push_back(kernel);
    plan_.is_shared.push_back(nesting_ > 0);
    return plan_.kernels.size() - 1;
  }

  /// A kernel makes anew every moment that it reads and that lasts, and must read a moment to clear it away.
  Step compile_kernel(Piece piece) {
    Step step{.inputs = piece.reads, .removed = std::move(piece.dead), .outputs = std::move(piece.made)};
    if (!piece.code.empty()) step.span = piece.code[0].span;
    for (const ir::Id id : step.removed) {
      if (story_[id].is_moment) step.inputs.push_back(id);
    }
    for (const ir::Id id : piece.reads) {
      const bool lasts = contains(piece.lasting, id);
      if (!lasts || story_[id].is_moment) step.removed.push_back(id);
      if (lasts && story_[id].is_moment) step.outputs.push_back(id);
    }
    builder_.start(step.inputs);
    builder_.add(piece.code);
    for (const auto& [source, target] : piece.moves) builder_.add_move(source, target);
    builder_.finish(step.outputs);
    step.memo = memo_of(builder_.kernel());
    return step;
  }

  std::uint32_t memo_of(const Kernel& kernel) {
    const std::uint32_t number = kernel_numbers_.find_or_add(
        kernel.hash(), [&](std::uint32_t other) { return plan_.kernels[memos_[other]] == kernel; });
    if (number == memos_.size()) return memos_.emplace_back(add_memo(kernel));
    plan_.is_shared[memos_[number]] = true;
    return memos_[number];
  }

  Step compile_compound(const Piece& piece) {
    const ir::Instruction& instruction = piece.code[0];
    Step step{.span = instruction.span,
              .inputs = piece.reads,
              .removed = piece.reads,
              .outputs = joined(piece.lasting, piece.made),
              .memo = add_memo()};

    ++nesting_;
    if (instruction.op == ir::Op::If) {
      step.form = Step::Form::If;
      step.test = instruction.operands[0];
      for (const ir::Block& branch : instruction.blocks) {
        step.blocks.push_back(
            compile(branch.instructions, {piece.reads, piece.lasting, branch.yields, piece.made}));
      }
    } else if (instruction.op == ir::Op::Loop || instruction.op == ir::Op::Forever) {
      compile_loop(instruction, piece, step);
    } else {
      compile_call(instruction, piece, step);
    }
    --nesting_;

    return step;
  }

  void compile_loop(const ir::Instruction& loop, const Piece& piece, Step& step) {
    const ir::Block& body = loop.blocks[0];
    const bool is_forever = loop.op == ir::Op::Forever;
    step.form = is_forever                  ? Step::Form::Forever
                : story_.is_unbounded(loop) ? Step::Form::Loop
                                            : Step::Form::Repeat;
    Ids kept = ir::free_variables(story_.program, body);
    for (const ir::Id id : piece.lasting) {
      if (!contains(kept, id)) kept.push_back(id);
    }
    const auto carried = static_cast<std::ptrdiff_t>(body.parameters.size());
    Boundary entry{piece.reads, kept, {loop.operands.end() - carried, loop.operands.end()}, body.parameters};
    Boundary turn{joined(kept, body.parameters),
                  kept,
                  {body.yields.end() - carried, body.yields.end()},
                  body.parameters};
    const auto add_column = [&](Boundary& boundary, ir::Id source) {
      boundary.sources.push_back(source);
      return boundary.targets.emplace_back(story_.add({}));
    };
    if (step.form == Step::Form::Repeat) {
      step.count =
          story_.is_constant(loop.operands[0]) ? loop.operands[0] : add_column(entry, loop.operands[0]);
    }
    if (!is_forever &&
        (step.form == Step::Form::Loop || body.yields[0] != story_.constant(Value::boolean(true)))) {
      step.test = add_column(turn, body.yields[0]);
    }
    step.is_finite = std::all_of(body.parameters.begin(), body.parameters.end(),
                                 [&](ir::Id id) { return std::isfinite(story_[id].bits); });
    step.blocks.push_back(compile({}, entry));
    ++repeats_;
    step.blocks.push_back(compile(body.instructions, turn, &step.unread));
    --repeats_;
    step.blocks.push_back(compile({}, {turn.given, piece.lasting, body.parameters, loop.results}));
  }

  void compile_call(const ir::Instruction& call, const Piece& piece, Step& step) {
    Plan::Function& function = plan_.functions[call.function];
    if (call.op == ir::Op::Recursion) {
      const ir::Block& body = call.blocks[0];
      function = {body.parameters, call.results, {}, calls_in(body, call.function) <= 1};
      function.body = compile(body.instructions, {body.parameters, {}, body.yields, call.results});
    }
    step.form = Step::Form::Call;
    step.function = call.function;
    step.outputs = call.results;
    erase_if(step.removed, [&](ir::Id id) { return contains(piece.lasting, id); });
    step.blocks.push_back(compile({}, {piece.reads, {}, call.operands, function.parameters}));
  }

  Plan& plan_;
  Story& story_;
  KernelBuilder builder_;
  /// The memo of each distinct kernel.
  Numbering kernel_numbers_;
  std::vector<std::uint32_t> memos_;
  /// A variable is live if its entry is the current era, and seen if its entry is the current visit.
  std::vector<std::uint32_t> live_, seen_;
  std::vector<ir::Id> made_;
  std::uint32_t era_ = 0;
  std::uint32_t visit_ = 0;
  int nesting_ = 0;
  int repeats_ = 0;
};

}  // namespace

Plan::Plan(Story& source) : story(source) {
  const ir::Block& body = story.program.body;
  for (const ir::Id id : body.yields) outputs.push_back(story.add_like(id));
  main = Planner(*this).compile(body.instructions, {.sources = body.yields, .targets = outputs});
}

}  // namespace surely::exact::general
