#include "number/work.hpp"

#include <algorithm>
#include <cmath>

#include "diagnostic/error.hpp"

namespace surely {

double product_work(double words, double other_words) {
  // GMP takes a time for each word of the longer factor that grows ever more slowly with the shorter.
  const auto [shorter, longer] = std::minmax(words, other_words);
  return longer * std::min({shorter / 2, 2 * std::sqrt(shorter), 300.0});
}

double gcd_work(double words, double other_words) {
  const double shorter = std::min(words, other_words);
  return 2 * product_work(words, other_words) + 12 * product_work(shorter, shorter);
}

double text_work(double words) { return 5 * product_work(words, words); }

void Operation::count(double work) {
  if (!is_counting) return;
  counted += work;
  if (counted > most_work) throw LimitError("this would take too long: its values are too large");
}

}  // namespace surely
