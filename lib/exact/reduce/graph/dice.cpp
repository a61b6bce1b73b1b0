#include "exact/reduce/graph/dice.hpp"

#include "exact/reduce/part.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::int64_t most_faces = 4096;

std::optional<Die> weighted(std::span<const Value> weights) {
  Integer scale = 1;
  for (const Value& weight : weights) {
    if (!weight.is_rational()) return {};
    scale = lcm(scale, weight.to_rational().denominator());
  }
  Die die{{.faces = static_cast<std::uint32_t>(weights.size())}};
  for (const Value& weight : weights)
    die.source.weights.push_back((weight.to_rational() * scale).numerator());
  return weights.size() <= most_faces ? std::optional(die) : std::nullopt;
}

std::optional<Die> binomial_die(const Value& trials, const Value& chance) {
  constexpr std::int64_t most_trials = 100;
  if (!trials.is_small() || trials.small() > most_trials || !chance.is_rational()) return {};
  const Rational p = chance.to_rational();
  if (p.denominator().bits() > 64) return {};
  Die die{{.faces = static_cast<std::uint32_t>(trials.small() + 1)}};
  for (std::uint64_t k = 0; k < die.source.faces; ++k) {
    die.source.weights.push_back(choose(trials.small(), k) * pow(p.numerator(), k) *
                                 pow(p.denominator() - p.numerator(), trials.small() - k));
  }
  return die;
}

}  // namespace

std::optional<Die> die_of(const ir::Program& program, const ir::Instruction& draw) {
  std::vector<Value> given;
  for (const ir::Id operand : draw.operands) {
    if (program.constant(operand) == nullptr) return {};
    given.push_back(*program.constant(operand));
  }
  if (draw.distribution > Distribution::Binomial) return {};
  try {
    const ir::Facts last = ir::facts_of(given.back());
    if (given[0].is(Kind::Formula) || (last.kinds | nested_kinds(last)).has(Kind::Formula)) return {};
    check_arguments(draw.distribution, given);
  } catch (const ModelError&) {
    return {};
  }
  if (draw.is(Distribution::Flip)) {
    return weighted(std::vector{apply(Builtin::Subtract, {Value::integer(1), given[0]}), given[0]});
  }
  if (draw.is(Distribution::Binomial)) return binomial_die(given[0], given[1]);
  if (draw.is(Distribution::Categorical)) return weighted(apply(Builtin::ToList, {given[0]}).items());
  const bool is_deck = draw.is(Distribution::Permutation);
  const Integer faces = is_deck ? given[0].to_integer() : given[1].to_integer() - given[0].to_integer() + 1;
  if (faces < 1 || faces > most_faces || given[0].to_integer().bits() > 60) return {};
  return Die{{.faces = static_cast<std::uint32_t>(*faces.to_int64()), .is_card = is_deck},
             is_deck ? 0 : given[0].small()};
}

bool can_unfold(const ir::Program& program, const ir::Instruction& instruction) {
  return !any_within(instruction, [&](const ir::Instruction& inner) {
    using enum ir::Op;
    if (inner.op == Draw) return !die_of(program, inner);
    return inner.op != Apply && inner.op != Observe && inner.op != Fail && inner.op != If && inner.op != Loop;
  });
}

}  // namespace surely::exact::reduce
