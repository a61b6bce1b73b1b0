/// Deforestation. If all the reads of a growing sequence are folds, each is pushed back along the sequence's
/// web, through appends, Ifs and loops, to where it starts; the sequence itself is then dead. A list that is
/// only popped becomes two cursors into the list that it started as, and one that grows too its length.

#include <algorithm>
#include <map>

#include "ir/facts/lattice.hpp"
#include "ir/passes/folds.hpp"
#include "ir/passes/passes.hpp"
#include "ir/passes/webs.hpp"
#include "ir/substitution.hpp"

namespace surely::ir::passes {
namespace {

class Fuser {
 public:
  Fuser(Program& program, const Analysis& analysis)
      : program_(program), analysis_(analysis), origins_(program.size()) {
    locate(program.body);
    find_webs();
  }

  bool run(bool fuse_loops) {
    bool changed = false;
    // A loop that reads one web may hold parts of another, so such a web is fused alone.
    for (const bool with_loops : {false, true}) {
      for (const auto& [root, web] : webs_) {
        if (with_loops && (changed || !fuse_loops)) break;
        changed = (web.pops.empty() ? fuse_growing(web, with_loops) : fuse_shrinking(web)) || changed;
      }
    }
    if (!changed) return false;
    insert_code(program_.body);
    replaced_.apply(program_.body);
    return changed;
  }

 private:
  using State = Fold::State;
  /// Of a piece that is folded element by element, and of one whose length is random.
  static constexpr double longest_piece = 256, longest_random_piece = 8;
  static constexpr std::size_t most_separate_leaves = 8;

  struct Web;
  struct Origin {
    Instruction* instruction = nullptr;
    /// The order in which variables come into scope, and in which their instructions start.
    std::uint32_t defined = 0;
    std::uint32_t started = 0;
    bool is_member = false;
    const Web* web = nullptr;
  };
  struct Web {
    std::vector<std::pair<Id, Instruction*>> reads;
    std::vector<Instruction*> pops;
    /// What flows in from outside.
    Ids leaves;
    std::uint32_t start = ~0U;
    std::size_t size = 0;
    Facts facts;
    bool grows = false;
    bool is_carried = false;
  };
  /// One fold on its way back, or the cursors if there is no fold.
  struct Walk {
    const Fold* fold = nullptr;
    std::size_t width = 2;
    std::unordered_map<Id, State> states;
    /// The state that a state and an element lead to, where lists that start alike share their steps.
    std::map<std::pair<State, Id>, State> steps;
    bool shares_steps = false;
  };

  void locate(Block& block) {
    for (Instruction& instruction : block.instructions) {
      const std::uint32_t started = ++clock_;
      for (Block& inner : instruction.blocks) {
        for (const Id id : inner.parameters) origins_[index(id)] = {&instruction, ++clock_, started};
        locate(inner);
      }
      for (const Id id : instruction.results) origins_[index(id)] = {&instruction, ++clock_, started};
    }
  }

  Origin& origin(Id id) { return origins_[index(id)]; }
  bool is_piece(Id id) const {
    const Interval length = analysis_[id].length;
    return length.high <= (length.is_point() ? longest_piece : longest_random_piece);
  }
  bool is_safe(const Instruction& instruction) const { return !analysis_.may_fail(instruction.results[0]); }
  bool is_literal(Id id) {
    const Instruction* maker = origin(id).instruction;
    return maker == nullptr || maker->is(Builtin::MakeList) || maker->is(Builtin::MakeTuple);
  }

  bool grows(const Instruction& step) const {
    return (step.is(Builtin::Append) ||
            ((step.is(Builtin::Add) || step.is(Builtin::Extend)) && is_piece(step.operands[1]) &&
             analysis_[step.operands[1]].is(sequence_kinds))) &&
           is_safe(step);
  }
  bool pops(const Instruction& step) const {
    return step.is(Builtin::Pop) && analysis_[step.operands[0]].is({Kind::List}) &&
           length_needed(program_, step.operands[1]) == 1;
  }
  bool cuts_literal(const Instruction& step) {
    if (!step.is(Builtin::Slice) || !is_safe(step) || !is_literal(step.operands[0]) ||
        !is_piece(step.operands[0]))
      return false;
    const auto is_forward = [&](Id id) {
      return analysis_[id].is({Kind::None}) ||
             (analysis_[id].is(whole_kinds) && analysis_[id].range.low >= 0);
    };
    return is_forward(step.operands[1]) && is_forward(step.operands[2]) &&
           analysis_[step.operands[3]].is({Kind::None});
  }

