#include "sample/compile/bit_sets.hpp"

#include "sample/compile/by_lane.hpp"
#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/shapes.hpp"

namespace surely::sample {
namespace {

constexpr std::int64_t least_element = -512, word_count = 24;

std::int64_t first_of_word(std::size_t word) { return least_element + 64 * static_cast<std::int64_t>(word); }

Form word_form(Register column) {
  Form word = integer_shape(-largest_exact, largest_exact);
  word.column = column;
  return word;
}

Form bit_set(Members words) {
  Form form = collection(Kind::Set, std::move(words));
  form.layout = Layout::Bits;
  form.low = least_element;
  return form;
}

std::optional<Members> words_of(const Form& form) {
  if (form.is(Layout::Bits)) return *form.members;
  if (!form.is_constant() || !form.value.is(Kind::Set)) return std::nullopt;
  Members words(word_count, {whole(0)});
  for (const Value& element : form.value.items()) {
    if (!words_needed(element)) return std::nullopt;
    const std::int64_t bit = element.small() - least_element;
    Form& word = words[bit / 64].item;
    word = whole(word.value.small() | static_cast<std::int64_t>(std::uint64_t{1} << bit % 64));
  }
  return words;
}

Register word_column(Builder& builder, const Form& word) {
  return word.is_constant() ? builder.constant(Lane::I64, word.value.small()) : word.column;
}

bool is_blank(const Form& word) { return word.is_constant() && word.value.small() == 0; }

/// `operation` is And, Or, Xor or AndNot.
Members combine_words(Builder& builder, Operation operation, Members a, const Members& b) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    Form& word = a[i].item;
    if (is_blank(word) || is_blank(b[i].item)) {
      const bool adds = operation == Operation::Or || operation == Operation::Xor;
      if (operation == Operation::And || (adds && is_blank(word))) word = adds ? b[i].item : whole(0);
    } else {
      word = word_form(builder.map(operation, Lane::I64, Lane::I64,
                                   {word_column(builder, word), word_column(builder, b[i].item)}));
    }
  }
  return a;
}

/// The set of just this element.
Members singleton(Builder& builder, const Form& element) {
  Members words(word_count, {whole(0)});
  const Form exact = as_exact(builder, element).value();
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::int64_t first = first_of_word(i);
    if (exact.high < first || exact.low >= first + 64) continue;
    Register place = column_of(builder, exact, Lane::I64);
    if (first != 0)
      place =
          builder.map(Operation::Subtract, Lane::I64, Lane::I64, {place, builder.constant(Lane::I64, first)});
    words[i].item = word_form(builder.map(Operation::Bit, Lane::I64, Lane::I64, {place}));
  }
  return words;
}

std::optional<Members> words_of_members(Builder& builder, const Form& form) {
  if (!form.is(Layout::Collection)) return std::nullopt;
  Members words(word_count, {whole(0)});
  for (const Member& member : *form.members) {
    if (!words_needed(member.item)) return std::nullopt;
    Members one = singleton(builder, member.item);
    for (Member& word : one) {
      if (is_blank(word.item) || member.present.always(true)) continue;
      word.item = word_form(builder.map(
          Operation::Select, Lane::I64, Lane::I64,
          {column_of(builder, member.present, Lane::I8), word.item.column, builder.constant(Lane::I64, 0)}));
    }
    words = combine_words(builder, Operation::Or, words, one);
  }
  return words;
}

Form has_any(Builder& builder, const Members& words) {
  Members all{{whole(0)}};
  for (const Member& word : words) all = combine_words(builder, Operation::Or, all, {word});
  if (all[0].item.is_constant()) return Value::boolean(!is_blank(all[0].item));
  return bool_form(builder.map(Operation::NotEqual, Lane::I64, Lane::I8,
                               {all[0].item.column, builder.constant(Lane::I64, 0)}));
}

Form count_elements(Builder& builder, const Members& words, Hint hint) {
  Form count = whole(0);
  for (const Member& word : words) {
    if (is_blank(word.item)) continue;
    Form bits = integer_shape(0, 64);
    bits.lane = Lane::I64;
    bits.column = builder.map(Operation::CountBits, Lane::I64, Lane::I64, {word_column(builder, word.item)});
    count = builder.apply(Builtin::Add, {count, bits});
  }
  return narrowed(count, hint.facts);
}

/// The words from the first that is not blank to the last, as a range of places.
std::pair<std::size_t, std::size_t> words_in_use(const Members& words) {
  std::size_t first = 0, end = words.size();
  while (end > 1 && is_blank(words[end - 1].item)) --end;
  while (first + 1 < end && is_blank(words[first].item)) ++first;
  return {first, end};
}

