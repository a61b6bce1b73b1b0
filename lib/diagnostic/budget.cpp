#include "diagnostic/budget.hpp"

namespace surely {

void Budget::require_memory(std::uint64_t bytes) const {
  if (bytes > memory_) throw GaveUp{"it needs more memory than --memory allows"};
}

Budget Budget::share(double fraction) {
  Budget part(fraction >= 1 ? left_ : static_cast<std::uint64_t>(static_cast<double>(left_) * fraction),
              memory_, stop_);
  part.whole_ = this;
  return part;
}

void Budget::give_up() const {
  throw GaveUp{stopped() ? "it was stopped early" : "it needs more work than --effort allows"};
}

}  // namespace surely