  void find_webs() {
    std::vector<std::pair<Id, Id>> flows;
    std::vector<std::pair<Id, Instruction*>> reads;
    const Id* last_use = nullptr;
    Webs webs(program_);
    const auto hand_on = [&](Id& from, Id to) {
      if (!analysis_[to].kinds.meets(sized_kinds) && !analysis_[from].kinds.meets(sized_kinds)) return;
      if (std::exchange(last_use, &from) == &from) webs.unite(flows.back().second, to);
      flows.emplace_back(from, to);
      origin(to).is_member = true;
    };
    classify_uses(program_, hand_on, [&](Id& id, Instruction* reader) {
      if (!analysis_[id].kinds.meets(sized_kinds)) return;
      const bool is_step = reader != nullptr && &id == reader->operands.data() &&
                           (grows(*reader) || pops(*reader) || cuts_literal(*reader));
      is_step ? hand_on(id, reader->results[0]) : void(reads.emplace_back(id, reader));
    });
    for (const auto& [from, to] : flows) {
      if (origin(from).is_member) webs.unite(from, to);
    }
    for (const auto& [from, to] : flows) add_flow(webs_[webs.root(to)], from, to);
    for (const auto& [id, reader] : reads) {
      if (origin(id).is_member) webs_[webs.root(id)].reads.emplace_back(id, reader);
    }
  }

  void add_flow(Web& web, Id from, Id to) {
    Instruction& step = *origin(to).instruction;
    if (!origin(from).is_member) web.leaves.push_back(from);
    if (pops(step)) web.pops.push_back(&step);
    web.grows = web.grows || grows(step) || step.is(Builtin::Slice);
    web.is_carried =
        web.is_carried || step.op != Op::Apply || step.is(Builtin::Select) || step.is(Builtin::Slice);
    web.start = std::min(web.start, origin(to).started);
    web.facts = join(web.facts, join(analysis_[from], analysis_[to]));
    ++web.size;
    origin(to).web = &web;
  }

  bool is_early(const Web& web, Id id) {
    return program_.constant(id) != nullptr || origin(id).defined < web.start;
  }

  /// Whether the loop makes some of the web's own values. It cannot then give way to a fold over them.
  bool feeds(const Instruction& loop, const Web& web) {
    bool does = false;
    for_each_definition(loop, [&](Id id) { does = does || origin(id).web == &web; });
    return does;
  }

  /// The Loop over all of `sequence` whose step `read` takes an item at.
  Instruction* loop_of(const Instruction& read, Id sequence) {
    Instruction* loop = read.is(Builtin::Item) ? origin(read.operands[1]).instruction : nullptr;
    if (loop == nullptr || loop->op != Op::Loop || loop->blocks[0].parameters[0] != read.operands[1])
      return nullptr;
    const Interval length = analysis_[sequence].length;
    const Facts& steps = analysis_[loop->operands[0]];
    if (length.is_point() && steps.is({Kind::Int}) && steps.range == length)
      return origin(sequence).defined < origin(read.operands[1]).started ? loop : nullptr;
    const Instruction* count = origin(loop->operands[0]).instruction;
    return count != nullptr && count->is(Builtin::Length) && count->operands[0] == sequence ? loop : nullptr;
  }

  bool starts_from_pieces(const Web& web) {
    return std::all_of(web.leaves.begin(), web.leaves.end(),
                       [&](Id leaf) { return is_piece(leaf) && (is_literal(leaf) || is_early(web, leaf)); });
  }

  bool starts_from_one_list(const Web& web) {
    return !web.leaves.empty() && is_early(web, web.leaves[0]) &&
           std::all_of(web.leaves.begin(), web.leaves.end(), [&](Id leaf) { return leaf == web.leaves[0]; });
  }

