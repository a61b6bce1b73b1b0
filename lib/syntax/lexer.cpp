#include "syntax/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diagnostic/limits.hpp"

namespace surely::syntax {
namespace {

constexpr std::string_view python_keywords[] = {
    "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
    "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
    "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
    "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"};

// Longest first. Some are here only so that the parser can say what to write instead.
constexpr std::string_view long_signs[] = {
    "**=", "//=", "<<=", ">>=", "...", "===", "!==", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "~=",
    ":=",  "+=",  "-=",  "*=",  "/=",  "%=",  "&=",  "|=", "^=", "->", "&&", "||", "<>", "=>", "=<", ".."};
constexpr std::string_view short_signs = "+-*/%^&|<>=()[]{},:;.!~@";
constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";

bool is_string_prefix(std::string_view name) {
  return name.size() <= 2 && name.find_first_not_of("rRfFbBuU") == name.npos;
}

}  // namespace

std::string describe_decimal_comma(std::string_view written) {
  const std::string_view whole = written.substr(0, written.find(','));
  const std::string_view after = written.substr(whole.size() + 1);
  if (after.size() == 3 && whole != "0") {
    return fmt::format("a number has no comma; write {0}{1} or {0}.{1}", whole, after);
  }
  return fmt::format("decimals are written with a point; write {}.{}", whole, after);
}

Lexer::Lexer(std::string_view source, std::uint32_t first_line) : source_(source), line_(first_line) {
  if (source.size() > limits::file_bytes) {
    throw LimitError(fmt::format("a model can have at most {} MiB of text", limits::file_bytes >> 20),
                     here());
  }
  if (source.starts_with("\xEF\xBB\xBF")) source_.remove_prefix(3);
  Lexer(*this).check_encoding();
}

void Lexer::check_encoding() {
  while (peek() != 0) take();
  if (!rest().empty()) throw ModelError("this is not UTF-8 text; save the model as plain UTF-8", here());
}

char32_t Lexer::take() {
  const Character character = first_character(rest());
  offset_ += character.bytes;
  ++column_;
  if (character.code != '\n' && character.code != '\r') return character.code;
  if (character.code == '\r' && peek() == '\n') ++offset_;
  ++line_;
  column_ = 1;
  return '\n';
}

Span Lexer::span_since(Span start) const {
  start.length = line_ == start.line && column_ > start.column ? column_ - start.column : 1;
  return start;
}

Token Lexer::next() {
  if (at_line_start_ && due_ == 0) change_indentation(skip_to_next_statement());
  skip_blanks();
  Token token{.span = here()};
  const std::size_t begin = offset_;
  token.form = read(token);
  token.span = span_since(token.span);
  token.written = source_.substr(begin, offset_ - begin);
  return token;
}

void Lexer::skip_blanks() {
  for (char32_t code = peek(); code != 0; code = peek()) {
    if (code == '#') {
      while (!at_line_end()) take();
    } else if (code == '\\' && (byte_ahead(1) == '\n' || byte_ahead(1) == '\r')) {
      take();
      take();
    } else if (is_space(code) || is_invisible(code) || (at_line_end() && !brackets_.empty())) {
      take();
    } else {
      return;
    }
  }
}

Lexer::Indentation Lexer::skip_to_next_statement() {
  for (;; take()) {
    Indentation indentation;
    while (is_space(peek()) || is_invisible(peek())) {
      const char32_t code = take();
      if (is_invisible(code)) continue;
      indentation.columns += code == '\t' ? 8 - indentation.columns % 8 : 1;
      ++indentation.characters;
    }
    skip_blanks();
    if (peek() == 0) return blocks_.empty() ? Indentation{} : blocks_.front();
    if (!at_line_end()) return indentation;
  }
}

void Lexer::change_indentation(Indentation now) {
  at_line_start_ = peek() == 0;
  if (blocks_.empty()) blocks_.push_back(now);  // Pasted text may be indented as a whole.
  for (; now.columns < blocks_.back().columns && blocks_.size() > 1; --due_) blocks_.pop_back();
  const Indentation outer = blocks_.back();
  const bool deeper = now.columns > outer.columns && due_ == 0;
  if (!deeper && now.columns != outer.columns) {
    throw ModelError("this line's indentation matches no block above; line it up with one", here());
  }
  if (deeper ? now.characters <= outer.characters : now.characters != outer.characters) {
    throw ModelError("tabs and spaces are mixed in the indentation; use only one of them", here());
  }
  if (deeper) {
    blocks_.push_back(now);
    due_ = 1;
  }
}

Token::Form Lexer::read(Token& token) {
  using enum Token::Form;
  if (due_ != 0) return due_ > 0 ? (--due_, Indent) : (++due_, Dedent);
  if (at_line_end()) return end_line();
  if (plain_quote(peek()) != 0) return read_string(token, "");
  if (is_digit(peek()) || (peek() == '.' && is_digit(byte_ahead(1)))) return read_number(token), Number;
  if (!is_letter(peek())) return read_sign(token), Sign;
  std::string name = read_name();
  if (plain_quote(peek()) != 0 && is_string_prefix(name)) return read_string(token, name);
  token.text = name == "π" ? "pi" : std::move(name);
  return std::binary_search(std::begin(python_keywords), std::end(python_keywords), token.text) ? Keyword
                                                                                                : Name;
}

Token::Form Lexer::end_line() {
  if (!brackets_.empty()) {
    throw ModelError(fmt::format("this '{}' is never closed; add a '{}'", brackets_.back().sign,
                                 closers[openers.find(brackets_.back().sign)]),
                     brackets_.back().span);
  }
  if (at_line_start_) return Token::Form::End;
  at_line_start_ = true;
  return Token::Form::Newline;
}

std::string Lexer::read_name() {
  std::string name;
  while (is_letter(peek()) || is_digit(peek())) name += plain_letter(take());
  return name;
}

void Lexer::read_sign(Token& token) {
  const char32_t code = peek();
  for (const std::string_view sign : long_signs) {
    if (!rest().starts_with(sign)) continue;
    token.text = sign;
    for (std::size_t i = 0; i < sign.size(); ++i) take();
    return;
  }
  token.text = plain_sign(code);
  if (token.text.empty()) {
    if (code >= 0x80 || short_signs.find(static_cast<char>(code)) == short_signs.npos) {
      throw ModelError(describe_stray(code), here());
    }
    token.text = static_cast<char>(code);
    match_bracket(token.text[0], here());
  }
  if (code == ',' && is_digit(byte_ahead(1)) &&
      whole_number_.data() + whole_number_.size() == rest().data()) {
    const std::size_t digits = std::min(rest().find_first_not_of("0123456789", 1), rest().size());
    if (byte_ahead(digits) != '.')
      token.decimal_comma = {whole_number_.data(), whole_number_.size() + digits};
    if (!token.decimal_comma.empty() && byte_ahead(1) == '0' && digits > 2) {
      throw ModelError(describe_decimal_comma(token.decimal_comma), here());
    }
  }
  take();
  if (code >= 0x80 && token.text.find_first_of("-*/") == 0 && peek() == '=')
    token.text += static_cast<char>(take());
}

void Lexer::match_bracket(char sign, Span span) {
  if (openers.find(sign) != openers.npos) return brackets_.push_back({sign, span});
  if (closers.find(sign) == closers.npos) return;
  if (brackets_.empty()) throw ModelError(fmt::format("this '{}' closes nothing; delete it", sign), span);
  const Bracket open = brackets_.back();
  if (const char wanted = closers[openers.find(open.sign)]; sign != wanted) {
    throw ModelError(
        fmt::format("the '{}' on line {} needs a '{}' before this", open.sign, open.span.line, wanted), span);
  }
  brackets_.pop_back();
}

}  // namespace surely::syntax
