#include "exact/continuous/walk/tries.hpp"

#include "exact/continuous/walk/counts.hpp"

namespace surely::exact::continuous {

Tries::Tries(const Row& start, std::size_t first_carried, std::optional<std::size_t> clock,
             Integrator& integrator)
    : start(start),
      clock(clock),
      earlier(first_variables(start.fresh)),
      first_carried_(first_carried),
      integrator_(integrator),
      probe_(start) {
  probe_.weight = 1;
  for (Count& count : probe_.counts) count = {count.variable};
  probe_.add_count(Count::Law::Placeholder);
  for (std::size_t place = first_carried; place < start.values.size(); ++place) {
    probe_.values[place] =
        to_value(place == clock ? probe_.add_variable() : probe_.add_count(Count::Law::Placeholder));
  }
  placeholders_ = probe_.count_variables() & ~earlier;
}

void Tries::record(std::vector<Row> stopped_rows, std::vector<Row> failed_rows, bool allows_noise) {
  stopped = std::move(stopped_rows);
  failed = std::move(failed_rows);
  allows_noise_ = allows_noise;
}

std::vector<Piece> Tries::mass_of(std::span<const Row> rows, const Variables& also) const {
  std::vector<Piece> pieces;
  for (const Row& row : rows) pieces.push_back(without_counts(row));
  return integrator_.marginal(std::move(pieces), earlier | also);
}

Expression Tries::filled(const Expression& carried, const Row& row, const Expression& step) const {
  Substitution fill(start.fresh, step);
  for (std::size_t place = first_carried_; place < start.values.size(); ++place) {
    if (!carried.has(variable_at(place))) continue;
    if (!is_expression(row.values[place]) || row.values[place].is(Kind::Bool)) throw ValueNeeded{};
    fill.set(variable_at(place), to_expression(row.values[place]));
  }
  return fill(carried);
}

Expression Tries::gain(const Expression& carried, const Row& failure) const {
  Expression added = expand_if_short(filled(carried, failure, to_expression(step()) + 1) - carried);
  if ((added.variables() & placeholders_).any()) throw ValueNeeded{};
  return added;
}

Expression Tries::sum_of_gains(std::vector<Row> failures, const std::vector<Expression>& gains,
                               const Expression& times, Row& row, const Variables& also) const {
  const auto is_the_same = [&](const Expression& gain) { return gain == gains[0] && is_fixed(gain); };
  if (std::all_of(gains.begin(), gains.end(), is_the_same)) return gains[0] * times;
  Expression moments[3];
  std::optional<Domain> where;
  for (Expression& moment : moments) {
    for (const Piece& piece : mass_of(failures, also)) {
      if (!where) where = piece.domain;
      if (piece.domain != *where) throw ValueNeeded{};
      moment = moment + piece.weight;
    }
    for (std::size_t i = 0; i < failures.size(); ++i) {
      if (!allows_noise_ || !failures[i].has_light_tails || !is_polynomial(gains[i], ~Variables()))
        throw ValueNeeded{};
      failures[i].weight = failures[i].weight * gains[i];
    }
  }
  const Expression mean = moments[1] / moments[0];
  const Expression variance = moments[2] / moments[0] - mean * mean;
  if (mean.variables().any() || variance.variables().any()) throw ValueNeeded{};
  return mean * times + row.add_count(Count::Law::Noise, {variance * times});
}

void Tries::leave(Row& last, const std::function<Expression(const Expression&)>& total_gain) const {
  const auto at_exit = [&](const Expression& value) {
    std::vector<Term> terms = value.terms();
    std::erase_if(terms, [&](const Term& term) { return (term.variables() & placeholders_).none(); });
    const Expression carried(std::move(terms));
    if (carried.is_zero()) return to_value(value);
    if ((carried.variables() & ~placeholders_ & ~earlier).any()) throw ValueNeeded{};
    return to_value(value - carried + filled(carried, start, 0) + total_gain(carried));
  };
  for (std::size_t place = first_carried_; place < start.values.size(); ++place) {
    const auto is_untouched = [&](const Row& row) { return row.values[place] == probe_.values[place]; };
    const bool is_kept = is_untouched(last) && std::all_of(failed.begin(), failed.end(), is_untouched);
    last.values[place] = is_kept ? start.values[place] : map_handles(last.values[place], at_exit);
  }
  std::erase_if(last.counts, [&](const Count& count) { return count.variable < probe_.fresh; });
  last.counts.insert(last.counts.begin(), start.counts.begin(), start.counts.end());
  last.weight = last.weight * start.weight;
}

}  // namespace surely::exact::continuous