  bool fuse_growing(const Web& web, bool with_loops) {
    const bool is_long_text = web.facts.is({Kind::Str}) && web.size >= 4;
    if (!(web.is_carried || is_long_text) || web.reads.empty() || !sequence_kind(web.facts) ||
        !starts_from_pieces(web))
      return false;
    // Reads that differ only in where they stand share a fold.
    using Key = std::pair<Builtin, Ids>;
    std::map<Key, Walk> walks;
    std::vector<std::tuple<Instruction*, Id, Fold, Key>> folds;
    for (const auto& [sequence, reader] : web.reads) {
      if (reader == nullptr || reader->op != Op::Apply || reader->operands[0] != sequence ||
          analysis_[sequence].kinds.empty())
        return false;
      if (std::any_of(reader->operands.begin() + 1, reader->operands.end(),
                      [&, id = sequence](Id other) { return other == id; }))
        return false;
      Instruction* loop = with_loops ? loop_of(*reader, sequence) : nullptr;
      if (loop != nullptr && feeds(*loop, web)) return false;
      std::optional<Fold> fold = loop != nullptr
                                     ? fold_for_loop(program_, *loop, sequence)
                                     : fold_for_operation(program_, analysis_, *reader, web.facts);
      if (!fold ||
          !std::all_of(fold->inputs.begin(), fold->inputs.end(), [&](Id id) { return is_early(web, id); }))
        return false;
      if (!web.grows &&
          (reader->builtin < Builtin::Length || fold->is_window || web.facts.kinds.has(Kind::Str)))
        return false;
      const Key key{reader->builtin, {reader->operands.begin() + 1, reader->operands.end()}};
      if (walks.try_emplace(key).second || loop == nullptr)
        folds.emplace_back(loop != nullptr ? loop : reader, sequence, std::move(*fold), key);
    }
    if (walks.size() * web.size > 2000 + 8 * origins_.size()) return false;
    for (auto& [reader, sequence, fold, key] : folds) {
      Walk& walk = walks[key];
      walk.fold = &fold;
      walk.width = fold.initial.size();
      walk.shares_steps = web.leaves.size() > most_separate_leaves && fold.inputs.empty();
      const State state = state_of(walk, sequence, before(*reader), reader->span);
      Builder out(program_, before(*reader), reader->span);
      remove(*reader, fold.finish(out, state));
    }
    return true;
  }

  bool fuse_shrinking(const Web& web) {
    const auto can_read = [&](const std::pair<Id, Instruction*>& read) {
      const Instruction* reader = read.second;
      if (reader == nullptr || reader->op != Op::Apply || reader->operands[0] != read.first) return false;
      return reader->is(Builtin::Length) || reader->is(Builtin::Truth) ||
             (reader->is(Builtin::Item) && !web.grows &&
              (length_needed(program_, reader->operands[1]) ||
               (is_safe(*reader) && analysis_[reader->operands[1]].range.low >= 0)));
    };
    if (!web.is_carried || !web.facts.is({Kind::List}) ||
        !std::all_of(web.reads.begin(), web.reads.end(), can_read) ||
        !(web.grows ? starts_from_pieces(web) : starts_from_one_list(web)))
      return false;
    // If it grows, only its length is read, so the first cursor stays at 0.
    const Id zero = program_.add_constant(Value::integer(0));
    const Fold counting{{zero, zero}, [](Builder& out, const State& ends, Id) {
                          return State{ends[0], out.apply(Builtin::Add, {ends[1], out.integer(1)})};
                        }};
    Walk walk{.fold = web.grows ? &counting : nullptr};
    for (const auto& [sequence, reader] : web.reads) {
      const State ends = state_of(walk, sequence, before(*reader), reader->span);
      Builder out(program_, before(*reader), reader->span);
      Id result = checked_length(out, *reader, ends);
      if (reader->is(Builtin::Truth)) result = out.apply(Builtin::Less, ends);
      if (reader->is(Builtin::Item)) {
        const Id position = reader->operands[1];
        result =
            out.apply(Builtin::Item,
                      {web.leaves[0],
                       out.apply(Builtin::Add, {ends[analysis_[position].range.low < 0 ? 1 : 0], position})});
      }
      remove(*reader, {result});
    }
    for (Instruction* pop : web.pops) {
      state_of(walk, pop->results[0], before(*pop), pop->span);
      remove(*pop, {pop->operands[0]});
    }
    return true;
  }

