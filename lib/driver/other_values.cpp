#include "driver/other_values.hpp"

namespace surely::driver {
namespace {

/// A whole number stays whole, since it may be a count, and any other moves by a few per cent.
Value moved(const Value& value, std::int64_t steps) {
  const Rational centre = value.to_rational();
  return Value::number(centre.is_integer() ? centre + steps : centre * (1 + Rational(steps, 20)));
}

/// A lone symbol moves three ways; of several, each moves by itself two ways.
std::vector<std::vector<ir::Parameter>> points_beside(std::span<const ir::Parameter> parameters) {
  std::vector<ir::Parameter> symbols;
  for (const ir::Parameter& parameter : parameters) {
    if (parameter.is_symbol) symbols.push_back(parameter);
  }
  std::vector<std::vector<ir::Parameter>> points;
  for (const std::int64_t steps : {1, -1, 2}) {
    if (steps == 2 && symbols.size() > 1) break;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      const Value value = moved(symbols[i].value, steps);
      if (!truth(value)) continue;
      points.push_back(symbols);
      points.back()[i].value = value;
    }
  }
  return points;
}

}  // namespace

void test_at_other_values(compare::Conclusions& conclusions, std::span<const ir::Parameter> parameters,
                          const Options& options, const Rerun& rerun) {
  std::vector<std::size_t> open = conclusions.tested_at_one_point;
  if (open.empty()) return;
  const auto points = points_beside(parameters);
  Options lighter = options;
  lighter.effort /= static_cast<double>(points.size());
  lighter.sampling = {.seed = options.sampling.seed,
                      .work = options.sampling.work / 4,
                      .threads = options.sampling.threads,
                      .stop = options.sampling.stop};
  std::vector<int> passed(conclusions.claims.size());
  for (const std::vector<ir::Parameter>& point : points) {
    if (open.empty()) break;
    std::vector<compare::ClaimResult> there;
    try {
      there = rerun(point, lighter);
    } catch (const ModelError&) {
      continue;
    } catch (const GaveUp&) {
      break;
    }
    std::erase_if(open, [&](std::size_t claim) {
      const bool fails = there[claim].verdict == compare::Verdict::False || there[claim].engines_disagree;
      if (fails) conclusions.claims[claim] = there[claim];
      passed[claim] += there[claim].verdict == compare::Verdict::Undecided ? 0 : 1;
      return fails;
    });
  }
  for (const std::size_t index : open) {
    compare::ClaimResult& claim = conclusions.claims[index];
    claim.detail =
        std::string(claim.verdict == compare::Verdict::Holds ? "it holds" : "nothing contradicts it") +
        " at " + compare::describe_symbols(parameters) + " and at " + std::to_string(passed[index]) +
        " of the values nearby, but was not shown for every value";
    claim.verdict = compare::Verdict::Consistent;
  }
}

}  // namespace surely::driver
