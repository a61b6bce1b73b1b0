#pragma once
/// Cuts text into tokens, one at a time. Indentation becomes Indent and Dedent tokens, as in Python.

#include <vector>

#include "diagnostic/error.hpp"
#include "syntax/characters.hpp"
#include "value/value.hpp"

namespace surely::syntax {

struct Token {
  enum class Form : std::uint8_t {
    End,
    Newline,
    Indent,
    Dedent,
    Name,
    Keyword,  ///< one of Python's
    Sign,
    Number,
    String,
    FormatString,
  };

  Form form = Form::End;
  Span span;
  /// As it stands in the source.
  std::string_view written;
  /// The plain spelling; for a string, its contents.
  std::string text;
  /// Of a Number.
  Value value;
  /// For a comma squeezed between two whole numbers, all three: "0,5".
  std::string_view decimal_comma;

  bool is(std::string_view spelling) const {
    return (form == Form::Sign || form == Form::Keyword) && text == spelling;
  }
};

/// The message for what looks like a number with a comma in it.
std::string describe_decimal_comma(std::string_view written);

class Lexer {
 public:
  /// Throws ModelError unless `source` is UTF-8 text within the size limit.
  Lexer(std::string_view source, std::uint32_t first_line);

  /// The last line ends with a Newline and closes its blocks. After that, every token is End.
  Token next();

 private:
  /// A tab is eight columns by one measure and one by the other. Both must tell the same story.
  struct Indentation {
    std::size_t columns = 0, characters = 0;
  };
  struct Bracket {
    char sign;
    Span span;
  };

  // lexer.cpp
  void check_encoding();
  void skip_blanks();
  Indentation skip_to_next_statement();
  void change_indentation(Indentation now);
  Token::Form read(Token& token);
  Token::Form end_line();
  std::string read_name();
  void read_sign(Token& token);
  void match_bracket(char sign, Span span);

  // literal.cpp
  void read_number(Token& token);
  Value read_decimal(Token& token);
  std::string read_digits(int base);
  Token::Form read_string(Token& token, std::string_view prefix);
  bool take_quotes(char32_t opener, int count);
  void read_escape(std::string& text, bool formatted);

  std::string_view rest() const { return source_.substr(offset_); }
  /// The next character, or 0 at the end.
  char32_t peek() const { return first_character(rest()).code; }
  char byte_ahead(std::size_t distance) const { return distance < rest().size() ? rest()[distance] : '\0'; }
  bool at_line_end() const { return peek() == '\n' || peek() == '\r' || peek() == 0; }
  /// Moves past one character. Any line ending is one '\n'.
  char32_t take();
  Span here() const { return {line_, column_, 1}; }
  Span span_since(Span start) const;

  std::string_view source_;
  std::size_t offset_ = 0;
  std::uint32_t line_;
  std::uint32_t column_ = 1;
  bool at_line_start_ = true;
  std::vector<Indentation> blocks_;
  /// Indents (positive) or Dedents (negative) that are due.
  int due_ = 0;
  std::vector<Bracket> brackets_;
  /// The latest number, if it was all digits.
  std::string_view whole_number_;
};

}  // namespace surely::syntax
