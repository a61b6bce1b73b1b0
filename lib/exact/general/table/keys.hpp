#pragma once
/// States as flat rows of machine words, and the hash table that tells them apart.

#include <algorithm>
#include <mutex>

#include "value/value.hpp"

namespace surely::exact::general {

/// A value in one word: a short int or a bool itself, anything else as its number in a Pool. Equal values
/// have equal words.
using Word = std::int64_t;

constexpr Word int_word(std::int64_t value) { return value * 4; }
constexpr Word bool_word(bool value) { return value ? 5 : 1; }
/// Of the word of a short int or a bool.
constexpr std::int64_t number_in(Word word) { return word >> 2; }

/// Numbers the distinct rows of one width, in order of first appearance.
class Keys {
 public:
  Keys() = default;
  explicit Keys(std::size_t width) : width_(width) {}

  std::size_t size() const { return size_; }
  std::size_t width() const { return width_; }
  const Word* operator[](std::size_t row) const { return words_.data() + row * width_; }

  /// The number of the row, which is the former size() if it is new. `key` must not point into this.
  std::size_t add(const Word* key) {
    if (size_ >= scanned && 2 * size_ >= slots_.size()) grow();
    if (slots_.empty()) {
      const std::size_t row = scan(key);
      return row < size_ ? row : append(key);
    }
    const std::uint32_t hash = hash_of(key);
    Slot& slot = slots_[slot_of(key, hash)];
    if (slot.row == 0) slot = {hash, static_cast<std::uint32_t>(append(key) + 1)};
    return slot.row - 1;
  }
  /// Adds a row that is known to be new, which takes no hashing until a row is looked for.
  void add_new(const Word* key) {
    slots_.clear();
    append(key);
  }
  /// The number of the row, or size() if there is none. It is slow if the last row came from add_new().
  std::size_t find(const Word* key) const {
    if (slots_.empty()) return scan(key);
    const Slot& slot = slots_[slot_of(key, hash_of(key))];
    return slot.row == 0 ? size_ : slot.row - 1;
  }
  void reserve(std::size_t rows) { words_.reserve(rows * width_); }
  void clear();

 private:
  struct Slot {
    std::uint32_t hash = 0;
    /// One more than the number of the row, or 0 if the slot is free.
    std::uint32_t row = 0;
  };

  /// So few rows are searched one by one.
  static constexpr std::size_t scanned = 6;

  bool matches(std::size_t row, const Word* key) const {
    const Word* const words = (*this)[row];
    for (std::size_t i = 0; i < width_; ++i) {
      if (words[i] != key[i]) return false;
    }
    return true;
  }
  std::size_t scan(const Word* key) const {
    std::size_t row = 0;
    while (row < size_ && !matches(row, key)) ++row;
    return row;
  }
  std::uint32_t hash_of(const Word* key) const {
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < width_; ++i) hash = (hash ^ (hash >> 29) ^ key[i]) * 0x9e3779b97f4a7c15;
    return hash >> 32;
  }
  std::size_t slot_of(const Word* key, std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = hash & mask;
    while (slots_[slot].row != 0 && (slots_[slot].hash != hash || !matches(slots_[slot].row - 1, key)))
      slot = (slot + 1) & mask;
    return slot;
  }
  std::size_t append(const Word* key) {
    if (size_ == 0) reserve(scanned);
    for (std::size_t i = 0; i < width_; ++i) words_.push_back(key[i]);
    return size_++;
  }
  void grow();

  std::size_t width_ = 0;
  std::size_t size_ = 0;
  std::vector<Word> words_;
  std::vector<Slot> slots_;
};

/// Turns values into words and back.
class Pool {
 public:
  Word word(const Value& value) {
    if (!value.is_small() || value.small() >= longest || value.small() <= -longest) return pooled(value);
    return int_word(value.small()) + (value.is(Kind::Bool) ? 1 : 0);
  }
  Value value(Word word) const {
    if ((word & 2) != 0) return pooled(word);
    return (word & 1) != 0 ? Value::boolean(number_in(word) != 0) : Value::integer(number_in(word));
  }
  /// Roughly the memory that it holds; 0 while it is shared, when that depends on the threads.
  std::size_t bytes() const;

  /// Whether several threads are using it.
  bool is_shared = false;

 private:
  static constexpr std::int64_t longest = std::int64_t{1} << 60;

  Word pooled(const Value& value);
  Value pooled(Word word) const;
  std::unique_lock<std::mutex> lock_if_shared() const {
    return is_shared ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
  }

  std::vector<Value> values_;
  /// Pairs of a hash and a count of the earlier values with that hash, in the order of `values_`.
  Keys hashes_{2};
  std::size_t bytes_ = 0;
  mutable std::mutex mutex_;
};

/// Roughly the machine words in a value, not counting what its elements hold.
std::size_t words_in(const Value& value);

}  // namespace surely::exact::general
