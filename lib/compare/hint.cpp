/// Works out what each common slip would have given, and looks for the claimed number among those.

#include "compare/hint.hpp"

#include <fmt/core.h>

#include <cmath>

namespace surely::compare {
namespace {

double middle_of(const exact::Answer& answer) {
  const ir::Interval interval = interval_of(answer);
  return is_number(answer) ? (interval.low + interval.high) / 2 : std::nan("");
}

/// The size of the last digit of a decimal with two or more significant digits that is not whole; else 0.
double last_digit_of(const Value& claimed, const std::string& claim_text) {
  if (!claimed.is(Kind::Fraction) || claim_text.find('.') == std::string::npos) return 0;
  Rational scaled = abs(claimed.to_rational());
  for (int places = 1; places <= 15; ++places) {
    scaled *= 10;
    if (scaled.is_integer()) return scaled >= 10 ? std::pow(10.0, -places) : 0;
  }
  return 0;
}

/// The query with nothing given.
ir::Query without_conditions(ir::Query query) {
  const auto drop_conditions = [](ir::Block& block) {
    std::erase_if(block.instructions, [](const ir::Instruction& instruction) {
      return instruction.op == ir::Op::Observe || instruction.op == ir::Op::Weigh;
    });
  };
  drop_conditions(query.program.body);
  ir::for_each_instruction(query.program.body, [&](ir::Instruction& instruction) {
    for (ir::Block& block : instruction.blocks) drop_conditions(block);
  });
  query.conditioned = false;
  return query;
}

/// What a slip would have given, and what to say of it.
using Slips = std::vector<std::pair<double, std::string>>;

void add_slips_of_query(const Study& study, std::size_t index, double truth, Slips& slips) {
  const ir::Query& query = study.model.queries[index];
  const bool is_probability = query.statistic == ir::Statistic::Probability;
  if (is_probability)
    slips.emplace_back(1 - truth, "that is the complement: the chance that it does not happen");
  if (query.statistic == ir::Statistic::Covariance &&
      query.program.body.yields[0] == query.program.body.yields[1]) {
    slips.emplace_back(std::sqrt(truth), "that is the standard deviation; the variance is its square");
  }
  const std::optional<exact::Answer>& evidence = study.findings[index].solution.evidence;
  if (!evidence || !study.ask_solver) return;
  const double prior = middle_of(study.ask_solver(without_conditions(query)));
  slips.emplace_back(prior, "that is the value with nothing given; what is given changes it");
  if (!is_probability) return;
  const double joint = truth * middle_of(*evidence);
  slips.emplace_back(
      joint,
      "that is the chance of the event and the condition together; divide it by the chance of the condition");
  slips.emplace_back(
      joint / prior,
      "that is the chance of the condition given the event, not of the event given the condition");
}

Slips slips_for(const Study& study, const ir::Term& term, double truth) {
  Slips slips;
  if (term.form == ir::Term::Form::Answer) add_slips_of_query(study, term.query, truth, slips);
  if (term.form == ir::Term::Form::Apply && term.builtin == Builtin::Sqrt) {
    const ir::Term& inner = study.model.terms[term.operands[0]];
    if (inner.form == ir::Term::Form::Answer &&
        study.model.queries[inner.query].statistic == ir::Statistic::Covariance) {
      slips.emplace_back(truth * truth, "that is the variance; the standard deviation is its square root");
    }
  }
  slips.emplace_back(1 / truth, "that is the reciprocal");
  slips.emplace_back(-truth, "the sign is wrong");
  slips.emplace_back(truth * 100, "that is the value in per cent; divide it by 100");
  for (const int factor : {2, 3, 4, 5, 6, 10}) {
    slips.emplace_back(truth * factor, fmt::format("that is too large by a factor of {}", factor));
    slips.emplace_back(truth / factor, fmt::format("that is too small by a factor of {}", factor));
  }
  for (const int step : {1, -1}) slips.emplace_back(truth + step, "that is off by one");
  return slips;
}

}  // namespace

std::string hint_for(const ir::Claim& claim, std::span<const Quantity> terms, const Study& study) {
  const bool is_reversed = terms[claim.left].queries.empty();
  const std::size_t asked = is_reversed ? claim.right : claim.left;
  const Quantity& written = terms[is_reversed ? claim.left : claim.right];
  const bool rounds = claim.relation == ir::Relation::Rounds;
  if ((!rounds && claim.relation != ir::Relation::Equal) || !written.queries.empty()) return "";
  const double truth = middle_of(terms[asked].cell.exact);
  const double claimed = middle_of(written.cell.exact);
  if (!std::isnormal(truth) || !std::isnormal(claimed)) return "";
  const double unit = rounds ? claim.unit.to_double() : last_digit_of(written.cell.exact.value, claim.text);
  const double error = std::abs(claimed - truth);
  if (!rounds && error <= unit / 2)
    return "it is right to the digits written; to claim just that, write ~= for ==";
  const double tolerance = std::max(std::min(unit / 2, 0.02 * std::abs(claimed)), 1e-9 * std::abs(claimed));
  for (const auto& [value, hint] : slips_for(study, study.model.terms[asked], truth)) {
    if (std::abs(value - claimed) <= tolerance && std::abs(value - truth) > tolerance) return hint;
  }
  if (rounds && error < unit) return "the last digit is rounded the wrong way";
  const double share = error / std::abs(truth);
  if (share < 1e-13) return "it is a very good approximation, but not exact";
  return share < 0.01 ? fmt::format("it is a good approximation, off by {:.2g}%", 100 * share) : "";
}

}  // namespace surely::compare
