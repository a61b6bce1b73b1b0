#include "lower/lower.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diagnostic/deep_stack.hpp"
#include "lower/interpreter.hpp"
#include "lower/library/library.hpp"

namespace surely::lower {
namespace {

constexpr std::uint64_t steps_per_kept_variable = 6;

void check_overrides(const syntax::Module& module, const Settings& settings) {
  std::vector<std::string_view> declared;
  for (const syntax::Statement& statement : module.statements) {
    using enum syntax::Statement::Form;
    if (statement.form == Param || statement.form == Symbol) declared.emplace_back(statement.name);
  }
  for (const auto& [name, value] : settings.overrides) {
    if (std::find(declared.begin(), declared.end(), name) != declared.end()) continue;
    std::string list;
    for (const std::string_view each : declared) list += fmt::format("{}{}", list.empty() ? "" : ", ", each);
    throw ModelError(
        fmt::format("the model has no param or symbol '{}'; {}", name,
                    list.empty() ? fmt::format("declare it with: param {} = ...", name) : "it has " + list));
  }
}

/// Whether there were streams, which the next attempt will then do without.
bool gives_up_streams(Interpreter& self) {
  return !self.streams.empty() && !std::exchange(self.suspects.needs_elements, true);
}

/// Whether some loop still carries a collection that is too long to be a window on a stream.
bool fills_collection(const ir::Query& query) {
  constexpr double longest_window = 16;
  const ir::Analysis analysis(query.program);
  bool fills = false;
  ir::for_each_instruction(query.program.body, [&](const ir::Instruction& instruction) {
    if (instruction.op != ir::Op::Loop) return;
    for (const ir::Id id : instruction.results)
      fills =
          fills || (analysis[id].kinds.meets(ir::sized_kinds) && analysis[id].length.high > longest_window);
  });
  return fills;
}

bool fills_collections(const ir::Model& model) {
  return std::any_of(model.queries.begin(), model.queries.end(), fills_collection) ||
         (model.audit && fills_collection(*model.audit));
}

/// Calls `work` with a new interpreter for the module, as often as lowering has to start over.
void interpret(const syntax::Module& module, const Settings& settings,
               const std::function<void(Interpreter&)>& work) {
  check_overrides(module, settings);
  on_deep_stack([&] {
    Suspects suspects;
    std::uint64_t steps = 0;
    while (true) {
      const Scope no_names;
      Interpreter self(settings, suspects);
      self.steps = steps;
      self.module = new_frame(self, self.scope(module), nullptr);
      self.asking = new_frame(self, no_names, self.module);
      try {
        return work(self);
      } catch (const StartOver&) {
        steps = self.steps / 2;
      } catch (const DeadEnd&) {
        if (gives_up_streams(self)) continue;
        throw self.last_failure.value_or(ModelError("no run gets past this point", self.ir.span));
      } catch (ModelError& error) {
        if (gives_up_streams(self)) continue;
        error.locate(self.ir.span);
        throw;
      }
    }
  });
}

void list_variables(Interpreter& self, Trace& trace) {
  for (Cell cell = self.module->first; cell < self.module->first + self.module->size; ++cell) {
    try {
      trace.variables.emplace_back(*self.store.label(cell).name,
                                   resolve(self, Value(self.store[cell].value)));
    } catch (const ModelError&) {  // It holds no data: a function, or nothing yet.
    }
  }
}

}  // namespace

Interpreter::Interpreter(const Settings& settings, Suspects& suspects) : Machine(settings, suspects) {
  define_built_ins(*this);
}

void Interpreter::refuse_nesting() {
  throw LimitError(fmt::format("calls, blocks and expressions are nested more than {} deep", most_nesting));
}

ir::Model lower(const syntax::Module& module, const Settings& settings) {
  ir::Model model;
  interpret(module, settings, [&](Interpreter& self) {
    execute(self, module.statements, self.module);
    self.draft.model.description = module.description;
    self.draft.story = std::move(self.ir.program);
    self.draft.story.body = self.ir.close();
    const std::size_t story = self.draft.story.size();
    model = ir::prepare(std::move(self.draft), [&](const ir::Program& query) {
      // Each query reads the whole story, and keeps a part.
      self.spend(story / 16 + query.size() * steps_per_kept_variable);
    });
    if (!self.streams.empty() && fills_collections(model) && gives_up_streams(self)) throw StartOver{};
  });
  return model;
}

Value evaluate_constant(const syntax::Expression& expression) {
  Value value;
  interpret({}, {}, [&](Interpreter& self) {
    value = resolve(self, as_data(self, evaluate(self, expression, self.module)));
    if (value.has_handles()) throw ModelError("this must be a constant, not a draw", expression.span);
  });
  return value;
}

Trace trace(const syntax::Module& module, const Settings& settings, const Chooser& choose,
            std::size_t forever_steps) {
  Trace trace;
  interpret(module, settings, [&](Interpreter& self) {
    self.chooser = &choose;
    self.trace = &trace;
    self.forever_steps = forever_steps;
    try {
      execute(self, module.statements, self.module);
    } catch (const Dropped&) {
      trace.dropped_at = self.ir.span;
    }
    list_variables(self, trace);
  });
  return trace;
}

}  // namespace surely::lower
