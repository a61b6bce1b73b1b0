#include "exact/continuous/numeric/tape.hpp"

#include "exact/continuous/algebra/constant.hpp"

namespace surely::exact::continuous {

Estimate estimate_of(const Formula& constant) {
  if (const auto value = constant.to_rational(); value && value->numerator().bits() < 53) {
    const double near = value->to_double();
    if (value->is_integer()) return {near};
    if (std::abs(near) > 1e-100) return {near, std::abs(near) * rounding / 2};
  }
  return Estimate::of(constant.to_ball());
}

Tape::Tape(const Expression& expression, const std::vector<std::size_t>& inputs)
    : inputs_(inputs), budget_(&Workspace::budget()) {
  Slots slots;
  result_ = compile(expression, slots);
}

std::uint32_t Tape::add_constant(const Estimate& value) {
  budget_->spend(100);
  estimates_.push_back(value);
  intervals_.push_back(Interval::around(value));
  return estimates_.size() - 1;
}

std::uint32_t Tape::add_step(Step step) {
  const bool is_cheap = step.operation < Operation::Power || step.exponent == 2;
  work_ += is_cheap ? 4 : 25;
  step.result = add_constant({});
  steps_.push_back(step);
  return step.result;
}

std::uint32_t Tape::compile(const Expression& expression, Slots& slots) {
  std::optional<std::uint32_t> sum;
  for (const Term& term : expression.terms()) {
    std::optional<std::uint32_t> product;
    if (term.factors.empty() || term.coefficient != 1) product = add_constant(estimate_of(term.coefficient));
    for (const auto& [atom, exponent] : term.factors) {
      std::uint32_t slot = compile(*atom, slots);
      if (exponent != 1)
        slot = add_step({.operation = Operation::Power, .left = slot, .exponent = exponent.to_double()});
      product = product ? add_step({Operation::Multiply, *product, slot}) : slot;
    }
    sum = sum ? add_step({Operation::Add, *sum, *product}) : *product;
  }
  return sum ? *sum : add_constant({});
}

std::uint32_t Tape::compile(const Atom& atom, Slots& slots) {
  if (const auto known = slots.find(&atom); known != slots.end()) return known->second;
  std::uint32_t slot = 0;
  if (atom.variables.none()) {
    slot = add_constant(Estimate::of(to_ball(atom.base())));
  } else if (atom.kind == Atom::Kind::Variable) {
    const auto place = std::find(inputs_.begin(), inputs_.end(), atom.number) - inputs_.begin();
    slot = add_step({Operation::Input, static_cast<std::uint32_t>(place)});
  } else {
    slot = compile(atom.argument, slots);
    if (atom.kind == Atom::Kind::Call) slot = add_step({Operation::Call, slot, 0, atom.function});
    if (atom.kind == Atom::Kind::LogGamma) slot = add_step({Operation::LogGamma, slot});
  }
  return slots[&atom] = slot;
}

template <class Number>
Number Tape::run(std::span<const Number> inputs, std::vector<Number>& slots) {
  budget_->spend(work_);
  for (const Step& step : steps_) {
    Number& result = slots[step.result];
    switch (step.operation) {
      case Operation::Input: result = inputs[step.left]; break;
      case Operation::Add: result = slots[step.left] + slots[step.right]; break;
      case Operation::Multiply: result = slots[step.left] * slots[step.right]; break;
      case Operation::Power: result = power(slots[step.left], step.exponent); break;
      case Operation::Call: result = call(step.function, slots[step.left]); break;
      case Operation::LogGamma: result = log_gamma(slots[step.left]); break;
    }
  }
  return slots[result_];
}

Estimate Tape::operator()(std::span<const Estimate> point) { return run(point, estimates_); }
Interval Tape::operator()(std::span<const Interval> box) { return run(box, intervals_); }

}  // namespace surely::exact::continuous
