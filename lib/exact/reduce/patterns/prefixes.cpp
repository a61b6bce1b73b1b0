#include "exact/reduce/patterns/prefixes.hpp"

#include <algorithm>

#include "value/builtin.hpp"

namespace surely::exact::reduce {
namespace {

bool is_shorter_word(const std::u32string& a, const std::u32string& b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

}  // namespace

std::vector<Value> elements_of(const Value& sequence) {
  const Value list = apply(Builtin::ToList, {sequence});
  return {list.items().begin(), list.items().end()};
}

Prefixes::Prefixes(const std::vector<Value>& patterns) : states_(1) {
  std::vector<Value> elements;
  for (const Value& pattern : patterns) std::ranges::move(elements_of(pattern), std::back_inserter(elements));
  const Value distinct = Value::set(std::move(elements));
  std::vector<Value> numbers;
  while (numbers.size() < distinct.items().size()) numbers.push_back(Value::integer(std::ssize(numbers) + 1));
  letters_ = Value::dict(elements_of(distinct), std::move(numbers));
  for (const Value& pattern : patterns) {
    for (std::u32string word = spell(pattern); !word.empty(); word.pop_back()) states_.push_back(word);
  }
  std::ranges::sort(states_, is_shorter_word);
  states_.erase(std::unique(states_.begin(), states_.end()), states_.end());
}

std::u32string Prefixes::spell(const Value& pattern) const {
  std::u32string word;
  for (const Value& element : elements_of(pattern))
    word += static_cast<char32_t>(apply(Builtin::Item, {letters_, element}).small());
  return word;
}

/// Where a letter does not lengthen a state, it does what it does to the state's longest proper ending.
Value Prefixes::transitions() const {
  const std::int64_t letters = count_letters();
  std::vector<Value> next;
  std::vector<std::int64_t> ending(states_.size());
  for (std::size_t state = 0; state < states_.size(); ++state) {
    for (std::int64_t letter = 0; letter < letters; ++letter) {
      const std::int64_t otherwise = state == 0 ? 0 : next[ending[state] * letters + letter].small();
      const std::u32string longer = states_[state] + static_cast<char32_t>(letter);
      const auto found = std::ranges::lower_bound(states_, longer, is_shorter_word);
      const bool lengthens = found != states_.end() && *found == longer;
      if (lengthens) ending[found - states_.begin()] = otherwise;
      next.push_back(Value::integer(lengthens ? found - states_.begin() : otherwise));
    }
  }
  return Value::list(std::move(next));
}

Value Prefixes::ends_with(const Value& pattern) const {
  const std::u32string word = spell(pattern);
  std::vector<Value> answers;
  for (const std::u32string& state : states_) answers.push_back(Value::boolean(state.ends_with(word)));
  return Value::list(std::move(answers));
}

}  // namespace surely::exact::reduce
