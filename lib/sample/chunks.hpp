#pragma once
/// Work cut into numbered chunks, whose results are taken in order whatever thread made them.

#include <cstdint>
#include <functional>

namespace surely::sample {

/// Takes in one chunk's result, and says whether to go on.
using Merge = std::function<bool()>;
/// Does the chunk with this number.
using Worker = std::function<Merge(std::uint64_t chunk)>;

/// Runs chunks 0 to `count` - 1, with one Worker for each thread, on deep stacks. Calls their Merges one at a
/// time and in order, until one says to stop; what a chunk throws is rethrown when its turn comes. Only a few
/// results wait at any time.
void run_chunks(std::uint64_t count, unsigned threads, const std::function<Worker()>& make_worker);

}  // namespace surely::sample
