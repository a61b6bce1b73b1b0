#pragma once
/// Loops whose steps, the tries, are alike and independent. To see whether they are, the body is run once
/// with a Placeholder for each carried value. Nothing may look at those, and whatever the last try reads of
/// them must grow by an amount that does not depend on them. What does not fit throws ValueNeeded.

#include "exact/continuous/integral/integrator.hpp"
#include "exact/continuous/walk/row.hpp"

namespace surely::exact::continuous {

class Tries {
 public:
  /// The values of `start` from the place `first_carried` on are carried. The one at the place `clock` gets a
  /// continuous variable instead of a Placeholder, so the body may look at it.
  Tries(const Row& start, std::size_t first_carried, std::optional<std::size_t> clock,
        Integrator& integrator);

  /// The row to run the body on, and the number of the step.
  const Row& probe() const { return probe_; }
  Value step() const { return to_value(Expression::variable(start.fresh)); }
  /// With `allows_noise`, gains that are random may be replaced by their mean plus Noise.
  void record(std::vector<Row> stopped_rows, std::vector<Row> failed_rows, bool allows_noise);

  /// The variable that stands for the carried value at this place.
  std::size_t variable_at(std::size_t place) const { return start.fresh + 1 + place - first_carried_; }
  /// The rows' mass, as a function of the earlier variables and `also`.
  std::vector<Piece> mass_of(std::span<const Row> rows, const Variables& also = {}) const;
  /// How much a failed try adds to an expression in the Placeholders.
  Expression gain(const Expression& carried, const Row& failure) const;
  /// Whether it is the same on every try.
  bool is_fixed(const Expression& gain) const { return (gain.variables() & ~earlier).none(); }
  /// The sum of the gains of `times` failed tries, which may add Noise to `row`. Each try is one of
  /// `failures`, and has the gain in the same place. Their distribution must not depend on the variables
  /// `also`.
  Expression sum_of_gains(std::vector<Row> failures, const std::vector<Expression>& gains,
                          const Expression& times, Row& row, const Variables& also = {}) const;
  /// Makes the last try into a row that leaves the loop. `total_gain` is what all failed tries added.
  void leave(Row& last, const std::function<Expression(const Expression& carried)>& total_gain) const;

  const Row& start;
  const std::optional<std::size_t> clock;
  /// The variables from before the loop.
  const Variables earlier;
  std::vector<Row> stopped, failed;

 private:
  /// Puts the values of a row for the Placeholders that the expression has.
  Expression filled(const Expression& carried, const Row& row, const Expression& step) const;

  std::size_t first_carried_;
  Integrator& integrator_;
  Row probe_;
  Variables placeholders_;
  bool allows_noise_ = false;
};

/// These give the rows that leave the loop: none if it never ends.
/// Without a clock, the number of tries is geometric, and the last is one try given that it stops.
std::vector<Row> count_failures(const Tries& tries);
/// If the clock moves by exponential steps until a deadline, the number of each kind of step is Poisson.
std::vector<Row> count_arrivals(const Tries& tries);

}  // namespace surely::exact::continuous
