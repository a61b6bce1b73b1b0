#include "ir/dead_code.hpp"
#include "ir/prepare.hpp"

namespace surely::ir {

void optimise(Program& program) { remove_dead_code(program); }

}  // namespace surely::ir
