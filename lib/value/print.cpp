/// Values as text: Python's `repr` and `str`, and the short forms for messages.

#include <algorithm>

#include "diagnostic/limits.hpp"
#include "value/operations.hpp"

namespace surely {
namespace {

/// Stops soon after `room` bytes: a value that shares its parts can be far longer in print than in memory.
class ValuePrinter {
 public:
  ValuePrinter(const Value& value, std::size_t room) : room_(room) { print(value); }

  std::string& text() { return text_; }
  bool overflowed() const { return text_.size() > room_; }

 private:
  void print(const Value& value) {
    switch (value.kind()) {
      case Kind::None: text_ += "None"; break;
      case Kind::Bool: text_ += truth(value) ? "True" : "False"; break;
      case Kind::Int:
      case Kind::Fraction:
        text_ += value.is_small() ? std::to_string(value.small()) : value.to_rational().to_string();
        break;
      case Kind::Formula: text_ += value.to_formula().to_string(); break;
      case Kind::Real: print_real(value.to_double()); break;
      case Kind::Str: print_quoted(value.text()); break;
      case Kind::Tuple: print_items("(", value, value.items().size() == 1 ? ",)" : ")"); break;
      case Kind::List: print_items("[", value, "]"); break;
      case Kind::Set: truth(value) ? print_items("{", value, "}") : print_items("set(", value, ")"); break;
      case Kind::Dict: print_items("{", value, "}"); break;
      case Kind::Counter: print_counter(value); break;
      case Kind::Range: print_range(value.as_range()); break;
      case Kind::Handle: text_ += "..."; break;
    }
  }

  void print_real(double value) {
    const std::string digits = fmt::format("{}", value);
    text_ += digits;
    if (digits.find_first_not_of("-0123456789") == std::string::npos) text_ += ".0";
  }

  void print_quoted(std::string_view text) {
    const auto has = [&](char character) { return text.find(character) != std::string_view::npos; };
    const char quote = has('\'') && !has('"') ? '"' : '\'';
    text_ += quote;
    for (const char byte : text.substr(0, room_)) {
      const auto code = static_cast<unsigned char>(byte);
      if (byte == quote || byte == '\\') {
        text_ += {'\\', byte};
      } else if (const std::size_t named = std::string_view("\n\r\t").find(byte);
                 named != std::string_view::npos) {
        text_ += {'\\', "nrt"[named]};
      } else if (code < 0x20 || code == 0x7F) {
        text_ += fmt::format("\\x{:02x}", code);
      } else {
        text_ += byte;
      }
    }
    text_ += quote;
  }

  void print_items(const char* open, const Value& collection, const char* close) {
    text_ += open;
    for (std::size_t i = 0; i < collection.items().size() && !overflowed(); ++i) {
      if (i > 0) text_ += ", ";
      print(collection.items()[i]);
      if (!is_mapping(collection)) continue;
      text_ += ": ";
      print(collection.values()[i]);
    }
    text_ += close;
  }

  void print_counter(const Value& counter) {
    if (!truth(counter)) return print_items("Counter(", counter, ")");
    const auto counts = counter.values();
    const bool ranked =
        std::all_of(counts.begin(), counts.end(), [](const Value& x) { return x.is_rational(); });
    print_items("Counter({", ranked ? builtins::to_dict(builtins::most_common(counter, {})) : counter, "})");
  }

  void print_range(Range range) {
    const std::int64_t last = range.size == 0 ? range.start : builtins::range_item(range, range.size - 1);
    text_ +=
        fmt::format("range({}, {}", range.start, range.size == 0 ? last : last + (range.step > 0 ? 1 : -1));
    text_ += range.step == 1 ? ")" : fmt::format(", {})", range.step);
  }

  std::string text_;
  std::size_t room_;
};

}  // namespace

std::string repr(const Value& value) {
  ValuePrinter printer(value, limits::collection);
  if (!value.is_number()) require_room(static_cast<double>(printer.text().size()));
  return std::move(printer.text());
}

std::string to_string(const Value& value) { return value.is(Kind::Str) ? value.text() : repr(value); }

std::string brief(const Value& value) {
  constexpr std::size_t room = 60;
  ValuePrinter printer(value, room);
  std::string text = std::move(printer.text());
  if (text.size() <= room) return text;
  std::size_t end = room;
  while (count_characters({&text[end], 1}) == 0) --end;
  return text.substr(0, end) + "...";
}

std::string describe(const Value& value) {
  if (value.is(Kind::None) || value.is(Kind::Bool) || value.is(Kind::Range) || value.is(Kind::Counter)) {
    return brief(value);
  }
  const char* noun = value.is(Kind::Str) ? "string" : name(value.kind());
  return fmt::format("the {} {}", value.is_number() ? "number" : noun, brief(value));
}

void refuse_operand(const char* subject, const char* wanted, const Value& found) {
  refuse("{} must be {}, not {}", subject, wanted, found.is_number() ? brief(found) : describe(found));
}

}  // namespace surely
