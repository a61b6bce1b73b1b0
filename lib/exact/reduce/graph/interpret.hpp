#pragma once

#include "diagnostic/budget.hpp"
#include "ir/program.hpp"

namespace surely::exact::reduce {

/// The results of an instruction that holds only Apply, If, Loop and Fail. `variables`, indexed by id, has
/// its inputs. Throws ModelError for a mistake, and LimitError for a loop that runs long.
std::vector<Value> interpret(const ir::Program& program, const ir::Instruction& instruction,
                             std::vector<Value>& variables, Budget& budget);

}  // namespace surely::exact::reduce
