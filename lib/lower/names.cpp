#include <fmt/core.h>

#include <algorithm>

#include "diagnostic/spelling.hpp"
#include "lower/interpreter.hpp"

namespace surely::lower {
namespace {

/// Names that people bring from elsewhere, and what to write instead.
constexpr std::pair<std::string_view, std::string_view> advice[] = {
    {"true", "write True"},
    {"TRUE", "write True"},
    {"false", "write False"},
    {"FALSE", "write False"},
    {"null", "write None"},
    {"none", "write None"},
    {"print", "to see a value or its distribution, write: ask x"},
    {"randint",
     "Python's includes the upper end and NumPy's does not; write die(6) or choice(range(1, 7)) for 1 to 6"},
    {"randrange", "write choice(range(...))"},
    {"random", "write uniform(), or flip(p) for an event of probability p"},
    {"rand", "write uniform(), or flip(p) for an event of probability p"},
    {"shuffle", "write deck = shuffled(deck)"},
    {"choices", "write [choice(xs, weights) for _ in range(k)]"},
    {"bernoulli", "write flip(p)"},
    {"coin", "write flip()"},
    {"dice", "write die(), once for each"},
    {"gauss", "write normal(mean, sd=s)"},
    {"expovariate", "write exponential(rate=r)"},
    {"float", "numbers are exact, so leave it out"},
    {"Fraction", "division is exact, so write a / b"},
    {"ln", "write log"},
    {"log2", "write log(x, 2)"},
    {"log10", "write log(x, 10)"},
    {"choose", "write comb(n, k)"},
    {"binom", "write comb(n, k) for the coefficient, or binomial(n, p) for a draw"},
    {"defaultdict", "write Counter(), or d.get(key, default)"},
    {"input", "write param name = value, and change it with --set"},
};

constexpr std::string_view question_names[] = {"P", "E", "Var", "SD", "Cov", "Corr", "quantile", "dist"};

std::optional<Cell> find_cell(Interpreter& self, const Frame& start, std::string_view name) {
  for (const Frame* frame = &start; frame != nullptr; frame = frame->parent.get()) {
    if (!frame->scope->globals.empty() && frame->scope->globals.contains(name)) frame = self.module.get();
    const auto found = frame->scope->places.find(name);
    if (found != frame->scope->places.end()) return frame->first + found->second;
  }
  return std::nullopt;
}

/// Whether the code stands in an `ask` or a `claim`, outside any question's brackets.
bool sees_answers(Interpreter& self, const Frame& start, std::string_view name) {
  if (self.in_question) return false;
  const Frame* frame = &start;
  while (frame != nullptr && frame != self.asking.get() && !frame->scope->places.contains(name)) {
    frame = frame->parent.get();
  }
  return frame == self.asking.get();
}

std::string unknown_name(Interpreter& self, const Frame& start, const std::string& name) {
  if (self.answers.contains(name)) {
    return fmt::format(
        "'{}' is an answer, which can be used only in an ask or a claim, outside P(...) and E[...]", name);
  }
  if (std::find(std::begin(question_names), std::end(question_names), name) != std::end(question_names)) {
    return self.in_question ? "a question cannot stand inside another; for E[(x - E[x])^2] write Var(x)"
                            : fmt::format("a question belongs in an ask or a claim: ask {}(...)", name);
  }
  for (const auto& [foreign, fix] : advice) {
    if (name == foreign) return fmt::format("there is no '{}': {}", name, fix);
  }
  std::vector<std::string_view> known;
  for (const Frame* frame = &start; frame != nullptr; frame = frame->parent.get()) {
    for (const std::string* local : frame->scope->names) known.emplace_back(*local);
  }
  const auto locals = static_cast<std::ptrdiff_t>(known.size());
  for (const auto& entry : self.answers) known.push_back(entry.first);
  for (const auto& entry : self.built_ins) known.push_back(entry.first);
  known.insert(known.end(), std::begin(question_names), std::end(question_names));
  std::sort(known.begin() + locals, known.end());
  const std::string_view nearest = nearest_name(name, known);
  return fmt::format("there is no name '{}'{}", name,
                     nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest));
}

bool reaches(Interpreter& self, const Value& value, Cell cell, std::size_t depth) {
  if (is_object(value))
    return number_of(value) == cell || reaches(self, self.store[number_of(value)].value, cell, depth);
  const auto parts = parts_of(value);
  return value.has_handles() && depth < 4 && std::any_of(parts.begin(), parts.end(), [&](const Value& part) {
           return reaches(self, part, cell, depth + 1);
         });
}

}  // namespace

FramePointer new_frame(Interpreter& self, const Scope& scope, FramePointer parent) {
  const Cell first = self.store.size();
  self.spend(scope.names.size());
  for (const std::string* name : scope.names) self.store.allocate({.name = name});
  return std::make_shared<const Frame>(
      Frame{&scope, first, static_cast<Cell>(scope.names.size()), std::move(parent)});
}

Value look_up(Interpreter& self, const Frame& frame, const std::string& name) {
  if (!self.answers.empty() && self.answers.contains(name) && sees_answers(self, frame, name))
    return self.answers[name];
  const std::optional<Cell> cell = find_cell(self, frame, name);
  if (cell) {
    const Content& content = self.store[*cell];
    if (is_random(content.valid)) {
      fail_unless(self, content.valid,
                  fmt::format("in some runs '{}' has no value yet; give it one beforehand", name));
    }
    if (has_tag(content.value, Tag::Marker) && !is_absent(content.value)) {
      throw Refusal(
          fmt::format("'{}' is a function or an iterator that was made in a random branch or loop; "
                      "make it before, or use it inside",
                      name));
    }
    if (!is_absent(content.value)) return content.value;
  }
  const bool is_global = !cell || *cell < self.module->first + self.module->size;
  if (const auto found = self.built_ins.find(name); is_global && found != self.built_ins.end())
    return found->second;
  if (cell)
    throw ModelError(fmt::format("'{}' has no value yet{}", name, is_global ? "" : " in this function"));
  throw Refusal(unknown_name(self, frame, name));
}

void assign_name(Interpreter& self, const Frame& frame, const std::string& name, Value value) {
  const std::optional<Cell> cell = find_cell(self, frame, name);
  if (!cell) throw Refusal(fmt::format("no enclosing function has a variable '{}'", name));
  const Value& inside = is_object(value) ? self.store[number_of(value)].value : value;
  if (is_random(inside) && self.ir.program.name(id_of(inside)).empty())
    self.ir.program.set_name(id_of(inside), name);
  Content& content = self.store.edit(*cell);
  if (!value.has_handles() && !content.value.has_handles() && value != content.value) ++self.bookkeeping;
  content = {std::move(value), Value::boolean(true)};
}

bool names_function(Interpreter& self, const Frame& frame, std::string_view name) {
  const std::optional<Cell> cell = find_cell(self, frame, name);
  return cell && has_tag(self.store[*cell].value, Tag::Entity);
}

std::string name_of_cell(Interpreter& self, Cell cell) {
  if (const std::string* name = self.store.label(cell).name) return *name;
  for (Cell variable = self.module->first; variable < self.module->first + self.module->size; ++variable) {
    if (reaches(self, self.store[variable].value, cell, 0)) return *self.store.label(variable).name;
  }
  return "";
}

}  // namespace surely::lower
