/// Loops with a count. The table goes through the body again and again; if the count is large and the states
/// are few, the matrix of one step is raised to that power by squaring.

#include <array>
#include <bit>
#include <cmath>

#include "exact/general/run/machine.hpp"

namespace surely::exact::general {
namespace {

constexpr double work_per_product = 20;

template <class Number>
using Matrix = std::vector<std::vector<Number>>;

template <class Number>
std::vector<Number> times(const std::vector<Number>& row, const Matrix<Number>& matrix) {
  std::vector<Number> result(row.size());
  for (std::size_t i = 0; i < row.size(); ++i) {
    for (std::size_t j = 0; j < row.size() && !row[i].is_zero(); ++j)
      result[j].add_product(row[i], matrix[i][j]);
  }
  return result;
}

template <class Number>
std::vector<Number> times_power(std::vector<Number> row, Matrix<Number> matrix, std::int64_t exponent) {
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) row = times(row, matrix);
    if (exponent == 1) break;
    Matrix<Number> square;
    for (const std::vector<Number>& each : matrix) square.push_back(times(each, matrix));
    matrix = std::move(square);
  }
  return row;
}

/// Squaring multiplies the error by the exponent, so these have far more digits than an enclosure.
std::vector<Ball> to_balls(const std::vector<Weight>& weights, const Integer& denominator) {
  std::vector<Ball> balls;
  for (const Weight& weight : weights) {
    const Enclosure rounded = weight.rounded();
    const Ball ball = weight.is_rounded() ? Ball::between(rounded.low(), rounded.high())
                                          : weight.to_value().to_formula().to_ball();
    balls.push_back(ball / Ball(Rational(denominator)));
  }
  return balls;
}

}  // namespace

/// Rows join late by as much as their count is short, so that all finish together and can merge on the way.
Table Machine::run_repeat(const Step& step, Table table, Leaks& leaks) {
  std::map<std::int64_t, Table, std::greater<>> waiting;
  const auto wait = [&](const Value& count, Table rows) {
    if (!count.is_small() && count.to_double() > 0) throw GaveUp{"the loop has too many steps to follow"};
    merge_into(waiting[count.is_small() ? std::max<std::int64_t>(count.small(), 0) : 0], std::move(rows),
               context_);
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
    const std::int64_t turns = group->first;
    merge_into(running, std::move(group->second), context_);
    ++group;
    take_turns(step, turns - (group == waiting.end() ? 0 : group->first), running, stopped, leaks);
  }
  merge_into(stopped, std::move(running), context_);
  return stopped;
}

void Machine::take_turns(const Step& step, std::int64_t turns, Table& running, Table& stopped, Leaks& leaks) {
  constexpr std::int64_t first_leap = 2, first_forecast = 32;
  std::size_t earlier_rows = 0;
  for (std::int64_t done = 1; done <= turns && !running.empty(); ++done) {
    const std::uint64_t before = context_.budget.left();
    context_.budget.spend(100);
    running = run(step.blocks[1], std::move(running), leaks);
    if (step.test && !running.empty()) {
      std::map<Word, Table> parts = split(running, *step.test, false, context_);
      running = std::move(parts[bool_word(true)]);
      merge_into(stopped, std::move(parts[bool_word(false)]), context_);
    }
    if (!std::has_single_bit(static_cast<std::uint64_t>(done)) || running.empty()) continue;
    const bool holds_up = running.size() >= std::exchange(earlier_rows, running.size());
    if (done < first_leap || done == turns) continue;
    const auto left = static_cast<double>(turns - done);
    if (leap(step, turns - done, left * static_cast<double>(before - context_.budget.left()), running,
             stopped, leaks))
      return;
    if (done < first_forecast || !holds_up || step.test) continue;
    const auto rows = static_cast<double>(running.size());
    if (left * (400 + 45 * rows) > 2 * static_cast<double>(context_.budget.left())) context_.spend(INFINITY);
    const double bits = static_cast<double>(running.denominator.bits()) * static_cast<double>(turns) /
                        static_cast<double>(done);
    if (!context_.affords(left * rows * bits / 128, bits)) running.round();
  }
}

