/// Fourier-Motzkin elimination with an integrand: there is a piece for each choice of the greatest lower
/// bound and the least upper bound.

#include "exact/continuous/integral/eliminate.hpp"

#include "exact/continuous/integral/closed_form.hpp"
#include "exact/continuous/integral/signs.hpp"

namespace surely::exact::continuous {
namespace {

/// Where the variable's bounds are these.
struct Bounded {
  Domain domain;
  std::vector<Expression> lows, highs;
};

/// Adds what the variable's affine constraints imply of the others. A curved bound may have a meaning only
/// there.
void add_shadow(const Domain& own, std::size_t variable, Domain& domain) {
  std::vector<Expression> bounds[2];
  for (const Expression& side : own.sides()) {
    if (!side.is_affine()) continue;
    const Line line = *as_line(side, variable);
    bounds[line.slope.offset().sign() < 0].push_back(line.root());
  }
  for (const Expression& low : bounds[0]) {
    for (const Expression& high : bounds[1]) domain.require_positive(high - low);
  }
}

/// The cases for a constraint on (x - centre)^2 + rest, where the centre is a constant.
std::optional<std::vector<Bounded>> solve_square(const Constraint& constraint, std::size_t variable,
                                                 const Domain& domain) {
  auto polynomial = coefficients(constraint.form, variable);
  if (!polynomial || polynomial->empty() || polynomial->rbegin()->first != 2) return std::nullopt;
  const auto lead = (*polynomial)[2].plain();
  const auto centre = lead ? ((*polynomial)[1] / (-2 * *lead)).plain() : std::nullopt;
  if (!centre) return std::nullopt;
  const auto square_at = [&](const std::optional<Formula>& level) -> std::optional<Expression> {
    if (!level) return std::nullopt;
    return (*level - (*polynomial)[0]) / *lead + *centre * *centre;
  };
  const auto inner = square_at(lead->sign() > 0 ? constraint.low : constraint.high);
  const auto outer = square_at(lead->sign() > 0 ? constraint.high : constraint.low);
  const auto ends = [&](const std::optional<Expression>& square, int side) {
    return square ? std::vector{*centre + power(*square, Rational(1, 2)) * side} : std::vector<Expression>{};
  };
  const std::vector<Domain> within = outer ? where_positive(*outer, {domain}) : std::vector{domain};
  std::vector<Bounded> cases;
  for (const Domain& part : inner ? where_positive(-*inner, within) : within) {
    cases.push_back({part, ends(outer, -1), ends(outer, 1)});
  }
  for (const Domain& part : inner ? where_positive(*inner, within) : std::vector<Domain>{}) {
    cases.push_back({part, ends(outer, -1), ends(inner, -1)});
    cases.push_back({part, ends(inner, 1), ends(outer, 1)});
  }
  return cases;
}

/// Solves each constraint for the variable, in cases by the signs of slopes that vary.
std::optional<std::vector<Bounded>> solve_for(std::size_t variable, Domain domain, Effort effort) {
  const Domain own = domain.extract(Variables().set(variable));
  if (effort != Effort::Full && !own.is_affine()) return std::nullopt;
  if (!own.is_affine() || !domain.is_affine()) add_shadow(own, variable, domain);
  std::vector<Bounded> cases{{domain}};
  std::vector<Constraint> lines = own.constraints();
  // Roots are awkward, so they are taken only from a constraint that is alone, to spare a deep quadrature.
  const auto is_joint = [](const Constraint& one) { return !one.variable(); };
  if (own.variables().count() > 2 && std::count_if(lines.begin(), lines.end(), is_joint) == 1) {
    if (auto solved = solve_square(*std::find_if(lines.begin(), lines.end(), is_joint), variable, domain)) {
      cases = std::move(*solved);
      std::erase_if(lines, is_joint);
    }
  }
  for (const Constraint& constraint : lines) {
    const auto line = as_line(constraint.form, variable);
    if (!line) return std::nullopt;
    const auto add_bounds = [&](Bounded& one, int sign) {
      if (constraint.low)
        (sign > 0 ? one.lows : one.highs).push_back((*constraint.low - line->rest) / line->slope);
      if (constraint.high)
        (sign > 0 ? one.highs : one.lows).push_back((*constraint.high - line->rest) / line->slope);
    };
    if (const auto slope = line->slope.plain()) {
      for (Bounded& one : cases) add_bounds(one, slope->sign());
      continue;
    }
    std::vector<Bounded> finer;
    for (const Bounded& one : cases) {
      for (const int sign : {1, -1}) {
        for (Domain& part : where_positive(line->slope * sign, {one.domain})) {
          add_bounds(finer.emplace_back(Bounded{std::move(part), one.lows, one.highs}), sign);
        }
      }
    }
    cases = std::move(finer);
  }
  return cases;
}

/// Where bounds[chosen] is the tightest: the greatest for `sign` 1, the least for -1. A tie goes to the
/// first.
std::vector<Domain> where_tightest(std::vector<Domain> domains, const std::vector<Expression>& bounds,
                                   std::size_t chosen, int sign) {
  for (std::size_t i = 0; i < bounds.size() && !domains.empty(); ++i) {
    if (i != chosen)
      domains = where_positive((bounds[chosen] - bounds[i]) * sign, std::move(domains), i > chosen);
  }
  return domains;
}

bool is_too_awkward(const Expression& weight, Effort effort) {
  return effort != Effort::Full && any_factor(weight, [&](const Factor& factor) {
           const Atom& atom = *factor.atom;
           return atom.variables.any() && (factor.power <= -1 || atom.is(Function::Log) ||
                                           (effort == Effort::Gentle && atom.is(Function::Phi)));
         });
}

std::size_t count_pairs(const Domain& domain, std::size_t variable) {
  std::size_t sides[2] = {0, 0};
  for (const Constraint& constraint : domain.constraints()) {
    if (!constraint.form.has(variable)) continue;
    const auto& terms = constraint.form.terms();
    const auto own =
        std::find_if(terms.begin(), terms.end(), [&](auto& term) { return term.variables().test(variable); });
    const bool rises = own->coefficient.to_double() > 0;
    sides[rises] += constraint.low.has_value();
    sides[!rises] += constraint.high.has_value();
  }
  return std::max<std::size_t>(sides[0], 1) * std::max<std::size_t>(sides[1], 1);
}

}  // namespace

Rebasing::Rebasing(const Expression& line, std::size_t variable) {
  const auto [slope, rest] = *as_line(line, variable);
  substitution.set(variable, (Expression::variable(variable) - rest) / slope);
  jacobian = slope.offset().sign() / slope.offset();
}

std::optional<std::vector<Piece>> eliminate(const Piece& piece, std::size_t variable, Effort effort) {
  const auto cases = solve_for(variable, piece.domain, effort);
  if (!cases) return std::nullopt;
  std::vector<Piece> pieces;
  for (const auto& [domain, lows, highs] : *cases) {
    const bool is_projection = lows.size() <= 1 && highs.size() <= 1 && piece.domain.is_affine();
    for (std::size_t i = 0; i < std::max<std::size_t>(lows.size(), 1); ++i) {
      const std::vector<Domain> with_low = where_tightest({domain}, lows, i, 1);
      for (std::size_t j = 0; j < std::max<std::size_t>(highs.size(), 1); ++j) {
        Stretch stretch{.variable = variable, .domain = &piece.domain};
        if (!lows.empty()) stretch.low = lows[i];
        if (!highs.empty()) stretch.high = highs[j];
        std::vector<Domain> parts = where_tightest(with_low, highs, j, -1);
        if (stretch.low && stretch.high) {
          if (is_projection) parts[0].require_positive(highs[j] - lows[i]);
          if (!is_projection) parts = where_positive(highs[j] - lows[i], std::move(parts));
        }
        if (parts.empty()) continue;
        const auto weight = integrate_along(piece.weight, stretch);
        if (!weight || is_too_awkward(*weight, effort)) return std::nullopt;
        if (weight->is_zero()) continue;
        for (Domain& part : parts) pieces.push_back({std::move(part), *weight});
      }
    }
  }
  return pieces;
}

std::optional<std::vector<Piece>> eliminate_any(const Piece& piece, const Variables& candidates,
                                                Effort effort) {
  std::vector<std::pair<std::size_t, std::size_t>> by_cost;
  const std::vector<std::size_t> variables = members(candidates);
  for (std::size_t i = variables.size(); i-- > 0;) {
    by_cost.emplace_back(variables.size() == 1 ? 0 : count_pairs(piece.domain, variables[i]), variables[i]);
  }
  std::stable_sort(by_cost.begin(), by_cost.end(), [](auto& a, auto& b) { return a.first < b.first; });
  for (const auto& [cost, variable] : by_cost) {
    if (auto pieces = eliminate(piece, variable, effort)) return pieces;
  }
  return std::nullopt;
}

}  // namespace surely::exact::continuous
