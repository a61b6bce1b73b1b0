#pragma once

#include <cmath>

#include "exact/solve.hpp"
#include "support/models.hpp"

namespace surely::testing::continuous {

/// Solves the model's last line, which is one question.
inline exact::Solution solve_last(std::string_view source) {
  const ir::Model model =
      lower::lower(syntax::parse(source, {.ask_last_expression = true}), {.keep_symbols = true});
  Budget budget;
  return exact::solve(model.queries.back(), {}, budget);
}

/// The value of a constant expression in the model language.
inline Formula value_of(std::string_view text) {
  return lower::evaluate_constant(syntax::parse_expression(text)).to_formula();
}

/// Whether the answer is the truth, or has bounds that hold it and are this close, relative to it.
inline bool encloses(const exact::Answer& answer, const Formula& truth, double width) {
  const Ball ball = truth.to_ball(256);
  if (answer.kind == exact::Answer::Kind::Exact) {
    return std::abs(((answer.value.to_formula().to_ball(256) - ball) / ball).to_double()) < 1e-30;
  }
  return answer.low && answer.high && *answer.low <= ball.low() && ball.high() <= *answer.high &&
         std::abs((Ball(*answer.high - *answer.low) / ball).to_double()) <= width;
}

}  // namespace surely::testing::continuous
