#pragma once
/// A piece of a program as one expression in its cards and dice, with each distinct part stored once.
///
/// There is no control flow: a part may be worked out though its branch is not taken. So an operation that
/// fails gives a fault, which is a value like any other and stops a run only where a Check meets it.

#include <array>
#include <deque>
#include <map>
#include <unordered_map>

#include "diagnostic/budget.hpp"
#include "exact/flat_map.hpp"
#include "exact/reduce/symmetry/naming.hpp"
#include "ir/facts.hpp"

namespace surely::exact::reduce {

/// Operands come before their users.
using Node = std::uint32_t;
using Nodes = SmallVector<Node>;

enum class Form : std::uint8_t {
  Constant,  ///< detail: its place among the graph's constants
  Lookup,    ///< the entry of table `detail` for the face that `source` shows
  Apply,     ///< the builtin
  Run,       ///< the results, as a tuple, of the loop numbered `detail`; the operands are its inputs
  Check,     ///< True, or the operand's fault, placed at the span numbered `detail`
  Then,      ///< the first operand if that is a fault, else the second
  Hole,      ///< in a graph, an unknown; in an automaton, the value numbered `detail` in a state
};

struct Operation {
  Form form = Form::Constant;
  Builtin builtin = Builtin::Add;
  std::uint32_t detail = 0;
  std::uint32_t source = 0;
  /// Set only in an automaton.
  Naming naming = Naming::Plain;

  bool is(Builtin wanted) const { return form == Form::Apply && builtin == wanted; }
  /// Whether it reads only the operands that it needs.
  bool is_lazy() const {
    return form == Form::Then || is(Builtin::Select) || is(Builtin::And) || is(Builtin::Or);
  }
  bool operator==(const Operation&) const = default;
  std::size_t hash() const;
};

struct Cell : Operation {
  Nodes operands;

  bool operator==(const Cell&) const = default;
};

struct CellHash {
  std::size_t operator()(const Cell& cell) const;
};

/// A die, or one place in the deck.
struct Source {
  std::uint32_t faces = 0;
  /// Empty if the faces are equally likely.
  std::vector<Integer> weights;
  bool is_card = false;
  bool is_read_first = false;

  Integer weight(std::uint32_t face) const { return weights.empty() ? Integer(1) : weights[face]; }
  Integer total() const;
  bool operator==(const Source&) const = default;
};

/// Why a run has no value. As a Value, it is a Handle.
struct Fault {
  enum class Cause : std::uint8_t {
    Dropped,  ///< by an observation
    TooLong,  ///< it went on past the part of a loop that was unrolled
    Unknown,  ///< it passed some other limit
    Mistake,
  };

  Cause cause = Cause::Unknown;
  std::string message;
  Span span;
};

inline bool is_fault(const Value& value) { return value.is(Kind::Handle); }

class Graph {
 public:
  Graph(const ir::Program& program, Budget& budget);

  std::uint32_t add_source(Source source);
  /// Equal tables share one number.
  std::uint32_t add_table(std::vector<Value> entries);
  Value add_fault(const Fault& fault);

  Node constant(const Value& value);
  Node integer(std::int64_t value) { return constant(Value::integer(value)); }
  Node boolean(bool value) const { return booleans_[value ? 1 : 0]; }
  Node lookup(std::uint32_t source, std::uint32_t table);
  /// A value of which only these facts are known. It has a source of its own, with no faces.
  Node unknown(const ir::Facts& facts) {
    return intern({{.form = Form::Hole, .source = add_source({})}}, facts, false);
  }
  /// Folds constants, and turns a function of one source into a Lookup.
  Node apply(Builtin builtin, Nodes operands);
  /// For an operation that is known not to fail, though the facts do not show it.
  Node apply_surely(Builtin builtin, Nodes operands);
  Node select(Node condition, Node yes, Node no);
  Node both(Node a, Node b) { return connect(Builtin::And, a, b); }
  Node either(Node a, Node b) { return connect(Builtin::Or, a, b); }
  Node negation(Node a);
  Node check(Node node, Span span);
  Node then(Node first, Node second);
  /// The results of a loop that neither draws nor observes, given the values of the variables `inputs`.
  Nodes run(const ir::Instruction& loop, const ir::Ids& inputs, Nodes values, const ir::Analysis& analysis);