Register select_word(Builder& builder, const Form& condition, const Form& word, Register other) {
  if (condition.is_constant()) return condition.always(true) ? word_column(builder, word) : other;
  return builder.map(Operation::Select, Lane::I64, Lane::I64,
                     {column_of(builder, condition, Lane::I8), word_column(builder, word), other});
}

/// `element` is any int.
Form has_element(Builder& builder, const Members& words, const Form& element) {
  const auto [first, end] = words_in_use(words);
  const Form exact = as_exact(builder, element).value();
  Register word = word_column(builder, words[first].item);
  for (std::size_t i = first + 1; i < end; ++i) {
    const Form is_later =
        builder.apply(Builtin::LessEqual, {whole(first_of_word(i)), narrowed(exact, nullptr)});
    word = select_word(builder, as_condition(builder, is_later), words[i].item, word);
  }
  const Register has =
      builder.map(Operation::HasBit, Lane::I64, Lane::I8, {word, column_of(builder, exact, Lane::I8)});
  return both(builder, bool_form(has),
              negation(builder, is_outside(builder, exact, first_of_word(first), first_of_word(end) - 1)));
}

/// The element that has `rank` smaller ones.
Form ranked_element(Builder& builder, const Members& words, const Form& rank) {
  const auto [first, end] = words_in_use(words);
  Register word = word_column(builder, words[first].item);
  Form start = whole(first_of_word(first)), left = rank, within = rank;
  for (std::size_t i = first + 1; i < end; ++i) {
    left = builder.apply(Builtin::Subtract, {left, count_elements(builder, {words[i - 1]}, {})});
    const Form is_later = as_condition(builder, builder.apply(Builtin::LessEqual, {whole(0), left}));
    word = select_word(builder, is_later, words[i].item, word);
    start = select(builder, is_later, whole(first_of_word(i)), start);
    within = select(builder, is_later, left, within);
  }
  Form place = integer_shape(0, 63);
  place.column =
      builder.map(Operation::NthBit, Lane::I64, Lane::I8, {word, column_of(builder, within, Lane::I8)});
  return builder.apply(Builtin::Add, {start, place});
}

std::optional<Form> element_rule(Builder& builder, Builtin builtin, const Members& words,
                                 const Forms& operands, Hint hint) {
  if (builtin == Builtin::Contains && is_whole_number(operands[1]))
    return has_element(builder, words, operands[1]);
  if (!words_needed(operands[1])) return std::nullopt;
  const Members one = singleton(builder, operands[1]);
  if (builtin == Builtin::Remove && hint.may_fail)
    check_applies(builder, negation(builder, has_element(builder, words, operands[1])), builtin, operands);
  return bit_set(
      combine_words(builder, builtin == Builtin::AddTo ? Operation::Or : Operation::AndNot, words, one));
}

