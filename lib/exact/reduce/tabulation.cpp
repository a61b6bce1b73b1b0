/// Finds the parts of a program that depend only on a deck or on a pool of dice, has their outcomes counted,
/// and puts one draw from those outcomes in their place.

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "exact/reduce/decks.hpp"
#include "exact/reduce/pools.hpp"
#include "exact/reduce/rewriting.hpp"
#include "ir/builder.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::size_t fewest_sorted_dice = 3;
constexpr std::size_t fewest_compared_dice = 5;
constexpr std::size_t first_rounds = 12;
constexpr std::size_t most_pool_rounds = 1000;

bool gathers(const ir::Instruction& instruction) {
  using enum Builtin;
  return instruction.is(Sorted) || instruction.is(ToSet) || instruction.is(ToCounter) ||
         instruction.is(MakeSet) || instruction.is(Median);
}

/// Whether it may compare one draw with another.
bool compares_draws(const ir::Program& program, const ir::Instruction& instruction) {
  return any_within(instruction, [&](const ir::Instruction& inner) {
    using enum Builtin;
    const auto is_random = [&](std::size_t i) { return program.constant(inner.operands[i]) == nullptr; };
    const bool compares = inner.is(Equal) || inner.is(NotEqual) || inner.is(Count) || inner.is(Contains) ||
                          inner.is(SetItem) || inner.is(AddTo);
    return gathers(inner) || (compares && is_random(0) && is_random(1));
  });
}

/// The outcomes of a part, once its faults have been dealt with.
struct Counted {
  Outcomes outcomes;
  /// Of the runs that an observation drops, and the last observation to drop any.
  Integer dropped;
  Span observation;
  std::string sentence;
};

/// Takes the faults out of the outcomes. Gives the worst, other than being dropped.
std::optional<Fault> take_out_faults(const Graph& graph, Counted& counted) {
  std::optional<Fault> worst;
  for (const Outcomes::Row& row : counted.outcomes.rows) {
    if (!is_fault(row.value)) continue;
    const Fault& fault = graph.fault(row.value);
    if (fault.cause == Fault::Cause::Dropped) {
      counted.dropped += row.weight;
      if (fault.span.line >= counted.observation.line) counted.observation = fault.span;
    } else if (!worst || fault.cause > worst->cause) {
      worst = fault;
    }
  }
  std::erase_if(counted.outcomes.rows, [](const Outcomes::Row& row) { return is_fault(row.value); });
  return worst;
}

class Tabulator {
 public:
  Tabulator(Rewriting& rewriting, ir::Block& block)
      : rewriting_(rewriting), program_(rewriting.query.program), block_(block) {}

  void run() {
    while (replace_one()) rewriting_.budget.spend(300 * block_.instructions.size());
    for (ir::Instruction& instruction : block_.instructions) {
      for (ir::Block& inner : instruction.blocks) Tabulator(rewriting_, inner).run();
    }
  }

 private:
  bool uses(Reduction reduction) const { return rewriting_.options.uses(reduction); }

  bool replace_one() {
    const auto is_untried = [&](const ir::Instruction& instruction) {
      return !instruction.results.empty() && !tried_.contains(instruction.results[0]) &&
             (instruction.is(Distribution::Permutation) || compares_draws(program_, instruction));
    };
    const auto draws = [](const ir::Instruction& instruction) { return instruction.op == ir::Op::Draw; };
    const auto& instructions = block_.instructions;
    if (std::none_of(instructions.begin(), instructions.end(), draws) ||
        std::none_of(instructions.begin(), instructions.end(), is_untried)) {
      return false;
    }
    outline_.emplace(program_, block_);
    find_closed();
    for (std::uint32_t place = 0; place < outline_->size(); ++place) {
      const ir::Instruction& instruction = instructions[place];
      const bool is_deck = instruction.is(Distribution::Permutation);
      if (!is_closed_[place] || !(is_deck || gathers(instruction))) continue;
      if (!tried_.insert(instruction.results[0]).second) continue;
      if (is_deck ? replace_deck(place) : replace_dice(draws_under({place}), fewest_sorted_dice)) return true;
    }
    Places comparisons;
    for (std::uint32_t place = 0; place < outline_->size(); ++place) {
      if (is_closed_[place] && is_untried(instructions[place])) comparisons.push_back(place);
    }
    for (const std::uint32_t place : comparisons) tried_.insert(instructions[place].results[0]);
    return replace_dice(draws_under(comparisons), fewest_compared_dice);
  }

