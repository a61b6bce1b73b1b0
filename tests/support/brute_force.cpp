#include "support/brute_force.hpp"

#include <algorithm>
#include <numeric>

#include "support/models.hpp"

namespace surely::testing {
namespace {

/// Goes through the runs of a process depth first, by replaying its choices.
class Runs {
 public:
  Value draw(Distribution distribution, std::span<const Value> arguments) {
    const auto flip = [&](const Rational& p) { return pick({1 - p, p}); };
    switch (distribution) {
      case Distribution::Flip: return Value::boolean(flip(arguments[0].to_rational()) == 1);
      case Distribution::Integer:
        return Value::integer(arguments[0].small() +
                              pick_one_of(arguments[1].small() - arguments[0].small() + 1));
      case Distribution::Categorical: {
        std::vector<Rational> weights;
        for (const Value& each : arguments[0].items()) weights.push_back(each.to_rational());
        return Value::integer(pick(weights));
      }
      case Distribution::Permutation: {
        std::vector<Value> cards;
        for (std::int64_t i = 0; i < arguments[0].small(); ++i) cards.push_back(Value::integer(i));
        for (std::int64_t i = 0; i < arguments[1].small(); ++i)
          std::swap(cards[i], cards[i + pick_one_of(arguments[0].small() - i)]);
        cards.resize(arguments[1].small());
        return Value::list(std::move(cards));
      }
      case Distribution::Binomial: {
        std::int64_t count = 0;
        for (std::int64_t i = 0; i < arguments[0].small(); ++i) count += flip(arguments[1].to_rational());
        return Value::integer(count);
      }
      default: throw std::logic_error("this draw has too many outcomes to list");
    }
  }

  bool advance() {
    while (!path_.empty() && path_.back().size() == 1) path_.pop_back();
    if (!path_.empty()) path_.back().pop_back();
    step_ = 0;
    weight = 1;
    return !path_.empty();
  }

  Rational weight = 1;

 private:
  std::int64_t pick_one_of(std::int64_t count) { return pick(std::vector<Rational>(count, 1)); }

  std::int64_t pick(const std::vector<Rational>& weights) {
    if (step_ == path_.size()) {
      path_.emplace_back();
      for (std::size_t i = 0; i < weights.size(); ++i) {
        if (!weights[i].is_zero()) path_.back().push_back(i);
      }
    }
    const std::int64_t choice = path_[step_++].back();
    weight *= weights[choice] / std::accumulate(weights.begin(), weights.end(), Rational());
    return choice;
  }

  /// At each step of the current run, the choices that are left; the last is the one taken.
  std::vector<std::vector<std::int64_t>> path_;
  std::size_t step_ = 0;
};

/// One run of a program.
class Run {
 public:
  Run(const ir::Program& program, Runs& runs) : program_(program), runs_(runs), values_(program.size()) {}

  std::optional<std::vector<Value>> outputs() {
    try {
      return run(program_.body, {});
    } catch (const Dropped&) {
      return {};
    }
  }

 private:
  using Values = std::vector<Value>;
  struct Dropped {};

  Values read(const ir::Ids& ids) const {
    Values values;
    for (const ir::Id id : ids)
      values.push_back(program_.constant(id) != nullptr ? *program_.constant(id) : values_[index(id)]);
    return values;
  }

  void write(const ir::Ids& ids, const Values& values) {
    for (std::size_t i = 0; i < ids.size(); ++i) values_[index(ids[i])] = values[i];
  }

  Values run(const ir::Block& block, const Values& arguments) {
    write(block.parameters, arguments);
    for (const ir::Instruction& instruction : block.instructions)
      write(instruction.results, run(instruction, read(instruction.operands)));
    return read(block.yields);
  }

