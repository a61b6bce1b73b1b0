#include "exact/general/run/machine.hpp"

#include <fmt/core.h>

namespace surely::exact::general {
namespace {

/// Tables of variables that are independent of one another. Their product is the state.
class Factors {
 public:
  Factors(Table first, const Story& story, Context& context) : story_(story), context_(context) {
    put(std::move(first));
  }

  std::size_t size() const { return tables_.size(); }

  /// Takes out the joint table of those that the step needs.
  Table take(const Step& step) {
    return take_if([&](const Table& table) {
      return std::any_of(table.columns.begin(), table.columns.end(),
                         [&](ir::Id id) { return contains(step.inputs, id) || contains(step.removed, id); });
    });
  }
  Table take_all() {
    return take_if([](const Table&) { return true; });
  }

  /// Tables without columns are plain numbers, and are kept as one.
  void put(Table table) {
    if (table.columns.empty()) {
      if (table.size() == 1 && table.weights[0].whole() != nullptr &&
          *table.weights[0].whole() == table.denominator) {
        return;
      }
      table =
          product(take_if([](const Table& other) { return other.columns.empty(); }), table, story_, context_);
    }
    tables_.push_back(std::move(table));
  }

  Weight total() const {
    Weight total = 1;
    for (const Table& table : tables_) total *= total_of(table, story_);
    return total;
  }

 private:
  template <class IsWanted>
  Table take_if(const IsWanted& is_wanted) {
    std::optional<Table> joint;
    context_.budget.spend(10 * tables_.size());
    std::erase_if(tables_, [&](Table& table) {
      if (!is_wanted(table)) return false;
      joint = joint ? product(*joint, table, story_, context_) : std::move(table);
      return true;
    });
    return joint ? std::move(*joint) : Table::certain({}, nullptr);
  }

  const Story& story_;
  Context& context_;
  std::vector<Table> tables_;
};

/// Adds rows to a table, which takes their columns if it has no rows yet.
void merge_into(Table& target, Table rows, Context& context) {
  context.budget.spend(rows.size() * (40 + rows.denominator.bits() / 32));
  if (target.size() < rows.size()) std::swap(target, rows);
  if (rows.denominator != target.denominator && !rows.empty()) {
    context.spend_on_digits(target.size() * (target.denominator.bits() / 64));
  }
  target.add(rows);
}

/// The rows by their word in one column, which they keep only if `keep`.
std::map<Word, Table> split(const Table& table, ir::Id column, bool keep, Context& context) {
  context.budget.spend(300 + 60 * table.size());
  Ids columns = table.columns;
  if (!keep) std::erase(columns, column);
  const Places places = table.places_of(columns);
  const std::uint32_t place = table.place_of(column);
  std::vector<Word> key(columns.size());
  std::map<Word, Table> parts;
  for (std::size_t row = 0; row < table.size(); ++row) {
    Table& part = parts.try_emplace(table.keys[row][place], columns).first->second;
    if (part.empty()) {
      part.denominator = table.denominator;
      part.is_rounded = table.is_rounded;
    }
    gather(table.keys[row], places, key.data());
    part[key.data()] = table.weights[row];
  }
  return parts;
}

std::size_t count_distinct(const Table& table, const Ids& columns) {
  const Places places = table.places_of(columns);
  Keys seen(columns.size());
  std::vector<Word> key(columns.size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    gather(table.keys[row], places, key.data());
    seen.add(key.data());
  }
  return seen.size();
}

/// The work is repeated either for each value of the inputs or for each value of the other columns.
bool has_fewer_inputs_than_riders(const Table& table, const Step& step) {
  Ids riders = table.columns;
  std::erase_if(riders, [&](ir::Id id) { return contains(step.inputs, id); });
  return !riders.empty() && count_distinct(table, step.inputs) < count_distinct(table, riders);
}

}  // namespace

std::string describe(const Ids& columns, const Story& story) {
  constexpr std::size_t most_names = 5;
  std::vector<std::string> names;
  std::size_t others = 0;
  for (const ir::Id id : columns) {
    const std::string& name = story.program.name(id);
    if (story[id].is_moment) continue;
    if (name.empty() || names.size() == most_names ||
        std::find(names.begin(), names.end(), name) != names.end()) {
      ++others;
    } else {
      names.push_back(name);
    }
  }
  if (others > 0) {
    names.push_back(
        fmt::format("{} {}value{}", others, names.empty() ? "" : "other ", others > 1 ? "s" : ""));
  }
  return list_in_words(names);
}

std::string list_in_words(const std::vector<std::string>& names) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i)
    text += (i == 0 ? "" : i + 1 < names.size() ? ", " : " and ") + names[i];
  return text;
}

Machine::Machine(const Plan& plan, Context& context)
    : plan_(plan),
      story_(plan.story),
      context_(context),
      evaluators_(plan.kernels.size()),
      transitions_(plan.kernels.size()) {}

