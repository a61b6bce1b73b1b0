#pragma once
/// Emits steps. The files beside this one are rules that say, through a Builder, how to do each kind of
/// operation on each kind of form; a rule that does not apply gives nullopt.

#include <optional>
#include <unordered_map>

#include "ir/facts.hpp"
#include "sample/compile/compile.hpp"
#include "sample/machine/machine.hpp"

namespace surely::sample {

using Forms = std::vector<Form>;

/// What the analysis knows of an operation's result.
struct Hint {
  const ir::Facts* facts = nullptr;
  bool may_fail = true;
};
inline constexpr Hint cannot_fail{nullptr, false};

/// The effects so far in the current block, as data. Trials that are not alive stay in their lanes, with
/// meaningless values, until the block ends.
struct Fate {
  Form alive = Value::boolean(true);
  Form cut_off = Value::boolean(false);
  Form log_weight = Value::real(0);
  /// How many calls the trial has made in the current recursion.
  Form calls = Value::integer(0);
};

/// Steps that have not been placed yet.
struct Fragment {
  std::vector<Step> steps;
  Register first = 0, end = 0;
  Fate fate;
};

class Builder {
 public:
  explicit Builder(const Caution& caution) : caution_(caution) {
    plan.overwrites = caution.level(Surprise::sharing) == 0;
  }

  Plan plan;
  Fate fate;
  /// Of the instruction in hand: its place, and the index of its result.
  Span span;
  std::uint32_t subject = 0;
  /// How many more table entries may be computed, so that compiling stays quick.
  std::int64_t table_budget = 600'000;

  /// Any pure operation, by the best rule. See compile/apply.cpp.
  Form apply(Builtin builtin, const Forms& operands, Hint hint = {});

  Register add_register(Lane lane);
  Register constant(Lane lane, std::int64_t value);
  Register constant(double value);
  /// The same form in a new column.
  Form renew(Form form);
  void emit(Step step) { block_.steps.push_back(std::move(step)); }
  void emit(Step::Role role, float cost, const std::vector<Register>& uses, std::vector<Register> results,
            std::function<void(Machine&, const Step&)> run);
  /// Runs a kernel on columns of the lane `in`.
  Register map(Operation operation, Lane in, Lane out, const std::vector<Register>& operands);
  Register copy(Register column);
  /// Remembers a form for the rest of the block.
  Form remember(const Value& key, const std::function<Form()>& make);

  /// Runs `react` on each live lane where `bad` holds, with the values of the forms there.
  void check(const Form& bad, const Forms& operands, std::function<void(std::span<Value>)> react);
  /// Throws Surprise for this subject if `bad` holds in a live lane.
  void guard(const Form& bad, std::uint32_t guessed);

  /// Collects what `fill` emits, as a block in which every trial starts alive.
  Fragment collect(const std::function<void()>& fill);
  /// Places a fragment so that it runs where `condition` holds. If it is cheap and harmless it runs
  /// everywhere.
  void place(Fragment fragment, const Form& condition, std::uint32_t side);
  /// A new pair of sides, for Use::side.
  std::uint32_t add_sides() { return sides_ += 2; }
  std::vector<Step> take_steps() { return std::move(block_.steps); }

  /// Whether exact numbers may be held as doubles that are not exactly equal to them.
  bool may_round() const { return caution_.level(Surprise::rounding) == 0; }
  /// Whether trials must be cut off. Until one is, loops and calls are spared the columns that tell.
  bool may_cut_off() const { return caution_.level(Surprise::endless) > 0; }
  bool may_use_options() const { return caution_.level(Surprise::none) == 0; }
  bool may_use_arrays() const { return caution_.level(Surprise::arrays) == 0; }
  /// A number for the value, the same throughout the plan.
  std::int64_t code_of(const Value& value) { return codes_.try_emplace(value, codes_.size()).first->second; }
  /// The size that an integer with no known bound is guessed to stay within, or 0 after too many surprises.
  std::int64_t guessed_bound(std::uint32_t guessed) const;

 private:
  struct KeyHash {
    std::size_t operator()(const std::array<Register, 4>& key) const {
      return ((key[0] * 1000003ULL + key[1]) * 1000003 + key[2]) * 1000003 + key[3];
    }
  };
  struct OpenBlock {
    std::vector<Step> steps;
    std::unordered_map<std::array<Register, 4>, Register, KeyHash> maps;
    std::unordered_map<Value, Form, ValueHash> remembered;
  };

  const Caution& caution_;
  OpenBlock block_;
  std::map<std::pair<Lane, std::int64_t>, Register> constants_;
  std::unordered_map<Value, std::int64_t, ValueHash> codes_;
  std::uint32_t sides_ = 0;
};

/// Runs `work`, and gives a ModelError that it throws this place.
template <class Work>
void at_place(Span span, const Work& work) {
  try {
    work();
  } catch (ModelError& error) {
    error.locate(span);
    throw;
  }
}

}  // namespace surely::sample
