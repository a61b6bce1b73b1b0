#include "lower/scope.hpp"

namespace surely::lower {
namespace {

using syntax::Expression;
using syntax::Statement;

class NameCollector {
 public:
  explicit NameCollector(Scope& scope) : scope_(scope) {}

  void bind(const std::string& name) {
    if (!outside_.contains(name) && scope_.places.try_emplace(name, scope_.names.size()).second) {
      scope_.names.push_back(&name);
    }
  }

  void bind_parameters(const std::string& function, std::span<const Expression> parameters) {
    scope_.signature = {.name = function, .positional = parameters.size()};
    for (const Expression& parameter : parameters) {
      bind(parameter.text);
      scope_.signature.parameters.push_back({parameter.text, !parameter.parts.empty()});
    }
  }

  void bind_target(const Expression& target) {
    if (target.form == Expression::Form::Name) bind(target.text);
    if (target.form == Expression::Form::Index || target.form == Expression::Form::Slice) return;
    for (const Expression& part : target.parts) bind_target(part);
  }

  /// `:=` binds in the nearest scope that is not a comprehension.
  void bind_walruses(const Expression& expression) {
    if (expression.form == Expression::Form::Walrus) bind(expression.text);
    if (expression.form == Expression::Form::Lambda) return;
    for (const Expression& part : expression.parts) bind_walruses(part);
  }

  void bind_all(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      bind_own(statement);
      for (const Expression& part : statement.parts) bind_walruses(part);
      if (statement.form == Statement::Form::Define) continue;
      bind_all(statement.body);
      bind_all(statement.otherwise);
    }
  }

  /// A function may make a global variable that the top level never assigns.
  void bind_globals(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      if (statement.form == Statement::Form::Global) {
        for (const Expression& name : statement.parts) bind(name.text);
      }
      bind_globals(statement.body);
      bind_globals(statement.otherwise);
    }
  }

 private:
  void bind_own(const Statement& statement) {
    using enum Statement::Form;
    switch (statement.form) {
      case Assign:
        for (std::size_t i = 0; i + 1 < statement.parts.size(); ++i) bind_target(statement.parts[i]);
        break;
      case Augmented:
      case For: bind_target(statement.parts[0]); break;
      case Define:
      case Param:
      case Symbol: bind(statement.name); break;
      case Global:
      case Nonlocal:
        for (const Expression& name : statement.parts) {
          outside_.insert(name.text);
          if (statement.form == Global) scope_.globals.insert(name.text);
        }
        break;
      default: break;
    }
  }

  Scope& scope_;
  std::unordered_set<std::string_view> outside_;
};

std::size_t count_calls(const Expression& expression, const std::string& name) {
  const bool is_call = expression.form == Expression::Form::Call &&
                       expression.parts[0].form == Expression::Form::Name && expression.parts[0].text == name;
  std::size_t count = is_call ? 1 : 0;
  for (const Expression& part : expression.parts) count += count_calls(part, name);
  return count;
}

std::size_t count_calls(const std::vector<Statement>& statements, const std::string& name) {
  std::size_t count = 0;
  for (const Statement& statement : statements) {
    for (const Expression& part : statement.parts) count += count_calls(part, name);
    count += count_calls(statement.body, name) + count_calls(statement.otherwise, name);
  }
  return count;
}

}  // namespace

Scope scope_of(const syntax::Module& module) {
  Scope scope;
  NameCollector(scope).bind_all(module.statements);
  NameCollector(scope).bind_globals(module.statements);
  scope.globals.clear();
  return scope;
}

Scope scope_of(const Statement& definition) {
  Scope scope{.calls_of_itself = count_calls(definition.body, definition.name),
              .span = definition.span,
              .body = &definition.body};
  NameCollector names(scope);
  names.bind_parameters(definition.name, definition.parts);
  names.bind_all(definition.body);
  return scope;
}

Scope scope_of(const Expression& expression) {
  Scope scope{.span = expression.span, .expression = &expression};
  NameCollector names(scope);
  if (expression.form == Expression::Form::Lambda) {
    names.bind_parameters("lambda", std::span(expression.parts).first(expression.parts.size() - 1));
    names.bind_walruses(expression.parts.back());
  }
  for (const Expression& clause : expression.parts) {
    if (clause.form == Expression::Form::ForClause) names.bind_target(clause.parts[0]);
  }
  return scope;
}

}  // namespace surely::lower
