#include "exact/continuous/integral/integrator.hpp"

#include "exact/continuous/algebra/constant.hpp"
#include "exact/continuous/algebra/functions.hpp"
#include "exact/continuous/integral/divergence.hpp"
#include "exact/continuous/integral/signs.hpp"
#include "exact/continuous/numeric/nested.hpp"
#include "exact/continuous/numeric/points.hpp"

namespace surely::exact::continuous {
namespace {

/// Adds up the pieces that have one domain.
std::vector<Piece> merged(std::vector<Piece> pieces) {
  if (pieces.size() <= 1) return pieces;
  std::vector<Piece> result;
  std::vector<std::vector<Expression>> weights;
  std::unordered_multimap<std::size_t, std::size_t> places;
  for (Piece& piece : pieces) {
    if (piece.domain.is_affine()) piece.domain.drop_redundant();
    const std::size_t hash = piece.domain.hash();
    auto [at, end] = places.equal_range(hash);
    // A variable that only one weight has is integrated over the whole line in that piece alone.
    const auto is_like = [&](const Piece& other) {
      return other.domain == piece.domain && other.variables() == piece.variables();
    };
    while (at != end && !is_like(result[at->second])) ++at;
    if (at != end) {
      weights[at->second].push_back(piece.weight);
      continue;
    }
    places.emplace(hash, result.size());
    weights.push_back({piece.weight});
    result.push_back(std::move(piece));
  }
  for (std::size_t i = 0; i < result.size(); ++i) result[i].weight = sum_of(weights[i]);
  std::erase_if(result, [](const Piece& piece) { return piece.weight.is_zero(); });
  return result;
}

/// The pieces that came of eliminating one of `to_go`, with any other that cancelled on the way.
std::vector<Piece> without_losses(std::vector<Piece> pieces, const Variables& to_go) {
  for (Piece& piece : pieces) {
    const Variables gone = to_go & ~piece.variables();
    if (gone.count() > 1) piece.bring_back(members(gone).front());
  }
  return pieces;
}

/// The variables, in groups that no constraint or factor links.
std::vector<Variables> independent_groups(const Domain& domain, const Term& weight) {
  std::vector<Variables> groups;
  const auto link = [&](Variables linked) {
    if (linked.none()) return;
    std::erase_if(groups,
                  [&](const Variables& group) { return (group & linked).any() && (linked |= group).any(); });
    groups.push_back(linked);
  };
  for (const Constraint& constraint : domain.constraints()) link(constraint.form.variables());
  for (const Factor& factor : weight.factors) {
    if (!factor.atom->is(Function::Exp)) link(factor.atom->variables);
    if (!factor.atom->is(Function::Exp)) continue;
    for (const Term& term : factor.atom->argument.terms()) link(term.variables());
  }
  return groups;
}

/// A function of `x + y` stops either from being integrated out, until the sum is a variable itself.
std::optional<std::vector<Piece>> eliminate_across(Piece piece) {
  std::vector<Expression> lines;
  const auto notice = [&](const Factor& factor) {
    const Atom& atom = *factor.atom;
    const bool is_rigid = atom.kind == Atom::Kind::Group ? !factor.is_natural() : !atom.is(Function::Exp);
    if (is_rigid && atom.argument.is_affine() && atom.variables.count() > 1) lines.push_back(atom.argument);
  };
  for_each_factor(piece.weight, notice);
  for (const Constraint& constraint : piece.domain.constraints()) for_each_factor(constraint.form, notice);
  Variables taken, freed;
  for (const Expression& line : lines) {
    const std::vector<std::size_t> free = members(line.variables() & ~taken);
    if (free.empty()) continue;
    freed |= line.variables();
    taken.set(free.back());
    Rebasing change(line, free.back());
    piece.domain.substitute(change.substitution);
    piece.weight = change.substitution(piece.weight) * change.jacobian;
    for (Expression& other : lines) other = change.substitution(other);
  }
  return eliminate_any(piece, freed & ~taken, Effort::Full);
}

/// Cuts the piece where the argument of one of several Phis is zero, if it runs far to both sides.
std::vector<Piece> cut_at_step(const Piece& piece) {
  std::vector<Expression> steps;
  for_each_factor(piece.weight, [&](const Factor& factor) {
    if (factor.atom->is(Function::Phi) && factor.power == 1 && factor.atom->variables.any())
      steps.push_back(factor.atom->argument);
  });
  for (const Expression& step : steps) {
    if (steps.size() == 1 || !step.is_affine() || step.variables().count() > 1) continue;
    if (const Interval range = piece.domain.range(step); range.low > -3 || range.high < 8) continue;
    std::vector<Piece> parts;
    for (const int side : {1, -1}) {
      for (Domain& part : where_positive(step * side, {piece.domain}))
        parts.push_back({std::move(part), piece.weight});
    }
    if (parts.size() == 2) return parts;
  }
  return {};
}

/// Writes each Phi that comes close to 1 by its small complement, so that the difference of two keeps its
/// digits.
Expression with_small_tails(const Piece& piece) {
  Substitution complement;
  for_each_factor(piece.weight, [&](const Factor& factor) {
    if (!factor.atom->is(Function::Phi) || factor.power != 1) return;
    const Interval range = piece.domain.range(factor.atom->argument);
    if (range.low > -3 && range.high > 3)
      complement.set(*factor.atom, 1 - call(Function::Phi, -factor.atom->argument));
  });
  if (complement.replaced().none()) return piece.weight;
  const auto has_phi = [](const Atom& atom) {
    return any_factor(atom.argument, [](auto& one) { return one.atom->is(Function::Phi); });
  };
  const auto flipped = expand(complement(piece.weight), has_phi, piece.weight.terms().size() * 4 + 8);
  return flipped ? *flipped : piece.weight;
}

bool has_high_power(const Piece& piece) {
  return piece.variables().count() == 1 &&
         any_factor(piece.weight, [](auto& factor) { return factor.power > 40; });
}

/// Doubles cannot come close enough to a pole at an end other than zero, so the part of the piece that is
/// beside such an end is moved to zero. Empty if there is none.
std::vector<Piece> with_pole_moved(const Piece& piece) {
  std::vector<Expression> poles;
  for_each_factor(piece.weight, [&](const Factor& factor) {
    const bool is_pole =
        factor.atom->is(Function::Log) || (factor.atom->kind == Atom::Kind::Group && factor.power.sign() < 0);
    if (is_pole && factor.atom->argument.is_affine()) poles.push_back(factor.atom->argument);
  });
  for (const Constraint& constraint : piece.domain.constraints()) {
    const auto variable = constraint.variable();
    for (const int inward : {1, -1}) {
      const auto& end = inward > 0 ? constraint.low : constraint.high;
      const auto& other = inward > 0 ? constraint.high : constraint.low;
      if (!variable || !end || end->is_zero()) continue;
      Substitution at_end(*variable, *end);
      if (std::none_of(poles.begin(), poles.end(), [&](auto& pole) { return at_end(pole).is_zero(); }))
        continue;
      std::vector<Piece> parts(other ? 2 : 1, piece);
      if (other) {
        const Expression past_middle = (constraint.form - (*end + *other) / 2) * inward;
        parts[0].domain.require_positive(-past_middle);
        parts[1].domain.require_positive(past_middle);
      }
      Substitution move(*variable, *end + constraint.form * inward);
      parts[0].domain.substitute(move);
      parts[0].weight = move(piece.weight);
      return parts;
    }
  }
  return {};
}

}  // namespace

Expression Integrator::total(std::vector<Piece> pieces, bool may_diverge) {
  const std::vector<Piece> left = marginal(pieces, {}, may_diverge);
  Expression result = left.empty() ? 0 : left[0].weight;
  // A closed form such as (1 - exp(-x)) / x can lose digits that plain quadrature of the whole would keep.
  const auto is_small = [](const Piece& piece) { return piece.variables().count() <= 3; };
  if (relative_error(result) < 1e-8 || !std::all_of(pieces.begin(), pieces.end(), is_small)) return result;
  try {
    const Workspace::Ration ration(0.15);
    std::vector<Expression> parts;
    for (const Piece& piece : pieces)
      parts.push_back(piece.variables().any() ? numerically(piece, may_diverge) : piece.weight);
    if (relative_error(sum_of(parts)) < relative_error(result)) result = sum_of(parts);
  } catch (const GaveUp&) {  // NOLINT(bugprone-empty-catch): the first result stands
  }
  return result;
}

std::vector<Piece> Integrator::marginal(std::vector<Piece> pieces, const Variables& keep, bool may_diverge) {
  for (;;) {
    pieces = merged(std::move(pieces));
    const auto to_go = [&](const Piece& piece) { return (piece.variables() & ~keep).count(); };
    std::size_t most = 0;
    for (const Piece& piece : pieces) most = std::max(most, to_go(piece));
    if (most == 0) return pieces;
    std::vector<Piece> next;
    for (Piece& piece : pieces) {
      if (to_go(piece) < most) {
        next.push_back(std::move(piece));
        continue;
      }
      for (Piece& part : step(std::move(piece), keep, may_diverge)) next.push_back(std::move(part));
    }
    pieces = std::move(next);
  }
}

std::vector<Piece> Integrator::step(Piece piece, const Variables& keep, bool may_diverge) {
  const Variables to_go = piece.variables() & ~keep;
  if (digits_suffice_ && keep.none() && has_high_power(piece)) return {{{}, numerically(piece, may_diverge)}};
  for (const Effort effort : {Effort::Gentle, Effort::Normal}) {
    if (auto pieces = eliminate_any(piece, to_go, effort)) return without_losses(std::move(*pieces), to_go);
  }
  const bool is_last_group =
      to_go == piece.variables() && independent_groups(piece.domain, factored(piece.weight)).size() == 1;
  if (!is_last_group && detach(piece, keep, may_diverge)) return {piece};
  if (auto pieces = eliminate_any(piece, to_go, Effort::Full))
    return without_losses(std::move(*pieces), to_go);
  if (to_go != piece.variables()) throw GaveUp{"a chance that depends on an earlier draw has no closed form"};
  if (auto pieces = eliminate_across(piece)) return without_losses(std::move(*pieces), to_go);
  if (auto sum = term_by_term(piece, may_diverge)) return {{{}, *sum}};
  if (may_diverge && diverges(piece)) throw Diverges{};
  return {{{}, numerically(piece, may_diverge)}};
}

bool Integrator::detach(Piece& piece, const Variables& keep, bool may_diverge) {
  const Term weight = factored(piece.weight);
  for (const Variables& group : independent_groups(piece.domain, weight)) {
    if ((group & keep).any()) continue;
    auto [inside, outside] = separate(weight, group);
    const Domain own = piece.domain.extract(group);
    try {
      piece.weight = remembered({own, std::move(inside)}, may_diverge) * std::move(outside);
    } catch (const Diverges&) {
      if (has_point(piece.domain)) throw;
      throw GaveUp{"the mean may not exist"};
    }
    return true;
  }
  return false;
}

/// A sum may link variables that none of its terms does.
std::optional<Expression> Integrator::term_by_term(const Piece& piece, bool may_diverge) {
  if (piece.variables().count() <= 2) return std::nullopt;
  const auto is_joint = [](const Atom& atom) { return atom.variables.count() > 1; };
  const auto expanded = expand(piece.weight, is_joint, 2000);
  const auto falls_apart = [&](const Term& term) {
    return (piece.domain.variables() | term.variables()) == piece.variables() &&
           independent_groups(piece.domain, term).size() > 1;
  };
  if (!expanded || !std::all_of(expanded->terms().begin(), expanded->terms().end(), falls_apart))
    return std::nullopt;
  std::vector<Expression> parts;
  try {
    for (const Term& term : expanded->terms()) {
      Piece part{piece.domain, term};
      while (detach(part, {}, may_diverge)) {
      }
      parts.push_back(part.weight);
    }
  } catch (const Diverges&) {
    throw GaveUp{"a part of the mean is infinite"};
  }
  return sum_of(parts);
}

Expression Integrator::remembered(Piece piece, bool may_diverge) {
  Substitution renaming;
  std::size_t next = 0;
  for (const std::size_t variable : members(piece.variables()))
    renaming.set(variable, Expression::variable(next++));
  piece.domain.substitute(renaming);
  piece.weight = renaming(piece.weight);
  const std::size_t hash = piece.domain.hash() ^ piece.weight.hash();
  for (auto [at, end] = known_.equal_range(hash); at != end; ++at) {
    const auto& [known, value] = at->second;
    if (known.domain == piece.domain && known.weight == piece.weight) return value;
  }
  const Expression value = total({piece}, may_diverge);
  known_.emplace(hash, std::pair(std::move(piece), value));
  return value;
}

Expression Integrator::numerically(const Piece& piece, bool may_diverge) {
  for (const auto cut : {with_pole_moved, cut_at_step}) {
    std::vector<Expression> parts;
    for (const Piece& part : cut(piece)) parts.push_back(numerically(part, may_diverge));
    if (!parts.empty()) return sum_of(parts);
  }
  const Estimate estimate = integrate_numerically(piece.domain, with_small_tails(piece), may_diverge);
  dimensions_ = std::max(dimensions_, piece.variables().count());
  if (estimate.is_zero()) return 0;
  const Formula scale = Estimate{1, 0, estimate.scale}.to_ball().low();
  const double size = std::abs(estimate.value);
  if (size > estimate.error) return inexact(size, estimate.error) * (estimate.value > 0 ? scale : -scale);
  const double lift = 4 * estimate.error;
  return (inexact(lift, 2 * estimate.error) - Formula(Rational::from_double(lift))) * scale;
}

}  // namespace surely::exact::continuous
