/// Liveness, by one backward pass over each block.

#include <algorithm>
#include <map>
#include <set>

#include "sample/machine/plan.hpp"

namespace surely::sample {
namespace {

/// The registers that later steps read, each with the side of an If to which all those reads keep, or 0.
using Live = std::map<Register, std::uint32_t>;

class Tracer {
 public:
  explicit Tracer(Plan& plan) : plan_(plan) {}

  /// Turns what is live after the block into what is live before it. Registers below `first_owned` are
  /// borrowed, so they are never released or moved from.
  void trace(std::vector<Step>& steps, Live& live, Register first_owned) {
    std::vector<Step> kept;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      if (!open(*step, live)) continue;
      for (const Register result : step->results) {
        if (result != no_register && live.erase(result) == 0) step->releases.push_back(result);
      }
      trace_uses(*step, live, first_owned);
      measure(live);
      if (!step->run && step->uses.size() <= 3) abridge(*step);
      kept.push_back(std::move(*step));
    }
    steps.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
  }

  Live live_set(const std::vector<Register>& registers) const {
    Live live;
    for (const Register column : registers) {
      if (!is_constant(column)) live[column] = 0;
    }
    return live;
  }

 private:
  bool is_constant(Register column) const { return plan_.registers[column].constant != nullptr; }

  /// Completes the uses and results of a step that depend on what follows. False if it is not needed.
  bool open(Step& step, const Live& live) {
    switch (step.role) {
      case Step::Role::Harmless:
      case Step::Role::Careful:
        return std::any_of(step.results.begin(), step.results.end(),
                           [&](Register result) { return live.contains(result); });
      case Step::Role::Where: return open_where(step, live);
      case Step::Role::Loop: open_loop(step, live); return true;
      case Step::Role::Drop:
        for (const auto& entry : live) step.parameters.push_back(entry.first);
        return true;
      default: return true;
    }
  }

  bool open_where(Step& step, const Live& live) {
    for (auto entry = live.lower_bound(step.first_inner); entry != live.lower_bound(step.end_inner);
         ++entry) {
      step.results.push_back(entry->first);
    }
    Live inner = live_set(step.results);
    trace(step.body, inner, step.harmless_cost ? step.first_inner : 0);
    if (step.harmless_cost) step.harmless_cost = harmless_cost(step.body);
    for (const auto& entry : inner) step.uses.push_back({entry.first, step.side});
    return !step.body.empty();
  }

  void open_loop(Step& step, const Live& live) {
    for (std::size_t i = 0; i < step.parameters.size(); ++i) {
      if (!live.contains(step.results[i])) step.results[i] = no_register;
    }
    Live inner = live_set(step.yields);
    trace(step.body, inner, step.first_inner);
    for (const auto& entry : inner) {
      if (entry.first < step.first_inner) step.uses.push_back({entry.first});
    }
  }

  void trace_uses(Step& step, Live& live, Register first_owned) const {
    std::map<Register, int> times;
    for (const Use& use : step.uses) ++times[use.column];
    for (Use& use : step.uses) {
      const auto later = live.find(use.column);
      const bool is_spared = later == live.end() || (use.side != 0 && later->second == (use.side ^ 1));
      use.is_last = is_spared && use.column >= first_owned && times[use.column] == 1;
    }
    for (const Use& use : step.uses) {
      if (is_constant(use.column)) continue;
      const auto [entry, is_new] = live.try_emplace(use.column, use.side);
      if (is_new && use.column >= first_owned) step.releases.push_back(use.column);
      if (entry->second != use.side) entry->second = 0;
    }
  }

  void abridge(Step& step) const {
    Brief& brief = step.brief;
    brief = {static_cast<std::uint8_t>(step.uses.size()), 0,        step.operation, step.lane,
             plan_.registers[step.results[0]].lane,       step.cost};
    brief.result = step.results[0];
    for (std::size_t i = 0; i < brief.operands.size(); ++i)
      brief.operands[i] = step.uses[std::min(i, step.uses.size() - 1)].column;
    for (const Register column : step.releases) {
      if (brief.overwritten == no_register && works_in_place(step.operation) &&
          plan_.registers[column].lane == brief.out) {
        brief.overwritten = column;
      } else {
        brief.released |= 1 << (std::ranges::find(brief.operands, column) - brief.operands.begin());
      }
    }
  }

  void measure(const Live& live) {
    // Now and then is enough, and keeps the pass linear.
    if (++unmeasured_ * 4 < live.size()) return;
    unmeasured_ = 0;
    std::size_t bytes = 0;
    for (const auto& entry : live) bytes += width(plan_.registers[entry.first].lane);
    plan_.bytes_per_lane = std::max(plan_.bytes_per_lane, bytes);
  }

  Plan& plan_;
  std::size_t unmeasured_ = 0;
};

void list_written(const std::vector<Step>& steps, std::set<Register>& written) {
  for (const Step& step : steps) {
    list_written(step.body, written);
    written.insert(step.results.begin(), step.results.end());
    if (step.role == Step::Role::Loop) written.insert(step.parameters.begin(), step.parameters.end());
  }
}

/// Tells each call which columns to put aside: all that the procedure writes.
void list_frames(std::vector<Step>& steps, const std::set<Register>& written) {
  for (Step& step : steps) {
    list_frames(step.body, written);
    if (step.role != Step::Role::Call) continue;
    step.parameters.assign(written.lower_bound(step.first_inner), written.lower_bound(step.end_inner));
  }
}

}  // namespace

std::optional<float> harmless_cost(const std::vector<Step>& steps) {
  float cost = 0;
  for (const Step& step : steps) {
    if (step.role != Step::Role::Harmless && !step.harmless_cost) return std::nullopt;
    cost += step.cost + step.harmless_cost.value_or(0);
  }
  return cost;
}

void trace_lifetimes(Plan& plan) {
  Tracer tracer(plan);
  std::set<Register> written;
  for (const auto& procedure : plan.procedures) {
    Live live = tracer.live_set(procedure->yields);
    tracer.trace(procedure->body, live, procedure->first);
    list_written(procedure->body, written);
    written.insert(procedure->parameters.begin(), procedure->parameters.end());
  }
  for (const auto& procedure : plan.procedures) list_frames(procedure->body, written);
  std::vector<Register> outputs;
  for (const Form& output : plan.outputs) list_registers(output, outputs);
  Live live = tracer.live_set(outputs);
  tracer.trace(plan.steps, live, 0);
  list_frames(plan.steps, written);
}

}  // namespace surely::sample
