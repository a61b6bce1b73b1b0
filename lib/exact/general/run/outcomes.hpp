#pragma once
/// The discrete distributions, as the solver sees them. Arguments must have passed check_arguments().

#include "exact/general/plan/classes.hpp"
#include "exact/general/run/context.hpp"

namespace surely::exact::general {

/// The outcomes of one draw, with weights over a shared denominator.
struct Outcomes {
  std::vector<std::pair<Value, Weight>> listed;
  /// Also this many ints from `first`, each of weight 1.
  std::int64_t run = 0;
  std::int64_t first = 0;
  /// Or every list of `hand` different ints below `deck`, each of weight 1.
  std::optional<std::int64_t> hand;
  std::int64_t deck = 0;
  Integer denominator = 1;
  /// At least the chance of the outcomes that are left out.
  Weight lost;

  double count() const;

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const auto& [value, weight] : listed) visit(value, weight);
    if (run == 0 && !hand) return;
    const Weight one = 1;
    for (std::int64_t i = 0; i < run; ++i) visit(Value::integer(first + i), one);
    if (!hand) return;
    std::vector<std::int64_t> cards = first_deal();
    do {
      visit(dealt(cards), one);
    } while (next_deal(cards));
  }

 private:
  std::vector<std::int64_t> first_deal() const;
  bool next_deal(std::vector<std::int64_t>& cards) const;
  Value dealt(const std::vector<std::int64_t>& cards) const;
};

/// One outcome may stand for its whole class. Throws Endless if there is no end to them and no horizon.
Outcomes outcomes_of(Distribution distribution, std::span<const Value> arguments, const Classes& classes,
                     Context& context);

/// `draw OP value`, or the reverse, with a whole number. Only an Integer draw may be compared for order.
struct Comparison {
  Builtin builtin = Builtin::Equal;
  Value value;
  bool is_reversed = false;
};

/// False and True, with the chance that the comparison holds.
Outcomes matches_of(Distribution distribution, std::span<const Value> arguments, const Comparison& comparison,
                    Context& context);

/// The chance that the draw equals `value`, a whole number.
Weight mass_of(Distribution distribution, std::span<const Value> arguments, const Value& value,
               Context& context);

/// The mean of each power, from 0 to `degree`, of an Integer, Binomial or Poisson draw.
std::vector<Weight> moments_of(Distribution distribution, std::span<const Value> arguments, int degree);

}  // namespace surely::exact::general
