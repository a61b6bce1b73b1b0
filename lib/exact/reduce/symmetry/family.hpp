#pragma once
/// Finds collections that treat all their keys alike.
///
/// A family is the versions of one collection: it starts as a constant, and is changed or read only at keys
/// that are fresh draws from one set of values. A key is used for nothing else, and only on one version
/// (its base) and on what that key itself made of it. So all that matters of a key is what its base holds.

#include <functional>
#include <map>
#include <set>

#include "ir/builder.hpp"

namespace surely::exact::reduce {

struct Family {
  /// One draw, and the steps that turn it into a key.
  struct Key {
    const ir::Instruction* draw = nullptr;
    std::vector<const ir::Instruction*> steps;
    /// If the draw is a card: its deck, and how many other cards of that have just been put into the base.
    const ir::Instruction* deck = nullptr;
    std::int64_t dealt_before = 0;
    Span span;
    ir::Id base{};
    /// The draw's result or the base, whichever is defined later.
    ir::Id known_after{};

    ir::Id id() const { return (steps.empty() ? draw : steps.back())->results[0]; }
  };

  ir::Id start{};
  /// Without `start`, which is a constant.
  std::set<ir::Id> versions;
  std::vector<Key> keys;
  /// The keys that a loop carries from one round to the next, and the version that it carries with each.
  std::map<ir::Id, ir::Id> carried_keys;
  /// The instructions whose first operand is a version and whose second is a key.
  std::vector<const ir::Instruction*> keyed;
  /// The other Apply instructions that read a version, but for Select and Copy.
  std::vector<const ir::Instruction*> readers;
  /// Each draw is a number from `low`, of this many.
  std::int64_t low = 0;
  std::int64_t size = 0;
  /// Of those numbers, unless they are equally likely: a list of fractions.
  std::optional<Value> weights;
  /// Whether every Remove stands where its key is known to be present.
  bool removes_safely = true;

  /// The key that a draw of `low + offset` gives.
  Value key_at(const ir::Program& program, std::int64_t offset) const;
};

/// Those whose keys come of Integer draws or cards, or else of Categorical draws. The pointers last until the
/// program's instructions change.
std::vector<Family> find_families(const ir::Program& program, Distribution drawn = Distribution::Integer);

/// Rebuilds the program without the family's draws and their steps. `make_key` is called for each key where
/// both it and its base would be known; it is given the key's number and the block to add to. `convert` may
/// change any other instruction, and emit code to stand before it.
void redraw_keys(ir::Program& program, const Family& family,
                 const std::function<void(std::size_t, ir::Block&)>& make_key,
                 const std::function<void(ir::Instruction&, ir::Builder&)>& convert);

/// The same, but the keys keep their steps, and only each draw changes: `draw_offset` is given the key's
/// base, and gives how far above the lowest face the draw falls.
void replace_draws(ir::Program& program, const Family& family,
                   const std::function<ir::Id(ir::Id, ir::Builder&)>& draw_offset,
                   const std::function<void(ir::Instruction&, ir::Builder&)>& convert);

}  // namespace surely::exact::reduce
