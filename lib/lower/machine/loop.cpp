#include "lower/machine/loop.hpp"

#include <algorithm>

#include "lower/machine/carried.hpp"
#include "lower/machine/heap.hpp"

namespace surely::lower {
namespace {

constexpr std::size_t most_guards = 1'000;
/// A constant loop that tests nothing new for this long is left to the engines, which find that it never
/// ends.
constexpr int most_constant_stalls = 1'000;

/// A longer loop is unrolled only if its steps differ.
constexpr std::int64_t most_plain_steps = 250;
/// A loop that is still constant after this many steps is taken to stay so.
constexpr std::int64_t most_hopeful_steps = 200'000;

struct TooLong {
  const Repetition* loop;
  /// Whether it could have been unrolled, and fills a list.
  bool streams = false;
};

bool is_long(const Repetition& loop) {
  return loop.count.is_small() && loop.count.small() > most_plain_steps;
}

/// Watches a loop being unrolled, and says when to stop.
class Unrolling {
 public:
  Unrolling(Machine& machine, const Repetition& loop)
      : machine_(machine),
        loop_(loop),
        progress_(machine),
        count_(machine.ir.count),
        guards_(machine.guards.size()),
        first_id_(machine.ir.program.size()),
        appends_(machine.appends) {}

  bool streams() const { return is_plain_ && machine_.appends != appends_; }

  bool is_too_long(std::int64_t steps) {
    if (machine_.chooser != nullptr) return false;
    const std::size_t emitted = machine_.ir.count - count_;
    const bool may_exit = machine_.guards.size() > guards_;
    if (may_exit && machine_.guards.size() > most_guards) return true;
    if (loop_.count.is(Kind::None)) {
      const int stalls = progress_.end_step(machine_);
      if (may_exit && (++exits_ > most_unrolled_exits || machine_.unbounded.contains(site_of(loop_.span))))
        return true;
      return emitted > most_unrolled_instructions || stalls >= (emitted > 0 ? 1 : most_constant_stalls);
    }
    const std::int64_t count = loop_.count.small();
    if (steps == most_hopeful_steps && loop_.takes_all_steps && emitted == 0 &&
        std::cmp_greater(count, machine_.settings.most_steps))
      machine_.spend(count);
    is_plain_ = is_plain_ && !may_exit && !machine_.suspects.hidden_constant;
    if (may_exit && count - steps > most_unrolled_exits) return true;
    if (is_plain_ && has_plain_steps(steps)) return true;
    const double expected =
        static_cast<double>(emitted) / static_cast<double>(steps) * static_cast<double>(count);
    return count > 4 && steps < count && expected > most_unrolled_instructions;
  }

 private:
  /// Whether the first steps show that unrolling gains nothing: they make discrete draws, keep no books in
  /// constants or collections but to append to a list, and read the same variables from before the loop.
  bool has_plain_steps(std::int64_t steps) {
    const auto& code = machine_.ir.block().instructions;
    std::set<ir::Id> reads;
    bool draws = false;
    const auto notice = [&](const ir::Instruction& instruction) {
      draws = draws || instruction.op == ir::Op::Draw;
      if (instruction.op == ir::Op::Draw && is_continuous(instruction.distribution)) is_plain_ = false;
      const auto read = [&](const ir::Ids& ids) {
        for (const ir::Id id : ids) {
          if (ir::index(id) < first_id_ && machine_.ir.program.constant(id) == nullptr) reads.insert(id);
        }
      };
      read(instruction.operands);
      for (const ir::Block& block : instruction.blocks) read(block.yields);
    };
    for (std::size_t i = std::exchange(step_start_, code.size()); steps > 1 && i < code.size(); ++i) {
      notice(code[i]);
      for (const ir::Block& block : code[i].blocks) ir::for_each_instruction(block, notice);
    }
    if (steps > 2 && (!draws || reads != reads_ || machine_.bookkeeping != bookkeeping_)) is_plain_ = false;
    reads_ = std::move(reads);
    bookkeeping_ = machine_.bookkeeping;
    return steps == 4 && is_plain_;
  }

