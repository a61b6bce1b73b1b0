/// Symmetry, for sets. Values that are only compared with each other may be renamed in order of first
/// appearance. A set of k of them is then always 0..k-1, so it is enough to keep k; and a draw from n values
/// is k - 1 with chance k/n, and else k. A list that is only asked what it holds is such a set and a length.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "exact/reduce/edit.hpp"
#include "exact/reduce/rewriting.hpp"
#include "exact/reduce/symmetry/family.hpp"
#include "ir/dead_code.hpp"
#include "ir/prepare.hpp"
#include "ir/substitution.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

/// By index of id: whether anything but Length and Truth reads it.
std::vector<bool> find_contents_read(const ir::Program& program) {
  std::vector<std::uint32_t> uses = ir::count_uses(program);
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    if (instruction.is(Builtin::Length) || instruction.is(Builtin::Truth))
      --uses[index(instruction.operands[0])];
  });
  return {uses.begin(), uses.end()};
}

/// Finds the instructions that put several fresh draws into a set at once.
class BulkFinder {
 public:
  explicit BulkFinder(const ir::Program& program)
      : program_(program), uses_(ir::count_uses(program)), definitions_(ir::find_definitions(program)) {}

  /// The elements of a list or set that is spelt out, if it and they are made for one reader. Else none.
  ir::Ids members(ir::Id id, bool from_cards) const {
    using enum Builtin;
    const ir::Instruction* maker = definitions_[index(id)];
    if (maker != nullptr && maker->is(ToSet))
      return uses_[index(maker->operands[0])] == 1 ? members(maker->operands[0], from_cards) : ir::Ids{};
    if (maker == nullptr || !(maker->is(MakeList) || maker->is(MakeSet))) return {};
    const auto is_fresh = [&](ir::Id member) { return is_drawn_for_one_reader(member, from_cards); };
    return std::all_of(maker->operands.begin(), maker->operands.end(), is_fresh) ? maker->operands
                                                                                 : ir::Ids{};
  }

 private:
  bool is_drawn_for_one_reader(ir::Id id, bool from_cards) const {
    const ir::Instruction* maker = definitions_[index(id)];
    if (maker == nullptr) return false;
    if (maker->op == ir::Op::Draw)
      return maker->is(Distribution::Permutation) ? from_cards
                                                  : maker->is(Distribution::Integer) && uses_[index(id)] == 1;
    return maker->op == ir::Op::Apply && maker->operands.size() == 2 && uses_[index(id)] == 1 &&
           is_drawn_for_one_reader(maker->operands[program_.constant(maker->operands[0]) != nullptr ? 1 : 0],
                                   from_cards);
  }

  const ir::Program& program_;
  std::vector<std::uint32_t> uses_;
  std::vector<const ir::Instruction*> definitions_;
};

/// Builds `set([a, b])` and `seen | {a, b}` up one element at a time.
void add_one_by_one(ir::Program& program) {
  using enum Builtin;
  const auto makes_set = [](const ir::Instruction& instruction) {
    return instruction.is(ToSet) || instruction.is(MakeSet);
  };
  const auto joins = [](const ir::Instruction& instruction) {
    return instruction.is(Update) || instruction.is(Union) || instruction.is(BitOr);
  };
  std::vector<const ir::Instruction*> candidates;
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    if (makes_set(instruction) || joins(instruction)) candidates.push_back(&instruction);
  });
  if (candidates.empty()) return;
  const BulkFinder finder(program);
  const ir::Analysis analysis(program);
  std::map<ir::Id, ir::Ids> members;
  for (const ir::Instruction* candidate : candidates) {
    const ir::Id result = candidate->results[0];
    if (!analysis[result].is({Kind::Set}) || analysis.may_fail(result)) continue;
    auto found = finder.members(joins(*candidate) ? candidate->operands[1] : result, joins(*candidate));
    if (!found.empty()) members[result] = std::move(found);
  }
  if (members.empty()) return;
  edit(program, [&](ir::Instruction& instruction, ir::Builder& builder) {
    if (instruction.op != ir::Op::Apply || !members.contains(instruction.results[0])) return;
    const ir::Ids& own = members[instruction.results[0]];
    ir::Id set = joins(instruction) ? instruction.operands[0] : builder.constant(Value::set({}));
    for (std::size_t i = 0; i + 1 < own.size(); ++i) set = builder.apply(AddTo, {set, own[i]});
    become(instruction, AddTo, {set, own.back()});
  });
  ir::remove_dead_code(program);
}

