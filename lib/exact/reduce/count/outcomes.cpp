#include "exact/reduce/count/outcomes.hpp"

namespace surely::exact::reduce {

void Mass::add(const Mass& other, const Integer& times, std::int64_t more, Detail detail) {
  weight.add_product(other.weight, times);
  if (!other.gain.is_zero()) gain.add_product(other.gain, times);
  if (!other.square.is_zero()) square.add_product(other.square, times);
  if (more == 0) return;
  gain.add_product(other.weight, times * more);
  if (detail == Detail::Variance) square.add_product(other.gain * 2 + other.weight * more, times * more);
}

Integer count_runs(const Graph& graph, Node root) {
  std::vector<bool> is_read(graph.sources().size());
  std::int64_t dealt = 0;
  Integer total = 1;
  for (const Node node : graph.cone(root)) {
    if (graph[node].form != Form::Lookup || is_read[graph[node].source]) continue;
    is_read[graph[node].source] = true;
    const Source& source = graph.sources()[graph[node].source];
    total *= source.is_card ? Integer(source.faces - dealt++) : source.total();
  }
  return total;
}

Mass Mass::divided(const Integer& parts) const {
  const auto share = [&](const Integer& sum) { return sum.is_zero() ? sum : floor_divide(sum, parts); };
  return {share(weight), share(gain), share(square)};
}

}  // namespace surely::exact::reduce
