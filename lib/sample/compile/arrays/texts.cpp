/// Strings as Arrays of the codes of their letters.

#include <charconv>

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

/// The letters of each word that a Coded form may be.
struct Spellings {
  std::vector<std::vector<Cell>> words;
  std::size_t longest = 0;
  Cell first_code = 0;
  /// Of an Array that holds any of them.
  Form shape;

  /// Each comes after the prefix. Absent unless they are all strings.
  static std::optional<Spellings> of(Builder& builder, const Form& word, std::string_view prefix) {
    Spellings spellings{.first_code = static_cast<Cell>(word.low)};
    std::string letters;
    for (const Value& text : word.value.items()) {
      if (!text.is(Kind::Str)) return std::nullopt;
      const std::string whole_word = std::string(prefix).append(text.text());
      letters += whole_word;
      spellings.words.push_back(letter_codes(builder, Value::str(whole_word)));
      spellings.longest = std::max(spellings.longest, spellings.words.back().size());
    }
    const Value used = apply(Builtin::ToList, {apply(Builtin::ToSet, {Value::str(letters)})});
    const auto shape = unify_arrays(builder, used, used);
    if (!shape) return std::nullopt;
    spellings.shape = array_shape(Kind::Str, *shape->element);
    return spellings;
  }

  const std::vector<Cell>& operator[](Cell code) const {
    return words[std::min<std::size_t>(static_cast<std::uint32_t>(code) - first_code, words.size() - 1)];
  }
};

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
  switch (builtin) {
    case Builtin::Count: return count_pattern(scanner, pattern);
    case Builtin::Contains: return builder.apply(Builtin::Less, {whole(0), count_pattern(scanner, pattern)});
    case Builtin::StartsWith:
    case Builtin::EndsWith: return has_at_edge(scanner, pattern, builtin == Builtin::EndsWith);
    default: return std::nullopt;
  }
}

std::optional<Form> digits_of(Builder& builder, const Form& number) {
  const auto exact = is_whole_number(number) ? exact_shape(number) : std::nullopt;
  if (!exact || lane_for(exact->low, exact->high) > Lane::I32) return std::nullopt;
  const Value letters = Value::str("0123456789-");
  const auto shape = unify_arrays(builder, letters, letters);
  if (!shape) return shape;
  Form empty = *shape;
  empty.column = builder.constant(Lane::I64, 0);
  const auto visit = [codes = letter_codes(builder, letters)](Arena<Cell>& arena, Slice, Cell, Cell value) {
    std::array<char, 11> text;
    const char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
    const std::string_view digits(text.data(), end);
    const Slice slice = arena.allocate(digits.size());
    std::ranges::transform(digits, arena.write(slice),
                           [&](char digit) { return digit == '-' ? codes.back() : codes[digit - '0']; });
    return slice + digits.size();
  };
  return Scanner<Cell>(builder, empty).scan(*shape, 1, visit, no_register, number);
}

std::optional<Form> append_word(Builder& builder, const Form& text, const Form& word) {
  if (text.kind != Kind::Str || !word.is(Layout::Coded)) return std::nullopt;
  const auto words = Spellings::of(builder, word, "");
  auto longer = words && words->longest > 1 ? with_room(builder, text, *words->shape.element) : std::nullopt;
  if (!longer) return longer;
  const auto visit = [words](Arena<Cell>& arena, Slice slice, Cell, Cell code) {
    for (const Cell letter : (*words)[code]) slice = arena.append(slice, letter);
    return slice;
  };
  return Scanner<Cell>(builder, *longer).scan(*longer, 0.02, visit, no_register, index_column(word));
}

std::optional<Form> join_array(Builder& builder, const Form& separator, const Form& words) {
  if (!separator.value.is(Kind::Str) || !words.element->is(Layout::Coded) || words.kind == Kind::Set)
    return std::nullopt;
  const auto spellings = Spellings::of(builder, *words.element, separator.value.text());
  if (!spellings) return std::nullopt;
  const auto visit = [spellings, gap = letter_codes(builder, separator.value).size()](
                         Arena<Cell>& arena, Slice slice, Cell, Cell) {
    if (size_of(slice) == 0) return Slice{0};
    const Slice text = arena.allocate(size_of(slice) * spellings->longest);
    Cell* end = arena.write(text);
    for (const Cell code : arena.view(slice)) end = std::ranges::copy((*spellings)[code], end).out;
    return arena.part(text, gap, end - arena.write(text) - gap);
  };
  return Scanner<Cell>(builder, words).scan(spellings->shape, 4, visit);
}

}  // namespace surely::sample
