/// Short strings, as collections of letters.

#include <algorithm>

#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {
namespace {

/// For each place where the pattern would fit, whether it starts there.
Forms occurrences(const CollectionCall& call, const Members& pattern) {
  std::vector<Forms> letters;
  for (const Member& letter : pattern) {
    const auto first = std::ranges::find_if(
        pattern, [&](const Member& other) { return identical(other.item, letter.item); });
    letters.push_back(&*first == &letter ? matches(call, letter.item) : letters[first - pattern.begin()]);
  }
  Forms found;
  for (std::size_t start = 0; start + pattern.size() <= call.members.size(); ++start) {
    found.emplace_back(Value::boolean(true));
    for (std::size_t i = 0; i < pattern.size(); ++i)
      found.back() = both(call.builder, found.back(), letters[i][start + i]);
  }
  return found;
}

std::optional<Form> search_letters(const CollectionCall& call) {
  if (call.builtin == Builtin::Contains && identical(call.operands[1], Value::str("")))
    return Value::boolean(true);
  const auto pattern = as_collection(call.operands[1]);
  if (!pattern || pattern->kind != Kind::Str || pattern->members->empty() || !is_dense(*pattern->members))
    return std::nullopt;
  const std::size_t size = pattern->members->size();
  const bool is_anchored = call.builtin == Builtin::StartsWith || call.builtin == Builtin::EndsWith;
  if (!is_dense(call.members) && (size > 1 || is_anchored)) return std::nullopt;
  Forms found = occurrences(call, *pattern->members);
  if (is_anchored)
    return found.empty()                         ? Value::boolean(false)
           : call.builtin == Builtin::StartsWith ? found.front()
                                                 : found.back();
  Form total = call.builtin == Builtin::Count ? whole(0) : Value::boolean(false);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (call.builtin == Builtin::Contains) {
      total = either(call.builder, total, found[i]);
      continue;
    }
    // Occurrences that are counted do not overlap.
    for (std::size_t back = 1; back < size && back <= i; ++back)
      found[i] = both(call.builder, found[i], negation(call.builder, found[i - back]));
    total = call.apply(Builtin::Add, {total, found[i]});
  }
  return total;
}

std::optional<Form> join_letters(const CollectionCall& call) {
  const auto parts = as_collection(call.operands[1]);
  if (!parts || parts->kind > Kind::List || (!call.members.empty() && !is_dense(*parts->members)))
    return std::nullopt;
  Members letters;
  for (const Member& part : *parts->members) {
    const auto text = as_collection(part.item);
    if (!text || text->kind != Kind::Str || letters.size() > most_members) return std::nullopt;
    if (&part != parts->members->data())
      letters.insert(letters.end(), call.members.begin(), call.members.end());
    for (const Member& letter : *text->members)
      letters.push_back({letter.item, both(call.builder, letter.present, part.present)});
  }
  return collection(Kind::Str, std::move(letters));
}

/// The letters of a word from a long table get tables of their own, so that each later use is quick to
/// compile.
std::optional<Form> concatenate(const CollectionCall& call) {
  constexpr std::size_t long_table = 128;
  const auto joined = sequence_rule(call);
  if (!joined) return joined;
  Members letters = *joined->members;
  for (Member& letter : letters) {
    if (letter.item.value.items().size() > long_table)
      letter.item = without_repeats(call.builder, letter.item);
  }
  return collection(Kind::Str, std::move(letters));
}

}  // namespace

std::optional<Form> text_rule(const CollectionCall& call) {
  using enum Builtin;
  // Strings are compared through their letters, so letters must be compared in some other way.
  if ((call.builtin == Equal || call.builtin == NotEqual) && !call.operands[0].members &&
      !call.operands[1].members)
    return std::nullopt;
  switch (call.builtin) {
    case Contains:
    case Count:
    case StartsWith:
    case EndsWith: return search_letters(call);
    case Add: return concatenate(call);
    case Join: return join_letters(call);
    case Length:
    case Truth:
    case Sorted: return fold_rule(call);
    case ToList:
    case ToTuple:
    case ToSet:
    case ToCounter: return keyed_rule(call);
    case Item:
    case Slice:
    case Equal:
    case NotEqual:
    case Reversed:
    case Unpack: return sequence_rule(call);
    default: return std::nullopt;
  }
}

}  // namespace surely::sample
