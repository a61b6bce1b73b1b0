#pragma once
/// From syntax to IR. Lowering is an interpreter that computes whatever is constant and emits instructions
/// for whatever is random. Given the outcome of each draw, it is a plain Python interpreter.

#include <functional>
#include <map>

#include "diagnostic/budget.hpp"
#include "diagnostic/limits.hpp"
#include "ir/model.hpp"
#include "syntax/tree.hpp"

namespace surely::lower {

struct Settings {
  /// Values for `param`s, and check values for `symbol`s. A name that the model lacks is an error.
  std::map<std::string, Value> overrides;
  /// Whether symbols stay symbols, which may throw CannotKeepSymbol, or stand for their check values.
  bool keep_symbols = false;
  /// Once it is raised, lowering throws GaveUp.
  const StopFlag* stop = nullptr;
  /// In bytes. A model that takes more to lower is refused, though never below 64 MiB.
  std::uint64_t memory = Budget::default_memory;
  std::uint64_t most_steps = limits::constant_steps;
  std::size_t most_instructions = limits::instructions;
};

/// Throws ModelError. A claim whose left side is a Name with no text is about the first question.
ir::Model lower(const syntax::Module& module, const Settings& settings = {});

/// The value of an expression that has no draws and no names but built-in ones.
Value evaluate_constant(const syntax::Expression& expression);

/// Gives the outcome of a draw whose arguments have been checked.
using Chooser = std::function<Value(Distribution, std::span<const Value>)>;

/// One run of a model.
struct Trace {
  /// The top-level variables that hold data, in the order of their first assignment.
  std::vector<std::pair<std::string, Value>> variables;
  /// For each query that the run reached, in the order of Model::queries, its outputs; none if the condition
  /// after its bar failed.
  std::vector<std::optional<std::vector<Value>>> outputs;
  /// The `observe` that dropped the run, if one did.
  Span dropped_at;
};

/// Runs the model once, with no IR involved. A `forever` block runs `forever_steps` times.
Trace trace(const syntax::Module& module, const Settings& settings, const Chooser& choose,
            std::size_t forever_steps = 100);

}  // namespace surely::lower
