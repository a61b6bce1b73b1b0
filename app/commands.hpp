#pragma once
/// One function for each command. It returns the exit status, or throws UsageError.

#include "request.hpp"

namespace surely::app {

int run(Request& request);
int check(Request& request);
int sweep(Request& request);
int explain(Request& request);
int list(Request& request);
int show(Request& request);

}  // namespace surely::app
