#pragma once
/// The automaton of Aho and Corasick. All that some patterns can tell of a growing sequence is its longest
/// ending that begins one of them, so those beginnings are the states. The empty one is state 0.

#include <string>

#include "value/value.hpp"

namespace surely::exact::reduce {

class Prefixes {
 public:
  /// Each pattern is a string, list or tuple whose elements can be keys.
  explicit Prefixes(const std::vector<Value>& patterns);

  /// A dict that numbers the patterns' elements from 1. Any other element is letter 0.
  const Value& letters() const { return letters_; }
  std::int64_t count_letters() const { return std::ssize(letters_.items()) + 1; }
  /// A list of the state that follows, at `state * count_letters() + letter`.
  Value transitions() const;
  /// A list of bools, by state.
  Value ends_with(const Value& pattern) const;

 private:
  std::u32string spell(const Value& pattern) const;

  Value letters_;
  /// Shortest first.
  std::vector<std::u32string> states_;
};

/// Of a string, list or tuple.
std::vector<Value> elements_of(const Value& sequence);

}  // namespace surely::exact::reduce