  Id checked_length(Builder& out, const Instruction& read, const State& ends) {
    const Id length = out.apply(Builtin::Subtract, {ends[1], ends[0]});
    if (!is_safe(read))
      require_length(program_, out, read, Kind::List, length, *length_needed(program_, read.operands[1]));
    return length;
  }

  /// Code for a leaf goes to `where`, which runs just before its use.
  State state_of(Walk& walk, Id id, Block& where, Span span) {
    if (!origin(id).is_member) {
      if (walk.shares_steps && lists_results(id))
        return fold_where_made(walk, origin(id).instruction->operands, span);
      Builder out(program_, where, span);
      return walk.fold != nullptr ? fold_piece(*walk.fold, out, walk.fold->initial, id)
                                  : State{out.integer(0), out.apply(Builtin::Length, {id})};
    }
    if (const auto known = walk.states.find(id); known != walk.states.end()) return known->second;
    Instruction& step = *origin(id).instruction;
    if (step.op == Op::Apply) {
      State state = state_after(walk, step);
      return walk.states[id] = std::move(state);
    }
    add_slots(walk, step, id);
    return walk.states[id];
  }

  State state_after(Walk& walk, Instruction& step) {
    Block& code = before(step);
    Builder out(program_, code, step.span);
    const Ids& operands = step.operands;
    if (step.is(Builtin::Slice)) return fold_piece(*walk.fold, out, walk.fold->initial, operands[0], &step);
    State state = state_of(walk, operands[step.is(Builtin::Select) ? 1 : 0], code, step.span);
    if (step.is(Builtin::Select)) {
      const State other = state_of(walk, operands[2], code, step.span);
      return out.branch(operands[0], {.yields = state}, {.yields = other});
    }
    if (step.is(Builtin::Pop)) {
      checked_length(out, step, state);
      const bool at_end = walk.fold != nullptr || analysis_[operands[1]].range.low < 0;
      state[at_end ? 1 : 0] = out.apply(Builtin::Add, {state[at_end ? 1 : 0], out.integer(at_end ? -1 : 1)});
      return state;
    }
    return step.is(Builtin::Append) ? walk.fold->step(out, state, operands[1])
                                    : fold_piece(*walk.fold, out, state, operands[1]);
  }

  /// Whether it is a list written out, of results of operations on which no step can fail in any run.
  bool lists_results(Id id) {
    const Instruction* maker = origin(id).instruction;
    const auto is_result = [&](Id element) {
      return origin(element).instruction != nullptr && origin(element).instruction->blocks.empty() &&
             analysis_[element].is(rational_kinds);
    };
    return maker != nullptr && maker->is(Builtin::MakeList) &&
           std::all_of(maker->operands.begin(), maker->operands.end(), is_result);
  }

  /// Takes each step as soon as its element is there. A loop that was unrolled leaves one list for each of
  /// its exits, each longer than the last, and these then take a linear number of steps between them.
  State fold_where_made(Walk& walk, const Ids& elements, Span span) {
    State state = walk.fold->initial;
    const Origin* latest = nullptr;
    for (const Id element : elements) {
      if (latest == nullptr || origin(element).defined > latest->defined) latest = &origin(element);
      const auto [step, is_new] = walk.steps.try_emplace({state, element});
      Builder out(program_, sequels_[latest->instruction], span);
      if (is_new) step->second = walk.fold->step(out, state, element);
      state = step->second;
    }
    return state;
  }

