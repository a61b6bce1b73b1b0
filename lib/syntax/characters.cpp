#include "syntax/characters.hpp"

#include <fmt/core.h>

namespace surely::syntax {
namespace {

bool within(char32_t code, char32_t first, char32_t last) { return code >= first && code <= last; }
bool among(char32_t code, std::u32string_view codes) { return codes.find(code) != codes.npos; }

std::string plain_form(char32_t code) {
  if (const auto power = std::u32string_view(U"⁰¹²³⁴⁵⁶⁷⁸⁹").find(code); power != std::string::npos) {
    return fmt::format("^{}", power);
  }
  switch (code) {
    case U'√': return "sqrt(...)";
    case U'∞': return "inf";
    case U'∩':
    case U'∧': return "and";
    case U'∪':
    case U'∨': return "or";
    case U'¬': return "not";
    case U'∈': return "in";
    case U'∉': return "not in";
    case U'∑': return "sum(...)";
    case U'∏': return "prod(...)";
    case U'½': return "1/2";
    case U'⅓': return "1/3";
    case U'⅔': return "2/3";
    case U'¼': return "1/4";
    case U'¾': return "3/4";
    case U'…': return "range(...)";
    default: return "";
  }
}

}  // namespace

Character first_character(std::string_view text) {
  if (text.empty()) return {};
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t bytes = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) return {};
  char32_t code = lead & (0x7FU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if ((byte & 0xC0) != 0x80) return {};
    code = code << 6 | (byte & 0x3F);
  }
  constexpr char32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  if (!within(code, least[bytes], 0x10FFFF) || within(code, 0xD800, 0xDFFF)) return {};
  return {code, bytes};
}

std::string_view take_characters(std::string_view& text, std::size_t count) {
  const std::string_view all = text;
  for (; count > 0 && !text.empty(); --count) {
    const std::size_t bytes = first_character(text).bytes;
    text.remove_prefix(bytes == 0 ? 1 : bytes);
  }
  return all.substr(0, all.size() - text.size());
}

std::string to_utf8(char32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  std::string text(code < 0x800 ? 2 : code < 0x10000 ? 3 : 4, '\0');
  for (std::size_t i = text.size() - 1; i > 0; --i, code >>= 6) {
    text[i] = static_cast<char>(0x80 | (code & 0x3F));
  }
  text[0] = static_cast<char>(0xFF00U >> text.size() | code);
  return text;
}

bool is_letter(char32_t code) {
  if (code < 0x80) return within(code | 0x20, 'a', 'z') || code == '_';
  if (among(code, U"µℓℎ") || within(code, U'₀', U'₉')) return true;
  if (among(code, U"×÷ˆ˜\u061C")) return false;
  // The blocks of alphabets and ideographs, without those of punctuation, signs and pictures.
  return within(code, 0xC0, 0x1FFF) || within(code, 0x3040, 0xD7FF) || within(code, 0xFB00, 0xFDFF) ||
         within(code, 0x1D400, 0x1D7CB) || within(code, 0x20000, 0x3FFFF);
}

bool is_space(char32_t code) {
  return among(code, U" \t\u00A0\u202F\u205F\u3000") || within(code, 0x2000, 0x200A);
}

bool is_invisible(char32_t code) { return among(code, U"\f\uFEFF\u200B\u2060"); }

char plain_quote(char32_t code) {
  if (among(code, U"\"“”„")) return '"';
  return among(code, U"'‘’‚") ? '\'' : '\0';
}

std::string_view plain_sign(char32_t code) {
  if (among(code, U"−–‐‑")) return "-";
  if (among(code, U"×·⋅∗∙")) return "*";
  if (among(code, U"÷∕⁄")) return "/";
  if (among(code, U"≤⩽≦")) return "<=";
  if (among(code, U"≥⩾≧")) return ">=";
  switch (code) {
    case U'≠': return "!=";
    case U'≈': return "~=";
    case U'∣': return "|";
    case U'ˆ': return "^";
    default: return "";
  }
}

std::string plain_letter(char32_t code) {
  constexpr const char* ligatures[] = {"ff", "fi", "fl", "ffi", "ffl"};
  if (within(code, U'ﬀ', U'ﬄ')) return ligatures[code - U'ﬀ'];
  if (within(code, U'𝐴', U'𝑍')) return to_utf8(code - U'𝐴' + 'A');
  if (within(code, U'𝑎', U'𝑧')) return to_utf8(code - U'𝑎' + 'a');
  if (within(code, U'𝛼', U'𝜔')) return to_utf8(code - U'𝛼' + U'α');
  if (code == U'ℎ') return "h";
  return to_utf8(code == U'µ' ? U'μ' : code);
}

std::string describe_stray(char32_t code) {
  if (const std::string plain = plain_form(code); !plain.empty()) {
    return fmt::format("'{}' has no meaning here; write {}", to_utf8(code), plain);
  }
  if (code == '?') return "'?' has no meaning here; delete it, or write: a if condition else b";
  if (within(code, '!', '~')) return fmt::format("'{}' has no meaning here; delete it", to_utf8(code));
  return fmt::format("the character U+{:04X} has no meaning here; delete it", static_cast<unsigned>(code));
}

}  // namespace surely::syntax
