#pragma once
/// The walk over the syntax tree, on top of the Machine. Each group of functions below has a file of its own.

#include "ir/prepare.hpp"
#include "lower/machine/loop.hpp"
#include "lower/machine/operations.hpp"
#include "lower/scope.hpp"

namespace surely::lower {

/// The results of calls with constant arguments and no effects, as of a Store::epoch.
struct Memo {
  std::unordered_map<Value, Value, ValueHash> results;
  std::uint64_t epoch = 0;
};

struct Interpreter : Machine {
  Interpreter(const Settings& settings, Suspects& suspects);

  /// By their syntax.
  std::unordered_map<const void*, Scope> scopes;
  FramePointer module;
  std::unordered_map<std::string_view, Value> built_ins;

  std::size_t calls = 0, nesting = 0;
  std::uint32_t recursions = 0;
  /// Where `return` leaves its value.
  Cell result = 0;
  Memo memo;

  /// The calls of `all` and `any` that were found to need a branch for each element.
  std::set<Site> stopping_tests;

  ir::Draft draft;
  /// The frame that `ask` and `claim` are evaluated in, which sees `answers` outside a question's brackets.
  FramePointer asking;
  std::unordered_map<std::string_view, Value> answers;
  /// The instructions that compute with answers, by their results, and their terms so far.
  std::deque<ir::Block> answer_code;
  std::unordered_map<ir::Id, const ir::Instruction*> answer_definitions;
  std::unordered_map<ir::Id, std::size_t> terms;
  /// At the start of the current `ask` or `claim`: the length of the story, and the number of ids.
  std::size_t story_position = 0, story_ids = 0;
  bool in_answer = false, in_question = false, in_forever = false;

  /// Set when draws are made and not emitted.
  Trace* trace = nullptr;
  std::size_t forever_steps = 0;

  /// One level further into calls, blocks and expressions, for as long as the result lives. Throws before the
  /// stack runs out.
  [[nodiscard]] Override<std::size_t> nest() {
    if (nesting >= most_nesting) refuse_nesting();
    return {nesting, nesting + 1};
  }

  template <class Syntax>
  const Scope& scope(const Syntax& syntax) {
    const auto found = scopes.find(&syntax);
    return found != scopes.end() ? found->second : scopes.emplace(&syntax, scope_of(syntax)).first->second;
  }

 private:
  static constexpr std::size_t most_nesting = 4 * limits::recursion;
  [[noreturn]] static void refuse_nesting();
};

/// A traced run was dropped by an `observe`.
struct Dropped {};

// names.cpp
FramePointer new_frame(Interpreter& self, const Scope& scope, FramePointer parent);
Value look_up(Interpreter& self, const Frame& frame, const std::string& name);
void assign_name(Interpreter& self, const Frame& frame, const std::string& name, Value value);
/// Whether a variable of that name holds a function now.
bool names_function(Interpreter& self, const Frame& frame, std::string_view name);
/// The name of a top-level variable that is or holds the cell, or "".
std::string name_of_cell(Interpreter& self, Cell cell);

// expression.cpp
Value evaluate(Interpreter& self, const syntax::Expression& expression, const FramePointer& frame);
/// `bool(expression)`, without making the value of an `and` or an `or` first. It is constant if the ranges of
/// its parts decide it.
Value evaluate_condition(Interpreter& self, const syntax::Expression& expression, const FramePointer& frame);
Value arithmetic(Interpreter& self, syntax::Operator op, const Value& a, const Value& b);
Value make_closure(Interpreter& self, const Scope& scope, std::span<const syntax::Expression> parameters,
                   const FramePointer& frame);

// assignment.cpp
void assign(Interpreter& self, const syntax::Expression& target, const Value& value,
            const FramePointer& frame);
/// Assigns a loop's own variable, which a Loop of the IR would have too.
void assign_step(Interpreter& self, const syntax::Expression& target, const Value& value,
                 const FramePointer& frame);
void assign_augmented(Interpreter& self, const syntax::Statement& statement, const FramePointer& frame);

// statement.cpp
void execute(Interpreter& self, const std::vector<syntax::Statement>& statements, const FramePointer& frame);
void observe(Interpreter& self, const Value& condition);

// call.cpp
Value call(Interpreter& self, const Value& function, Arguments arguments);
/// Runs a closure's body, whatever calls of it are under way.
Value run_body(Interpreter& self, const Value& closure, std::vector<Value> arguments);

// recursion.cpp
/// Inlines the call, unless it leads to recursion of random depth.
Value call_closure(Interpreter& self, const Value& closure, std::vector<Value> arguments);

// iteration.cpp
struct Sink {
  std::function<void(const Value& element)> take;
  /// If set, a cell that holds True for as long as more elements are wanted.
  std::optional<Cell> wanted;
  /// Whether `take` may leave by break or return.
  bool may_leave = false;
};
void for_each(Interpreter& self, const Value& iterable, const Sink& sink);
/// Feeds the elements of a comprehension, whose first iterable has been evaluated, to the sink.
void comprehend(Interpreter& self, const Scope& scope, const FramePointer& parent, const Value& first,
                const Sink& sink);
/// Gives a collection whole, and a generator as one list for each element, since it may read what `take`
/// changes.
void for_each_batch(Interpreter& self, const Value& iterable, const std::function<void(const Value&)>& take);
bool is_iterator(Interpreter& self, const Value& value);
/// A new list of what an iterator gives; any other value as it is.
Value as_data(Interpreter& self, const Value& value);

// question.cpp
Value evaluate_question(Interpreter& self, const syntax::Expression& question, const FramePointer& frame);
/// Asks for the distribution of an expression, or gives its value if that is constant.
Value evaluate_bare(Interpreter& self, const syntax::Expression& expression, const FramePointer& frame);

// declaration.cpp
void declare_parameter(Interpreter& self, const syntax::Statement& statement);
void ask(Interpreter& self, const syntax::Statement& statement);
void claim(Interpreter& self, const syntax::Statement& statement);

}  // namespace surely::lower