  /// Finds the instructions that do not observe, can be unfolded, and read only others of the kind.
  void find_closed() {
    const Outline& outline = *outline_;
    is_closed_.assign(outline.size(), false);
    is_all_closed_ = &block_ == &program_.body;
    for (std::uint32_t place = 0; place < outline.size(); ++place) {
      const ir::Instruction& instruction = outline[place];
      const bool unfolds = can_unfold(program_, instruction);
      is_all_closed_ = is_all_closed_ && unfolds;
      is_closed_[place] = unfolds && instruction.op != ir::Op::Fail && !holds(instruction, ir::Op::Observe) &&
                          reads_only(place, is_closed_);
    }
  }

  bool reads_only(std::uint32_t place, const std::vector<bool>& allowed) const {
    const auto inputs = outline_->inputs(place);
    return std::all_of(inputs.begin(), inputs.end(), [&](ir::Id input) {
      const auto source = outline_->definition(input);
      return source && allowed[*source];
    });
  }

  /// The ancestors that draw.
  Places draws_under(const Places& places) const {
    Places found = outline_->ancestors(places);
    std::erase_if(found, [&](std::uint32_t place) { return !holds((*outline_)[place], ir::Op::Draw); });
    return found;
  }

  /// These, and what is worked out from them alone.
  Places worked_out_from(const Places& draws) const {
    std::vector<bool> is_in(outline_->size());
    for (const std::uint32_t place : draws) is_in[place] = true;
    Places found;
    for (std::uint32_t place = 0; place < is_in.size(); ++place) {
      is_in[place] = is_in[place] || (is_closed_[place] && reads_only(place, is_in) &&
                                      !holds((*outline_)[place], ir::Op::Draw));
      if (is_in[place]) found.push_back(place);
    }
    return found;
  }

  /// The closed instructions that depend on this one.
  Places descendants(std::uint32_t first) const {
    std::vector<bool> is_apart(outline_->size(), true);
    Places found;
    for (std::uint32_t place = first; place < is_apart.size(); ++place) {
      is_apart[place] = place != first && (!is_closed_[place] || reads_only(place, is_apart));
      if (!is_apart[place]) found.push_back(place);
    }
    return found;
  }

  bool replace_dice(const Places& dice, std::size_t fewest) {
    const Outline& outline = *outline_;
    const auto is_same_die = [&](std::uint32_t place) {
      const ir::Instruction& first = outline[dice[0]];
      return outline[place].is(first.distribution) && outline[place].operands == first.operands &&
             !first.is(Distribution::Permutation);
    };
    if (dice.size() < fewest || !std::all_of(dice.begin(), dice.end(), is_same_die)) return false;
    return tried_pools_.insert(outline[dice[0]].results[0]).second && replace_pool(worked_out_from(dice));
  }

  bool replace_deck(std::uint32_t deck) {
    const Outline& outline = *outline_;
    const std::int64_t cards = program_.constant(outline[deck].operands[0])->small();
    const Places own = worked_out_from({deck});
    const auto compares = [&](std::uint32_t place) { return compares_draws(program_, outline[place]); };
    if (std::any_of(own.begin(), own.end(), compares) && replace_pool(own)) return true;
    if (!uses(Reduction::Decks)) return false;
    if (is_all_closed_) {
      Places all(outline.size());
      std::iota(all.begin(), all.end(), 0);
      if (auto counted = deal(outline.part(all, block_.yields), cards, true)) {
        replace_everything(all, *counted);
        return true;
      }
      if (is_exhausted_) return false;
    }
    const Places joint = worked_out_from(draws_under(descendants(deck)));
    for (const Places* places : {&joint, &own}) {
      const Part part = outline.part(*places);
      if (const auto counted = deal(part, cards, false)) {
        put_table(*places, part.outputs, *counted);
        return true;
      }
      if (is_exhausted_ || joint == own) break;
    }
    return false;
  }

  bool replace_pool(const Places& places) {
    if (!uses(Reduction::Pools)) return false;
    const Part part = outline_->part(places);
    Budget budget = rewriting_.budget.share(0.5);
    try {
      const auto counted = count_pool(part, budget);
      if (counted) put_table(places, part.outputs, *counted);
      return counted.has_value();
    } catch (const GaveUp&) {
      return false;
    }
  }