  Values run(const ir::Instruction& instruction, Values operands) {
    switch (instruction.op) {
      case ir::Op::Apply: return {apply(instruction.builtin, std::span(operands))};
      case ir::Op::Draw:
        check_arguments(instruction.distribution, operands);
        return {runs_.draw(instruction.distribution, operands)};
      case ir::Op::Observe: return truth(operands[0]) ? Values() : throw Dropped();
      case ir::Op::Weigh: {
        const auto arguments = std::span(operands).first(operands.size() - 1);
        check_arguments(instruction.distribution, arguments);
        return equal(runs_.draw(instruction.distribution, arguments), operands.back()) ? Values()
                                                                                       : throw Dropped();
      }
      case ir::Op::Fail: throw ModelError(operands[0].text());
      case ir::Op::If: return run(instruction.blocks[truth(operands[0]) ? 0 : 1], {});
      case ir::Op::Loop: return run_loop(instruction.blocks[0], std::move(operands));
      case ir::Op::Recursion: functions_[instruction.function] = instruction.blocks.data(); [[fallthrough]];
      case ir::Op::Call: {
        const Values callers = values_;
        Values results = run(*functions_[instruction.function], operands);
        values_ = callers;
        return results;
      }
      default: throw std::logic_error("this instruction has no finite run");
    }
  }

  Values run_loop(const ir::Block& body, Values state) {
    const Value count = state[0];
    for (std::int64_t step = 0; count.is(Kind::None) || step < count.small(); ++step) {
      state[0] = Value::integer(step);
      state = run(body, state);
      if (!truth(state[0])) break;
    }
    return {state.begin() + 1, state.end()};
  }

  const ir::Program& program_;
  Runs& runs_;
  Values values_;
  std::map<std::uint32_t, const ir::Block*> functions_;
};

void add_outcome(Enumeration::Table& table, const std::optional<std::vector<Value>>& outputs,
                 const Rational& weight) {
  if (outputs)
    table.try_emplace(repr(Value::tuple(*outputs)), Enumeration::Outcome{*outputs, 0}).first->second.weight +=
        weight;
}

Enumeration::Table enumerate_program(const ir::Program& program) {
  Enumeration::Table table;
  Runs runs;
  do {
    const auto outputs = Run(program, runs).outputs();
    add_outcome(table, outputs, runs.weight);
  } while (runs.advance());
  return table;
}

}  // namespace

std::optional<Enumeration> enumerate_source(std::string_view source, std::size_t most_runs) {
  const syntax::Module module = syntax::parse(source);
  Enumeration enumeration;
  Runs runs;
  const lower::Chooser choose = [&](Distribution distribution, std::span<const Value> arguments) {
    return runs.draw(distribution, arguments);
  };
  try {
    do {
      const lower::Trace trace = lower::trace(module, {}, choose);
      if (most_runs-- == 0) return {};
      enumeration.queries.resize(std::max(enumeration.queries.size(), trace.outputs.size()));
      for (std::size_t i = 0; i < trace.outputs.size(); ++i)
        add_outcome(enumeration.queries[i], trace.outputs[i], runs.weight);
    } while (runs.advance());
  } catch (const ModelError& error) {
    return Enumeration{.error = error.what()};
  }
  return enumeration;
}

Enumeration enumerate_model(const ir::Model& model) {
  Enumeration enumeration;
  try {
    if (model.audit) enumerate_program(model.audit->program);
    for (const ir::Query& query : model.queries)
      enumeration.queries.push_back(enumerate_program(query.program));
  } catch (const ModelError& error) {
    return {.error = error.what()};
  }
  return enumeration;
}

std::string to_string(const Enumeration& enumeration) {
  std::string text = enumeration.error.empty() ? "" : "error";
  for (std::size_t i = 0; i < enumeration.queries.size(); ++i) {
    for (const auto& [outputs, outcome] : enumeration.queries[i])
      text += std::to_string(i) + ": " + outputs + " " + outcome.weight.to_string() + "\n";
  }
  return text;
}

}  // namespace surely::testing
