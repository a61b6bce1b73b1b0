#pragma once
/// Draws and their densities.

#include "sample/compile/builder.hpp"

namespace surely::sample {

Form draw(Builder& builder, Distribution distribution, const Forms& arguments, Hint hint);
/// The logarithm of the density or mass at the last operand, as a Real or a constant.
Form log_weight(Builder& builder, Distribution distribution, const Forms& operands);

/// Raises the error that a trial's arguments have, if any. False, with nothing done, if only Values can tell.
bool check_numbers(Builder& builder, Distribution distribution, const Forms& arguments, Hint hint);

/// See compile/exact_draws.cpp. These have no bias at all, and take their arguments to be valid.
Form draw_flip(Builder& builder, const Form& probability);
std::optional<Form> draw_integer(Builder& builder, const Form& low, const Form& high);
/// Walker's alias method, for arguments that have few cases. Checks them.
std::optional<Form> draw_from_table(Builder& builder, Distribution distribution, const Forms& arguments,
                                    Hint hint);

/// A Permutation of known size, dealt only as its cards are read. Any card not yet seen is as good as the
/// next, so the cards take the digits of a Lehmer code in the order of reading.
class Deck {
 public:
  /// Dealing takes time in the square of the count.
  static constexpr std::int64_t most_cards = 1024;

  Deck(std::int64_t size, std::int64_t count) : size_(size), count_(count) {}

  std::int64_t count() const { return count_; }
  Form card(Builder& builder, std::int64_t place);
  Form all_cards(Builder& builder);

 private:
  std::int64_t size_, count_;
  std::vector<Register> digits_;
  std::map<std::int64_t, Register> cards_;
};

}  // namespace surely::sample
