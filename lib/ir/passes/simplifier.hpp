#pragma once
/// The simplifier rebuilds a program from top to bottom. Every operation, old or made by a rule, goes through
/// the rules and a table of those already computed, so rules compose without a further pass.

#include <deque>

#include "ir/facts/lattice.hpp"
#include "ir/passes/passes.hpp"

namespace surely::ir::passes {

class Simplifier {
 public:
  Simplifier(Program& program, Analysis& analysis, bool speculate);
  bool run();

 private:
  using Rewritten = std::optional<Id>;

  struct Variable {
    Id replacement;
    /// The small int or bool that it is a function of, if there is one.
    Rewritten source;
    const Instruction* definition = nullptr;
    /// How many blocks are around its definition.
    std::uint32_t depth = 0;
    /// An estimate, to judge whether a rule pays.
    std::uint32_t uses = 0;
  };
  struct Computed {
    const Instruction* instruction;
    std::uint32_t bucket;
    std::uint32_t next;
  };

  // simplify.cpp
  Variable& variable(Id id) { return variables_[index(id)]; }
  const Facts& facts(Id id) const { return analysis_[id]; }
  const Value* value_of(Id id) const { return program_.constant(id); }
  /// Its definition, if that applies this builtin.
  const Instruction* made_by(Id id, Builtin builtin);
  Id constant(const Value& value);
  Id integer(std::int64_t value) { return constant(Value::integer(value)); }
  Id boolean(bool value) { return truths_[value ? 1 : 0]; }
  Id fresh(Inference inference);
  Id resolve(Id id);
  void replace(Id from, Id to);
  void suppose(Id id, Id value);
  void suppose_condition(Id condition, bool holds);
  Inference infer_now(Builtin builtin, const Ids& operands);
  Id emit(Builtin builtin, Ids operands);
  Rewritten rewrite(Builtin builtin, Ids& operands);
  std::uint32_t bucket_of(Builtin builtin, const Ids& operands) const;
  void append(Instruction instruction);
  void fold_by_facts(const Ids& ids);
  void visit(Instruction instruction);
  void visit_apply(Instruction instruction);
  void visit_observe(Instruction instruction);
  void visit_all(std::vector<Instruction> instructions);
  void visit_block(Block& block, Rewritten condition = {}, bool holds = true);

  // control.cpp
  void visit_if(Instruction branch);
  void visit_loop(Instruction loop);
  void inline_block(Block block, std::span<const Id> results, std::size_t skipped = 0);
  void merge_branches(Instruction& first, Instruction& second);
  bool drop_impossible_arm(Instruction& branch);
  void select_outer_results(Instruction& branch);
  void merge_flips(Instruction& branch);
  std::size_t mark_hoistable(const Block& block);
  void hoist(Block& block);
  bool is_outside(Id id) { return variable(id).depth <= depth_; }

  // identities.cpp
  bool is_constant(Id id, std::int64_t whole) const;
  Rewritten arithmetic_identity(Builtin builtin, Id a, Id b);
  Rewritten comparison_identity(Builtin builtin, Id a, Id b);
  Id equal_in_each_case(Id id, Id wanted, std::unordered_map<Id, Id>& tests);
  Rewritten logic_identity(Builtin builtin, Id a, Id b);
  Rewritten select_identity(Id condition, Id a, Id b);
  Rewritten select_extreme(Id condition, Id a, Id b);
  Rewritten select_addend(Id condition, Id a, Id b);
  bool mentions(Id expression, Id id, int depth);

  // literals.cpp
  Rewritten collection_identity(Builtin builtin, const Ids& operands);
  Rewritten key_of_sorted(const Instruction& item, Id field);
  Rewritten change_by_one(Builtin builtin, Id collection, Id literal);
  std::optional<Ids> elements_of(Id id);
  Rewritten compare_elements(Id a, Id b);

  // cards.cpp
  /// One function of each of some cards.
  struct Hand {
    Id deck, first_card;
    std::vector<Value> places;
  };
  Rewritten card_in(Id id, int depth);
  bool is_alike(Id a, Id card_a, Id b, Id card_b);
  Id with_card(Id id, Id old_card, Id card);
  std::optional<Hand> hand_of(const Ids& elements);
  Rewritten item_of_cards(const Ids& cards, Id position);
  /// The list that the set was made from, if that is a hand in which no two can be equal.
  Rewritten unlike_cards(Id set);
  Rewritten hand_identity(Builtin builtin, Ids operands);

  // texts.cpp
  /// Null unless each is a variable or a constant. They are not resolved.
  const Ids* characters_of(Id text);
  std::optional<Ids> spell_out(Id text);
  Rewritten text_identity(Builtin builtin, Ids operands);

  // tables.cpp
  using Bindings = std::vector<std::pair<Id, Value>>;
  bool is_small(Id id) const;
  Rewritten source_of(Id id);
  Rewritten common_source(const Ids& ids);
  Rewritten tabulate(Builtin builtin, const Ids& operands);
  bool tabulate_branch(const Instruction& branch);
  std::vector<Value> domain_of(Id source) const;
  std::optional<Value> evaluate(Id id, Bindings& bindings);
  std::optional<Value> evaluate(Builtin builtin, const Ids& operands, Bindings& bindings);
  bool execute(const Instruction& instruction, Bindings& bindings);
  Rewritten simplify_lookup(Id table, Id position);
  Id lookup(std::vector<Value> values, Id source);
  Id plain_lookup(std::vector<Value> values, Id source);
  Rewritten closed_form(std::span<const Value> values, Id source);
  Rewritten closed_test(std::span<const Value> values, Id source);
  Rewritten lookup_by_class(std::span<const Value> values, Id source);

  Program& program_;
  Analysis& analysis_;
  bool speculate_;
  bool changed_ = false;
  std::vector<Variable> variables_;
  Id truths_[2]{};
  /// The new code of all the open blocks.
  std::deque<Instruction> code_;
  std::uint32_t depth_ = 0;
  /// A hash table of the operations in `code_`, chained from the newest.
  std::vector<std::uint32_t> buckets_;
  std::vector<Computed> computed_;
  /// Variables whose replacements hold only until their block ends.
  Ids supposed_;
  /// What new instructions take from the one that they replace.
  Span span_;
  std::uint32_t mark_ = 0;
  /// How many more entries of tables may be computed.
  std::int64_t table_work_;
  /// How many more characters of strings may be listed.
  std::int64_t text_work_ = 4'000'000;
  std::unordered_map<Id, Ids> characters_;
  /// What `int` gives for each value, or nothing if it fails: every card's table asks again, and failing is
  /// slow.
  std::unordered_map<Value, std::optional<Value>, ValueHash> conversions_;
};

}  // namespace surely::ir::passes
