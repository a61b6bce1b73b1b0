#pragma once
/// How the values of one variable, across a batch of trials, are held in columns.

#include <functional>
#include <memory>

#include "sample/kernels/kernels.hpp"
#include "value/value.hpp"

namespace surely::sample {

/// Names a column.
using Register = std::uint32_t;
inline constexpr Register no_register = ~Register{0};

enum class Layout : std::uint8_t {
  Constant,    ///< `value` in every trial
  Exact,       ///< an integer column over `denominator`; a bool if `kind` says so
  Real,        ///< doubles
  Coded,       ///< an integer column `i` that stands for item `i - low` of the tuple `value`
  Boxed,       ///< Values
  Collection,  ///< a string, tuple, list, set, dict or Counter, as its `members`; or an option
  Array,       ///< a list, set or string, as a Slice of cells that each hold an `element`
  Parallel,    ///< Arrays side by side, as its `members`: the keys and values of a dict, or the fields of a
               ///< list of tuples
  Bits,        ///< a set of small ints: the items of its `members` are words of 64 bits, from `low` up
};

/// What doubles stand for in the trials where the true value is an exact number.
enum class Rounding : std::uint8_t {
  Continuous,  ///< there are no such trials
  Whole,       ///< integers, held exactly
  Nearest,     ///< simple fractions, rounded once, so that comparisons come out right
  Rough,       ///< any number, with accumulated errors: a close comparison is a Surprise
};

struct Member;

struct Form {
  Layout layout = Layout::Constant;
  Lane lane = Lane::I8;
  Kind kind = Kind::Int;
  Rounding rounding = Rounding::Continuous;
  /// Of a Collection: whether the members that are present always come first.
  bool is_packed = false;
  Register column = 0;
  /// The bounds of an integer column, in the trials that are alive.
  std::int64_t low = 0, high = 0;
  std::int64_t denominator = 1;
  Value value;
  std::shared_ptr<const std::vector<Member>> members;
  std::shared_ptr<const Form> element;

  Form() = default;
  Form(Value constant) : value(std::move(constant)) {}

  bool is(Layout wanted) const { return layout == wanted; }
  bool is_constant() const { return is(Layout::Constant); }
  /// Whether it is this constant.
  bool always(bool truth) const { return is_constant() && value == Value::boolean(truth); }
};

/// A place in a collection, which some trials may leave empty. The members of a set and the keys of a dict
/// are distinct where they are present; those of a set are in no order.
struct Member {
  Form item;
  Form present = Value::boolean(true);
  /// For a dict or a Counter.
  Form mapped;
};

/// Whether the two are held in the same columns in the same way.
bool identical(const Form& a, const Form& b);
/// The value that an Exact or Coded form has where its column holds `number`.
Value decode(const Form& form, std::int64_t number);
/// A tuple's fields share a cell, the first at the top. Each has this many bits, and a bias of half its
/// range.
inline int field_bits(std::size_t fields) { return static_cast<int>(30 / fields); }
/// The value that a cell of an Array stands for.
Value decode_cell(const Form& element, Cell cell);
/// The value of a form, given that of each form in it that has a column of its own.
Value assemble(const Form& form, const std::function<Value(const Form&)>& leaf);
/// A string of these letters, or a tuple, list or set.
Value sequence_of(Kind kind, std::vector<Value> items);
/// Appends the registers that hold it.
void list_registers(const Form& form, std::vector<Register>& registers);

}  // namespace surely::sample
