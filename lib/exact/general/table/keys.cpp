#include "exact/general/table/keys.hpp"

#include <array>

namespace surely::exact::general {

void Keys::clear() {
  size_ = 0;
  words_.clear();
  slots_.clear();
}

void Keys::grow() {
  slots_.assign(std::max<std::size_t>(64, slots_.size() * (size_ < 100'000 ? 4 : 2)), 0);
  for (std::size_t row = 0; row < size_; ++row) slots_[slot_of((*this)[row])] = row + 1;
}

Word Pool::pooled(const Value& value) {
  for (std::array<Word, 2> key{static_cast<Word>(value.hash()), 0};; ++key[1]) {
    const std::size_t number = hashes_.add(key.data());
    if (number == values_.size()) {
      values_.push_back(value);
      bytes_ += 100 + 8 * words_in(value);
    } else if (values_[number] != value) {
      continue;
    }
    return int_word(static_cast<std::int64_t>(number)) + 2;
  }
}

std::size_t words_in(const Value& value) {
  switch (value.kind()) {
    case Kind::Int: return value.is_small() ? 0 : 4 + value.to_integer().bits() / 64;
    case Kind::Fraction: return 8 + value.to_rational().denominator().bits() / 16;
    case Kind::Formula: return 200 + value.to_formula().size();
    case Kind::Str: return 2 + value.text().size() / 8;
    case Kind::Tuple:
    case Kind::List:
    case Kind::Set: return 2 * value.items().size();
    case Kind::Dict:
    case Kind::Counter: return 4 * value.items().size();
    default: return 0;
  }
}

}  // namespace surely::exact::general