  /// The constant that an operation is sure to give, if the facts of its operands show one.
  std::optional<Node> settled_by_facts(const Cell& cell) { return settled(cell, infer(cell)); }
  /// The node's operation on other operands.
  Node remake(Node node, Nodes operands);
  /// `root`, with `fresh` wherever it reads `old`.
  Node replace(Node root, Node old, Node fresh);
  /// A Lookup of numbers, less the first entry of its table.
  Node less_first_entry(Node lookup);

  /// The value of an operation other than a Constant, Lookup or Hole. It may move from `operands`.
  Value compute(const Operation& operation, std::span<Value> operands);

  const Cell& operator[](Node node) const { return nodes_[node]->cell; }
  std::size_t size() const { return nodes_.size(); }
  /// Null unless it is a Constant.
  const Value* value(Node node) const { return nodes_[node]->value; }
  const Value& constant_at(std::uint32_t detail) const { return constants_[detail]; }
  /// Of its values other than faults.
  const ir::Facts& facts(Node node) const { return nodes_[node]->facts; }
  /// Whether it may give a fault though no operand does.
  bool is_fallible(Node node) const { return nodes_[node]->fallible; }
  bool may_be_fault(Node node) const { return nodes_[node]->may_be_fault; }
  /// Whether it is a MakeList or a MakeTuple, or is made from those and constant lists by Select and Append.
  bool is_spelt_out(Node node) const { return nodes_[node]->spelt_out; }
  /// The nodes that `root` depends on, itself included, in order.
  Nodes cone(Node root) const;

  const std::vector<Source>& sources() const { return sources_; }
  std::span<const Value> table(std::uint32_t number) const { return tables_[number].entries; }
  const Fault& fault(const Value& value) const { return faults_[value.small()]; }
  Budget& budget() const { return budget_; }
  /// Throws GaveUp if one of the few large tables that are held at once should not have this many bytes.
  void hold(std::uint64_t bytes) const { budget_.require_memory(4 * bytes); }

 private:
  struct Entry {
    Cell cell;
    ir::Facts facts;
    bool fallible = false;
    bool may_be_fault = false;
    bool spelt_out = false;
    const Value* value = nullptr;
  };
  struct Table {
    std::vector<Value> entries;
    ir::Facts facts;
    bool has_faults = false;
  };
  struct Loop {
    const ir::Instruction* instruction;
    ir::Ids inputs;
  };

  Node intern(const Cell& cell, ir::Facts facts, bool fallible);
  Node connect(Builtin connective, Node a, Node b);
  std::optional<Node> merge_bounds(Builtin connective, Node a, Node b);
  Node build(const Cell& cell);
  std::optional<Node> tabulate(const Cell& cell);
  /// The values, face by face, of an operation on Constants and on Lookups of one source.
  std::vector<Value> compute_table(const Cell& cell, std::uint32_t faces);
  ir::Inference infer(const Cell& cell) const;
  std::optional<Node> settled(const Cell& cell, const ir::Inference& inference);
  Value compute_strictly(const Operation& operation, std::span<Value> operands);

  const ir::Program& program_;
  Budget& budget_;
  /// The entries stay where they are.
  std::deque<Entry> entries_;
  std::vector<const Entry*> nodes_;
  Numbering node_numbers_;
  /// What checking a choice has come to.
  FlatMap<Cell, Node, CellHash> checked_choices_;
  std::deque<Value> constants_;
  FlatMap<Value, Node, ValueHash> constant_nodes_;
  std::vector<Source> sources_;
  std::deque<Table> tables_;
  Numbering table_numbers_;
  /// The table that an operation makes of tables and constants.
  FlatMap<Cell, std::uint32_t, CellHash> derived_tables_;
  std::vector<Loop> loops_;
  std::vector<Span> spans_;
  std::deque<Fault> faults_;
  std::map<std::tuple<Fault::Cause, std::string, std::uint32_t, std::uint32_t>, std::int64_t> fault_numbers_;
  /// The variables of the loop that is being run.
  std::vector<Value> variables_;
  std::array<Node, 2> booleans_{};
};

}  // namespace surely::exact::reduce
