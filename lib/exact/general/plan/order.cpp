/// The elimination order. Code that draws nothing cannot add rows, so it runs as soon as it can. That leaves
/// the order of the draws, which is the best of the written order, the order in which results need them, and
/// a local search from there, judged by the sizes of the tables that each might make.

#include <numeric>

#include "exact/general/plan/demand.hpp"

namespace surely::exact::general {
namespace {

using Order = std::vector<std::uint32_t>;

struct BlockTraits {
  bool draws = false;
  bool observes = false;
  bool fails = false;
  bool hangs = false;

  void add(const Story& story, const ir::Instruction& instruction) {
    const ir::Op op = instruction.op;
    const bool calls = op == ir::Op::Recursion || op == ir::Op::Call;
    draws |= op == ir::Op::Draw || calls;
    observes |= op == ir::Op::Observe || op == ir::Op::Weigh || calls;
    hangs |= story.is_unbounded(instruction) || calls;
    fails |= op != ir::Op::Observe && op != ir::Op::Loop && has_own_effect(story, instruction);
    for (const ir::Block& block : instruction.blocks) {
      for (const ir::Instruction& inner : block.instructions) add(story, inner);
    }
  }
};

/// A list of numbers for each node, all in one array.
class Lists {
 public:
  Lists() = default;
  /// Each pair is a node and a number for its list, which keeps their order.
  Lists(std::size_t nodes, const std::vector<std::pair<std::uint32_t, std::uint32_t>>& pairs)
      : starts_(nodes + 2), numbers_(pairs.size()) {
    for (const auto& [node, number] : pairs) ++starts_[node + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const auto& [node, number] : pairs) numbers_[starts_[node + 1]++] = number;
  }

  std::span<const std::uint32_t> operator[](std::uint32_t node) const {
    return {numbers_.data() + starts_[node], numbers_.data() + starts_[node + 1]};
  }

 private:
  Order starts_, numbers_;
};

/// Which instructions of a block must come before which. Nodes past the instructions only gather edges.
class Precedence {
 public:
  /// Unless `strict`, an observation may move above code that might fail, which then runs on fewer rows.
  /// `scratch` has room for each variable, and may hold anything.
  Precedence(const Story& story, const ir::Block& block, bool strict, Order& scratch)
      : count_(block.instructions.size()), places_(scratch) {
    nodes_.resize(count_);
    values_.reserve(count_);
    for (auto* pairs : {&links_, &readings_, &writings_}) pairs->reserve(2 * count_);
    std::optional<std::uint32_t> observations, failures, hang;
    for (std::uint32_t i = 0; i < count_; ++i) {
      const ir::Instruction& instruction = block.instructions[i];
      story.for_each_read(instruction, [&](ir::Id id) { add_read(story, i, id); });
      for (const ir::Id id : instruction.results) {
        writings_.emplace_back(i, values_.size());
        add_value(story, id).writer = i;
      }
      if (instruction.op == ir::Op::Apply && !has_own_effect(story, instruction)) continue;
      BlockTraits traits;
      traits.add(story, instruction);
      nodes_[i].draws = traits.draws;
      if (traits.draws) draws.push_back(i);
      if (traits.fails || traits.hangs) link(observations, i);
      if (strict && (traits.observes || traits.hangs)) link(failures, i);
      if (traits.fails || traits.hangs || traits.observes) link(hang, i);
      if (traits.observes) {
        observers.push_back(i);
        observations = gather(observations, i);
      }
      if (traits.fails) failures = gather(failures, i);
      if (traits.hangs) hang = i;
    }
    constrains_failures = observations && failures;
    reads_ = Lists(size(), std::exchange(readings_, {}));
    writes_ = Lists(size(), std::exchange(writings_, {}));
    after_ = Lists(size(), links_);
    for (auto& [from, to] : links_) std::swap(from, to);
    before_ = Lists(size(), std::exchange(links_, {}));
    for (const ir::Id id : block.yields) {
      if (has_value(id)) ++values_[places_[index(id)]].readers;
    }
  }

  struct Schedule {
    Order instructions;
    /// An estimate of the rows that it makes in all, and the most variables that it keeps at a draw.
    double cost = 0;
    std::size_t width = 0;
  };

