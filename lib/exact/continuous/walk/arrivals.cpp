/// A Poisson process. Each failed try must move the clock from `before` to `after`, short of a deadline, with
/// density share * exp(-rate * (after - before)). The last try must have forgotten `before`, but for the
/// chance exp(-rate * (deadline - before)) of getting so far.

#include "exact/continuous/algebra/functions.hpp"
#include "exact/continuous/integral/signs.hpp"
#include "exact/continuous/walk/tries.hpp"

namespace surely::exact::continuous {
namespace {

void expect(bool holds) {
  if (!holds) throw ValueNeeded{};
}

class Arrivals {
 public:
  explicit Arrivals(const Tries& tries)
      : tries_(tries), clock_(tries.variable_at(*tries.clock)), before_(Expression::variable(clock_)) {
    expect(!tries.failed.empty());
    for (const Row& failure : tries.failed) kinds_.push_back(kind_of(failure));
  }

  std::vector<Row> run() const {
    const Expression time_left = deadline_ - to_expression(tries_.start.values[*tries_.clock]);
    expect(tries_.start.domain.sign_throughout(time_left) == 1);
    std::vector<Row> rows;
    for (Row last : tries_.stopped) {
      make_clock_a_variable(last);
      for (Domain& part : where_positive(deadline_ - before_, {last.domain})) {
        last.domain = std::move(part);
        rows.push_back(last_try(last, time_left));
      }
    }
    return rows;
  }

 private:
  /// One way for a try to fail.
  struct Failure {
    Row row;
    Variables times;

    /// How many there are in a unit of time.
    Expression share;
  };

  /// Gives the variable, or null if the clock's new value has no draw in it.
  std::optional<std::size_t> make_clock_a_variable(Row& row) const {
    const Value& value = row.values[*tries_.clock];
    const Variables drawn = variables_of(value) & ~first_variables(tries_.probe().fresh);
    if (drawn.none()) return std::nullopt;
    expect(value.is(Kind::Handle) && to_expression(value).is_affine() &&
           (drawn & row.count_variables()).none());
    const std::size_t after = members(drawn).back();
    Rebasing change(to_expression(value), after);
    row.rebase(change);
    return after;
  }

  Failure kind_of(Row row) {
    const auto variable = make_clock_a_variable(row);
    expect(variable.has_value());
    const Expression after = Expression::variable(*variable);
    const Variables times = Variables().set(clock_).set(*variable);
    const std::vector<Piece> pieces = tries_.mass_of({&row, 1}, times);
    expect(pieces.size() == 1);
    const Piece& piece = pieces[0];
    Expression deadline;
    for (const Expression& side : piece.domain.sides()) {
      const auto line = side.has(clock_) ? std::nullopt : as_line(side, *variable);
      if (line) deadline = line->root();
    }
    Domain expected = tries_.start.domain;
    expected.require_positive(after - before_);
    expected.require_positive(deadline - after);
    const Expression rate = -derivative(piece.weight, *variable) / piece.weight;
    const Expression share = piece.weight * call(Function::Exp, expand_if_short(rate * (after - before_)));
    expect(is_same(piece.domain, expected) && tries_.is_fixed(rate) && tries_.is_fixed(share));
    expect(kinds_.empty() || (rate == rate_ && deadline == deadline_));
    rate_ = rate;
    deadline_ = deadline;
    return {std::move(row), times, share};
  }

  static bool is_same(Domain a, Domain b) {
    a.drop_redundant();
    b.drop_redundant();
    return a == b;
  }

  Row last_try(Row row, const Expression& time_left) const {
    Domain whole = row.domain;
    row.domain.extract(Variables().set(clock_));
    Domain expected = row.domain;
    expected.require_positive(deadline_ - before_);
    row.weight = row.weight * call(Function::Exp, expand_if_short(rate_ * (deadline_ - before_)));
    expect(is_same(std::move(whole), std::move(expected)) && !row.weight.has(clock_));
    for (const Value& value : row.values) expect(!variables_of(value).test(clock_));
    for (const Count& count : row.counts) {
      for (const Expression& argument : count.arguments) expect(!argument.has(clock_));
    }
    row.has_light_tails = row.has_light_tails && is_polynomial(rate_ * time_left, ~Variables());
    std::vector<Expression> counts;
    for (const Failure& kind : kinds_)
      counts.push_back(row.add_count(Count::Law::Poisson, {kind.share * time_left}));
    tries_.leave(row, [&](const Expression& carried) {
      Expression total;
      for (std::size_t i = 0; i < kinds_.size(); ++i) {
        const auto& [failure, times, share] = kinds_[i];
        total =
            total + tries_.sum_of_gains({failure}, {tries_.gain(carried, failure)}, counts[i], row, times);
      }
      return total;
    });
    return row;
  }

  const Tries& tries_;
  std::size_t clock_;
  Expression before_;
  Expression rate_, deadline_;
  std::vector<Failure> kinds_;
};

}  // namespace

std::vector<Row> count_arrivals(const Tries& tries) { return Arrivals(tries).run(); }

}  // namespace surely::exact::continuous
