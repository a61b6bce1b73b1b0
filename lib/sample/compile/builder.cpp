#include "sample/compile/builder.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>

#include "sample/compile/by_lane.hpp"
#include "sample/compile/integers.hpp"
#include "sample/machine/subset.hpp"

namespace surely::sample {
namespace {

/// A branch that costs less than this a lane is run on all lanes rather than moving some.
constexpr float cheap_branch = 0.3F;

float map_cost(Operation operation, Lane lane, std::size_t operands) {
  switch (operation) {
    case Operation::Divide:
    case Operation::Sqrt: return 0.2F;
    case Operation::Exp:
    case Operation::Log:
    case Operation::Exponential:
    case Operation::Sin:
    case Operation::Cos:
    case Operation::NthBit:
    case Operation::Normal: return 0.5F;
    default: return 0.0025F * static_cast<float>(width(lane) * (operands + 1));
  }
}

}  // namespace

Register Builder::add_register(Lane lane) {
  plan.registers.push_back({lane});
  return plan.registers.size() - 1;
}

Register Builder::constant(Lane lane, std::int64_t value) {
  const auto [entry, is_new] = constants_.try_emplace({lane, value}, plan.registers.size());
  if (is_new) {
    auto block = std::make_shared<Plan::Block>();
    // The low bytes come first on every processor that Highway supports.
    for (std::size_t i = 0; i < block->bytes.size() / width(lane); ++i)
      std::memcpy(&block->bytes[i * width(lane)], &value, std::min(width(lane), sizeof value));
    plan.registers.push_back({lane, std::move(block)});
  }
  return entry->second;
}

Register Builder::constant(double value) { return constant(Lane::F64, std::bit_cast<std::int64_t>(value)); }

Form Builder::renew(Form form) {
  form.column = add_register(form.lane);
  return form;
}

void Builder::emit(Step::Role role, float cost, const std::vector<Register>& uses,
                   std::vector<Register> results, std::function<void(Machine&, const Step&)> run) {
  Step step{role, cost, std::move(run)};
  step.uses.reserve(uses.size());
  for (const Register column : uses) step.uses.push_back({column});
  step.results = std::move(results);
  emit(std::move(step));
}

Register Builder::map(Operation operation, Lane in, Lane out, const std::vector<Register>& operands) {
  assert(default_kernels().map(operation, in) != nullptr);
  if (operation == Operation::Add && in == Lane::F64 && !block_.steps.empty()) {
    // The product's own step is dropped later, unless something else reads it.
    const Step& last = block_.steps.back();
    const auto product = last.run ? operands.end() : std::ranges::find(operands, last.results[0]);
    if (last.operation == Operation::Multiply && product != operands.end()) {
      return map(Operation::MultiplyAdd, in, out,
                 {last.uses[0].column, last.uses[1].column, operands[product == operands.begin() ? 1 : 0]});
    }
  }
  const Register result = plan.registers.size();
  if (operands.size() <= 3) {
    std::array<Register, 4> key{static_cast<Register>(operation), no_register, no_register, no_register};
    std::copy(operands.begin(), operands.end(), key.begin() + 1);
    const auto [entry, is_new] = block_.maps.try_emplace(key, result);
    if (!is_new) return entry->second;
  }
  emit(Step::Role::Harmless, map_cost(operation, std::max(in, out), operands.size()), operands,
       {add_register(out)}, nullptr);
  block_.steps.back().operation = operation;
  block_.steps.back().lane = in;
  return result;
}

Register Builder::copy(Register column) {
  const Register result = add_register(plan.registers[column].lane);
  emit(Step::Role::Harmless, 0.02F, {column}, {result}, &Machine::run_copy);
  return result;
}

Form Builder::remember(const Value& key, const std::function<Form()>& make) {
  const auto found = block_.remembered.find(key);
  if (found != block_.remembered.end()) return found->second;
  Form made = make();
  block_.remembered.emplace(key, made);
  return made;
}

void Builder::check(const Form& bad, const Forms& operands, std::function<void(std::span<Value>)> react) {
  const Form reached = both(*this, bad, fate.alive);
  if (reached.always(false)) return;
  std::vector<Register> uses{reached.is_constant() ? copy(constant(Lane::I8, 1))
                                                   : column_of(*this, reached, Lane::I8)};
  for (const Form& operand : operands) list_registers(operand, uses);
  const bool is_rounded = std::any_of(operands.begin(), operands.end(), holds_rounded);
  emit(Step::Role::Effect, 0.01F, uses, {},
       [operands, is_rounded, react = std::move(react), place = span](Machine& machine, const Step& step) {
         const Register flags = step.uses[0].column;
         for (std::size_t lane = machine.first_true(flags); lane < machine.lanes(); ++lane) {
           if (machine.data<std::int8_t>(flags)[lane] != 1) continue;
           if (is_rounded) throw Surprise{};
           std::vector<Value> values;
           for (const Form& operand : operands) values.push_back(machine.read(operand, lane));
           at_place(place, [&] { react(values); });
         }
       });
}

void Builder::guard(const Form& bad, std::uint32_t guessed) {
  check(bad, {}, [guessed](std::span<Value>) { throw Surprise{guessed}; });
}

Fragment Builder::collect(const std::function<void()>& fill) {
  OpenBlock outer = std::exchange(block_, {});
  const Fate outer_fate = std::exchange(fate, {.calls = fate.calls});
  const Register first = plan.registers.size();
  fill();
  Fragment fragment{std::move(block_.steps), first, static_cast<Register>(plan.registers.size()), fate};
  block_ = std::move(outer);
  fate = outer_fate;
  return fragment;
}

void Builder::place(Fragment fragment, const Form& condition, std::uint32_t side) {
  const std::optional<float> cost = harmless_cost(fragment.steps);
  if (condition.always(true) || (cost && *cost <= cheap_branch)) {
    for (Step& step : fragment.steps) emit(std::move(step));
    return;
  }
  Step step{Step::Role::Where, 0.02F, &Machine::run_where};
  step.uses = {
      {condition.is_constant() ? copy(constant(Lane::I8, 0)) : column_of(*this, condition, Lane::I8)}};
  step.body = std::move(fragment.steps);
  step.first_inner = fragment.first;
  step.end_inner = fragment.end;
  step.side = side;
  step.harmless_cost = cost;
  emit(std::move(step));
}

std::int64_t Builder::guessed_bound(std::uint32_t guessed) const {
  constexpr std::array<std::int64_t, 3> bounds{1 << 29, std::int64_t{1} << 50, 0};
  return bounds[std::min(caution_.level(guessed), 2)];
}

}  // namespace surely::sample