  /// Runs each of `goals` in turn, after what it needs. Every draw must be among them or needed by them.
  const Schedule& schedule(const Order& goals) {
    schedule_.instructions.clear();
    schedule_.instructions.reserve(count_);
    schedule_.cost = 0;
    schedule_.width = live_ = 0;
    live_bits_ = 0;
    for (Datum& value : values_) {
      value.readers_left = value.readers;
      if (!value.writer) change_live(value, 1);
    }
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) nodes_[i].waiting = static_cast<int>(before_[i].size());
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].waiting == 0 && !nodes_[i].draws) run(i);
    }
    for (const std::uint32_t goal : goals) reach(goal);
    return schedule_;
  }

  std::size_t size() const { return nodes_.size(); }
  bool is_draw(std::uint32_t node) const { return nodes_[node].draws; }
  /// The instructions that nothing waits for.
  Order sinks() const {
    Order found;
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
      if (after_[i].empty()) found.push_back(i);
    }
    return found;
  }

  Order draws;
  Order observers;
  bool constrains_failures = false;

 private:
  struct Node {
    bool draws = false;
    /// How many of those before it have yet to run; -1 once it has run itself.
    int waiting = 0;
  };
  struct Datum {
    ir::Id id{};
    double bits = 0;
    std::optional<std::uint32_t> writer;
    int readers = 0;
    int readers_left = 0;
  };

  bool has_value(ir::Id id) const {
    return places_[index(id)] < values_.size() && values_[places_[index(id)]].id == id;
  }

  Datum& add_value(const Story& story, ir::Id id) {
    places_[index(id)] = values_.size();
    return values_.emplace_back(Datum{id, std::min(story[id].bits, 12.0)});
  }

  void add_read(const Story& story, std::uint32_t node, ir::Id id) {
    if (!has_value(id)) add_value(story, id);
    const std::uint32_t value = places_[index(id)];
    ++values_[value].readers;
    readings_.emplace_back(node, value);
    link(values_[value].writer, node);
  }

  void link(std::optional<std::uint32_t> from, std::uint32_t to) {
    if (from) links_.emplace_back(*from, to);
  }

  std::uint32_t gather(std::optional<std::uint32_t> earlier, std::uint32_t node) {
    if (!earlier) return node;
    const std::uint32_t both = nodes_.size();
    nodes_.emplace_back();
    link(earlier, both);
    link(node, both);
    return both;
  }

  void change_live(const Datum& value, int change) {
    live_bits_ += change * value.bits;
    live_ += change;
  }

  void reach(std::uint32_t goal) {
    for (path_.assign(1, goal); !path_.empty();) {
      const Node& node = nodes_[path_.back()];
      if (node.waiting > 0) {
        const auto before = before_[path_.back()];
        path_.insert(path_.end(), before.rbegin(), before.rend());
        continue;
      }
      if (node.waiting == 0) run(path_.back());
      path_.pop_back();
    }
  }

  /// Runs a node, and then all that draws nothing and has become ready.
  void run(std::uint32_t first) {
    for (ready_.assign(1, first); !ready_.empty();) {
      const std::uint32_t number = ready_.back();
      ready_.pop_back();
      Node& node = nodes_[number];
      node.waiting = -1;
      if (number < count_) schedule_.instructions.push_back(number);
      for (const std::uint32_t value : writes_[number]) {
        if (values_[value].readers > 0) change_live(values_[value], 1);
      }
      if (node.draws) {
        schedule_.cost += std::exp2(std::min(live_bits_, 900.0)) + std::max(0.0, live_bits_ - 900) * 0x1p900;
        schedule_.width = std::max(schedule_.width, live_);
      }
      for (const std::uint32_t value : reads_[number]) {
        if (--values_[value].readers_left == 0) change_live(values_[value], -1);
      }
      for (const std::uint32_t next : after_[number]) {
        if (--nodes_[next].waiting == 0 && !nodes_[next].draws) ready_.push_back(next);
      }
    }
  }

  std::uint32_t count_;
  /// By index of id: its place in `values_`, if it has one.
  Order& places_;
  std::vector<Node> nodes_;
  /// By node: other nodes, and values. The pairs are only for making them.
  Lists before_, after_, reads_, writes_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> links_, readings_, writings_;
  std::vector<Datum> values_;
  Schedule schedule_;
  Order path_, ready_;
  double live_bits_ = 0;
  std::size_t live_ = 0;
};

