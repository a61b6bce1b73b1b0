/// Strings as Arrays of the codes of their letters.

#include "sample/compile/arrays.hpp"
#include "sample/compile/arrays/scanner.hpp"

namespace surely::sample {
namespace {

std::vector<Cell> letter_codes(Builder& builder, const Value& text) {
  std::vector<Cell> codes;
  const Value letters = apply(Builtin::ToList, {text});
  for (const Value& letter : letters.items()) codes.push_back(static_cast<Cell>(builder.code_of(letter)));
  return codes;
}

/// With no early exit, which the processor could not predict.
bool has_at(const Cell* text, const std::vector<Cell>& pattern) {
  Cell difference = 0;
  for (const Cell letter : pattern) difference |= letter ^ *text++;
  return difference == 0;
}

Form count_pattern(const Scanner<Cell>& scanner, const std::vector<Cell>& pattern) {
  return scanner.scan(integer_shape(0, size_mask), 0.7,
                      [pattern](Arena<Cell>& arena, Slice slice, Cell, Cell) {
                        const std::span<const Cell> text = arena.view(slice);
                        Cell found = 0;
                        for (std::size_t at = 0; at + pattern.size() <= text.size(); ++at) {
                          if (!has_at(text.data() + at, pattern)) continue;
                          ++found;
                          at += pattern.size() - 1;
                        }
                        return found;
                      });
}

Form has_at_edge(const Scanner<Cell>& scanner, const std::vector<Cell>& pattern, bool at_end) {
  const auto visit = [pattern, at_end](Arena<Cell>& arena, Slice slice, Cell, Cell) {
    const std::span<const Cell> text = arena.view(slice);
    return static_cast<std::int8_t>(
        text.size() >= pattern.size() &&
        has_at(text.data() + (at_end ? text.size() - pattern.size() : 0), pattern));
  };
  return scanner.scan(integer_shape(0, 1, Kind::Bool), 0, visit);
}

}  // namespace

std::optional<Form> search_text(Builder& builder, Builtin builtin, const Forms& operands) {
  if (operands.size() != 2 || !operands[1].value.is(Kind::Str) || operands[1].value.text().empty())
    return std::nullopt;
  const std::vector<Cell> pattern = letter_codes(builder, operands[1].value);
  const Scanner<Cell> scanner(builder, operands[0]);
  const auto is_equal = [&] {
    return both(
        builder, has_at_edge(scanner, pattern, false),
        builder.apply(Builtin::Equal, {array_length(builder, operands[0]), whole(std::ssize(pattern))}));
  };
  switch (builtin) {
    case Builtin::Count: return count_pattern(scanner, pattern);
    case Builtin::Contains: return builder.apply(Builtin::Less, {whole(0), count_pattern(scanner, pattern)});
    case Builtin::StartsWith:
    case Builtin::EndsWith: return has_at_edge(scanner, pattern, builtin == Builtin::EndsWith);
    case Builtin::Equal: return is_equal();
    case Builtin::NotEqual: return negation(builder, is_equal());
    default: return std::nullopt;
  }
}

std::optional<Form> join_array(Builder& builder, const Form& separator, const Form& words) {
  const Form& word = *words.element;
  if (!separator.value.is(Kind::Str) || !word.is(Layout::Coded) || words.kind == Kind::Set)
    return std::nullopt;
  std::string letters = separator.value.text();
  // Each word, after a separator.
  std::vector<std::vector<Cell>> spellings;
  std::size_t longest = 0;
  for (const Value& text : word.value.items()) {
    if (!text.is(Kind::Str)) return std::nullopt;
    letters += text.text();
    spellings.push_back(letter_codes(builder, Value::str(separator.value.text() + text.text())));
    longest = std::max(longest, spellings.back().size());
  }
  const auto shape = unify_arrays(builder, Value::str(letters), Value::str(""));
  if (!shape) return std::nullopt;
  const auto visit = [spellings, longest, low = static_cast<Cell>(word.low),
                      gap = letter_codes(builder, separator.value).size()](Arena<Cell>& arena, Slice slice,
                                                                           Cell, Cell) {
    if (size_of(slice) == 0) return Slice{0};
    const Slice text = arena.allocate(size_of(slice) * longest);
    Cell* end = arena.write(text);
    for (const Cell code : arena.view(slice)) {
      const auto& spelling =
          spellings[std::min<std::size_t>(static_cast<std::uint32_t>(code) - low, spellings.size() - 1)];
      end = std::copy(spelling.begin(), spelling.end(), end);
    }
    return arena.part(text, gap, end - arena.write(text) - gap);
  };
  return Scanner<Cell>(builder, words).scan(*shape, 4, visit);
}

}  // namespace surely::sample
