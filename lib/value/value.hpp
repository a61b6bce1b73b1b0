#pragma once
/// The values of the model language. They are immutable: an operation that Python does in place gives a new
/// value here, reusing the storage when nothing else holds it. Lowering alone deals with aliasing.

#include <atomic>
#include <span>
#include <vector>

#include "number/formula.hpp"

namespace surely {

enum class Kind : std::uint8_t {
  None,
  Bool,
  Int,       ///< of any size
  Fraction,  ///< never whole
  Formula,   ///< exact but not rational, or in symbols
  Real,      ///< a double: `inf`, or whatever came of a continuous draw in a sampled run
  Str,
  Tuple,
  List,
  Set,      ///< sorted
  Dict,     ///< in order of insertion
  Counter,  ///< a dict whose missing keys count 0
  Range,
  Handle,  ///< stands for something that only its maker knows; never in the IR
};

/// Python's name for the type, for messages.
const char* name(Kind kind);

struct Range {
  std::int64_t start = 0, step = 1, size = 0;
};

/// Sixteen bytes. Copies share storage and may cross threads.
class Value {
 public:
  /// None.
  Value() = default;
  Value(const Value& other) : kind_(other.kind_), boxed_(other.boxed_), word_(other.word_) {
    if (boxed_) box()->holders.fetch_add(1, std::memory_order_relaxed);
  }
  Value(Value&& other) noexcept : kind_(other.kind_), boxed_(other.boxed_), word_(other.word_) {
    other.kind_ = Kind::None;
    other.boxed_ = false;
  }
  [[gnu::always_inline]] Value& operator=(const Value& other) {
    if (other.boxed_) other.box()->holders.fetch_add(1, std::memory_order_relaxed);
    return take(other.kind_, other.boxed_, other.word_);
  }
  [[gnu::always_inline]] Value& operator=(Value&& other) noexcept {
    return take(std::exchange(other.kind_, Kind::None), std::exchange(other.boxed_, false), other.word_);
  }
  ~Value() {
    if (boxed_) release();
  }

  static Value boolean(bool value) { return {Kind::Bool, value}; }
  static Value integer(std::int64_t value) { return {Kind::Int, value}; }
  /// These give the narrowest of Int, Fraction and Formula.
  static Value number(const Integer& value);
  static Value number(const Rational& value);
  static Value number(const Formula& value);
  static Value real(double value);
  static Value str(std::string text);
  static Value tuple(std::vector<Value> items);
  static Value list(std::vector<Value> items);
  /// Sorts, and drops repeats.
  static Value set(std::vector<Value> items);
  /// `kind` is Dict or Counter. A repeated key keeps its first place and its last value.
  static Value dict(std::vector<Value> keys, std::vector<Value> values, Kind kind = Kind::Dict);
  static Value range(Range range);
  static Value handle(std::int64_t number) { return {Kind::Handle, number}; }

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  /// Bool, Int, Fraction, Formula or Real.
  bool is_number() const { return kind_ >= Kind::Bool && kind_ <= Kind::Real; }
  /// Bool, Int or Fraction.
  bool is_rational() const { return kind_ >= Kind::Bool && kind_ <= Kind::Fraction; }
  /// A Bool, or an Int that fits 64 bits.
  bool is_small() const { return !boxed_ && (kind_ == Kind::Int || kind_ == Kind::Bool); }
  /// Whether it is a Handle or may hold one at any depth. Takes constant time.
  bool has_handles() const { return boxed_ ? (box()->contents & Box::handles) != 0 : kind_ == Kind::Handle; }

  /// The number in a small value or a Handle.
  std::int64_t small() const { return word_; }
  Integer to_integer() const;
  Rational to_rational() const;
  /// Of any number but a Real.
  Formula to_formula() const;
  double to_double() const;
  const std::string& text() const;
  Range as_range() const;
  /// The elements of a Tuple, List or Set; the keys of a Dict or Counter.
  std::span<const Value> items() const {
    if (kind_ < Kind::Tuple || kind_ > Kind::Counter) return {};
    return {box()->items(), box()->size};
  }
  /// The values of a Dict or Counter, in the order of its keys.
  std::span<const Value> values() const {
    if (kind_ != Kind::Dict && kind_ != Kind::Counter) return {};
    return {box()->values(), box()->size};
  }

  /// The same in every way that a model could notice: `True` is not `1`, and a dict's order counts.
  /// Python's `==` is equal().
  friend bool operator==(const Value& a, const Value& b) {
    if (a.kind_ != b.kind_ || a.boxed_ != b.boxed_) return false;
    return a.word_ == b.word_ || a.kind_ == Kind::None || (a.boxed_ && same_contents(a, b));
  }
  /// Rational numbers, strings and tuples of them hash alike when they are equal().
  std::size_t hash() const { return boxed_ ? hash_box() : scramble(kind_ == Kind::None ? -1 : word_); }

  /// The head of whatever does not fit in a word; see value/storage.hpp.
  struct Box {
    /// Bits of `contents`: what the value is, or may hold at any depth.
    static constexpr std::uint8_t handles = 1, mutables = 2, symbols = 4, irrationals = 8;

    std::atomic<std::uint32_t> holders{1};
    /// Elements of a collection, or characters of a string.
    std::uint32_t size = 0;
    std::uint32_t capacity = 0;
    std::uint8_t depth = 0;
    std::uint8_t contents = 0;
    /// `contents`, of a dict's keys alone.
    std::uint8_t key_contents = 0;
    /// 0 until it is needed.
    std::atomic<std::size_t> hash{0};

    Value* items() { return reinterpret_cast<Value*>(this + 1); }
    Value* values() { return items() + capacity; }
  };

 private:
  friend struct Storage;

  static std::size_t scramble(std::uint64_t word) {
    word = (word ^ (word >> 32) ^ 0x2545f4914f6cdd1dU) * 0x9e3779b97f4a7c15U;
    return word ^ (word >> 29);
  }
  static bool same_contents(const Value& a, const Value& b);
  std::size_t hash_box() const;
  Value(Kind kind, std::int64_t word) : kind_(kind), word_(word) {}
  Box* box() const { return reinterpret_cast<Box*>(word_); }
  void release();
  /// Becomes a value whose box, if it has one, counts this among its holders already.
  [[gnu::always_inline]] Value& take(Kind kind, bool boxed, std::int64_t word) {
    if (boxed_) release();
    kind_ = kind;
    boxed_ = boxed;
    word_ = word;
    return *this;
  }

  Kind kind_ = Kind::None;
  bool boxed_ = false;
  std::int64_t word_ = 0;
};

struct ValueHash {
  std::size_t operator()(const Value& value) const { return value.hash(); }
};

/// Python's `==`, `bool()`, `str()` and `repr()`; fractions print as a/b.
bool equal(const Value& a, const Value& b);
bool truth(const Value& value);
std::string to_string(const Value& value);
std::string repr(const Value& value);
/// A total order for sets and the rows of tables: Python's `<` where it has one, else by kind.
/// Values that are equal() are equivalent.
std::weak_ordering order(const Value& a, const Value& b);

}  // namespace surely