  /// Over all the elements of `piece`, or those that `slice` takes.
  State fold_piece(const Fold& fold, Builder& out, State state, Id piece,
                   const Instruction* slice = nullptr) {
    const bool is_character = analysis_[piece].is({Kind::Str}) && analysis_[piece].length.high == 1;
    for (std::int64_t i = 0; i < static_cast<std::int64_t>(analysis_[piece].length.high); ++i) {
      const Id place = out.integer(i);
      const auto take = [&](Builder& in) {
        return fold.step(in, state, is_character ? piece : in.apply(Builtin::Item, {piece, place}));
      };
      if (slice == nullptr && static_cast<double>(i) < analysis_[piece].length.low) {
        state = take(out);
        continue;
      }
      const auto bound = [&](std::size_t which, Id absent) {
        return analysis_[slice->operands[which]].is({Kind::None}) ? absent : slice->operands[which];
      };
      const Id is_taken =
          slice == nullptr
              ? out.apply(Builtin::Less, {place, out.apply(Builtin::Length, {piece})})
              : out.apply(Builtin::And, {out.apply(Builtin::LessEqual, {bound(1, place), place}),
                                         out.apply(Builtin::Less, {place, bound(2, out.integer(i + 1))})});
      Block taken;
      Builder inner(program_, taken, out.span);
      taken.yields = take(inner);
      state = out.branch(is_taken, std::move(taken), {.yields = state});
    }
    return state;
  }

  /// Gives an If or a loop results for the state, beside the result or parameter `id`.
  void add_slots(Walk& walk, Instruction& owner, Id id) {
    const auto extend = [&](Ids& ids, std::size_t place) {
      State& state = walk.states[ids[place]];
      for (std::size_t i = 0; i < walk.width; ++i) state.push_back(ids.emplace_back(program_.add_variable()));
    };
    const std::size_t skipped = owner.op == Op::Loop ? 1 : 0;
    const std::size_t result = place_of(id, owner.results);
    const std::size_t place =
        result < owner.results.size() ? result + skipped : place_of(id, owner.blocks[0].parameters);
    const std::size_t first = owner.results.size() + skipped;
    extend(owner.results, place - skipped);
    std::vector<std::pair<Ids*, Block*>> sources;
    for (Block& block : owner.blocks) sources.emplace_back(&block.yields, &tails_[&block]);
    if (owner.op != Op::If) {
      extend(owner.blocks[0].parameters, place);
      sources.emplace_back(&owner.operands, &before(owner));
    }
    for (const auto& [ids, where] : sources) ids->resize(first + walk.width);
    for (const auto& [ids, where] : sources) {
      const State state = state_of(walk, (*ids)[place], *where, owner.span);
      std::copy(state.begin(), state.end(), ids->begin() + first);
    }
  }

  Block& before(const Instruction& instruction) { return heads_[&instruction]; }

  void remove(const Instruction& instruction, const State& results) {
    for (std::size_t i = 0; i < results.size(); ++i) replaced_.set(instruction.results[i], results[i]);
  }

  void insert_code(Block& block) {
    std::vector<Instruction> code;
    const auto take = [&](auto& waiting, const auto* key) {
      if (auto entry = waiting.extract(key))
        std::move(entry.mapped().instructions.begin(), entry.mapped().instructions.end(),
                  std::back_inserter(code));
    };
    for (Instruction& instruction : block.instructions) {
      for (Block& inner : instruction.blocks) insert_code(inner);
      const Instruction* place = &instruction;
      take(heads_, place);
      if (instruction.results.empty() || replaced_.once(instruction.results[0]) == instruction.results[0])
        code.push_back(std::move(instruction));
      take(sequels_, place);
    }
    take(tails_, &block);
    block.instructions = std::move(code);
  }

  Program& program_;
  const Analysis& analysis_;
  std::vector<Origin> origins_;
  std::uint32_t clock_ = 0;
  std::map<Id, Web> webs_;
  /// New code, to go before or after an instruction, or at the end of a block.
  std::unordered_map<const Instruction*, Block> heads_, sequels_;
  std::unordered_map<const Block*, Block> tails_;
  Substitution replaced_;
};

}  // namespace

bool fuse_collections(Program& program, const Analysis& analysis, bool fuse_loops) {
  return Fuser(program, analysis).run(fuse_loops);
}

}  // namespace surely::ir::passes
