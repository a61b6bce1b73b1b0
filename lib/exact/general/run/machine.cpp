#include "exact/general/run/machine.hpp"

#include <fmt/core.h>

#include <cmath>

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

/// Gives up early on a table that keeps growing, when the steps ahead only widen it.
class Forecast {
 public:
  Forecast(const Sequence& sequence, Budget& budget)
      : end_(sequence.steps.data() + sequence.steps.size()), budget_(budget) {}

  void note(const Step& step, std::size_t rows, std::uint64_t work) {
    constexpr std::uint64_t telling_work = 30'000'000;
    if (work < telling_work / 64) return;
    const double growth = static_cast<double>(rows) / static_cast<double>(std::max<std::size_t>(rows_, 1));
    rises_ = rows > rows_ ? rises_ + 1 : 0;
    rows_ = rows;
    if (work < telling_work || rises_ < 4) return;
    double steps = 0;
    for (const Step* next = &step + 1; next != end_ && next->outputs.size() >= next->removed.size(); ++next)
      ++steps;
    const double ahead = static_cast<double>(work) * steps * std::min(std::pow(growth, steps / 2), 8.0);
    if (ahead > 3 * static_cast<double>(budget_.left()))
      throw GaveUp{"it would need more work than --effort allows", step.span};
  }

 private:
  const Step* end_;
  Budget& budget_;
  std::size_t rows_ = 0;
  int rises_ = 0;
};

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
  erase_if(riders, [&](ir::Id id) { return contains(step.inputs, id); });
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
    Forecast forecast(sequence, context_.budget);
    for (const Step& step : sequence.steps) {
      Leaks leaked;
      const std::uint64_t before = context_.budget.left();
      Table next = advance(step, factors.take(step), leaked);
      forecast.note(step, next.size(), before - context_.budget.left());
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
  const Kernel& kernel = plan_.kernels[step.memo];
  if (!evaluator) evaluator = std::make_unique<Evaluator>(kernel, story_.degree, context_);
  const Expand expand = [&](const Word* inputs, Table& rows, Leaks& leaked) {
    evaluator->run(inputs, rows, leaked);
  };
  const bool is_shared = plan_.is_shared[step.memo];
  Table next =
      push(table, step, {expand, transitions_[step.memo], is_shared, kernel.is_plain ? &kernel : nullptr},
           story_, context_, leaks);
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
  return push(table, step, {expand, transitions_[step.memo], plan_.is_shared[step.memo]}, story_, context_,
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

}  // namespace surely::exact::general
