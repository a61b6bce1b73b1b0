#include "exact/reduce/count/table.hpp"

#include <fmt/core.h>

#include "exact/reduce/count/clashes.hpp"
#include "exact/reduce/count/counts.hpp"
#include "exact/reduce/count/decks.hpp"
#include "exact/reduce/count/names.hpp"
#include "exact/reduce/count/pools.hpp"
#include "exact/reduce/count/rooks.hpp"
#include "exact/reduce/graph/gather.hpp"
#include "exact/reduce/graph/guess.hpp"
#include "exact/reduce/graph/regroup.hpp"

namespace surely::exact::reduce {
namespace {

/// How far to unroll a loop of random length at first.
constexpr std::size_t first_rounds = 12;

/// The worst fault that a run meets, other than being dropped.
std::optional<Fault> worst_fault(const Graph& graph, const Outcomes& outcomes) {
  std::optional<Fault> worst;
  for (const Outcomes::Row& row : outcomes.rows) {
    if (!is_fault(row.value)) continue;
    const Fault& fault = graph.fault(row.value);
    if (fault.cause > (worst ? worst->cause : Fault::Cause::Dropped)) worst = fault;
  }
  return worst;
}

void add_row(Table& table, const Outcomes::Row& row, Detail detail) {
  const auto add = [&](const std::vector<Value>& values) {
    table.weights.push_back(Value::number(row.mass.weight));
    for (std::size_t i = 0; i < values.size(); ++i) table.columns[i].push_back(values[i]);
  };
  std::vector<Value> values(row.value.items().begin(), row.value.items().end());
  if (detail == Detail::Distribution) return add(values);
  const Value first = values[0];
  const auto plus = [&](const Rational& more) {
    return more.is_zero() ? first : apply(Builtin::Add, {first, Value::number(more)});
  };
  const Rational mean(row.mass.gain, row.mass.weight);
  values[0] = plus(mean);
  if (detail == Detail::Mean) return add(values);
  // Two points with this mean and covariance.
  const Rational variance = Rational(row.mass.square, row.mass.weight) - mean * mean;
  values.emplace_back();
  for (const std::int64_t side : {-variance.sign(), variance.sign()}) {
    values.front() = plus(mean + side);
    values.back() = plus(mean + variance * side);
    add(values);
  }
}

std::optional<Table> tabulate(const Graph& graph, const Outcomes& outcomes, const Part& part, Detail detail,
                              std::string sentence) {
  if (worst_fault(graph, outcomes)) return {};
  Table table{.sentence = std::move(sentence)};
  table.columns.resize(part.outputs.size() + (detail == Detail::Variance ? 1 : 0));
  for (const Outcomes::Row& row : outcomes.rows) {
    if (!is_fault(row.value)) {
      add_row(table, row, detail);
      continue;
    }
    table.kept -= Rational(row.mass.weight, outcomes.total);
    const Span span = graph.fault(row.value).span;
    if (span.line >= table.observation.line) table.observation = span;
  }
  // With no run left, any row will do.
  if (table.weights.empty())
    add_row(table, {Value::tuple(std::vector(part.outputs.size(), Value::boolean(false))), {1}}, detail);
  return table;
}

struct Counted {
  Outcomes outcomes;
  std::string sentence;
};

/// By a formula for the whole of it, if one fits.
std::optional<Counted> count_at_once(Graph& graph, Node root, const Options& options) {
  if (auto outcomes = options.uses(Reduction::Decks) ? count_by_rooks(graph, root) : std::nullopt) {
    return Counted{std::move(*outcomes),
                   "Each place is only asked if it holds one of its own cards, so I counted the matches by "
                   "inclusion and exclusion."};
  }
  if (auto outcomes = options.uses(Reduction::Pools) ? count_by_clashes(graph, root) : std::nullopt) {
    return Counted{
        std::move(*outcomes),
        "It is only asked if any two draws clash, so I counted the ways to choose faces that do not."};
  }
  return {};
}

/// By guessing a value or by renaming faces, if either fits. The graph was unfolded in steps.
std::optional<Counted> count_by_shortcut(Graph& graph, Node root, Detail detail, const Options& options) {
  if (const auto guessed = options.uses(Reduction::Order) ? guess_late_values(graph, root) : std::nullopt) {
    Outcomes outcomes = deal_lazily(graph, guessed->root, detail);
    std::erase_if(outcomes.rows, [&](const Outcomes::Row& row) { return row.value == guessed->wrong; });
    outcomes.total = 0;
    for (const Outcomes::Row& row : outcomes.rows) outcomes.total += row.mass.weight;
    return Counted{std::move(outcomes),
                   "The draws are compared with a value that comes of them all, so I took each value that it "
                   "may have in turn."};
  }
  if (!options.uses(Reduction::Symmetry)) return {};
  root = gather_comparisons(graph, root);
  const auto names = find_names(graph, root);
  if (!names) return {};
  if (names->comparison == Comparison::Order) {
    return Counted{count_by_ranks(graph, root, *names, detail),
                   "Only the order of the cards is read, so I kept each one's rank among those dealt."};
  }
  return Counted{count_by_renaming(graph, root, *names, detail),
                 fmt::format("The {} values are only compared with each other, so I counted them in order of "
                             "first appearance.",
                             names->values.size())};
}

std::optional<Table> count_arranged(const ir::Program& program, const Part& part, const Pool& pool,
                                    Detail detail, const Options& options, Budget& budget) {
  Graph graph(program, budget);
  const Unfolded unfolded =
      unfold(program, part, {true, pool.arrangement.sources.size() + first_rounds, &pool.arrangement}, graph);
  if (!reads_only_pool(pool, graph, unfolded)) return {};
  const std::string them =
      fmt::format("{} {}", pool.arrangement.sources.size(), pool.is_hand ? "cards" : "draws");
  if (options.uses(Reduction::Symmetry) && is_symmetric(pool, graph, unfolded)) {
    return tabulate(
        graph, count_by_repeats(pool, graph, unfolded, detail), part, detail,
        fmt::format("The {} are only compared with each other, so I counted their patterns of repeats.",
                    them));
  }
  if (pool.keeps_first_appearance) return {};
  return tabulate(graph, count_by_faces(pool, graph, unfolded, detail), part, detail,
                  fmt::format("The order of the {} is never read, so I counted them face by face.", them));
}

std::optional<Table> count_within(const ir::Program& program, const Part& part, Detail detail,
                                  const Options& options, Budget& budget) {
  Graph graph(program, budget);
  const Node root = unfold(program, part, {.rounds = first_rounds}, graph).root;
  // What a loop does beyond the part that was unrolled is not known to be symmetric.
  for (const Node node : graph.cone(root)) {
    const Value* value = graph.value(node);
    if (value != nullptr && is_fault(*value) && graph.fault(*value).cause == Fault::Cause::TooLong) return {};
  }
  if (const auto counted = count_at_once(graph, root, options))
    return tabulate(graph, counted->outcomes, part, detail, counted->sentence);
  if (options.uses(Reduction::Pools)) {
    const auto blocks = find_blocks(graph, root);
    if (const auto pool = blocks && blocks->is_tally ? std::nullopt : find_pool(graph, root))
      return count_arranged(program, part, *pool, detail, options, budget);
    if (const auto outcomes = blocks ? count_by_counts(graph, root, *blocks, detail) : std::nullopt) {
      return tabulate(graph, *outcomes, part, detail,
                      "Only how often each face comes up is read, so I counted those one after another.");
    }
  }
  const auto is_card = [](const Source& source) { return source.is_card; };
  if (std::any_of(graph.sources().begin(), graph.sources().end(), is_card)) return {};
  // A tally forgets the order of the draws, which names would keep.
  const auto tallies = [](const ir::Instruction* instruction) {
    return any_within(*instruction, [](const ir::Instruction& inner) { return inner.is(Builtin::SetItem); });
  };
  if (std::any_of(part.instructions.begin(), part.instructions.end(), tallies)) return {};
  Graph steps(program, budget);
  const auto counted =
      count_by_shortcut(steps, unfold(program, part, {true, first_rounds}, steps).root, detail, options);
  return counted ? tabulate(steps, counted->outcomes, part, detail, counted->sentence) : std::nullopt;
}

Counted count_deal(Graph& graph, Node root, std::size_t cards, Detail detail, const Options& options) {
  if (auto counted = count_at_once(graph, root, options)) return std::move(*counted);
  if (auto counted = count_by_shortcut(graph, root, detail, options)) return std::move(*counted);
  return {deal_lazily(graph, regroup_cards(graph, root), detail),
          cards == 0
              ? "I made one die of the draws that go into each value."
              : fmt::format("I dealt each of the {} cards only when it was read, and did not tell apart "
                            "those that the rest of the run treats alike.",
                            cards)};
}

}  // namespace

std::optional<Table> count_pool(const ir::Program& program, const Part& part, Detail detail,
                                const Options& options, Budget& budget) {
  Budget share = budget.share(0.6);
  try {
    return count_within(program, part, detail, options, share);
  } catch (const GaveUp&) {
    return {};
  }
}

Deal deal_part(const ir::Program& program, const Part& part, std::size_t cards, Detail detail,
               const Options& options, Budget& budget) {
  Budget share = budget.share(0.8);
  // The loops are unrolled further and further, until no run is cut short.
  for (std::size_t rounds = first_rounds;; rounds *= 5) {
    Graph graph(program, share);
    std::optional<Node> root;
    Counted counted;
    try {
      root = unfold(program, part, {true, rounds}, graph).root;
      counted = count_deal(graph, *root, cards, detail, options);
    } catch (const GaveUp&) {
      return {.is_too_large = root.has_value()};
    }
    const auto fault = worst_fault(graph, counted.outcomes);
    if (fault && fault->cause == Fault::Cause::Mistake && fault->span) return {.mistake = fault};
    if (fault && fault->cause == Fault::Cause::TooLong && rounds <= cards) continue;
    return {tabulate(graph, counted.outcomes, part, detail, counted.sentence)};
  }
}

}  // namespace surely::exact::reduce