using Schedule = Precedence::Schedule;

/// Moves one draw at a time to another place, and keeps the moves that do no harm. It spends a fraction of
/// what the best order so far is expected to cost.
void improve(Precedence& graph, Schedule& best, Budget& budget) {
  constexpr double most_work = 4e7;
  constexpr double work_per_row = 3;
  const std::size_t work = 25 * graph.size();
  std::uint64_t state = 1;
  const auto pick = [&] {
    state = state * 6364136223846793005 + 1442695040888963407;
    return static_cast<std::ptrdiff_t>((state >> 33) % graph.draws.size());
  };
  Order goals;
  double spent = 0;
  for (std::size_t failures = 0; failures < 30 * graph.draws.size(); ++failures) {
    spent += static_cast<double>(work);
    if (best.width <= 4 || spent > std::min(most_work, best.cost * work_per_row)) return;
    budget.spend(work);
    goals = best.instructions;
    std::erase_if(goals, [&](std::uint32_t node) { return !graph.is_draw(node); });
    const auto from = goals.begin() + pick();
    const std::uint32_t moved = *from;
    goals.erase(from);
    goals.insert(goals.begin() + pick(), moved);
    const Schedule& tried = graph.schedule(goals);
    if (tried.cost < 0.99 * best.cost) failures = 0;
    if (tried.cost <= best.cost) best = tried;
  }
}

Schedule best_schedule(Precedence& graph, Budget& budget) {
  Schedule best = graph.schedule(graph.draws);
  const Order sinks = graph.sinks();
  for (Order goals : {Order(), graph.observers}) {
    goals.insert(goals.end(), sinks.begin(), sinks.end());
    if (const Schedule& on_demand = graph.schedule(goals); on_demand.cost < best.cost) best = on_demand;
  }
  improve(graph, best, budget);
  return best;
}

/// Between two draws, the written order stays.
void follow_schedule(ir::Block& block, const Precedence& graph, Order order) {
  for (auto start = order.begin(); start != order.end();) {
    const auto end =
        std::find_if(start, order.end(), [&](std::uint32_t node) { return graph.is_draw(node); });
    std::sort(start, end);
    start = end == order.end() ? end : end + 1;
  }
  if (std::is_sorted(order.begin(), order.end())) return;
  std::vector<ir::Instruction> ordered;
  ordered.reserve(order.size());
  for (const std::uint32_t i : order) ordered.push_back(std::move(block.instructions[i]));
  block.instructions = std::move(ordered);
}

/// Returns whether the written order of some block's draws is worth improving or, with `search`, was
/// improved.
bool order_block(const Story& story, ir::Block& block, bool search, Order& scratch, Budget& budget) {
  constexpr double costly = 1e4;
  bool found = false;
  bool has_effects = false;
  for (ir::Instruction& instruction : block.instructions) {
    for (ir::Block& inner : instruction.blocks) found |= order_block(story, inner, search, scratch, budget);
    has_effects |= instruction.op != ir::Op::Apply;
  }
  if (!has_effects || block.instructions.size() < 3) return found;
  budget.spend(200 * block.instructions.size());
  Precedence strict(story, block, true, scratch);
  Schedule best = strict.schedule(strict.draws);
  const double written = best.cost;
  const bool is_doubtful = strict.draws.size() > 2 && best.width > 2 && written > costly;
  if (search && is_doubtful) {
    if (Schedule other = best_schedule(strict, budget); 2 * other.cost < best.cost) best = std::move(other);
    if (best.cost > 10 * costly && strict.constrains_failures) {
      Precedence relaxed(story, block, false, scratch);
      if (Schedule other = best_schedule(relaxed, budget); 8 * other.cost < best.cost)
        best = std::move(other);
    }
  }
  follow_schedule(block, strict, std::move(best.instructions));
  return found || (search ? best.cost < written : is_doubtful);
}

}  // namespace

bool hoist_pure_code(Story& story, Budget& budget) {
  Order scratch(story.variables.size());
  return order_block(story, story.program.body, false, scratch, budget);
}

bool reorder_draws(Story& story, Budget& budget) {
  Order scratch(story.variables.size());
  return order_block(story, story.program.body, true, scratch, budget);
}

}  // namespace surely::exact::general
