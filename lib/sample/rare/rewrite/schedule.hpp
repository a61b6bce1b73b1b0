#pragma once
/// Puts off each draw until something needs it, so that the copies made by resampling draw afresh.

#include "ir/program.hpp"

namespace surely::sample::rare {

/// Replaces each Permutation of a modest, fixed size by one Integer draw for each card (its Lehmer code).
void deal_card_by_card(ir::Program& program);

/// Reorders the body so that each instruction comes just before the first observation, endless loop or output
/// that depends on it. Those keep their order. An error is then met only in runs that get that far.
void delay_instructions(ir::Program& program);

}  // namespace surely::sample::rare
