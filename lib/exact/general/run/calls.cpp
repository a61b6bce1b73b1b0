/// Recursion. What a function gives is worked out once for each list of arguments. If it needs its own
/// answer, calls are followed to the horizon's depth, which is Kleene's iteration toward the least fixed
/// point.

#include "diagnostic/limits.hpp"
#include "exact/general/run/machine.hpp"

namespace surely::exact::general {
namespace {

/// Rounds the table, and moves to `lost` the states whose chance is below 2^-depth.
Table without_unlikely(Table table, const Story& story, int depth, Weight& lost) {
  table.round();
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
  auto& [keys, answers] = returned_.try_emplace(step.function, Keys(key.size()), 0).first->second;

  std::size_t number = keys.find(key.data());
  if (number < keys.size() && !answers[number] && !context_.horizon) throw Endless{};
  if (number == keys.size() || !answers[number]) {
    const std::size_t for_any_depth = keys.add(key.data());
    key.back() = depth_;
    number = keys.add(key.data());
    answers.resize(keys.size());
    if (!answers[number]) {
      auto answer = std::make_unique<Returned>(run_function(step, key.data()));
      if (answer->leaks.lost.is_zero()) number = for_any_depth;
      answers[number] = std::move(answer);
    }
  }
  context_.budget.spend(500 + 60 * answers[number]->table.size());
  leaks.add_later(answers[number]->leaks);
  table = answers[number]->table;
  if (table.empty()) return table;
  for (ir::Id& column : table.columns) {
    column = step.outputs[std::find(function.results.begin(), function.results.end(), column) -
                          function.results.begin()];
  }
  return table;
}

Machine::Returned Machine::run_function(const Step& step, const Word* arguments) {
  constexpr int deepest = static_cast<int>(limits::recursion);
  if (!context_.horizon && depth_ >= deepest) throw Endless{};
  if (context_.horizon && depth_ >= std::min(deepest, context_.horizon->depth)) return {Table(), {.lost = 1}};
  const Plan::Function& function = plan_.functions.at(step.function);
  Returned answer;
  ++depth_;
  answer.table = run(function.body, Table::certain(function.parameters, arguments), answer.leaks);
  --depth_;
  if (!answer.leaks.lost.is_zero()) {
    answer.leaks.lost = answer.leaks.lost.rounded();
    answer.table =
        without_unlikely(std::move(answer.table), story_, context_.horizon->depth, answer.leaks.lost);
  }
  return answer;
}

}  // namespace surely::exact::general