bool Machine::leap(const Step& step, std::int64_t turns, double plain_work, Table& running, Table& stopped,
                   Leaks& leaks) {
  const double squarings = std::bit_width(static_cast<std::uint64_t>(turns)) + 1;
  const double allowed = std::min(plain_work, static_cast<double>(context_.budget.left())) / 2;
  const auto are_too_many = [&](double states) {
    return states * states * states * squarings * work_per_product > allowed;
  };
  // A state is a row and whether the loop goes on from it.
  const Ids columns = running.columns;
  Keys states(columns.size() + 1);
  std::vector<Word> key(states.width(), bool_word(true));
  if (are_too_many(static_cast<double>(running.size()))) return false;
  for (std::size_t row = 0; row < running.size(); ++row) {
    std::copy_n(running.keys[row], columns.size(), key.begin());
    states.add(key.data());
  }
  Table edges(Ids(2));
  // The states come in order of the fewest steps to them. One that takes all the turns must not be run on.
  std::int64_t steps = 0;
  for (std::size_t from = 0, next_level = states.size(); from < states.size(); ++from) {
    if (are_too_many(static_cast<double>(states.size()))) return false;
    if (from == next_level) {
      if (++steps == turns) break;
      next_level = states.size();
    }
    Leaks leaked;
    const bool goes_on = states[from][columns.size()] == bool_word(true);
    Table next = Table::certain(columns, states[from]);
    if (goes_on) next = run(step.blocks[1], std::move(next), leaked);
    if (leaked.has_weight() || leaked.is_provisional) return false;
    leaks.add(leaked);
    if (next.empty()) continue;
    Places places = next.places_of(columns);
    if (goes_on && step.test) places.push_back(next.place_of(*step.test));
    const Weight factor = edges.factor_for(next.denominator);
    for (std::size_t row = 0; row < next.size(); ++row) {
      key.back() = bool_word(goes_on);
      gather(next.keys[row], places, key.data());
      const std::array<Word, 2> ends{static_cast<Word>(from), static_cast<Word>(states.add(key.data()))};
      edges[ends.data()] = next.weights[row] * factor;
    }
  }
  const auto is_unfit = [](const Weight& weight) { return weight.is_formula() || !weight.is_finite(); };
  if (std::any_of(edges.weights.begin(), edges.weights.end(), is_unfit) ||
      std::any_of(running.weights.begin(), running.weights.end(), is_unfit)) {
    return false;
  }
  const Table after = raise(running, edges, states.size(), turns);
  Table finished(columns);
  finished.denominator = after.denominator;
  finished.is_rounded = after.is_rounded;
  running.clear();
  running.denominator = after.denominator;
  running.is_rounded = after.is_rounded;
  for (std::size_t state = 0; state < states.size(); ++state) {
    if (after.weights[state].is_zero()) continue;
    (states[state][columns.size()] == bool_word(true) ? running : finished)[states[state]] =
        after.weights[state];
  }
  merge_into(stopped, std::move(finished), context_);
  return true;
}

Table Machine::raise(const Table& start, const Table& edges, std::size_t states, std::int64_t exponent) {
  Matrix<Weight> matrix(states, std::vector<Weight>(states));
  double step_bits = static_cast<double>((edges.denominator - 1).bits());
  bool is_exact = !start.is_rounded;
  for (std::size_t row = 0; row < edges.size(); ++row) {
    const Weight& weight = matrix[edges.keys[row][0]][edges.keys[row][1]] = edges.weights[row];
    is_exact &= weight.whole() != nullptr;
    if (is_exact && edges.keys[row][0] == edges.keys[row][1])
      step_bits = std::max(step_bits, weight.estimate().log2());
  }
  const double products = std::pow(static_cast<double>(states), 3);
  const double bits = std::max(step_bits, 0.01) * static_cast<double>(exponent);
  const double exact_work = products * std::pow(bits / 64, 1.5);
  context_.spend(products * work_per_product * std::bit_width(static_cast<std::uint64_t>(exponent)));
  Table after;
  after.weights = start.weights;
  after.weights.resize(states);
  if (is_exact && context_.affords(exact_work, bits)) {
    context_.spend_on_digits(static_cast<std::uint64_t>(exact_work));
    after.weights = times_power(std::move(after.weights), std::move(matrix), exponent);
    after.denominator = start.denominator * pow(edges.denominator, static_cast<std::uint64_t>(exponent));
    return after;
  }
  Matrix<Ball> balls;
  for (const std::vector<Weight>& row : matrix) balls.push_back(to_balls(row, edges.denominator));
  const std::vector<Ball> weights =
      times_power(to_balls(after.weights, start.denominator), std::move(balls), exponent);
  for (std::size_t state = 0; state < states; ++state) after.weights[state] = Enclosure(weights[state]);
  after.is_rounded = true;
  return after;
}

}  // namespace surely::exact::general
