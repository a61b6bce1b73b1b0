/// A sequence that is only searched for patterns gives way to its length and the state of their automaton.

#include <algorithm>
#include <deque>

#include "exact/flat_map.hpp"
#include "exact/reduce/edit.hpp"
#include "exact/reduce/patterns/prefixes.hpp"
#include "exact/reduce/patterns/streams.hpp"
#include "exact/reduce/rewriting.hpp"
#include "ir/prepare.hpp"

namespace surely::exact::reduce {
namespace {

/// What stands for one stream.
class Progress {
 public:
  /// The automaton's state, which a cut leaves as it is; the length; and whether each sought pattern has
  /// come.
  using Slots = ir::Ids;

  Progress(ir::Program& program, const Stream& stream)
      : program_(program),
        stream_(stream),
        prefixes_(stream.patterns),
        transitions_(program.add_constant(prefixes_.transitions())) {}

  /// Of a version or a piece.
  Slots of(ir::Id id, ir::Builder& code) {
    if (stream_.versions.contains(id)) return slots_.at(id);
    Slots empty{code.integer(0), code.integer(0)};
    empty.resize(width(), code.boolean(false));
    return extended(empty, stream_.pieces.at(id), code);
  }

  /// Gives a result or a parameter new variables, after those in `ids`.
  void define(ir::Id version, ir::Ids& ids) {
    Slots& slots = slots_[version];
    while (slots.size() < width()) slots.push_back(ids.emplace_back(program_.add_variable()));
  }

  void hand_on(ir::Id id, ir::Block& block, ir::Ids& ids, Span span) {
    ir::Builder code(program_, block, span);
    const Slots slots = of(id, code);
    ids.insert(ids.end(), slots.begin(), slots.end());
  }

  /// For an Apply that makes a version.
  void follow(const ir::Instruction& step, ir::Builder& code) {
    const ir::Ids& operands = step.operands;
    Slots slots = of(operands[step.is(Builtin::Select) ? 1 : 0], code);
    if (step.is(Builtin::Select)) {
      const Slots others = of(operands[2], code);
      for (std::size_t i = 0; i < width(); ++i)
        slots[i] = code.apply(Builtin::Select, {operands[0], slots[i], others[i]});
    } else if (step.is(Builtin::Pop)) {
      slots[length] = code.apply(Builtin::Subtract, {slots[length], code.integer(1)});
    } else if (step.is(Builtin::Slice)) {
      slots[length] = length_from(operands[1], slots[length], code);
    } else if (!step.is(Builtin::Copy)) {
      slots = extended(
          slots, step.is(Builtin::Append) ? ir::Ids{operands[1]} : stream_.pieces.at(operands[1]), code);
    }
    slots_[step.results[0]] = std::move(slots);
  }

  /// What an Apply gives that reads the version at this place among its operands.
  ir::Id answer(const ir::Instruction& read, std::size_t place, ir::Builder& code) {
    const Slots& slots = slots_.at(read.operands[place]);
    if (read.is(Builtin::Length)) return slots[length];
    if (read.is(Builtin::Truth)) return code.apply(Builtin::Less, {code.integer(0), slots[length]});
    const Value pattern = *program_.constant(read.operands[1 - place]);
    if (read.is(Builtin::Contains))
      return slots[first_flag + (std::ranges::find(stream_.sought, pattern) - stream_.sought.begin())];
    const ir::Id ends = ends_with(slots, pattern, code);
    if (read.is(Builtin::EndsWith) && !stream_.is_cut) return ends;
    const ir::Id needed = code.constant(apply(Builtin::Length, {pattern}));
    const ir::Id fits =
        code.apply(read.is(Builtin::EndsWith) ? Builtin::LessEqual : Builtin::Equal, {needed, slots[length]});
    const ir::Id matches = code.apply(Builtin::And, {ends, fits});
    return read.is(Builtin::NotEqual) ? code.apply(Builtin::Not, {matches}) : matches;
  }

 private:
  static constexpr std::size_t state = 0, length = 1, first_flag = 2;

  std::size_t width() const { return first_flag + stream_.sought.size(); }

  ir::Id ends_with(const Slots& slots, const Value& pattern, ir::Builder& code) {
    const auto [table, is_new] = endings_.try_add(pattern);
    if (is_new) table = code.constant(prefixes_.ends_with(pattern));
    return code.apply(Builtin::Item, {table, slots[state]});
  }

