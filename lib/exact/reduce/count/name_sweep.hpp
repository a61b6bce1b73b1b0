#pragma once
/// What the two ways to count names share: rows of an automaton's state and a few small numbers, which are
/// taken in order of how many sources are left.

#include "exact/reduce/count/names.hpp"
#include "exact/reduce/count/rows.hpp"
#include "exact/reduce/graph/automaton.hpp"

namespace surely::exact::reduce {

class NameSweep {
 public:
  NameSweep(Graph& graph, Node root, const Names& names, Detail detail);
  NameSweep(const NameSweep&) = delete;
  NameSweep& operator=(const NameSweep&) = delete;
  virtual ~NameSweep() = default;

  /// What is remembered of the cards that are gone.
  using Gone = Rows::Key;

  Outcomes run(const Gone& at_first);

 protected:
  /// Takes the rows on from a state whose source shows a name.
  virtual void draw_name(State state, const Rows& rows) = 0;
  /// Adds `times` the mass to the row that the step leads to.
  virtual void send(Step step, const Gone& gone, const Mass& mass, const Integer& times);

  /// The values that the state holds, with each name's number replaced by `renamed` of it.
  template <class Renamed>
  std::vector<Value> renamed_holes(State state, const Renamed& renamed) const {
    const std::span<const Value> holes = automaton_.holes(state);
    std::vector<Value> values;
    values.reserve(holes.size());
    for (std::size_t i = 0; i < holes.size(); ++i) {
      graph_.budget().spend(30 + 40 * holes[i].items().size());
      values.push_back(names_.rename(holes[i], automaton_.namings(state)[i], renamed));
    }
    return values;
  }

  Graph& graph_;
  const Names& names_;
  Automaton automaton_;

 private:
  void roll_die(State state, const Rows& rows);

  const Detail detail_;
  const Integer total_;
  /// By how many sources are left.
  std::vector<std::map<State, Rows>> layers_;
  std::uint64_t rows_ = 0;
};

}  // namespace surely::exact::reduce