std::optional<Form> pair_rule(Builder& builder, Builtin builtin, const Members& a, const Members& b) {
  switch (builtin) {
    case Builtin::BitOr:
    case Builtin::Union:
    case Builtin::Update: return bit_set(combine_words(builder, Operation::Or, a, b));
    case Builtin::BitAnd:
    case Builtin::Intersection: return bit_set(combine_words(builder, Operation::And, a, b));
    case Builtin::Subtract: return bit_set(combine_words(builder, Operation::AndNot, a, b));
    case Builtin::NotEqual: return has_any(builder, combine_words(builder, Operation::Xor, a, b));
    case Builtin::Equal:
      return negation(builder, has_any(builder, combine_words(builder, Operation::Xor, a, b)));
    case Builtin::LessEqual:
      return negation(builder, has_any(builder, combine_words(builder, Operation::AndNot, a, b)));
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<std::size_t> words_needed(const Form& element) {
  const auto exact = is_whole_number(element) ? exact_shape(element) : std::nullopt;
  if (!exact || exact->low < least_element || exact->high >= first_of_word(word_count)) return std::nullopt;
  return (exact->high - least_element) / 64 - (exact->low - least_element) / 64 + 1;
}

Form bit_set_from(const Form& element, const std::function<Register(std::int64_t)>& word_from) {
  Members words(word_count, {whole(0)});
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (element.high >= first_of_word(i) && element.low < first_of_word(i + 1))
      words[i].item = word_form(word_from(first_of_word(i)));
  }
  return bit_set(std::move(words));
}

std::optional<Form> spell_out_bits(Builder& builder, const Form& set) {
  Members members;
  for (std::size_t i = 0; i < set.members->size(); ++i) {
    const Member& word = (*set.members)[i];
    for (int bit = 0; bit < 64 && !is_blank(word.item); ++bit) {
      const Members mask{{whole(static_cast<std::int64_t>(std::uint64_t{1} << bit))}};
      members.push_back({whole(first_of_word(i) + bit),
                         has_any(builder, combine_words(builder, Operation::And, {word}, mask))});
    }
    if (members.size() > 128) return std::nullopt;
  }
  return collection(Kind::Set, std::move(members));
}

std::pair<std::int64_t, std::vector<Register>> word_columns(Builder& builder, const Form& set) {
  const auto [first, end] = words_in_use(*set.members);
  std::vector<Register> columns;
  for (std::size_t i = first; i < end; ++i) columns.push_back(word_column(builder, (*set.members)[i].item));
  return {first_of_word(first), columns};
}

std::optional<Form> item_of_bits(Builder& builder, const Form& set, const Form& index, Hint hint) {
  const Form size = count_elements(builder, *set.members, {});
  const auto rank = index_from_start(builder, index, size);
  if (!rank || !exact_shape(*rank)) return std::nullopt;
  if (hint.may_fail) {
    const Form is_bad = either(builder, builder.apply(Builtin::Less, {*rank, whole(0)}),
                               builder.apply(Builtin::LessEqual, {size, *rank}));
    builder.check(is_bad, {set, index}, [](std::span<Value> values) {
      apply(Builtin::Item, {apply(Builtin::ToList, {values[0]}), values[1]});
    });
  }
  return ranked_element(builder, *set.members, narrowed(*rank, 0, 64 * word_count));
}

std::optional<Form> bit_set_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  const auto words = words_of(operands[0]);
  if (!words) return std::nullopt;
  switch (builtin) {
    case Builtin::Length: return count_elements(builder, *words, hint);
    case Builtin::Truth: return has_any(builder, *words);
    case Builtin::Copy:
    case Builtin::ToSet: return operands[0];
    case Builtin::Min:
    case Builtin::Max:
      if (hint.may_fail)
        check_applies(builder, negation(builder, has_any(builder, *words)), builtin, operands);
      return item_of_bits(builder, bit_set(*words), whole(builtin == Builtin::Min ? 0 : -1), cannot_fail);
    case Builtin::Contains:
    case Builtin::AddTo:
    case Builtin::Discard:
    case Builtin::Remove: return element_rule(builder, builtin, *words, operands, hint);
    default: break;
  }
  auto other = operands.size() == 2 ? words_of(operands[1]) : std::nullopt;
  const bool takes_iterable =
      builtin == Builtin::Update || builtin == Builtin::Union || builtin == Builtin::Intersection;
  if (!other && operands.size() == 2 && (takes_iterable || operands[1].kind == Kind::Set))
    other = words_of_members(builder, operands[1]);
  return other ? pair_rule(builder, builtin, *words, *other) : std::nullopt;
}

std::optional<Form> unify_bit_sets(const Form& a, const Form& b) {
  if (!a.is(Layout::Bits) && !b.is(Layout::Bits)) return std::nullopt;
  auto words = words_of(a);
  const auto other = words_of(b);
  if (!words || !other) return std::nullopt;
  for (std::size_t i = 0; i < words->size(); ++i) {
    Form& word = (*words)[i].item;
    if (!word.is_constant() || !identical(word, (*other)[i].item)) word = word_form(0);
  }
  return bit_set(std::move(*words));
}

void conform_bit_set(Builder& builder, const Form& form, const Form& shape, std::vector<Register>& columns) {
  const Members words = words_of(form).value();
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!(*shape.members)[i].item.is_constant()) columns.push_back(word_column(builder, words[i].item));
  }
}

Form select_bit_sets(Builder& builder, const Form& condition, const Form& a, const Form& b,
                     const Form& shape) {
  std::vector<Register> first, second;
  conform_bit_set(builder, a, shape, first);
  conform_bit_set(builder, b, shape, second);
  Members words = *shape.members;
  std::size_t next = 0;
  for (Member& word : words) {
    if (word.item.is_constant()) continue;
    word.item.column = first[next] == second[next]
                           ? first[next]
                           : builder.map(Operation::Select, Lane::I64, Lane::I64,
                                         {condition.column, first[next], second[next]});
    ++next;
  }
  return bit_set(std::move(words));
}

}  // namespace surely::sample
