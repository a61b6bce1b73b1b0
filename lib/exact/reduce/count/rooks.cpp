/// Rook polynomials. Each place in the deck has some cards that are a hit there. If any two places have the
/// same such cards or none in common, the ways to pick j hits are the coefficients of a product of small
/// polynomials, and inclusion and exclusion turns those into the chances of exactly k hits.

#include "exact/reduce/count/rooks.hpp"

#include <algorithm>
#include <functional>

#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {
namespace {

/// With fewer, the cards are of so few kinds that dealing them is as quick.
constexpr std::size_t fewest_boards = 3;

/// Places, and the cards that are a hit in each of them.
struct Board {
  std::int64_t places = 0;
  std::int64_t cards = 0;
};

/// Sorts the terms of a chain into boards.
class BoardFinder {
 public:
  BoardFinder(const Graph& graph, Builtin link)
      : graph_(graph), link_(link), is_read_(graph.sources().size()) {}

  /// False if the term does not fit.
  bool add(Node term) {
    const Cell& cell = graph_[term];
    if (cell.form == Form::Constant && link_ == Builtin::Add && graph_.value(term)->is_small()) {
      base = apply(Builtin::Add, {base, *graph_.value(term)});
      return true;
    }
    if (cell.form != Form::Lookup || !graph_.sources()[cell.source].is_card || is_read_[cell.source])
      return false;
    is_read_[cell.source] = true;
    const auto entries = graph_.table(cell.detail);
    graph_.budget().spend(5 * entries.size());
    if (!std::all_of(entries.begin(), entries.end(), std::mem_fn(&Value::is_small))) return false;
    // Under `and` and `or`, a hit settles the chain. In a sum, it is the larger value.
    const auto is_less = [](const Value& a, const Value& b) { return a.small() < b.small(); };
    const auto [least, most] = std::minmax_element(entries.begin(), entries.end(), is_less);
    if (link_ == Builtin::Add) base = apply(Builtin::Add, {base, *least});
    return least->small() < most->small() && least->small() == most->small() - 1 &&
           add_place(entries, (link_ == Builtin::And ? least : most)->small());
  }

  std::vector<Board> boards;
  std::int64_t places = 0;
  /// Of a sum with no hit.
  Value base = Value::integer(0);

  std::int64_t cards() const { return std::ssize(board_of_); }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  bool add_place(std::span<const Value> entries, std::int64_t hit) {
    board_of_.resize(entries.size(), none);
    std::optional<std::uint32_t> known;
    std::int64_t hits = 0;
    for (std::size_t card = 0; card < entries.size(); ++card) {
      if (entries[card].small() != hit) continue;
      if (known.value_or(board_of_[card]) != board_of_[card]) return false;
      known = board_of_[card];
      if (known == none) board_of_[card] = boards.size();
      ++hits;
    }
    Board& board = known == none ? boards.emplace_back(Board{0, hits}) : boards[*known];
    ++board.places;
    ++places;
    return board.cards == hits;
  }

  const Graph& graph_;
  const Builtin link_;
  /// By source, and by card.
  std::vector<bool> is_read_;
  std::vector<std::uint32_t> board_of_;
};

/// For each j, the ways to put a hit in j of the places.
std::vector<Integer> rook_numbers(const std::vector<Board>& boards, Budget& budget) {
  std::vector<Integer> numbers{1};
  numbers.reserve(boards.size() + 1);
  for (const Board& board : boards) {
    SmallVector<Integer> own{1};
    for (std::int64_t j = 0; j < std::min(board.places, board.cards); ++j)
      own.push_back(floor_divide(own.back() * ((board.places - j) * (board.cards - j)), j + 1));
    budget.spend(own.size() * numbers.size() * (10 + numbers[numbers.size() / 2].bits() / 64));
    numbers.resize(numbers.size() + own.size() - 1);
    for (std::size_t j = numbers.size(); j-- > 1;) {
      for (std::size_t here = 1; here < own.size() && here <= j; ++here)
        numbers[j].add_product(own[here], numbers[j - here]);
    }
  }
  return numbers;
}

}  // namespace

std::optional<Outcomes> count_by_rooks(Graph& graph, Node root) {
  const Node top = origin_of(graph, root);
  const Cell& chain = graph[top];
  const bool is_sum = chain.is(Builtin::Add);
  if (!(is_sum || chain.is(Builtin::And) || chain.is(Builtin::Or)) || !is_chain(graph, top)) return {};
  BoardFinder finder(graph, chain.builtin);
  const Nodes terms = chain_terms(graph, top);
  if (!std::all_of(terms.begin(), terms.end(), [&](Node term) { return finder.add(term); }) ||
      finder.boards.size() < fewest_boards) {
    return {};
  }
  // The deals with j chosen hits, and anything in the other places.
  std::vector<Integer> deals = rook_numbers(finder.boards, graph.budget());
  Outcomes outcomes{.total = 1};
  for (std::int64_t j = finder.places; j > 0; --j) {
    if (j < std::ssize(deals)) deals[j] *= outcomes.total;
    outcomes.total *= finder.cards() - j + 1;
  }
  deals[0] = outcomes.total;
  const auto add_row = [&](const Value& value, const Integer& weight) {
    if (!weight.is_zero()) outcomes.rows.push_back({value_given(graph, root, top, value), {weight}});
  };
  // Each pass leaves the deals with exactly one more number of hits: Horner's rule, at x - 1.
  for (std::size_t hits = 0; hits < (is_sum ? deals.size() : 1); ++hits) {
    graph.budget().spend((deals.size() - hits) * (10 + outcomes.total.bits() / 64));
    for (std::size_t j = deals.size() - 1; j > hits; --j) deals[j - 1] -= deals[j];
    add_row(is_sum ? apply(Builtin::Add, {finder.base, Value::integer(static_cast<std::int64_t>(hits))})
                   : Value::boolean(chain.is(Builtin::And)),
            deals[hits]);
  }
  if (!is_sum) add_row(Value::boolean(chain.is(Builtin::Or)), outcomes.total - deals[0]);
  return outcomes;
}

}  // namespace surely::exact::reduce
