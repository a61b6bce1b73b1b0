#include "report/escape.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "syntax/characters.hpp"

namespace surely::report {
namespace {

/// Including those that change the direction of the text around them.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x61C || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) || (code | 1) == 0xFFFF;
}

std::string spell_control(unsigned code) {
  if (code == '\n') return "\\n";
  if (code == '\t') return "\\t";
  return code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
}

/// The printable form of `text`, with each character replaced by what `replace` gives, unless that is empty.
template <typename Replace>
std::string translate(std::string_view text, Replace replace) {
  const std::string safe = printable(text);
  std::string result;
  for (std::string_view rest = safe; !rest.empty();) {
    const auto [code, bytes] = syntax::first_character(rest);
    const std::string replacement = replace(code);
    result += replacement.empty() ? rest.substr(0, bytes) : replacement;
    rest.remove_prefix(bytes);
  }
  return result;
}

std::string latex_mathematical(char32_t code) {
  constexpr const char* greek[] = {
      "\\alpha", "\\beta",   "\\gamma",   "\\delta", "\\epsilon", "\\zeta", "\\eta",  "\\theta", "\\iota",
      "\\kappa", "\\lambda", "\\mu",      "\\nu",    "\\xi",      "o",      "\\pi",   "\\rho",   "\\varsigma",
      "\\sigma", "\\tau",    "\\upsilon", "\\phi",   "\\chi",     "\\psi",  "\\omega"};
  constexpr std::pair<char32_t, const char*> signs[] = {{U'Γ', "\\Gamma"},
                                                        {U'Δ', "\\Delta"},
                                                        {U'Θ', "\\Theta"},
                                                        {U'Λ', "\\Lambda"},
                                                        {U'Π', "\\Pi"},
                                                        {U'Σ', "\\Sigma"},
                                                        {U'Φ', "\\Phi"},
                                                        {U'Ψ', "\\Psi"},
                                                        {U'Ω', "\\Omega"},
                                                        {U'µ', "\\mu"},
                                                        {U'±', "\\pm"},
                                                        {U'×', "\\times"},
                                                        {U'·', "\\cdot"},
                                                        {U'÷', "\\div"},
                                                        {U'−', "-"},
                                                        {U'≤', "\\le"},
                                                        {U'≥', "\\ge"},
                                                        {U'≠', "\\ne"},
                                                        {U'≈', "\\approx"},
                                                        {U'∞', "\\infty"},
                                                        {U'♠', "\\spadesuit"},
                                                        {U'♥', "\\heartsuit"},
                                                        {U'♦', "\\diamondsuit"},
                                                        {U'♣', "\\clubsuit"},
                                                        {U'…', "\\ldots"},
                                                        {'<', "<"},
                                                        {'>', ">"},
                                                        {'|', "|"},
                                                        {'\\', "\\backslash"},
                                                        {'{', "\\{"},
                                                        {'}', "\\}"},
                                                        {'~', "\\sim"}};
  if (code >= U'α' && code <= U'ω') return greek[code - U'α'];
  for (const auto& [sign, command] : signs) {
    if (sign == code) return command;
  }
  return "";
}

std::string latex_character(char32_t code) {
  if (const std::string sign = latex_mathematical(code); !sign.empty()) return "\\ensuremath{" + sign + "}";
  const auto among = [&](std::u32string_view codes) { return codes.find(code) != codes.npos; };
  if (among(U"#%&_")) return {'\\', static_cast<char>(code)};
  // In braces, they make no ligature, and are no argument of the line break before them.
  if (among(U"[]*-`")) return {'{', static_cast<char>(code), '}'};
  if (among(U"$^\"")) return fmt::format("\\texttt{{\\symbol{{{}}}}}", static_cast<unsigned>(code));
  const bool is_typeset =
      code < 0x80 || among(U"“”‘’–—") || (code >= U'À' && code <= U'ÿ' && !among(U"ÐÞðþ"));
  return is_typeset ? "" : fmt::format("(U+{:04X})", static_cast<unsigned>(code));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for (;;) {
    const auto plain =
        std::find_if(text.begin(), text.end(), [](char byte) { return byte < ' ' || byte > '~'; });
    result.append(text.begin(), plain);
    text.remove_prefix(plain - text.begin());
    if (text.empty()) return result;
    const auto [code, bytes] = syntax::first_character(text);
    if (bytes == 0) {
      result += "\uFFFD";
    } else {
      result += is_control(code) ? spell_control(code) : text.substr(0, bytes);
    }
    text.remove_prefix(bytes == 0 ? 1 : bytes);
  }
}

std::string escape_csv(std::string_view text) {
  std::string field = printable(text);
  const bool is_active = field.find_first_of("=+-@") == field.find_first_not_of(' ') && !field.empty();
  if (is_active && field.find_first_not_of("0123456789./e+-") != field.npos) field.insert(0, 1, '\'');
  if (field.find(',') == field.npos && field.find('"') == field.npos && field.find(';') == field.npos)
    return field;
  return '"' + translate(field, [](char32_t code) { return code == '"' ? "\"\"" : ""; }) + '"';
}

std::string escape_markdown(std::string_view text) {
  return translate(text, [](char32_t code) {
    const bool is_markup = std::u32string_view(U"\\`*_[]<>|#~$&@").find(code) != std::string::npos;
    return is_markup ? std::string{'\\', static_cast<char>(code)} : std::string();
  });
}

std::string escape_latex(std::string_view text) { return translate(text, latex_character); }

std::string escape_xml(std::string_view text) {
  return translate(text, [](char32_t code) {
    return code == '<' ? "&lt;" : code == '>' ? "&gt;" : code == '&' ? "&amp;" : code == '"' ? "&quot;" : "";
  });
}

}  // namespace surely::report
