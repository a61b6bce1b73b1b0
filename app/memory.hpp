#pragma once
/// How the program gets its memory. Most runs take milliseconds, much of which could go on page faults.

namespace surely::app {

/// Keeps freed memory for reuse, instead of asking the system for the same pages again.
void keep_freed_memory();

/// Asks for this thread's heap to grow by huge pages, where the system has them, and has FLINT make its stock
/// of long integers there. Every run needs that, and it can be done while the command line is read.
void set_up_heap();

/// Lowers the count of threads under `ulimit -v`. A thread reserves far more addresses than it uses, for a
/// deep stack and a heap of its own, so too many would leave none for the work.
void fit_address_space(unsigned& threads);

}  // namespace surely::app
