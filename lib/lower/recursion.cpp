/// Calls are inlined. When a function calls itself in a random branch with no fixed end in sight, its first
/// call is undone and lowered as a Recursion, again and again until the shapes of what goes in and out
/// settle.

#include <algorithm>

#include "lower/interpreter.hpp"
#include "lower/machine/carried.hpp"

namespace surely::lower {

struct Residual {
  Residual(Interpreter& self, std::size_t arity)
      : name(++self.recursions),
        arguments(cells_for(self, arity)),
        result(cells_for(self, 1).front()),
        horizon(self.horizon(true)),
        inputs(self, horizon),
        outputs(self, horizon) {}

  static std::vector<Cell> cells_for(Interpreter& self, std::size_t count) {
    std::vector<Cell> cells;
    while (cells.size() < count) cells.push_back(self.store.allocate({}));
    return cells;
  }

  std::uint32_t name;
  /// The arguments and the result pass through cells, to be carried like any other. They are empty otherwise.
  std::vector<Cell> arguments;
  Cell result;
  Horizon horizon;
  Carried inputs, outputs;
  const Attempt* attempt = nullptr;
  /// The arguments as the body sees them.
  std::vector<Value> parameters;
  bool has_returned = false;
  /// Whether the body may change an object that is not the same in every call.
  bool changes_arguments = false;
  bool is_settled = true;
};

/// The calls of one function that are under way.
struct CallChain {
  /// The depth of IR blocks at the latest call, and the number of instructions at the first.
  std::size_t depth = 0, count = 0;
  /// How many of the calls were made in a random branch of the one before.
  std::int64_t random_calls = 0;
  Progress progress;
  /// Set while its body is lowered as a Recursion.
  Residual* residual = nullptr;
};

namespace {

/// A function that calls itself in several places unfolds into a tree, which is too large at this depth.
constexpr std::int64_t most_tree_depth = 16;

struct TooDeep {
  std::uint32_t function;
};

void fill_cells(Interpreter& self, const std::vector<Cell>& cells, const std::vector<Value>& values) {
  for (std::size_t i = 0; i < cells.size(); ++i) self.store.set(cells[i], values[i]);
}

std::vector<Value> empty_cells(Interpreter& self, const std::vector<Cell>& cells) {
  std::vector<Value> values;
  for (const Cell cell : cells) values.push_back(std::exchange(self.store.edit(cell), {}).value);
  return values;
}

/// Objects of different calls cannot be told apart by where they were made, and may be any of `origins`.
ir::Ids install_anonymously(Interpreter& self, const Carried& carried, const Origins& origins) {
  const Cell first = self.store.size();
  ir::Ids ids = carried.install_fresh();
  for (auto alias = self.aliases.lower_bound(first); alias != self.aliases.end(); ++alias) {
    alias->second.identity = {};
    unite(alias->second.origins, origins);
  }
  for (const Origin& origin : origins) self.store.label(origin.cell).aliased = true;
  return ids;
}

std::vector<Cell> changed_outside(const Residual& residual) {
  std::vector<Cell> cells = residual.attempt->changed();
  cells.erase(std::lower_bound(cells.begin(), cells.end(), residual.horizon.mark), cells.end());
  return cells;
}

Value emit_call(Interpreter& self, Residual& residual, const std::vector<Value>& arguments) {
  fill_cells(self, residual.arguments, arguments);
  if (residual.inputs.absorb(changed_outside(residual))) residual.is_settled = false;
  ir::Instruction call{.op = ir::Op::Call, .function = residual.name, .operands = residual.inputs.extract()};
  empty_cells(self, residual.arguments);
  if (!residual.has_returned) {
    residual.is_settled = false;
    throw DeadEnd{};
  }
  std::vector<Value> varying;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool is_fixed = is_object(arguments[i]) && arguments[i] == residual.parameters[i] &&
                          number_of(arguments[i]) < residual.horizon.mark;
    if (!is_fixed) varying.push_back(arguments[i]);
  }
  const Origins given = objects_in(self, Value::tuple(varying));
  if (residual.changes_arguments) spoil(self, given);
  call.results = install_anonymously(self, residual.outputs, given);
  self.ir.add(std::move(call));
  return empty_cells(self, {residual.result}).front();
}

/// Lowers the body once, into an open block, and leaves the result in its cell.
void lower_body(Interpreter& self, Residual& residual, const Value& closure) {
  const Cell first = self.store.size();
  self.ir.open();
  ir::Ids parameters = install_anonymously(self, residual.inputs, {});
  self.ir.block().parameters = std::move(parameters);
  const bool takes_objects = self.aliases.lower_bound(first) != self.aliases.end();
  residual.parameters = empty_cells(self, residual.arguments);
  const std::uint64_t clock = self.clock;

  contain_failure(self,
                  [&] { self.store.set(residual.result, run_body(self, closure, residual.parameters)); });
  if (is_absent(self.store[residual.result].value)) self.store.set(residual.result, {});
  leave(self, Flow::Normal);
  residual.has_returned = true;
  if (takes_objects && self.clock != clock && !std::exchange(residual.changes_arguments, true))
    residual.is_settled = false;
  if (residual.outputs.absorb(changed_outside(residual))) residual.is_settled = false;
}

Value emit_recursion(Interpreter& self, CallChain& chain, const Value& closure,
                     const std::vector<Value>& arguments) {
  const Span span = self.ir.span;
  // Each call makes its objects in the same cells.
  const Override anonymous(self.follows_identities, false);
  Residual residual(self, arguments.size());
  chain.residual = &residual;
  fill_cells(self, residual.arguments, arguments);
  residual.inputs.absorb(residual.arguments);
  ir::Block body;
  do {
    Attempt attempt(self);
    residual.attempt = &attempt;
    residual.is_settled = true;
    lower_body(self, residual, closure);
    ir::Ids yields = residual.outputs.extract();
    body = self.ir.close();
    body.yields = std::move(yields);
    attempt.abandon();
    if (residual.inputs.absorb(residual.outputs.cells())) residual.is_settled = false;
  } while (!residual.is_settled);

  ir::Instruction recursion{.op = ir::Op::Recursion,
                            .function = residual.name,
                            .span = span,
                            .operands = residual.inputs.extract()};
  recursion.blocks.push_back(std::move(body));
  recursion.results = install_anonymously(self, residual.outputs, {});
  self.ir.add(std::move(recursion));
  self.ir.span = span;
  return empty_cells(self, {residual.result}).front();
}

Value call_again(Interpreter& self, CallChain& chain, const Value& closure, std::vector<Value> arguments) {
  if (chain.residual != nullptr) return emit_call(self, *chain.residual, arguments);
  CallChain next = chain;
  next.depth = self.ir.depth();
  const int stalls = next.progress.end_step(self);
  const std::int64_t most_calls =
      self.entity(closure).scope->calls_of_itself > 1 ? most_tree_depth : most_unrolled_exits;
  if (next.depth > chain.depth && (stalls > 0 || ++next.random_calls > most_calls ||
                                   self.ir.count - chain.count > most_unrolled_instructions)) {
    throw TooDeep{number_of(closure)};
  }
  const Override deeper(chain, next);
  return run_body(self, closure, std::move(arguments));
}

Value call_first(Interpreter& self, CallChain& chain, const Value& closure,
                 const std::vector<Value>& arguments) {
  const Span span = self.ir.span;
  const Site site = site_of(self.entity(closure).scope->span);
  std::optional<Attempt> attempt;
  if (self.suspects.too_long.contains(site)) attempt.emplace(self);
  try {
    return run_body(self, closure, arguments);
  } catch (const TooDeep& too_deep) {
    if (too_deep.function != number_of(closure)) throw;
  }
  if (!attempt) {
    self.suspects.too_long.insert(site);
    throw StartOver{};
  }
  attempt->abandon();
  self.ir.span = span;
  return emit_recursion(self, chain, closure, arguments);
}

}  // namespace

Value call_closure(Interpreter& self, const Value& closure, std::vector<Value> arguments) {
  if (CallChain* chain = self.entity(closure).chain)
    return call_again(self, *chain, closure, std::move(arguments));
  CallChain chain{.depth = self.ir.depth(), .count = self.ir.count, .progress = Progress(self)};
  const Override under_way(self.entities[number_of(closure)].chain, &chain);
  return call_first(self, chain, closure, arguments);
}

}  // namespace surely::lower