/// How many keys a constant set or list holds, if it holds none, or each of them once.
std::optional<std::int64_t> count_keys(const ir::Program& program, const Family& family, ir::Id id) {
  const Value* value = program.constant(id);
  if (value == nullptr || !(value->is(Kind::Set) || value->is(Kind::List))) return {};
  if (value->items().empty()) return 0;
  if (std::ssize(value->items()) != family.size ||
      ir::nested_kinds(ir::facts_of(*value)).meets(ir::mutable_kinds))
    return {};
  std::vector<Value> keys;
  for (std::int64_t i = 0; i < family.size; ++i) keys.push_back(family.key_at(program, i));
  return equal(Value::set(keys), apply(Builtin::ToSet, {*value})) ? std::optional(family.size) : std::nullopt;
}

bool is_countable(const ir::Program& program, const Family& family) {
  using enum Builtin;
  const auto held = count_keys(program, family, family.start);
  if (!held || !family.removes_safely) return false;
  const Kind kind = program.constant(family.start)->kind();
  const auto is_countable_use = [&](const ir::Instruction* use) {
    if (use->is(Contains)) return true;
    if (kind == Kind::List) return use->is(*held == 0 ? Append : Remove);
    return use->is(AddTo) || use->is(Discard) || use->is(Remove);
  };
  const std::vector<bool> is_read = find_contents_read(program);
  const auto is_countable_read = [&](const ir::Instruction* read) {
    if (read->is(ToSet)) return !is_read[index(read->results[0])];
    if (read->is(Subtract)) {
      return kind == Kind::Set && !is_read[index(read->results[0])] &&
             count_keys(program, family, read->operands[0]) == family.size &&
             program.constant(read->operands[0])->is(kind);
    }
    const bool compares = read->is(Equal) || read->is(NotEqual) ||
                          (kind == Kind::Set && (read->is(Less) || read->is(LessEqual)));
    if (!compares) return read->is(Length) || read->is(Truth);
    const ir::Id other = read->operands[family.versions.contains(read->operands[0]) ? 1 : 0];
    const auto count = count_keys(program, family, other);
    return count && program.constant(other)->is(kind) && (kind == Kind::Set || *count == 0);
  };
  return std::all_of(family.keyed.begin(), family.keyed.end(), is_countable_use) &&
         std::all_of(family.readers.begin(), family.readers.end(), is_countable_read);
}

/// Makes each version stand for its number of distinct keys, and gives it a twin for its length.
class SetCounter {
 public:
  SetCounter(ir::Program& program, const Family& family)
      : program_(program),
        family_(family),
        start_(program.add_constant(Value::integer(*count_keys(program, family, family.start)))) {
    for (const Family::Key& key : family.keys) keys_.push_back(key.id());
    for (const ir::Instruction* use : family.keyed) {
      keyed_.insert(use->results[0]);
      has_repeats_ = has_repeats_ || use->is(Builtin::Append);
    }
    for (const ir::Instruction* read : family.readers) readers_.insert(read->results[0]);
    for (const ir::Id version : family.versions)
      lengths_[version] = has_repeats_ ? program.add_variable() : version;
    lengths_[family.start] = start_;
    for (const auto& [key, base] : family.carried_keys) drawn_[key] = {key, base};
  }

  void run() {
    redraw_keys(
        program_, family_, [&](std::size_t key, ir::Block& block) { draw_key(key, block); },
        [&](ir::Instruction& instruction, ir::Builder& builder) { convert(instruction, builder); });
    twins_.apply(program_.body);
  }

 private:
  ir::Id count(ir::Id version) const { return version == family_.start ? start_ : version; }

  void draw_key(std::size_t number, ir::Block& block) {
    ir::Builder builder(program_, block, family_.keys[number].span);
    const Family::Key& key = family_.keys[number];
    const ir::Id size = builder.integer(family_.size - key.dealt_before);
    const ir::Id held =
        builder.apply(Builtin::Subtract, {count(key.base), builder.integer(key.dealt_before)});
    // The bounds change nothing, but show that the chance is one.
    const ir::Id bounded =
        builder.apply(Builtin::Lesser, {builder.apply(Builtin::Greater, {held, builder.integer(0)}), size});
    const ir::Id is_old = builder.draw(Distribution::Flip, {builder.apply(Builtin::Divide, {bounded, size})});
    drawn_[keys_[number]] = {is_old, key.base};
  }

  /// Makes the instruction give `value`.
  void give(ir::Instruction& instruction, ir::Id value) {
    become(instruction, Builtin::Select, {program_.add_constant(Value::boolean(true)), value, value});
  }

