#pragma once

#include <vector>

#include "diagnostic/budget.hpp"
#include "number/integer.hpp"

namespace surely::exact::reduce {

/// The distribution of an integer: `first + i` has the chance weights[i] / total. The weights may
/// fall short of the total, by what has been rounded away.
struct Polynomial {
  Integer first;
  std::vector<Integer> weights{1};
  Integer total = 1;
};

/// Independent copies of one integer.
struct Factor {
  Polynomial polynomial;
  std::int64_t copies = 0;
};

/// How many bits the exact weights of their sum take, at most.
double exact_size(const std::vector<Factor>& factors);
/// The distribution of their sum. Throws GaveUp.
Polynomial exact_product(const std::vector<Factor>& factors, Budget& budget);
/// The same with each chance rounded down to a few hundred binary places, which cuts off both tails.
Polynomial rounded_product(const std::vector<Factor>& factors, Budget& budget);

}  // namespace surely::exact::reduce
