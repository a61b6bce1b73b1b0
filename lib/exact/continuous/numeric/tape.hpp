#pragma once

#include <span>

#include "exact/continuous/algebra/expression.hpp"
#include "exact/continuous/numeric/interval.hpp"

namespace surely::exact::continuous {

/// An expression compiled to a list of steps, for evaluating at many points and over many boxes.
/// Symbols stand for their check values.
class Tape {
 public:
  /// `inputs` are the variables, in the order in which their values will be given.
  Tape(const Expression& expression, const std::vector<std::size_t>& inputs);

  Estimate operator()(std::span<const Estimate> point);
  Interval operator()(std::span<const Interval> box);

 private:
  enum class Operation : std::uint8_t { Input, Add, Multiply, Power, Call, LogGamma };
  struct Step {
    Operation operation;
    std::uint32_t left = 0;
    std::uint32_t right = 0;
    Function function = Function::Exp;
    double exponent = 0;
    std::uint32_t result = 0;
  };
  using Slots = std::unordered_map<const Atom*, std::uint32_t>;

  std::uint32_t compile(const Expression& expression, Slots& slots);
  std::uint32_t compile(const Atom& atom, Slots& slots);
  std::uint32_t add_constant(const Estimate& value);
  std::uint32_t add_step(Step step);
  template <class Number>
  Number run(std::span<const Number> inputs, std::vector<Number>& slots);

  std::vector<std::size_t> inputs_;
  std::vector<Step> steps_;
  std::vector<Estimate> estimates_;
  std::vector<Interval> intervals_;
  std::uint32_t result_ = 0;
  std::uint64_t work_ = 10;
  Budget* budget_;
};

/// The constant at its check values.
Estimate estimate_of(const Formula& constant);

}  // namespace surely::exact::continuous
