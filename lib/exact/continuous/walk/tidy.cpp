/// When only `x + y` is live, neither draw is dead, yet one dimension is. So each live sum becomes a variable
/// in place of one of its terms, and the others are integrated out: that is how sums convolve. Variables are
/// then numbered in the order in which the values show them, so that rows which differ only in names merge.

#include "exact/continuous/walk/tidy.hpp"

#include "exact/continuous/walk/counts.hpp"
#include "exact/continuous/walk/straighten.hpp"

namespace surely::exact::continuous {
namespace {

/// A row with more variables than this takes any closed form, however hard it is to go on from.
constexpr std::size_t most_postponed = 4;

/// What the values and the counts depend on.
Variables needed(const Row& row, std::size_t frozen) {
  Variables all = first_variables(frozen);
  for (const Value& value : row.values) all |= variables_of(value);
  for (const Count& count : row.counts) {
    for (const Expression& argument : count.arguments) all |= argument.variables();
  }
  return all;
}

/// The same row with its sums as variables. Null unless fewer variables are then needed, or with `if_long`, a
/// sum of three or more has become one.
std::optional<Row> rebased(const Row& row, std::size_t frozen, bool if_long = false) {
  Variables taken = first_variables(frozen) | row.count_variables();
  std::vector<Expression> sums;
  const auto notice = [&](const Expression& expression) {
    const bool is_sum = expression.is_affine() && expression.variables().count() > 1;
    if (is_sum && (expression.variables() & row.count_variables()).none()) return sums.push_back(expression);
    taken |= expression.variables();
  };
  for (const Value& value : row.values) for_each_handle(value, notice);
  for (const Count& count : row.counts) std::for_each(count.arguments.begin(), count.arguments.end(), notice);
  const std::size_t loose = (needed(row, frozen) & ~taken).count();
  std::vector<Rebasing> changes;
  bool is_long = false;
  for (Expression sum : sums) {
    const bool has_many = sum.variables().count() > 2;
    for (Rebasing& change : changes) sum = change.substitution(sum);
    const std::vector<std::size_t> free = members(sum.variables() & ~taken);
    if (free.empty()) continue;
    changes.emplace_back(sum - sum.offset(), free.back());
    taken.set(free.back());
    is_long = is_long || has_many;
  }
  if (if_long ? !is_long || changes.size() != sums.size() || changes.size() != loose
              : changes.size() == loose)
    return std::nullopt;
  Row changed = row;
  for (Rebasing& change : changes) changed.rebase(change);
  return changed;
}

/// Makes a curved value of two draws a variable, if that leaves a simple density. Adds the rows to `open`.
bool fold(const Row& row, std::size_t frozen, std::vector<Row>& open) {
  auto changed = straightened(row, first_variables(frozen));
  if (!changed) return false;
  auto summed = rebased(*changed, frozen);
  const Row& from = summed ? *summed : *changed;
  const auto pieces = eliminate_any(from, needed(row, frozen) & ~needed(from, frozen), Effort::Full);
  if (!pieces || pieces->size() > (summed ? 1 : 2)) return false;
  const auto is_phi = [](const Factor& factor) { return factor.atom->is(Function::Phi); };
  if (std::any_of(pieces->begin(), pieces->end(),
                  [&](auto& piece) { return any_factor(piece.weight, is_phi); }))
    return false;
  for (const Piece& piece : *pieces) open.push_back(from.with(piece));
  return true;
}

/// Adds rows with fewer variables to `open`, if it can.
bool shrink(Row& row, Integrator& integrator, std::size_t frozen, std::vector<Row>& open) {
  const auto try_to_eliminate = [&](Row& from, Effort effort) {
    const Variables dead = from.variables() & ~needed(from, frozen) & ~from.count_variables();
    auto pieces = eliminate_any(from, dead, effort);
    if (!pieces && from.variables().count() > most_postponed)
      pieces = eliminate_any(from, dead, Effort::Full);
    if (!pieces) return false;
    for (Piece& piece : *pieces) open.push_back(from.with(std::move(piece)));
    return true;
  };
  const Variables keep = needed(row, frozen) | row.count_variables();
  const bool has_dead = (row.variables() & ~keep).any();
  if (has_dead && try_to_eliminate(row, Effort::Normal)) return true;
  if (auto changed = rebased(row, frozen); changed && try_to_eliminate(*changed, Effort::Gentle)) return true;
  if (fold(row, frozen, open)) return true;
  if (!has_dead || !integrator.detach(row, keep)) return false;
  if (!row.weight.is_zero()) open.push_back(std::move(row));
  return true;
}

void renumber(Row& row, std::size_t frozen) {
  std::vector<std::size_t> order;
  Variables seen = first_variables(frozen);
  const auto notice = [&](const Variables& variables) {
    for (const std::size_t variable : members(variables & ~seen)) order.push_back(variable);
    seen |= variables;
  };
  for (const Value& value : row.values) {
    for_each_handle(value, [&](const Expression& expression) { notice(expression.variables()); });
  }
  notice(row.variables() | row.count_variables());
  Substitution renaming;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (order[i] != frozen + i) renaming.set(order[i], Expression::variable(frozen + i));
  }
  row.fresh = frozen + order.size();
  if (renaming.replaced().none()) return;
  row.substitute(renaming);
  for (Count& count : row.counts) {
    if (count.variable < frozen) continue;
    count.variable = frozen + (std::find(order.begin(), order.end(), count.variable) - order.begin());
  }
  std::sort(row.counts.begin(), row.counts.end(), [](auto& a, auto& b) { return a.variable < b.variable; });
}

std::size_t hash_of_values(const Row& row) {
  std::size_t seed = row.fresh;
  for (const Value& value : row.values) seed = (seed ^ value.hash()) * 0x9E3779B97F4A7C15ULL + 1;
  return seed;
}

std::vector<Row> merge_equal(std::vector<Row> rows) {
  std::unordered_map<std::size_t, std::size_t> alike;
  for (const Row& row : rows) ++alike[hash_of_values(row)];
  std::vector<Row> result;
  std::vector<std::vector<Expression>> weights;
  std::unordered_multimap<std::size_t, std::size_t> places;
  for (Row& row : rows) {
    if (alike[hash_of_values(row)] > 1 && row.domain.is_affine()) row.domain.drop_redundant();
    const std::size_t hash = hash_of_values(row) ^ row.domain.hash();
    const auto is_like = [&](const Row& other) {
      return other.fresh == row.fresh && other.values == row.values && other.domain == row.domain &&
             other.counts == row.counts;
    };
    auto [at, end] = places.equal_range(hash);
    while (at != end && !is_like(result[at->second])) ++at;
    if (at != end) {
      weights[at->second].push_back(row.weight);
      result[at->second].has_light_tails &= row.has_light_tails;
      continue;
    }
    places.emplace(hash, result.size());
    weights.push_back({row.weight});
    result.push_back(std::move(row));
  }
  for (std::size_t i = 0; i < result.size(); ++i) result[i].weight = sum_of(weights[i]);
  return result;
}

}  // namespace

std::vector<Row> tidy(std::vector<Row> rows, Integrator& integrator, std::size_t frozen) {
  std::vector<Row> done;
  while (!rows.empty()) {
    Row row = std::move(rows.back());
    rows.pop_back();
    Workspace::budget().spend(300 + 20 * row.values.size());
    if (!row.counts.empty()) sum_out(row, row.count_variables() & ~needed(row, frozen));
    if (row.weight.is_zero() || (row.fresh > frozen && shrink(row, integrator, frozen, rows))) continue;
    if (auto changed = row.fresh > frozen + 2 ? rebased(row, frozen, true) : std::nullopt)
      row = std::move(*changed);
    if (row.fresh > frozen) renumber(row, frozen);
    done.push_back(std::move(row));
  }
  return done.size() > 1 ? merge_equal(std::move(done)) : done;
}

}  // namespace surely::exact::continuous