  std::optional<Counted> count_pool(const Part& part, Budget& budget) const {
    Graph outline(program_, budget);
    const Node root = unfold(program_, part, {.rounds = first_rounds}, outline).root;
    const auto is_cut_short = [&](Node node) {
      const Value* value = outline.value(node);
      return value != nullptr && is_fault(*value) && outline.fault(*value).cause == Fault::Cause::TooLong;
    };
    const Nodes cone = outline.cone(root);
    const auto pool =
        std::any_of(cone.begin(), cone.end(), is_cut_short) ? std::nullopt : find_pool(outline, root);
    if (!pool) return {};
    Graph graph(program_, budget);
    const Unfolded unfolded = unfold(program_, part, {true, most_pool_rounds, &pool->arrangement}, graph);
    if (!reads_only_pool(*pool, graph, unfolded)) return {};
    const bool by_repeats = uses(Reduction::Symmetry) && is_symmetric(*pool, graph, unfolded);
    if (pool->keeps_first_appearance && !by_repeats) return {};
    Counted counted{by_repeats ? count_by_repeats(*pool, graph, unfolded)
                               : count_by_faces(*pool, graph, unfolded)};
    counted.sentence = fmt::format(
        fmt::runtime(
            by_repeats
                ? "The {} {} are only compared with each other, so I counted their patterns of repeats."
                : "The order of the {} {} is never read, so I counted how many there are of each kind."),
        pool->arrangement.sources.size(), pool->is_hand ? "cards" : "draws");
    return take_out_faults(graph, counted) ? std::nullopt : std::optional(std::move(counted));
  }

  /// Unrolls the part's loops further and further, until no run is cut short.
  std::optional<Counted> deal(const Part& part, std::size_t cards, bool is_everything) {
    const bool for_mean = is_everything && rewriting_.query.statistic == ir::Statistic::Mean;
    Budget budget = rewriting_.budget.share(0.8);
    for (std::size_t rounds = first_rounds;; rounds *= 5) {
      Graph graph(program_, budget);
      Counted counted;
      is_exhausted_ = false;
      try {
        const Node root = unfold(program_, part, {true, rounds}, graph).root;
        is_exhausted_ = true;
        counted.outcomes = deal_lazily(graph, root, for_mean);
        is_exhausted_ = false;
      } catch (const GaveUp&) {
        return {};
      }
      counted.sentence = fmt::format(
          "I dealt each of the {} cards only when it was read, and did not tell apart those that the rest of "
          "the run "
          "treats alike.",
          cards);
      const auto fault = take_out_faults(graph, counted);
      if (!fault) return counted;
      if (is_everything && fault->cause == Fault::Cause::Mistake)
        throw ModelError(fault->message, fault->span);
      if (fault->cause != Fault::Cause::TooLong || rounds > cards) return {};
    }
  }

  /// Puts in their place a draw of one of the outcomes, from which the outputs are set.
  void put_table(const Places& places, const std::vector<ir::Id>& outputs, const Counted& counted) {
    const std::vector<Outcomes::Row>& rows = counted.outcomes.rows;
    ir::Block code;
    ir::Builder builder(program_, code, (*outline_)[places[0]].span);
    std::vector<Value> weights;
    for (const Outcomes::Row& row : rows) weights.push_back(Value::number(row.weight));
    const ir::Id number =
        builder.draw(Distribution::Categorical, {builder.constant(Value::list(std::move(weights)))});
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      std::vector<Value> column;
      for (const Outcomes::Row& row : rows) {
        const Value& value = row.value.items()[i];
        const bool gains = i == 0 && !row.gain.is_zero();
        column.push_back(gains ? apply(Builtin::Add, {value, Value::number(Rational(row.gain, row.weight))})
                               : value);
      }
      builder.apply(Builtin::Item, {builder.constant(Value::list(std::move(column))), number});
      code.instructions.back().results = {outputs[i]};
    }
    replace(block_, places, std::move(code.instructions));
    rewriting_.tell(counted.sentence);
  }

  void replace_everything(const Places& all, Counted& counted) {
    const auto observes = [](const ir::Instruction& instruction) {
      return holds(instruction, ir::Op::Observe);
    };
    const bool has_evidence = std::any_of(block_.instructions.begin(), block_.instructions.end(), observes);
    for (ir::Id& output : block_.yields) output = program_.add_variable();
    std::vector<Outcomes::Row>& rows = counted.outcomes.rows;
    if (rows.empty())
      rows.push_back({Value::tuple(std::vector(block_.yields.size(), Value::boolean(false))), 1});
    put_table(all, block_.yields, counted);
    if (!has_evidence) return;
    ir::Builder builder(program_, block_, counted.observation);
    const Rational kept = 1 - Rational(counted.dropped, counted.outcomes.total);
    builder.observe(builder.draw(Distribution::Flip, {builder.constant(Value::number(kept))}));
  }

  Rewriting& rewriting_;
  ir::Program& program_;
  ir::Block& block_;
  std::optional<Outline> outline_;
  /// By place.
  std::vector<bool> is_closed_;
  /// Whether the block is the whole program, and all of it can be unfolded.
  bool is_all_closed_ = false;
  /// Whether the last deal ran out of budget.
  bool is_exhausted_ = false;
  std::set<ir::Id> tried_;
  std::set<ir::Id> tried_pools_;
};

}  // namespace

void tabulate_decks_and_pools(Rewriting& rewriting) {
  Tabulator(rewriting, rewriting.query.program.body).run();
}

}  // namespace surely::exact::reduce