  Machine& machine_;
  const Repetition& loop_;
  Progress progress_;
  std::size_t count_, guards_, first_id_, step_start_ = 0;
  std::set<ir::Id> reads_;
  std::uint64_t appends_, bookkeeping_ = 0;
  bool is_plain_ = is_long(loop_);
  std::int64_t exits_ = 0;
};

/// An Attempt saves starting over, but costs a copy of each collection that the loop changes.
bool is_worth_an_attempt(const Machine& machine, const Repetition& loop) {
  constexpr std::uint64_t most_copied = 4'000'000;
  if (machine.chooser != nullptr) return false;
  return ((loop.count.is(Kind::None) || is_long(loop)) && machine.copied < most_copied) ||
         machine.suspects.too_long.contains(site_of(loop.span));
}

void unroll(Machine& machine, const Repetition& loop) {
  Unrolling unrolling(machine, loop);
  const Override start(machine.loop_start, is_long(loop) ? machine.store.size() : machine.loop_start);
  for (std::int64_t i = 0; loop.count.is(Kind::None) || i < loop.count.small(); ++i) {
    machine.ir.span = loop.span;
    machine.spend(1);
    const Value step = Value::integer(i);
    const Value goes_on = loop.test ? loop.test(step) : Value::boolean(true);
    if (is_false(goes_on)) return;
    if (is_random(goes_on) && loop.is_flat) {
      branch(machine, goes_on, [&] { loop.body(step); });
    } else {
      if (is_random(goes_on)) guard(machine, goes_on);
      loop.body(step);
    }
    if (!proceed(machine)) return;
    if (unrolling.is_too_long(i + 1)) throw TooLong{&loop, unrolling.streams()};
  }
}

/// The body of a Loop or a Forever, once its carried variables have settled.
struct SettledBody {
  ir::Block block;
  Flows flows = 0;
  /// The cells that are valid at the end of every step.
  std::vector<Cell> assigned;
};

/// Lowers `body`, which gives what to yield before the carried variables, until `carried` covers its changes.
SettledBody settle(Machine& machine, Carried& carried, Cell mark, const ir::Facts& step_facts,
                   const std::function<Value(const Value& step)>& body) {
  while (true) {
    Attempt attempt(machine);
    const std::size_t count = machine.ir.count;
    const ir::Id step = machine.ir.variable(step_facts);
    machine.ir.open();
    machine.loops.emplace_back(mark, random_value(step));
    ir::Ids parameters = carried.install_fresh();
    leave(machine, Flow::Normal);
    const Value first_yield = body(random_value(step));
    const std::vector<Cell> changed = attempt.changed();
    std::vector<Cell> outer(changed.begin(), std::lower_bound(changed.begin(), changed.end(), mark));
    if (carried.absorb(outer)) {
      attempt.abandon();
      carried.absorb();
      continue;
    }
    ir::Ids yields = carried.extract();
    parameters.insert(parameters.begin(), step);
    yields.insert(yields.begin(), emit(machine, first_yield));
    SettledBody settled{machine.ir.close(), machine.flows};
    settled.block.parameters = std::move(parameters);
    settled.block.yields = std::move(yields);
    for (const Cell cell : outer) {
      if (is_true(machine.store[cell].valid)) settled.assigned.push_back(cell);
    }
    const std::size_t emitted = machine.ir.count - count;
    attempt.abandon();
    machine.ir.count += emitted;
    return settled;
  }
}

/// Emits the instruction around a settled body, with the carried variables as its last operands.
void emit_loop(Machine& machine, ir::Instruction instruction, const Carried& carried, SettledBody& body,
               bool runs_at_least_once) {
  const ir::Ids first = carried.extract();
  instruction.operands.insert(instruction.operands.end(), first.begin(), first.end());
  instruction.blocks.push_back(std::move(body.block));
  instruction.results = carried.install_fresh();
  machine.ir.add(std::move(instruction));
  if (!runs_at_least_once) return;
  for (const Cell cell : body.assigned) machine.store.edit(cell).valid = Value::boolean(true);
}

ir::Facts steps_below(double count) { return ir::integers({0, std::max(count - 1, 0.0)}); }

void roll(Machine& machine, const Repetition& loop, bool streams) {
  const Value starts = loop.test ? loop.test(Value::integer(0)) : Value::boolean(true);
  if (is_false(starts)) return;
  if (is_random(starts)) guard(machine, starts);

  const ir::Id count = emit(machine, loop.count);
  const bool is_counted = !loop.count.is(Kind::None);
  const ir::Interval counts = is_counted ? machine.ir.facts(count).range : ir::Interval{.low = 1};
  const Horizon horizon = machine.horizon(true);
  Carried carried(machine, horizon);
  bool test_may_fail = false;
  SettledBody body = settle(machine, carried, horizon.mark, steps_below(counts.high), [&](const Value& step) {
    const Cell goes_on = machine.store.temporary(Value::boolean(false));
    contain_failure(machine, [&] {
      loop.body(step);
      if (!proceed(machine)) return;
      Value holds = Value::boolean(true);
      if (loop.test)
        holds = loop.test(random_value(emit_apply(machine, Builtin::Add, {{step, Value::integer(1)}})));
      test_may_fail = !is_true(holds);
      machine.store.set(goes_on, holds);
    });
    return machine.store[goes_on].value;
  });
  emit_loop(machine, {.op = ir::Op::Loop, .span = loop.span, .operands = {count}}, carried, body,
            counts.low >= 1);
  for (const ir::Id result : machine.ir.block().instructions.back().results) {
    if (streams && machine.ir.facts(result).kinds.has(Kind::List)) machine.streams.insert(result);
  }

  Flows flows = body.flows & ~only(Flow::Normal);
  if (is_counted || test_may_fail || flows == 0) flows |= only(Flow::Normal);
  set_flows(machine, flows);
}

}  // namespace

void repeat(Machine& machine, const Repetition& loop) {
  bool streams = false;
  if (loop.count.is(Kind::None) || loop.count.is_small()) {
    std::optional<Attempt> attempt;
    if (is_worth_an_attempt(machine, loop)) attempt.emplace(machine);
    try {
      return contain(machine, [&] { unroll(machine, loop); });
    } catch (const TooLong& too_long) {
      if (too_long.loop != &loop) throw;
      streams = too_long.streams;
    }
    if (!attempt) {
      machine.suspects.too_long.insert(site_of(loop.span));
      throw StartOver{};
    }
    attempt->abandon();
    machine.unbounded.insert(site_of(loop.span));
  }
  contain(machine, [&] { roll(machine, loop, streams); });
}

void repeat_forever(Machine& machine, const Action& body) {
  const Span span = machine.ir.span;
  const Horizon horizon = machine.horizon(true);
  Carried carried(machine, horizon);
  SettledBody settled =
      settle(machine, carried, horizon.mark, steps_below(ir::Interval().high), [&](const Value&) {
        contain_failure(machine, body);
        return Value::boolean(true);
      });
  // A Forever has no step of its own, so the step, which only the identities of objects read, is carried.
  ir::Block& block = settled.block;
  const ir::Id step = block.parameters.front();
  block.yields.front() = machine.ir.variable(machine.ir.facts(step));
  block.instructions.push_back({.builtin = Builtin::Add,
                                .span = span,
                                .operands = {step, machine.ir.constant(Value::integer(1))},
                                .results = {block.yields.front()}});
  emit_loop(machine,
            {.op = ir::Op::Forever, .span = span, .operands = {machine.ir.constant(Value::integer(0))}},
            carried, settled, true);
  auto& results = machine.ir.block().instructions.back().results;
  results.insert(results.begin(), machine.ir.variable(machine.ir.facts(step)));
  leave(machine, Flow::Normal);
}

}  // namespace surely::lower
