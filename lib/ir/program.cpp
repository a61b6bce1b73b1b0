#include "ir/program.hpp"

#include <algorithm>

namespace surely::ir {

Id Program::add_variable() {
  variables_.emplace_back();
  return static_cast<Id>(variables_.size() - 1);
}

Id Program::add_constant(const Value& value) {
  const auto [entry, is_new] = constants_.try_emplace(value, static_cast<Id>(variables_.size()));
  if (is_new) variables_.push_back({value, 0, true});
  return entry->second;
}

void Program::set_name(Id id, const std::string& name) {
  // Keeping a name twice costs less than searching them all.
  constexpr std::ptrdiff_t most_searched = 64;
  const auto end = names_.rbegin() + std::min(std::ssize(names_), most_searched);
  const auto found = std::find(names_.rbegin(), end, name);
  if (found == end) {
    variables_[index(id)].name = names_.size();
    names_.push_back(name);
  } else {
    variables_[index(id)].name = names_.rend() - found - 1;
  }
}

}  // namespace surely::ir
