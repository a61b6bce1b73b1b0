#pragma once
/// What is known of a variable in every run, found by abstract interpretation. Facts never exclude a value
/// that can occur.

#include <memory>
#include <optional>

#include "ir/interval.hpp"
#include "ir/program.hpp"

namespace surely::ir {

/// A set of Kinds.
struct Kinds {
  std::uint16_t bits = 0;

  constexpr Kinds() = default;
  constexpr Kinds(std::initializer_list<Kind> kinds) {
    for (const Kind kind : kinds) bits |= 1U << static_cast<unsigned>(kind);
  }
  constexpr bool has(Kind kind) const { return meets({kind}); }
  constexpr bool meets(Kinds other) const { return (bits & other.bits) != 0; }
  constexpr bool within(Kinds other) const { return (bits & ~other.bits) == 0; }
  constexpr Kinds operator|(Kinds other) const {
    other.bits |= bits;
    return other;
  }
  constexpr Kinds operator&(Kinds other) const {
    other.bits &= bits;
    return other;
  }
  constexpr Kinds without(Kinds other) const {
    other.bits = bits & ~other.bits;
    return other;
  }
  constexpr bool empty() const { return bits == 0; }
  bool operator==(const Kinds&) const = default;
};

inline constexpr Kinds whole_kinds{Kind::Bool, Kind::Int};
inline constexpr Kinds number_kinds = whole_kinds | Kinds{Kind::Fraction, Kind::Formula, Kind::Real};
inline constexpr Kinds mutable_kinds{Kind::List, Kind::Set, Kind::Dict, Kind::Counter};
inline constexpr Kinds rational_kinds = whole_kinds | Kinds{Kind::Fraction};
inline constexpr Kinds sized_kinds = mutable_kinds | Kinds{Kind::Str, Kind::Tuple, Kind::Range};

/// The default, with no kinds, describes a variable that is never given a value.
struct Facts {
  /// Real stands for whatever depends on a continuous draw, and for `inf`.
  Kinds kinds;
  /// Of its value when it is a number. A formula in symbols is taken at its check values.
  Interval range;
  /// When it is rational, its denominator divides this; 0 if no such number is known.
  std::int64_t denominator = 0;
  /// Of its length when it has one.
  Interval length;
  /// Of what iterating over it gives, and of a dict's values. Null if there are none. Deep nesting ends in
  /// anything(), which is its own element.
  std::shared_ptr<const Facts> element;
  std::shared_ptr<const Facts> mapped;
  /// Of each element in turn, if it is a short tuple or list of known length; else empty.
  std::vector<Facts> fields;
  /// Whether it may be `inf` or `-inf` itself, and whether it may depend on a symbol.
  bool infinite = false;
  bool symbolic = false;

  /// Whether it is given a value, and always one of these kinds.
  bool is(Kinds wanted) const { return !kinds.empty() && kinds.within(wanted); }
};

/// What holds of every value.
const Facts& anything();
Facts integers(Interval range);
/// Of what iterating over it gives.
Facts element_of(const Facts& facts);
/// The one value that fits, if that is None, a bool or an int.
std::optional<Value> only_value(const Facts& facts);
/// Some value that fits, if it is easy to name one.
std::optional<Value> some_value(const Facts& facts);
/// False only if no value that fits one is `==` to a value that fits the other.
bool may_equal(const Facts& a, const Facts& b);

Facts facts_of(const Value& value);
/// What holds of a value that fits either.
Facts join(const Facts& a, const Facts& b);
/// The kinds alone, at every level, with all bounds dropped. Nesting is cut off at a fixed depth, so a loop
/// that joins and calls this reaches a fixed point.
Facts kinds_only(const Facts& facts);
/// Whether every value that fits `inner` fits `outer`.
bool covers(const Facts& outer, const Facts& inner);
/// The kinds of everything that it holds, at any depth.
Kinds nested_kinds(const Facts& facts);

/// The result of one Apply or Draw, where it does not fail. Passing a limit on size is not counted as
/// failing.
struct Inference {
  Facts result;
  bool may_fail = true;
};
Inference infer(Builtin builtin, std::span<const Facts* const> operands);
Inference infer(Distribution distribution, std::span<const Facts* const> arguments);

/// The facts of a whole program. Conditions and observations narrow them: `x` is at least 1 under `if x > 0`.
/// So what is said of an instruction holds where it stands, and may not hold if it is moved up.
class Analysis {
 public:
  /// Without `in_order`, only the Ifs around an instruction narrow its facts, and not the effects above it.
  explicit Analysis(const Program& program, bool in_order = true);

  const Facts& operator[](Id id) const { return facts_[index(id)]; }
  /// Whether the Apply or Draw that defines `id` might raise an error where it stands.
  bool may_fail(Id id) const { return may_fail_[index(id)]; }
  /// Whether a Loop is known to end with probability 1, if the loops inside it do.
  bool ends(const Instruction& loop) const { return ends_[index(loop.blocks[0].parameters[0])]; }

  /// For a pass that adds or moves an instruction. It may move all the facts.
  void record(Id id, Inference inference);

 private:
  friend class Analyser;
  std::vector<Facts> facts_;
  std::vector<bool> may_fail_;
  std::vector<bool> ends_;
};

}  // namespace surely::ir
