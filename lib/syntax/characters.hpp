#pragma once
/// What each character stands for, so that text pasted from a PDF reads as the plain form does.

#include <string>
#include <string_view>

namespace surely::syntax {

struct Character {
  char32_t code = 0;
  /// Zero at the end of the text, and for bytes that are not UTF-8.
  std::size_t bytes = 0;
};

Character first_character(std::string_view text);
/// Takes up to `count` characters off the front. A byte that is not UTF-8 counts as one.
std::string_view take_characters(std::string_view& text, std::size_t count);
std::string to_utf8(char32_t code);

inline bool is_digit(char32_t code) { return code >= '0' && code <= '9'; }
/// Whether it can start a name.
bool is_letter(char32_t code);
bool is_space(char32_t code);
/// A character that takes no room, such as a byte-order mark.
bool is_invisible(char32_t code);

/// The straight quote that a straight or curly one stands for, or 0.
char plain_quote(char32_t code);
/// The operator that a typographic sign stands for, or nothing.
std::string_view plain_sign(char32_t code);
/// A letter of a name, without ligatures or mathematical italics.
std::string plain_letter(char32_t code);
/// The message for a character that has no meaning in a model.
std::string describe_stray(char32_t code);

}  // namespace surely::syntax
