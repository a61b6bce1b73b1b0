/// Strings: UTF-8, indexed by character.

#include <algorithm>
#include <cstring>

#include "value/operations.hpp"

namespace surely {
namespace {

bool begins_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

/// Of a text that is not empty.
std::string_view first_character(std::string_view text) {
  return text.substr(0, std::find_if(text.begin() + 1, text.end(), begins_character) - text.begin());
}

/// As `text.find(part)`, which can take the product of their lengths.
std::size_t find_bytes(std::string_view text, std::string_view part) {
  const void* found = memmem(text.data(), text.size(), part.data(), part.size());
  return found == nullptr ? text.npos : static_cast<const char*>(found) - text.data();
}

/// As `str.isspace`.
bool is_space_character(std::string_view character) {
  constexpr std::string_view spaces =
      " \t\n\v\f\r\x1c\x1d\x1e\x1f\xc2\x85\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008"
      "\u2009"
      "\u200a\u2028\u2029\u202f\u205f\u3000";
  return spaces.find(character) != std::string_view::npos;
}

/// Removes the leading spaces, or all before the first space, and returns what it removed.
std::string_view take_while(std::string_view& text, bool spaces) {
  const std::string_view whole = text;
  while (!text.empty() && is_space_character(first_character(text)) == spaces) {
    text.remove_prefix(first_character(text).size());
  }
  return whole.substr(0, whole.size() - text.size());
}

const std::string& text_of(const Value& value, const char* subject) {
  if (!value.is(Kind::Str)) refuse_operand(subject, "a string", value);
  return value.text();
}

const std::string& receiver_text(const Value& value, const char* method) {
  if (!value.is(Kind::Str)) refuse("'{}' is for a string, not {}", method, describe(value));
  return value.text();
}

/// Whether the test holds of the affix, or of one in a tuple of them.
template <class Test>
Value any_affix(const Value& affix, Test test) {
  const auto affixes = affix.is(Kind::Tuple) ? affix.items() : std::span(&affix, 1);
  return Value::boolean(std::any_of(affixes.begin(), affixes.end(), [&](const Value& one) {
    return test(text_of(one, "what is looked for in a string"));
  }));
}

}  // namespace

std::size_t count_characters(std::string_view text) {
  return std::count_if(text.begin(), text.end(), begins_character);
}

namespace builtins {

Value to_str(const Value& x) {
  require_no_symbols(x);
  return x.is(Kind::Str) ? x : Value::str(to_string(x));
}

Value characters(const Value& text) {
  Value result = Storage::make(Kind::List, count_elements(text));
  for (std::string_view rest = text.text(); !rest.empty();) {
    const std::string_view character = first_character(rest);
    Storage::push(result, Value::str(std::string(character)));
    rest.remove_prefix(character.size());
  }
  return result;
}

Value pick_characters(const Value& text, Range places) {
  const std::string_view bytes = text.text();
  std::string picked;
  if (count_elements(text) == bytes.size()) {
    for (std::int64_t i = 0; i < places.size; ++i) picked += bytes[range_item(places, i)];
    return Value::str(std::move(picked));
  }
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (begins_character(bytes[at])) starts.push_back(at);
  }
  for (std::int64_t i = 0; i < places.size; ++i)
    picked += first_character(bytes.substr(starts[range_item(places, i)]));
  return Value::str(std::move(picked));
}

std::optional<std::int64_t> find_in_text(const Value& text, const Value& part) {
  const std::string_view bytes = text.text();
  const std::size_t found = find_bytes(bytes, text_of(part, "what is looked for in a string"));
  if (found == std::string_view::npos) return std::nullopt;
  return count_characters(bytes.substr(0, found));
}

std::int64_t count_in_text(const Value& text, const Value& part) {
  const std::string& wanted = text_of(part, "what is looked for in a string");
  if (wanted.empty()) return static_cast<std::int64_t>(count_elements(text)) + 1;
  std::int64_t found = 0;
  std::string_view rest = text.text();
  for (std::size_t at = 0; (at = find_bytes(rest, wanted)) != rest.npos; ++found)
    rest.remove_prefix(at + wanted.size());
  return found;
}

Value parse_int(const Value& text) {
  std::string_view rest = text.text();
  take_while(rest, true);
  std::string_view word = take_while(rest, false);
  take_while(rest, true);
  const bool negative = word.starts_with('-');
  if (negative || word.starts_with('+')) word.remove_prefix(1);
  std::string digits(word);
  std::erase(digits, '_');
  if (!rest.empty() || digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos ||
      word.starts_with('_') || word.ends_with('_') || word.find("__") != std::string_view::npos) {
    refuse("cannot read {} as a whole number", describe(text));
  }
  return multiply(Value::number(Integer::parse(digits).value()), Value::integer(negative ? -1 : 1));
}

Value join(const Value& separator, const Value& parts) {
  const std::string& between = receiver_text(separator, "join");
  const Elements elements(parts);
  std::string joined;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (i > 0) joined += between;
    joined += text_of(elements[i], "each element to join");
    require_room(static_cast<double>(joined.size()));
  }
  return Value::str(std::move(joined));
}

Value split(const Value& text, const Value& separator, const Value& most) {
  std::string_view rest = receiver_text(text, "split");
  // A negative limit never comes down to 0.
  std::int64_t splits_left = most.is(Kind::None) ? -1 : clamped_whole(most, "the number of splits");
  Value parts = Storage::make(Kind::List, 0);
  const auto keep = [&](std::string_view part) { Storage::push(parts, Value::str(std::string(part))); };
  if (separator.is(Kind::None)) {
    for (take_while(rest, true); !rest.empty() && splits_left-- != 0; take_while(rest, true)) {
      keep(take_while(rest, false));
    }
    if (!rest.empty()) keep(rest);
    return parts;
  }
  const std::string& mark = text_of(separator, "the separator");
  if (mark.empty()) refuse("the separator cannot be empty; list(text) gives the characters");
  for (std::size_t at = 0; splits_left-- != 0 && (at = find_bytes(rest, mark)) != std::string_view::npos;) {
    keep(rest.substr(0, at));
    rest.remove_prefix(at + mark.size());
  }
  keep(rest);
  return parts;
}

Value starts_with(const Value& text, const Value& prefix) {
  const std::string& whole = receiver_text(text, "startswith");
  return any_affix(prefix, [&](const std::string& part) { return whole.starts_with(part); });
}

Value ends_with(const Value& text, const Value& suffix) {
  const std::string& whole = receiver_text(text, "endswith");
  return any_affix(suffix, [&](const std::string& part) { return whole.ends_with(part); });
}

}  // namespace builtins
}  // namespace surely
