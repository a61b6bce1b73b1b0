#pragma once
/// Shares chunks among processes that all run the same model with the same options.
///
/// In each round every process does its share of the chunks, then all exchange their tallies and merge them
/// in order. A chunk that does not arrive is done again locally. So one that throws is thrown by every
/// process, and one process that leaves early costs only time.

#include "sample/tally/tally.hpp"

namespace surely::sample {

struct Cluster {
  unsigned rank = 0, size = 1;
  /// Every process calls it equally often, and gets the messages of all.
  std::function<std::vector<std::string>(const std::string&)> exchange;
};

/// Does the chunk with this number.
using Tallier = std::function<Tally(std::uint64_t chunk)>;

/// As run_chunks, on the options' threads and cluster. `merge` says whether to go on.
void tally_chunks(std::uint64_t count, const Options& options, const std::function<Tallier()>& make_tallier,
                  const std::function<bool(const Tally&)>& merge);

}  // namespace surely::sample
