#include "exact/continuous/tail.hpp"

#include <algorithm>
#include <cmath>

#include "ir/facts.hpp"

namespace surely::exact::continuous {
namespace {

Ball ball_of(const Answer& answer) {
  return answer.kind == Answer::Kind::Exact ? answer.value.to_formula().to_ball()
                                            : Ball::between(*answer.low, *answer.high);
}

ir::Interval range_of_output(const ir::Query& query, std::size_t place) {
  return ir::Analysis(query.program)[query.program.body.yields[place]].range;
}

/// Widens `sizes` to hold the size of each number in the value but zero.
void take_sizes(const Value& value, ir::Interval& sizes) {
  for (const auto part : {value.items(), value.values()}) {
    for (const Value& item : part) take_sizes(item, sizes);
  }
  if (!value.is_number() || value.is(Kind::Real) || value == Value::integer(0) || value.is(Kind::Bool))
    return;
  const double size = std::abs(value.to_double());
  sizes = {std::min(sizes.low, size), std::max(sizes.high, size)};
}

/// How large a value the program's constants could plausibly hide in its rare runs, as `10^60 * (n == 40)`,
/// `3^n / 10^30` and `2^n * (n > 100)` do.
double hidden_prize(const ir::Program& program) {
  using enum Builtin;
  ir::Interval sizes{1, 1};
  bool grows_fast = false;
  const auto take = [&](const ir::Ids& ids) {
    for (const ir::Id id : ids) {
      if (const Value* constant = program.constant(id)) take_sizes(*constant, sizes);
    }
  };
  ir::for_each_instruction(program.body, [&](const ir::Instruction& one) {
    if (one.op != ir::Op::Draw && one.op != ir::Op::Weigh) take(one.operands);
    for (const ir::Block& block : one.blocks) take(block.yields);
    grows_fast = grows_fast || one.is(Exp) || one.is(Factorial) || one.is(Comb) || one.is(Perm) ||
                 (one.is(Power) && program.constant(one.operands[1]) == nullptr);
  });
  return (grows_fast ? std::pow(sizes.high, sizes.high) : sizes.high) / sizes.low;
}

/// For the value that is averaged: one output, or the product of two.
double largest_unseen(const ir::Query& query) {
  double largest = 1;
  for (std::size_t place = 0; place < (query.statistic == ir::Statistic::Covariance ? 2 : 1); ++place) {
    const ir::Interval range = range_of_output(query, place);
    largest *= std::min(std::max(std::abs(range.low), std::abs(range.high)), hidden_prize(query.program));
  }
  return largest;
}

Answer settled(const Answer& coarse, const Answer& fine, double unseen) {
  if (!is_number(fine)) return fine;
  if (!is_number(coarse)) return Answer::none("the rare runs that were left out still change the answer");
  const Ball change = ball_of(fine) - ball_of(coarse);
  const Rational size = abs(ball_of(fine).high());
  const auto is_too_much = [&](const Rational& radius) {
    return radius * 100'000 > size && radius * 1'000'000'000 > 1;
  };
  const Rational radius = 2 * std::max(-change.low(), change.high()) + size / 1'000'000'000'000'000;
  if (is_too_much(radius))
    return Answer::none(
        "the rare runs that were left out still change the answer, so the mean may not exist");
  if (!std::isfinite(unseen) || is_too_much(Rational::from_double(unseen)))
    return Answer::none("the rare runs that were left out could hold very large values");
  return widened(fine, radius + Rational::from_double(unseen), false);
}

}  // namespace

bool is_number(const Answer& answer) { return answer.kind <= Answer::Kind::Bounds; }

Answer widened(const Answer& answer, const Rational& radius, bool is_proven) {
  if (!is_number(answer)) return answer;
  if (answer.kind == Answer::Kind::Exact && answer.value.to_formula().has_symbols()) throw CannotKeepSymbol{};
  const Ball ball = ball_of(answer);
  return Answer::between(ball.low() - radius, ball.high() + radius, is_proven && answer.proven);
}

Solution settled(const ir::Query& query, const Solution& coarse, Solution fine, double lost_share) {
  const bool is_moment =
      query.statistic == ir::Statistic::Mean || query.statistic == ir::Statistic::Covariance;
  const double unseen = is_moment ? lost_share * largest_unseen(query) : 0;
  if (fine.rows.empty()) fine.answer = settled(coarse.answer, fine.answer, unseen);
  for (Solution::Row& row : fine.rows) {
    const auto is_same = [&](const Solution::Row& other) { return other.outcome == row.outcome; };
    const auto same = std::find_if(coarse.rows.begin(), coarse.rows.end(), is_same);
    row.answer = settled(same == coarse.rows.end() ? Answer{} : same->answer, row.answer, unseen);
  }
  return fine;
}

std::optional<ir::Query> spread_to_check(const ir::Query& query) {
  if (query.statistic != ir::Statistic::Mean) return std::nullopt;
  const ir::Interval range = range_of_output(query, 0);
  if (std::isfinite(range.low) || std::isfinite(range.high)) return std::nullopt;
  ir::Query spread = query;
  spread.statistic = ir::Statistic::Covariance;
  spread.grouped = false;
  spread.program.body.yields.assign(2, query.program.body.yields[0]);
  return spread;
}

}  // namespace surely::exact::continuous
