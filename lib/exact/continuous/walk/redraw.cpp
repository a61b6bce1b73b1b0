/// A loop whose tries are alike and independent has a closed form: the number of tries is geometric, and the
/// last try is one try given that it stops. To see whether they are, the body is run once with a Placeholder
/// for each carried value. Nothing may look at those, and a failed try may only add to each or overwrite it.

#include "exact/continuous/algebra/constant.hpp"
#include "exact/continuous/integral/signs.hpp"
#include "exact/continuous/walk/counts.hpp"
#include "exact/continuous/walk/walk.hpp"

namespace surely::exact::continuous {
namespace {

/// Restores a variable when the scope ends.
template <class T>
class Temporarily {
 public:
  Temporarily(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, value)) {}
  Temporarily(const Temporarily&) = delete;
  Temporarily& operator=(const Temporarily&) = delete;
  ~Temporarily() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

/// The pieces cut where they overlap and added up, within `whole`. Where none is, the weight is zero.
std::vector<Piece> without_overlap(const std::vector<Piece>& pieces, const Domain& whole) {
  std::vector<Piece> cells{{whole, 0}};
  for (const Piece& piece : pieces) {
    std::vector<Piece> outside;
    for (const Constraint& constraint : piece.domain.constraints()) {
      for (const Expression& side : constraint.sides()) {
        for (const Piece& cell : std::exchange(cells, {})) {
          for (Domain& part : where_positive(side, {cell.domain}))
            cells.push_back({std::move(part), cell.weight});
          for (Domain& part : where_positive(-side, {cell.domain}))
            outside.push_back({std::move(part), cell.weight});
        }
      }
    }
    for (Piece& cell : cells) cell.weight = cell.weight + piece.weight;
    cells.insert(cells.end(), outside.begin(), outside.end());
  }
  return cells;
}

std::vector<Domain> intersect(const Domain& a, const Domain& b) {
  std::vector<Domain> parts{a};
  for (const Constraint& constraint : b.constraints()) {
    for (const Expression& side : constraint.sides()) parts = where_positive(side, std::move(parts));
  }
  return parts;
}

/// What one try does.
class Try {
 public:
  Try(const Row& start, std::size_t outer, Integrator& integrator)
      : start_(start),
        outer_(outer),
        carried_(start.values.size() - outer),
        first_(start.fresh),
        integrator_(integrator) {
    for (std::size_t variable = 0; variable < first_; ++variable) earlier_.set(variable);
  }

  /// The row to run the body on.
  Row probe() const {
    Row row{{start_.domain, 1}, start_.values, start_.counts, start_.fresh};
    for (Count& count : row.counts) count = {count.variable};
    row.add_count(Count::Law::Placeholder);
    for (std::size_t i = 0; i < carried_; ++i)
      row.values[outer_ + i] = to_value(row.add_count(Count::Law::Placeholder));
    return row;
  }

  Value step() const { return to_value(Expression::variable(first_)); }

  /// The rows that leave the loop. Throws ValueNeeded if the tries are not alike.
  std::vector<Row> repeat(const std::vector<Row>& stopped, const std::vector<Row>& failed, bool means_only) {
    Variables read;
    for (const Row& row : stopped) {
      for (std::size_t i = 0; i < carried_; ++i) read |= variables_of(row.values[outer_ + i]);
    }
    std::vector<Row> rows;
    for (const Piece& cell : without_overlap(chance_of(stopped), start_.domain)) {
      if (cell.weight.is_zero()) throw GaveUp{"a loop on continuous values may never end"};
      std::vector<std::optional<Gain>> gains(carried_);
      for (std::size_t i = 0; i < carried_; ++i) {
        if (read[placeholder(i)]) gains[i] = gain_of(i, failed, cell.weight, means_only);
      }
      for (const Row& last : stopped) {
        for (Domain& domain : intersect(last.domain, cell.domain)) {
          rows.push_back(finish(last, cell.weight, gains, failed.empty()));
          rows.back().domain = std::move(domain);
        }
      }
    }
    return rows;
  }

