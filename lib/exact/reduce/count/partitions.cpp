#include "exact/reduce/count/partitions.hpp"

#include "exact/numbering.hpp"

namespace surely::exact::reduce {

std::uint32_t Partitions::add(const Labels& labels) {
  const auto found = numbers_.find(labels);
  return found != numbers_.end() ? found->second : numbers_[labels] = common_refinement(labels, labels);
}

std::uint32_t Partitions::meet(std::uint32_t a, std::uint32_t b) {
  if (a == b || b == 0) return a;
  const auto [found, is_new] = meets_.try_emplace(std::uint64_t{a} << 32 | b);
  if (is_new)
    found->second = refines(a, b) ? a : common_refinement(partitions_[a].kind_of, partitions_[b].kind_of);
  return found->second;
}

bool Partitions::refines(std::uint32_t a, std::uint32_t b) const {
  const Partition& finer = partitions_[a];
  const Labels& kind_of = partitions_[b].kind_of;
  budget_.spend(50 + kind_of.size());
  for (std::size_t card = 0; card < kind_of.size(); ++card) {
    if (kind_of[card] != kind_of[finer.samples[finer.kind_of[card]]]) return false;
  }
  return true;
}

std::uint32_t Partitions::common_refinement(const Labels& a, const Labels& b) {
  budget_.spend(200 + 15 * a.size());
  Partition partition{Labels(a.size(), 0)};
  kinds_.clear();
  for (std::size_t card = 0; card < a.size(); ++card) {
    const std::uint32_t kind =
        kinds_.find_or_add(mix(a[card], std::size_t{b[card]} << 16), [&](std::uint32_t other) {
          return a[partition.samples[other]] == a[card] && b[partition.samples[other]] == b[card];
        });
    if (kind == partition.sizes.size()) {
      partition.sizes.push_back(0);
      partition.samples.push_back(card);
    }
    ++partition.sizes[kind];
    partition.kind_of[card] = kind;
  }
  const auto [found, is_new] = numbers_.try_emplace(partition.kind_of, partitions_.size());
  if (is_new) partitions_.push_back(std::move(partition));
  budget_.require_memory(10 * a.size() * numbers_.size());
  return found->second;
}

}  // namespace surely::exact::reduce
