#include "exact/general/table/keys.hpp"

#include <array>
#include <bit>

#include "value/cost.hpp"

namespace surely::exact::general {

void Keys::clear() {
  size_ = 0;
  words_.clear();
  slots_.clear();
}

void Keys::grow() {
  const std::size_t count = std::bit_ceil(std::max<std::size_t>(32, size_ * (size_ < 50'000 ? 6 : 3)));
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(count));
  const auto put = [&](const Slot& entry) {
    std::size_t slot = entry.hash & (count - 1);
    while (slots_[slot].row != 0) slot = (slot + 1) & (count - 1);
    slots_[slot] = entry;
  };
  for (std::uint32_t row = 0; old.empty() && row < size_; ++row) put({hash_of((*this)[row]), row + 1});
  for (const Slot& entry : old) {
    if (entry.row != 0) put(entry);
  }
}

Value Pool::pooled(Word word) const {
  const std::unique_lock lock = lock_if_shared();
  return values_[number_in(word)];
}

std::size_t Pool::bytes() const { return is_shared ? 0 : bytes_; }

Word Pool::pooled(const Value& value) {
  const std::unique_lock lock = lock_if_shared();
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
    case Kind::Fraction: return 6 + 2 * words_of_number(value);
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