  void convert(ir::Instruction& instruction, ir::Builder& builder) {
    if (instruction.op == ir::Op::Loop) convert_carried_keys(instruction, builder);
    if (instruction.op != ir::Op::Apply) return convert_flow(instruction);
    const ir::Id result = instruction.results[0];
    if (keyed_.contains(result)) return convert_keyed(instruction, builder);
    if (readers_.contains(result)) return convert_reader(instruction);
    if (instruction.is(Builtin::Length) && sets_.contains(instruction.operands[0]))
      return give(instruction, instruction.operands[0]);
    if (!family_.versions.contains(result)) return;
    if (instruction.is(Builtin::Copy)) give(instruction, instruction.operands[0]);
    const ir::Ids choice = instruction.operands;
    instruction.operands = {choice[0], count(choice[1]), count(choice[2])};
    if (has_repeats_)
      twins_.set(lengths_[result],
                 builder.apply(Builtin::Select, {choice[0], lengths_[choice[1]], lengths_[choice[2]]}));
  }

  ir::Id holds(ir::Id version, ir::Id key, ir::Builder& builder) const {
    const Drawn drawn = drawn_.at(key);
    if (version == drawn.base) return drawn.is_old;
    const ir::Id name = builder.apply(Builtin::Subtract, {count(drawn.base), drawn.is_old});
    return builder.apply(Builtin::Less, {name, count(version)});
  }

  /// A loop that carried a key now carries whether its partner holds it.
  void convert_carried_keys(ir::Instruction& loop, ir::Builder& builder) const {
    ir::Block& body = loop.blocks[0];
    ir::Builder inner(program_, body, loop.span);
    for (std::size_t place = 1; place < body.parameters.size(); ++place) {
      const auto carried = family_.carried_keys.find(body.parameters[place]);
      if (carried == family_.carried_keys.end()) continue;
      const std::size_t partner = ir::place_of(carried->second, body.parameters);
      loop.operands[place] = holds(loop.operands[partner], loop.operands[place], builder);
      body.yields[place] = holds(body.yields[partner], body.yields[place], inner);
    }
  }

  void convert_keyed(ir::Instruction& use, ir::Builder& builder) {
    using enum Builtin;
    const ir::Id version = use.operands[0];
    const ir::Id held = count(version);

    const ir::Id one = builder.integer(1);
    if (use.is(Append)) twins_.set(lengths_[use.results[0]], builder.apply(Add, {lengths_[version], one}));
    const ir::Id is_present = holds(version, use.operands[1], builder);
    if (use.is(Contains)) return give(use, is_present);
    if (use.is(Discard) || use.is(Remove)) return become(use, Subtract, {held, is_present});
    become(use, Add, {held, builder.apply(Not, {is_present})});
  }

  void convert_reader(ir::Instruction& read) {
    const ir::Id first = read.operands[0];
    if (read.is(Builtin::Length)) return give(read, lengths_[first]);
    if (read.is(Builtin::ToSet) || read.is(Builtin::Subtract)) sets_.insert(read.results[0]);
    if (read.is(Builtin::ToSet)) return give(read, first);
    for (ir::Id& operand : read.operands) {
      if (const Value* other = program_.constant(operand)) {
        operand = program_.add_constant(Value::integer(std::ssize(other->items())));
      }
    }
  }

  void convert_flow(ir::Instruction& instruction) {
    const std::size_t offset = instruction.op == ir::Op::Loop ? 1 : 0;
    const auto convert_at = [&](ir::Ids& ids, std::size_t place) {
      if (has_repeats_) ids.push_back(lengths_[ids[place]]);
      ids[place] = count(ids[place]);
    };
    for (std::size_t i = 0, size = instruction.results.size(); i < size; ++i) {
      if (!family_.versions.contains(instruction.results[i])) continue;
      convert_at(instruction.results, i);
      for (ir::Block& block : instruction.blocks) convert_at(block.yields, i + offset);
      if (instruction.op != ir::Op::Loop) continue;
      convert_at(instruction.operands, i + 1);
      convert_at(instruction.blocks[0].parameters, i + 1);
    }
  }

  struct Drawn {
    ir::Id is_old, base;
  };

  ir::Program& program_;
  const Family& family_;
  ir::Id start_;
  ir::Ids keys_;
  /// The results of the family's instructions, and of the readers that give sets.
  std::set<ir::Id> keyed_, readers_, sets_;
  bool has_repeats_ = false;
  std::map<ir::Id, ir::Id> lengths_;
  std::map<ir::Id, Drawn> drawn_;
  ir::Substitution twins_;
};

}  // namespace

void count_sets(Rewriting& rewriting) {
  ir::Program& program = rewriting.query.program;
  add_one_by_one(program);
  for (;;) {
    const std::vector<Family> families = find_families(program);
    const auto family = std::find_if(families.begin(), families.end(), [&](const Family& candidate) {
      return is_countable(program, candidate);
    });
    if (family == families.end()) return;
    rewriting.budget.spend(500 * program.size());
    rewriting.tell(fmt::format(
        "The {} values are only compared with each other, so I kept how many had been seen, not which.",
        family->size));
    SetCounter(program, *family).run();
    ir::optimise(program);
  }
}

}  // namespace surely::exact::reduce
