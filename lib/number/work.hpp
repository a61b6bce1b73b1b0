#pragma once
/// A call of FLINT cannot be interrupted, and on long numbers it can take seconds. So its work is estimated
/// from the sizes of its operands, in the units of a Budget, and counted before the call.

namespace surely {

/// The work of a product, a greatest common divisor and a decimal text, for numbers of so many 64-bit words.
double product_work(double words, double other_words);
double gcd_work(double words, double other_words);
double text_work(double words);

/// While it lives, this thread's work is counted, and limited.
class Operation {
 public:
  /// A few seconds. docs/language.md states it among the limits.
  static constexpr double most_work = 3e9;

  Operation() : is_outermost_(!is_counting) {
    is_counting = true;
    if (is_outermost_) counted = 0;
  }
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation() { is_counting = !is_outermost_; }

  /// Throws LimitError if the work would pass the limit. Outside an Operation it does nothing.
  static void count(double work);
  /// The work of this thread's last Operation.
  static double last_work() { return counted; }

 private:
  static inline thread_local bool is_counting = false;
  static inline thread_local double counted = 0;
  bool is_outermost_;
};

}  // namespace surely
