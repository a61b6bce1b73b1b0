/// Recursion. What a function gives is worked out once for each list of arguments. If it needs its own
/// answer, calls are followed to the horizon's depth, which is Kleene's iteration toward the least fixed
/// point.

#include "diagnostic/limits.hpp"
#include "exact/general/run/machine.hpp"
#include "ir/uses.hpp"

namespace surely::exact::general {
namespace {

/// Rounds the table, and moves to `lost` the states whose chance is below 2^-depth.
Table without_unlikely(const Table& exact, const Story& story, int depth, Weight& lost) {
  Table table(exact.columns);
  table.round();
  table.add(exact);
  const Places moments = moments_among(table.columns, story);
  Table kept(table.columns);
  kept.round();
  std::vector<Word> state(table.columns.size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    std::copy_n(table.keys[row], state.size(), state.begin());
    for (const std::uint32_t place : moments) state[place] = int_word(0);
    const std::size_t plain = table.keys.find(state.data());
    if (plain == table.size() || table.weights[plain].rounded().log2() > -depth) {
      kept[table.keys[row]] = table.weights[row];
    } else if (plain == row) {
      lost += table.weights[row];
    }
  }
  return kept;
}

}  // namespace

Table Machine::run_call(const Step& step, Table table, Leaks& leaks) {
  const Plan::Function& function = plan_.functions.at(step.function);
  std::vector<Word> key(function.parameters.size() + 1, -1);
  gather(table.keys[0], table.places_of(function.parameters), key.data());
  if (const auto stand_in = stand_ins_.find(step.function); stand_in != stand_ins_.end()) {
    table = stand_in->second(key.data());
    leaks.is_provisional = true;
  } else {
    const Returned& answer = answer_of(step, std::move(key));
    table = answer.table;
    leaks.add_later(answer.leaks);
  }
  context_.budget.spend(500 + 60 * table.size());
  if (table.empty()) return table;
  for (ir::Id& column : table.columns) column = step.outputs[ir::place_of(column, function.results)];
  return table;
}

const Machine::Returned& Machine::answer_of(const Step& step, std::vector<Word> key) {
  auto& [keys, answers] = returned_.try_emplace(step.function, Keys(key.size()), 0).first->second;
  const std::size_t known = keys.size();
  const std::size_t for_any_depth = keys.add(key.data());
  key.back() = depth_;
  const std::size_t for_this_depth = keys.add(key.data());
  answers.resize(keys.size());
  if (answers[for_any_depth]) return *answers[for_any_depth];
  if (answers[for_this_depth]) return *answers[for_this_depth];
  const bool needs_itself = for_any_depth < known && !context_.horizon;
  if (needs_itself && !plan_.functions.at(step.function).is_linear) throw Endless{};
  auto answer = std::make_unique<Returned>(needs_itself ? solve_linear_function(step, key.data())
                                                        : run_function(step, key.data()));
  std::unique_ptr<Returned>& kept = answers[answer->leaks.is_provisional ? for_this_depth : for_any_depth];
  kept = std::move(answer);
  return *kept;
}

Machine::Returned Machine::run_function(const Step& step, const Word* arguments) {
  constexpr int deepest = static_cast<int>(limits::recursion);
  if (!context_.horizon && depth_ >= deepest) throw Endless{};
  if (context_.horizon && depth_ >= std::min(deepest, context_.horizon->depth))
    return {Table(), {.lost = 1, .is_provisional = true}};
  const Plan::Function& function = plan_.functions.at(step.function);
  Returned answer;
  ++depth_;
  answer.table = run(function.body, Table::certain(function.parameters, arguments), answer.leaks);
  --depth_;
  if (!answer.leaks.lost.is_zero()) {
    answer.leaks.lost = answer.leaks.lost.rounded();
    answer.table = without_unlikely(answer.table, story_, context_.horizon->depth, answer.leaks.lost);
  }
  return answer;
}

}  // namespace surely::exact::general
