#pragma once

#include "value/builtin.hpp"

namespace surely {

/// What a builtin does with an operand, and so where apply() accepts Handles in it.
enum class Use : std::uint8_t {
  Reads,       ///< nowhere
  Rearranges,  ///< as its elements, or its values if it is a dict
  Stores,      ///< anywhere
};

/// `first` is the first operand, whose kind can matter.
Use use_of(Builtin builtin, std::size_t operand, const Value& first);

}  // namespace surely