Table Machine::run(const Sequence& sequence, Table table, Leaks& leaks) {
  if (sequence.steps.size() == 1 && !table.empty()) {
    table = advance(sequence.steps[0], std::move(table), leaks);
  } else if (!sequence.steps.empty() && !table.empty()) {
    Factors factors(std::move(table), story_, context_);
    for (const Step& step : sequence.steps) {
      Leaks leaked;
      Table next = advance(step, factors.take(step), leaked);
      if (leaked.any()) leaks.add_later(leaked, leaked.has_weight() ? factors.total() : Weight());
      if (next.empty()) return next;
      factors.put(std::move(next));
      sizes_.tables = std::max(sizes_.tables, factors.size());
    }
    table = factors.take_all();
  }
  for (ir::Id& column : table.columns) {
    const auto found = std::find(sequence.old_names.begin(), sequence.old_names.end(), column);
    if (found != sequence.old_names.end()) column = sequence.new_names[found - sequence.old_names.begin()];
  }
  return table;
}

Table Machine::advance(const Step& step, Table table, Leaks& leaks) {
  if (table.size() > sizes_.rows) {
    sizes_.rows = table.size();
    sizes_.columns = table.columns;
  }
  try {
    if (step.form == Step::Form::Kernel) return run_kernel(step, table, leaks);
    const bool by_inputs = step.form == Step::Form::Call ||
                           (table.size() == 1 && plan_.is_shared[step.memo]) ||
                           has_fewer_inputs_than_riders(table, step);
    return by_inputs ? run_by_inputs(step, table, leaks) : run_whole(step, std::move(table), leaks);
  } catch (GaveUp& failure) {
    if (!failure.span) failure.span = step.span;
    throw;
  } catch (Endless& endless) {
    if (!endless.span) endless.span = step.span;
    throw;
  }
}

Table Machine::run_kernel(const Step& step, const Table& table, Leaks& leaks) {
  std::unique_ptr<Evaluator>& evaluator = evaluators_[step.memo];
  if (!evaluator) evaluator = std::make_unique<Evaluator>(plan_.kernels[step.memo], story_.degree, context_);
  const Expand expand = [&](const Word* inputs, Table& rows, Leaks& leaked) {
    evaluator->run(inputs, rows, leaked);
  };
  const bool is_shared = plan_.is_shared[step.memo];
  Table next = push(table, step, expand, transitions_[step.memo], is_shared, story_, context_, leaks);
  if (!is_shared) {
    evaluator.reset();
    transitions_[step.memo] = Transitions();
  }
  return next;
}

Table Machine::run_by_inputs(const Step& step, const Table& table, Leaks& leaks) {
  const Expand expand = [&](const Word* inputs, Table& rows, Leaks& leaked) {
    rows.add(run_whole(step, Table::certain(step.inputs, inputs), leaked));
    if (rows.denominator.bits() > 16) rows.cancel();
  };
  return push(table, step, expand, transitions_[step.memo], plan_.is_shared[step.memo], story_, context_,
              leaks);
}

Table Machine::run_whole(const Step& step, Table table, Leaks& leaks) {
  if (step.form == Step::Form::If) return run_if(step, table, leaks);
  table = run(step.blocks[0], std::move(table), leaks);
  if (step.form == Step::Form::Call) return run_call(step, std::move(table), leaks);
  if (table.empty()) return table;
  table = step.form == Step::Form::Repeat ? run_repeat(step, std::move(table), leaks)
                                          : run_chain(step, std::move(table), leaks);
  return run(step.blocks[2], std::move(table), leaks);
}

Table Machine::run_if(const Step& step, const Table& table, Leaks& leaks) {
  if (const Value* const constant = story_.program.constant(*step.test)) {
    return run(step.blocks[truth(*constant) ? 0 : 1], table, leaks);
  }
  Table result;
  Leaks both;
  for (auto& [condition, part] : split(table, *step.test, true, context_)) {
    Leaks leaked;
    merge_into(result, run(step.blocks[condition == bool_word(true) ? 0 : 1], std::move(part), leaked),
               context_);
    both.add(leaked);
  }
  leaks.add_later(both);
  return result;
}

/// Rows join late by as much as their count is short, so that all finish together and can merge on the way.
Table Machine::run_repeat(const Step& step, Table table, Leaks& leaks) {
  std::map<std::int64_t, Table, std::greater<>> waiting;
  const auto wait = [&](const Value& count, Table rows) {
    const std::int64_t turns = count.is_small() ? count.small() : count.to_double() > 0 ? Classes::open : 0;
    merge_into(waiting[std::max<std::int64_t>(turns, 0)], std::move(rows), context_);
  };
  if (const Value* const count = story_.program.constant(step.count)) {
    wait(*count, std::move(table));
  } else {
    for (auto& [word, part] : split(table, step.count, false, context_))
      wait(context_.pool.value(word), std::move(part));
  }
  Table running;
  Table stopped;
  for (auto group = waiting.begin(); group != waiting.end();) {
    std::int64_t turns = group->first;
    merge_into(running, std::move(group->second), context_);
    for (turns -= ++group == waiting.end() ? 0 : group->first; turns > 0 && !running.empty(); --turns) {
      context_.budget.spend(100);
      running = run(step.blocks[1], std::move(running), leaks);
      if (!step.test || running.empty()) continue;
      std::map<Word, Table> parts = split(running, *step.test, false, context_);
      running = std::move(parts[bool_word(true)]);
      merge_into(stopped, std::move(parts[bool_word(false)]), context_);
    }
  }
  merge_into(stopped, std::move(running), context_);
  return stopped;
}

}  // namespace surely::exact::general
