#pragma once
/// Reads a graph's sources one at a time. A state is what is left to work out (its shape) and the few values
/// that this still needs; whatever the rest of the run will not read is forgotten, so that states merge.
/// These are the derivatives of Brzozowski, and the nodes of a decision diagram.

#include "exact/numbering.hpp"
#include "exact/reduce/graph/expression.hpp"

namespace surely::exact::reduce {

using State = std::uint32_t;

struct Step {
  State state = 0;
  /// To be added to the first output.
  std::int64_t gain = 0;

  auto operator<=>(const Step&) const = default;
};

class Automaton {
 public:
  /// Sources are read by increasing `turn`, or if that is empty in the order of the story. If `pays_early`,
  /// an amount that is sure to be added to the first output leaves the state, as a gain. `namings` is by
  /// node.
  Automaton(Graph& graph, Node root, std::vector<std::size_t> turn, bool pays_early,
            std::span<const Naming> namings = {});

  Step start() const { return start_; }
  /// What comes of the state's source showing this face.
  Step step(State state, std::uint32_t face);

  /// The values that a state holds, which last until another state is made, and what each is to a renaming.
  std::span<const Value> holes(State state) const {
    return std::span(state_values_).subspan(states_[state].first_value, shape_of(state).slopes.size());
  }
  const std::vector<Naming>& namings(State state) const { return shape_of(state).namings; }
  /// The state that holds these instead, and a step from that.
  State with_holes(State state, std::vector<Value> holes);
  Step step(State state, const std::vector<Value>& holes, std::uint32_t face);

  bool is_final(State state) const { return sources_left(state) == 0; }
  /// Of a final state: the root's value.
  const Value& outcome(State state) const;
  /// Of any other state: the source that it reads.
  std::uint32_t source(State state) const { return shape_of(state).source; }
  /// For each face of that source, the first face that no table tells from it.
  const std::vector<std::uint32_t>& alike(State state) const { return *shape_of(state).alike; }
  /// How many sources it might yet read. Each step lowers this.
  std::size_t sources_left(State state) const { return shape_of(state).sources_left; }
  std::size_t size() const { return states_.size(); }

 private:
  /// A Constant or a Lookup: its value is `entries[face * stride]`.
  struct Leaf {
    Node node;
    std::uint32_t stride;
    const Value* entries;
  };
  /// Cells to work out, by sort.
  struct Recipe {
    Nodes holes;
    SmallVector<Leaf> leaves;
    Nodes operations;
    std::size_t size = 0;
  };
  /// The shape that follows once some conditions are known, the cells whose values it keeps, and what those
  /// need besides what the conditions did.
  struct Sequel {
    std::uint32_t shape = 0;
    Nodes kept;
    Recipe recipe;
    /// Whether what it keeps depends on the face, other than through the conditions.
    bool reads_face = false;
  };

  struct Shape {
    Expression expression;
    std::size_t sources_left = 0;
    /// Whether it can go further before it reads a source.
    bool is_silent = false;
    std::uint32_t source = 0;
    const std::vector<std::uint32_t>* alike = nullptr;
    /// For each hole.
    std::vector<std::int64_t> slopes;
    std::vector<Naming> namings;
    /// What it settles to once every hole has been paid out.
    std::optional<Step> when_bare;
    /// The cells that can be worked out next, those of them that choose among the others, and those that
    /// these need.
    std::vector<bool> is_ready;
    Nodes conditions;
    std::vector<bool> is_for_conditions;
    Recipe recipe;
    /// By what the conditions come to, and the one that was used last.
    std::map<std::string, Sequel> sequels;
    const std::pair<const std::string, Sequel>* latest = nullptr;
  };

  struct Record {
    std::uint32_t shape;
    std::uint32_t first_value;
  };

  /// What a condition has come to: '0', '1', or '!' for a fault.
  static char decision(const Value& value) {
    if (is_fault(value)) return '!';
    return value.is(Kind::Bool) && value.small() == 0 ? '0' : '1';
  }

  const Shape& shape_of(State state) const { return shapes_[states_[state].shape]; }

  // In shapes.cpp.
  std::uint32_t add_shape(Expression expression);
  void choose_source(Shape& shape);
  void find_ready(Shape& shape);
  /// For the `wanted` cells and all that they need, unless `is_done` has them already. It then has.
  Recipe recipe_for(const Expression& expression, const Nodes& wanted, std::vector<bool>& is_done) const;
  Sequel derive(const Shape& shape);

  void work_out(const Recipe& recipe, const Expression& expression, const Value* holes, std::uint32_t face);
  /// Works out the conditions, given the holes.
  const Sequel& decide(Shape& shape, const Value* holes, std::uint32_t face);
  /// Then works out the next shape's holes, leaves them in holes_, and gives that shape.
  std::uint32_t keep(const Shape& shape, const Sequel& sequel, const Value* holes, std::uint32_t face);
  std::uint32_t advance(Shape& shape, const Value* holes, std::uint32_t face) {
    return keep(shape, decide(shape, holes, face), holes, face);
  }
  /// The state that has this shape and holes_, after any silent steps.
  Step settle(std::uint32_t shape);
  State add_state(std::uint32_t shape);

  Graph& graph_;
  bool follows_story_;
  std::vector<std::size_t> turn_;
  bool pays_early_;
  std::deque<Shape> shapes_;
  Numbering shape_numbers_;
  std::map<std::vector<std::uint32_t>, std::vector<std::uint32_t>> alike_by_tables_;
  std::vector<Record> states_;
  std::vector<Value> state_values_;
  Numbering state_numbers_;
  std::uint64_t bytes_ = 0;
  Step start_;
  /// The last step that would be the same for any face with that sequel.
  struct {
    State from = 0;
    const Sequel* sequel = nullptr;
    Step step;
  } blind_;

  std::vector<Value> holes_;
  std::vector<Value> registers_;
  std::vector<Value> arguments_;
};

/// For each face, the first face whose entries in all these tables are the same.
std::vector<std::uint32_t> first_alike(const Graph& graph, std::span<const std::uint32_t> tables);

}  // namespace surely::exact::reduce
