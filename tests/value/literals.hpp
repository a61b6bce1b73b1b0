#pragma once
/// Reads operations written as `name(literal, ...)`, with Python's literals for numbers and collections.

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "value/builtin.hpp"

namespace surely::testing {

class LiteralReader {
 public:
  explicit LiteralReader(std::string_view text) : rest_(text) {}

  /// A word followed by a bracket is a Builtin. `~0.5` is a Real, and `p` a symbol.
  Value value() {
    if (take("[")) return Value::list(until("]"));
    if (take("(")) return Value::tuple(until(")"));
    if (take("'")) {
      const std::string text(rest_.substr(0, rest_.find('\'')));
      rest_.remove_prefix(text.size() + 1);
      return Value::str(text);
    }
    if (take("{")) {
      const bool is_dict = rest_.find(':') < rest_.find_first_of(",}") || rest_.starts_with('}');
      return apply(is_dict ? Builtin::MakeDict : Builtin::MakeSet, until("}"));
    }
    const std::string word(rest_.substr(0, rest_.find_first_of("(),:]}")));
    rest_.remove_prefix(word.size());
    return take("(") ? apply(builtin_named(word), until(")")) : scalar(word);
  }

 private:
  bool take(std::string_view mark) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  std::vector<Value> until(std::string_view close) {
    std::vector<Value> items;
    while (!take(close)) {
      if (!take(",") && !take(":")) items.push_back(value());
    }
    return items;
  }

  static Builtin builtin_named(const std::string& word) {
    for (int number = 0; number <= static_cast<int>(Builtin::Update); ++number) {
      if (word == name(static_cast<Builtin>(number))) return static_cast<Builtin>(number);
    }
    throw std::logic_error("no builtin " + word);
  }

  static Value scalar(const std::string& word) {
    if (word == "None") return {};
    if (word == "True" || word == "False") return Value::boolean(word == "True");
    if (word == "p") return Value::number(Formula::symbol("p", Rational(1, 3)));
    return word[0] == '~' ? Value::real(std::stod(word.substr(1)))
                          : Value::number(Rational::parse(word).value());
  }

  std::string_view rest_;
};

inline Value literal(std::string_view text) { return LiteralReader(text).value(); }

}  // namespace surely::testing