 private:
  /// What a failed try adds to a carried value.
  struct Gain {
    Expression mean;
    bool varies = false;
  };

  std::size_t placeholder(std::size_t i) const { return first_ + 1 + i; }

  /// As a function of the variables from before the loop.
  std::vector<Piece> chance_of(const std::vector<Row>& rows) {
    std::vector<Piece> pieces;
    for (const Row& row : rows) pieces.push_back(without_counts(row));
    return integrator_.marginal(std::move(pieces), earlier_);
  }

  Gain gain_of(std::size_t i, std::vector<Row> failed, const Expression& chance, bool means_only) {
    std::vector<Expression> added;
    for (const Row& row : failed) {
      if (!is_expression(row.values[outer_ + i])) throw ValueNeeded{};
      added.push_back(to_expression(row.values[outer_ + i]) - Expression::variable(placeholder(i)));
    }
    const auto is_fixed = [&](const Expression& one) {
      return one == added[0] && (one.variables() & ~earlier_).none();
    };
    if (std::all_of(added.begin(), added.end(), is_fixed)) return {added.empty() ? 0 : added[0]};
    if (!means_only || chance.variables().any()) throw ValueNeeded{};
    for (std::size_t j = 0; j < failed.size(); ++j) {
      if (!is_polynomial(added[j], ~Variables())) throw ValueNeeded{};
      failed[j].weight = failed[j].weight * added[j];
    }
    const std::vector<Piece> total = without_overlap(chance_of(failed), start_.domain);
    if (total.size() != 1) throw ValueNeeded{};
    return {total[0].weight / (1 - chance), true};
  }

  Row finish(Row row, const Expression& chance, const std::vector<std::optional<Gain>>& gains,
             bool is_sure) const {
    std::erase_if(row.counts, [&](const Count& count) { return count.variable < placeholder(carried_); });
    row.counts.insert(row.counts.begin(), start_.counts.begin(), start_.counts.end());
    row.weight = start_.weight * row.weight / chance;
    const Expression failures =
        is_sure || chance == 1 ? 0 : row.add_count(Count::Law::Geometric, {chance}) - 1;
    Substitution fill(first_, failures);
    for (std::size_t i = 0; i < carried_; ++i) {
      if (!gains[i]) continue;
      const Value& initial = start_.values[outer_ + i];
      if (!is_expression(initial) || initial.is(Kind::Bool)) throw ValueNeeded{};
      const Expression noise = gains[i]->varies ? row.add_count(Count::Law::Noise) : 0;
      fill.set(placeholder(i), to_expression(initial) + gains[i]->mean * failures + noise);
    }
    for (Value& value : row.values) value = substituted(value, fill);
    return row;
  }

  const Row& start_;
  std::size_t outer_, carried_;
  /// The variable of the step's Placeholder. Those of the carried values follow it.
  std::size_t first_;
  Integrator& integrator_;
  Variables earlier_;
};

bool observes(const ir::Block& body) {
  bool found = false;
  ir::for_each_instruction(body, [&](const ir::Instruction& one) {
    found |= one.op == ir::Op::Observe || one.op == ir::Op::Weigh;
  });
  return found;
}

}  // namespace

std::optional<std::vector<Row>> Walk::solve_redraw(const ir::Block& body, const Row& start,
                                                   const Columns& outer) {
  if (observes(body)) return std::nullopt;
  Try one(start, outer.size(), integrator_);
  try {
    Row probe = one.probe();
    const Temporarily freeze(frozen_, probe.fresh);
    const auto [stopped, failed] = run_body(body, {std::move(probe)}, outer, one.step());
    std::vector<Row> rows = one.repeat(stopped, failed, means_only_ && notes_.has_light_tails);
    for (const Row& row : rows) {
      for (const Count& count : row.counts) {
        if (count.law == Count::Law::Geometric && count.arguments[0].variables().any())
          notes_.has_light_tails = false;
      }
    }
    notes_.has_redraw_loop = true;
    return rows;
  } catch (const ValueNeeded&) {
    return std::nullopt;
  }
}

}  // namespace surely::exact::continuous
