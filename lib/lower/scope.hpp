#pragma once
/// Which names belong to a module, a function or a comprehension, by Python's rules.

#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "lower/signature.hpp"
#include "syntax/tree.hpp"

namespace surely::lower {

struct Scope {
  /// The parameters come first. The strings are those of the syntax tree.
  std::vector<const std::string*> names;
  std::unordered_map<std::string_view, std::uint32_t> places;
  /// The names declared `global`.
  std::unordered_set<std::string_view> globals;

  /// For a function.
  Signature signature;
  /// In how many places its body calls it by name.
  std::size_t calls_of_itself = 0;
  Span span;
  /// The body of a `def`, or else the lambda or the comprehension.
  const std::vector<syntax::Statement>* body = nullptr;
  const syntax::Expression* expression = nullptr;
};

Scope scope_of(const syntax::Module& module);
Scope scope_of(const syntax::Statement& definition);
/// Of a lambda or a comprehension.
Scope scope_of(const syntax::Expression& expression);

}  // namespace surely::lower
