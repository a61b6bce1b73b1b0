#pragma once
/// Groups of kinds that most operations treat alike.

#include "value/value.hpp"

namespace surely {

inline bool is_mapping(const Value& value) { return value.is(Kind::Dict) || value.is(Kind::Counter); }
inline bool is_array(const Value& value) { return value.is(Kind::Tuple) || value.is(Kind::List); }

}  // namespace surely