  /// Of `sequence[start:]`.
  ir::Id length_from(ir::Id start, ir::Id whole, ir::Builder& code) const {
    if (program_.constant(start)->small() < 0)
      return code.apply(Builtin::Lesser, {whole, code.apply(Builtin::Negate, {start})});
    return code.apply(Builtin::Greater, {code.apply(Builtin::Subtract, {whole, start}), code.integer(0)});
  }

  Slots extended(Slots slots, const ir::Ids& elements, ir::Builder& code) {
    for (const ir::Id element : elements) {
      const ir::Id letter =
          code.apply(Builtin::Get, {code.constant(prefixes_.letters()), element, code.integer(0)});
      const ir::Id row =
          code.apply(Builtin::Multiply, {slots[state], code.integer(prefixes_.count_letters())});
      slots[state] = code.apply(Builtin::Item, {transitions_, code.apply(Builtin::Add, {row, letter})});
      slots[length] = code.apply(Builtin::Add, {slots[length], code.integer(1)});
      for (std::size_t i = first_flag; i < width(); ++i)
        slots[i] =
            code.apply(Builtin::Or, {slots[i], ends_with(slots, stream_.sought[i - first_flag], code)});
    }
    return slots;
  }

  ir::Program& program_;
  const Stream& stream_;
  const Prefixes prefixes_;
  const ir::Id transitions_;
  FlatMap<Value, ir::Id, ValueHash> endings_;
  std::map<ir::Id, Slots> slots_;
};

class StreamReplacer {
 public:
  StreamReplacer(ir::Program& program, const std::vector<Stream>& streams) : program_(program) {
    for (const Stream& stream : streams) {
      Progress& progress = all_.emplace_back(program, stream);
      for (const ir::Id version : stream.versions) owners_[version] = &progress;
    }
  }

  /// The versions are left as copies that cannot fail and that nothing reads.
  void rebuild(ir::Block& block) {
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      if (instruction.op == ir::Op::Apply) {
        replace(instruction, block);
      } else {
        carry_through(instruction, block);
      }
      block.instructions.push_back(std::move(instruction));
    }
  }

 private:
  Progress* owner(ir::Id id) const {
    Progress* const* const found = owners_.find(id);
    return found != nullptr ? *found : nullptr;
  }

  void replace(ir::Instruction& instruction, ir::Block& block) {
    ir::Builder code(program_, block, instruction.span);
    const auto give = [&](ir::Id id) { become(instruction, Builtin::Select, {code.boolean(true), id, id}); };
    if (Progress* const progress = owner(instruction.results[0])) {
      progress->follow(instruction, code);
      return give(instruction.operands[instruction.is(Builtin::Select) ? 1 : 0]);
    }
    for (std::size_t place = 0; place < instruction.operands.size(); ++place) {
      if (Progress* const progress = owner(instruction.operands[place]))
        return give(progress->answer(instruction, place, code));
    }
  }

  /// Only an If or a Loop has versions as its results.
  void carry_through(ir::Instruction& outer, ir::Block& block) {
    const std::size_t skipped = outer.op == ir::Op::Loop ? 1 : 0;
    std::vector<std::pair<std::size_t, Progress*>> carried;
    for (std::size_t i = 0, count = outer.results.size(); i < count; ++i) {
      Progress* const progress = owner(outer.results[i]);
      if (progress == nullptr) continue;
      carried.emplace_back(i + skipped, progress);
      progress->define(outer.results[i], outer.results);
      if (outer.op != ir::Op::Loop) continue;
      progress->hand_on(outer.operands[i + 1], block, outer.operands, outer.span);
      progress->define(outer.blocks[0].parameters[i + 1], outer.blocks[0].parameters);
    }
    for (ir::Block& inner : outer.blocks) {
      rebuild(inner);
      for (const auto& [place, progress] : carried)
        progress->hand_on(inner.yields[place], inner, inner.yields, outer.span);
    }
  }

  ir::Program& program_;
  std::deque<Progress> all_;
  FlatMap<ir::Id, Progress*> owners_;
};

}  // namespace

void match_patterns(Rewriting& rewriting) {
  ir::Program& program = rewriting.query.program;
  const std::vector<Stream> streams = find_streams(program);
  if (streams.empty()) return;
  rewriting.budget.spend(2000 * program.size());
  StreamReplacer(program, streams).rebuild(program.body);
  ir::optimise(program);
  rewriting.tell("A sequence is only searched for patterns, so I kept how much of one it ends with.");
}

}  // namespace surely::exact::reduce
