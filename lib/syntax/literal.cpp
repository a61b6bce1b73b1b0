/// The lexer's reading of numbers and strings.

#include <fmt/core.h>

#include "diagnostic/limits.hpp"
#include "syntax/lexer.hpp"

namespace surely::syntax {
namespace {

int digit_value(char32_t code) {
  if (is_digit(code)) return static_cast<int>(code - '0');
  const char32_t lower = code | 0x20;
  return lower >= 'a' && lower <= 'f' ? static_cast<int>(lower - 'a') + 10 : 99;
}

int base_after_zero(char letter) {
  switch (letter | 0x20) {
    case 'x': return 16;
    case 'o': return 8;
    case 'b': return 2;
    default: return 10;
  }
}

bool may_touch_a_number(std::string_view word) {
  return word == "if" || word == "else" || word == "for" || word == "in" || word == "and" || word == "or";
}

}  // namespace

std::string Lexer::read_digits(int base) {
  const Span start = here();
  std::string digits;
  while (digit_value(peek()) < base || (peek() == '_' && digit_value(byte_ahead(1)) < base)) {
    if (const char32_t code = take(); code != '_') digits += static_cast<char>(code);
  }
  if (digits.size() > limits::number_bits / 4) {
    throw LimitError(fmt::format("a number can have at most {} digits", limits::number_bits / 4), start);
  }
  return digits;
}

void Lexer::read_number(Token& token) {
  const std::size_t begin = offset_;
  const int base = peek() == '0' ? base_after_zero(byte_ahead(1)) : 10;
  if (base != 10 && digit_value(byte_ahead(2)) < base) {
    take();
    take();
    const Integer whole = *Integer::parse(read_digits(base), base);
    token.text = whole.to_string();
    token.value = Value::number(whole);
  } else {
    token.value = read_decimal(token);
  }
  const std::string_view written = source_.substr(begin, offset_ - begin);
  whole_number_ = written.find_first_not_of("0123456789") == written.npos ? written : "";
  if (!is_letter(peek())) return;
  Lexer ahead = *this;
  const std::string name = ahead.read_name();
  if (may_touch_a_number(name)) return;
  const bool is_dice =
      name.size() > 1 && name[0] == 'd' && name.find_first_not_of("0123456789", 1) == name.npos;
  throw ModelError(
      is_dice ? fmt::format("for dice, write sum(die({}) for _ in range({}))", name.substr(1), written)
              : fmt::format("a product needs its sign; write {} * {}", written, name),
      ahead.span_since(token.span));
}

Value Lexer::read_decimal(Token& token) {
  std::string digits = token.text = read_digits(10);
  std::int64_t exponent = 0;
  if (peek() == '.' && byte_ahead(1) != '.') {
    take();
    const std::string decimals = read_digits(10);
    token.text += "." + decimals;
    digits += decimals;
    exponent -= static_cast<std::int64_t>(decimals.size());
  }
  if ((peek() | 0x20) == 'e') {
    const Character after = first_character(rest().substr(1));
    const bool negative = after.code == '-' || plain_sign(after.code) == "-";
    const bool has_sign = negative || after.code == '+';
    if (is_digit(byte_ahead(has_sign ? 1 + after.bytes : 1))) {
      take();
      if (has_sign) take();
      const auto power = Integer::parse(read_digits(10))->to_int64();
      if (!power || static_cast<std::size_t>(*power) > limits::literal_exponent) {
        throw LimitError(fmt::format("the exponent of a number can be at most {}", limits::literal_exponent),
                         span_since(token.span));
      }
      token.text += fmt::format("e{}", negative ? -*power : *power);
      exponent += negative ? -*power : *power;
    }
  }
  const Integer whole = *Integer::parse(digits);
  if (token.text == digits && digits[0] == '0' && !whole.is_zero()) {
    throw ModelError("a whole number cannot start with 0; write " + whole.to_string(),
                     span_since(token.span));
  }
  return exponent == 0 ? Value::number(whole) : Value::number(whole * pow(Rational(10), exponent));
}

bool Lexer::take_quotes(char32_t opener, int count) {
  std::string_view text = rest();
  for (int i = 0; i < count; ++i) {
    const Character next = first_character(text);
    // Inside straight quotes, curly ones are ordinary text.
    if (opener < 0x80 ? next.code != opener : plain_quote(next.code) != plain_quote(opener)) return false;
    text.remove_prefix(next.bytes);
  }
  for (int i = 0; i < count; ++i) take();
  return true;
}

Token::Form Lexer::read_string(Token& token, std::string_view prefix) {
  const auto has = [&](const char* letters) { return prefix.find_first_of(letters) != prefix.npos; };
  if (has("bB")) throw ModelError("bytes are not supported; delete the b to make a string", token.span);
  const char32_t opener = peek();
  const int quotes = take_quotes(opener, 3) ? 3 : (take(), 1);
  while (!take_quotes(opener, quotes)) {
    if (peek() == 0 || (quotes == 1 && at_line_end())) {
      throw ModelError("this string is never closed; end it with " + std::string(quotes, plain_quote(opener)),
                       token.span);
    }
    if (peek() != '\\') {
      token.text += to_utf8(take());
    } else if (has("rR")) {
      token.text += to_utf8(take());
      token.text += to_utf8(take());
    } else {
      read_escape(token.text, has("fF"));
    }
  }
  return has("fF") ? Token::Form::FormatString : Token::Form::String;
}

void Lexer::read_escape(std::string& text, bool formatted) {
  constexpr std::u32string_view letters = U"\\'\"abfnrtv";
  constexpr std::string_view meanings = "\\'\"\a\b\f\n\r\t\v";
  const Span start = here();
  take();
  const char32_t letter = peek();
  const int hex_digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  char32_t code = 0;
  if (at_line_end()) {
    take();
    return;
  }
  if (letters.find(letter) != letters.npos) {
    code = meanings[letters.find(take())];
  } else if (digit_value(letter) < 8) {
    for (int i = 0; i < 3 && digit_value(peek()) < 8; ++i) code = code * 8 + digit_value(take());
  } else if (hex_digits != 0 || letter == 'N') {
    take();
    int read = 0;
    for (; read < hex_digits && digit_value(peek()) < 16; ++read) code = code * 16 + digit_value(take());
    if (letter == 'N' || read < hex_digits || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
      throw ModelError(R"(this escape is not supported; write the character itself, or \\ for a backslash)",
                       span_since(start));
    }
  } else {
    code = '\\';
  }
  text += to_utf8(code);
  if (formatted && (code == '{' || code == '}')) text += to_utf8(code);
}

}  // namespace surely::syntax
