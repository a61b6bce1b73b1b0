#pragma once

#include <string>

namespace surely::exact::reduce {

/// A small model put together at random, from the grammar's rule of this name.
std::string random_model(const std::string& kind, unsigned seed);

}  // namespace surely::exact::reduce
