#pragma once

#include <vector>

#include "value/value.hpp"

namespace surely::exact::reduce {

/// How a part of a program can turn out. Each value is a tuple of its outputs or a fault, and has the chance
/// weight / total.
struct Outcomes {
  struct Row {
    Value value;
    Integer weight;
    /// Divided by `weight`, the mean of what is still to be added to the first output.
    Integer gain;
  };

  std::vector<Row> rows;
  Integer total;
};

}  // namespace surely::exact::reduce
