#include "exact/reduce/graph/graph.hpp"

#include <algorithm>

#include "value/cost.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::size_t most_nodes = 400'000;
constexpr std::uint64_t work_per_node = 500;
constexpr std::uint64_t work_per_entry = 25;

}  // namespace

std::size_t Operation::hash() const {
  return mix(mix(static_cast<std::size_t>(form) << 8 | static_cast<std::size_t>(builtin), detail), source);
}

std::size_t CellHash::operator()(const Cell& cell) const {
  std::size_t hash = cell.hash();
  for (const Node operand : cell.operands) hash = mix(hash, operand);
  return hash;
}

Integer Source::total() const {
  Integer sum = weights.empty() ? faces : 0;
  for (const Integer& weight : weights) sum += weight;
  return sum;
}

Graph::Graph(const ir::Program& program, Budget& budget) : program_(program), budget_(budget) {
  booleans_ = {constant(Value::boolean(false)), constant(Value::boolean(true))};
}

std::uint32_t Graph::add_source(Source source) {
  sources_.push_back(std::move(source));
  return sources_.size() - 1;
}

std::uint32_t Graph::add_table(std::vector<Value> entries) {
  budget_.spend(entries.size() * work_per_entry);
  std::size_t hash = 0;
  for (const Value& entry : entries) hash = mix(hash, entry.is_small() ? entry.small() + 1 : entry.hash());
  const std::uint32_t number = table_numbers_.find_or_add(
      hash, [&](std::uint32_t other) { return tables_[other].entries == entries; });
  if (number < tables_.size()) return number;
  Table& table = tables_.emplace_back(Table{.entries = std::move(entries)});
  const std::vector<Value>& all = table.entries;
  const auto is_plain = [&](const Value& entry) { return entry.is_small() && entry.is(all[0].kind()); };
  const auto is_less = [](const Value& a, const Value& b) { return a.small() < b.small(); };
  if (!all.empty() && std::all_of(all.begin(), all.end(), is_plain)) {
    const auto [least, most] = std::minmax_element(all.begin(), all.end(), is_less);
    table.facts = ir::facts_of(*least);
    table.facts.range.high = ir::facts_of(*most).range.high;
    return number;
  }
  const Value* previous = nullptr;
  for (const Value& entry : all) {
    if (is_fault(entry)) {
      table.has_faults = true;
    } else if (previous == nullptr || !(entry == *previous)) {
      table.facts = ir::join(table.facts, ir::facts_of(entry));
      previous = &entry;
    }
  }
  return number;
}

Value Graph::add_fault(const Fault& fault) {
  const auto [found, is_new] = fault_numbers_.try_emplace(
      {fault.cause, fault.message, fault.span.line, fault.span.column}, faults_.size());
  if (is_new) faults_.push_back(fault);
  return Value::handle(found->second);
}

Node Graph::intern(const Cell& cell, ir::Facts facts, bool fallible) {
  const Node number =
      node_numbers_.find_or_add(CellHash()(cell), [&](Node other) { return (*this)[other] == cell; });
  if (number < nodes_.size()) return number;
  budget_.spend(work_per_node + 10 * cell.operands.size());
  if (nodes_.size() == most_nodes) throw GaveUp{"the story is too long to write out"};
  const auto any_operand = [&](bool Entry::*flag) {
    return std::any_of(cell.operands.begin(), cell.operands.end(),
                       [&](Node operand) { return nodes_[operand]->*flag; });
  };
  const bool may_be_fault = fallible || any_operand(&Entry::may_be_fault);
  const auto is_constant_list = [&](Node node) {
    return value(node) != nullptr && value(node)->is(Kind::List);
  };
  const bool chooses_list =
      cell.is(Builtin::Select) && (any_operand(&Entry::spelt_out) || is_constant_list(cell.operands[1]));
  const bool spelt_out = cell.is(Builtin::MakeList) || cell.is(Builtin::MakeTuple) || chooses_list ||
                         (cell.is(Builtin::Append) && is_spelt_out(cell.operands[0]));
  const Value* const known = cell.form == Form::Constant ? &constants_[cell.detail] : nullptr;
  nodes_.push_back(
      &entries_.emplace_back(Entry{cell, std::move(facts), fallible, may_be_fault, spelt_out, known}));
  return number;
}

Node Graph::constant(const Value& value) {
  if (const auto [node, is_new] = constant_nodes_.try_add(value, nodes_.size()); !is_new) return node;
  const Operation operation{.detail = static_cast<std::uint32_t>(constants_.size())};
  const Value& kept = constants_.emplace_back(value);
  return intern({operation}, is_fault(kept) ? ir::Facts{} : ir::facts_of(kept), is_fault(kept));
}

Node Graph::lookup(std::uint32_t source, std::uint32_t number) {
  const auto entries = table(number);
  if (std::all_of(entries.begin(), entries.end(), [&](const Value& entry) { return entry == entries[0]; })) {
    return constant(entries[0]);
  }
  return intern({{.form = Form::Lookup, .detail = number, .source = source}}, tables_[number].facts,
                tables_[number].has_faults);
}

std::optional<Node> Graph::tabulate(const Cell& cell) {
  std::optional<std::uint32_t> source;
  for (const Node operand : cell.operands) {
    const Cell& part = (*this)[operand];
    if (part.form == Form::Lookup && source.value_or(part.source) == part.source) {
      source = part.source;
    } else if (part.form != Form::Constant) {
      return std::nullopt;
    }
  }
  if (!source) {
    SmallVector<Value> operands;
    for (const Node operand : cell.operands) operands.push_back(*value(operand));
    return constant(compute(cell, operands));
  }
  // A list stays spelt out, so that it can still be taken apart.
  if (cell.is(Builtin::MakeList) || cell.is(Builtin::Append)) return std::nullopt;
  if (cell.is(Builtin::Select) && facts(cell.operands[1]).kinds.has(Kind::List)) return std::nullopt;
  Cell recipe{cell};
  for (Node& operand : recipe.operands)
    operand = 2 * (*this)[operand].detail + (value(operand) == nullptr ? 1 : 0);
  if (const std::uint32_t* const known = derived_tables_.find(recipe)) return lookup(*source, *known);
  const std::uint32_t table = add_table(compute_table(cell, sources_[*source].faces));
  return lookup(*source, derived_tables_[recipe] = table);
}

ir::Inference Graph::infer(const Cell& cell) const {
  const Nodes& operands = cell.operands;
  if (cell.form == Form::Check) return {ir::facts_of(Value::boolean(true)), false};
  if (cell.form == Form::Then) return {facts(operands[1]), false};
  if (cell.is(Builtin::Select)) return {ir::join(facts(operands[1]), facts(operands[2])), false};
  SmallVector<const ir::Facts*> known;
  for (const Node operand : operands) known.push_back(&facts(operand));
  return ir::infer(cell.builtin, known);
}

std::optional<Node> Graph::settled(const Cell& cell, const ir::Inference& inference) {
  const auto is_unsafe = [&](Node operand) { return may_be_fault(operand); };
  if (inference.may_fail || std::any_of(cell.operands.begin(), cell.operands.end(), is_unsafe)) return {};
  const auto only = ir::only_value(inference.result);
  return only ? std::optional(constant(*only)) : std::nullopt;
}

Node Graph::build(const Cell& cell) {
  if (const auto known =
          node_numbers_.find(CellHash()(cell), [&](Node other) { return (*this)[other] == cell; }))
    return *known;
  for (const Node operand : cell.operands) {
    const Value* known = value(operand);
    if (known != nullptr && is_fault(*known) && cell.form == Form::Apply && !cell.is_lazy()) return operand;
  }
  if (const auto tabulated = tabulate(cell)) return *tabulated;
  ir::Inference inference = infer(cell);
  if (const auto known = settled(cell, inference)) return *known;
  return intern(cell, std::move(inference.result), inference.may_fail);
}

Node Graph::apply(Builtin builtin, Nodes operands) {
  switch (builtin) {
    case Builtin::Select: return select(operands[0], operands[1], operands[2]);
    case Builtin::And:
    case Builtin::Or: return connect(builtin, operands[0], operands[1]);
    case Builtin::Not: return negation(operands[0]);
    case Builtin::Equal:
    case Builtin::NotEqual: std::sort(operands.begin(), operands.end()); break;
    default: break;
  }
  return build({{Form::Apply, builtin}, std::move(operands)});
}

Node Graph::apply_surely(Builtin builtin, Nodes operands) {
  const Cell cell{{Form::Apply, builtin}, std::move(operands)};
  return intern(cell, infer(cell).result, false);
}

Node Graph::select(Node condition, Node yes, Node no) {
  if (const Value* known = value(condition)) {
    if (is_fault(*known)) return condition;
    return truth(*known) ? yes : no;
  }
  if (yes == no) return yes;
  const auto given = [&](Node node, bool holds) {
    const bool is_opposite = (*this)[node].is(Builtin::Not) && (*this)[node].operands[0] == condition;
    return node == condition || is_opposite ? boolean(holds != is_opposite) : node;
  };
  yes = given(yes, true);
  no = given(no, false);
  if ((*this)[condition].is(Builtin::Not)) return select((*this)[condition].operands[0], no, yes);
  if (facts(yes).kinds == ir::Kinds{Kind::Bool} && facts(no).kinds == ir::Kinds{Kind::Bool}) {
    if (const Value* known = value(yes)) {
      return truth(*known) ? either(condition, no) : both(negation(condition), no);
    }
    if (const Value* known = value(no)) {
      return truth(*known) ? either(negation(condition), yes) : both(condition, yes);
    }
  }
  return build({{Form::Apply, Builtin::Select}, {condition, yes, no}});
}

Node Graph::connect(Builtin connective, Node a, Node b) {
  const Node decisive = boolean(connective == Builtin::Or);
  const Node neutral = boolean(connective == Builtin::And);
  if (a == decisive || b == decisive) return decisive;
  if (a == neutral || a == b) return b;
  if (b == neutral) return a;
  if (const auto merged = merge_bounds(connective, a, b)) return *merged;
  return build({{Form::Apply, connective}, {a, b}});
}

/// `a < x and b < x` is `max(a, b) < x`, which need not keep both until `x` is read.
std::optional<Node> Graph::merge_bounds(Builtin connective, Node a, Node b) {
  const Cell& first = (*this)[a];
  const Cell& second = (*this)[b];
  if (!(first.is(Builtin::Less) || first.is(Builtin::LessEqual)) || !second.is(first.builtin)) return {};
  const std::size_t side = first.operands[0] == second.operands[0] ? 1 : 0;
  Nodes operands = first.operands;
  const Cell& shared = (*this)[operands[1 - side]];
  const auto comes_before = [&](Node node) {
    return (*this)[node].form == Form::Lookup && (*this)[node].source < shared.source;
  };
  const bool comes_last =
      shared.form == Form::Lookup && (comes_before(operands[side]) || comes_before(second.operands[side]));
  if (operands[1 - side] != second.operands[1 - side] || !comes_last) return {};
  for (const Node node : {operands[0], operands[1], second.operands[side]}) {
    if (!facts(node).is(ir::rational_kinds) || may_be_fault(node)) return {};
  }
  const Builtin extreme = (connective == Builtin::And) == (side == 0) ? Builtin::Greater : Builtin::Lesser;
  operands[side] = apply(extreme, {operands[side], second.operands[side]});
  return apply(first.builtin, operands);
}

Node Graph::negation(Node a) {
  if ((*this)[a].is(Builtin::Not)) return (*this)[a].operands[0];
  return build({{Form::Apply, Builtin::Not}, {a}});
}

Node Graph::check(Node node, Span span) {
  const auto number =
      static_cast<std::uint32_t>(std::find(spans_.begin(), spans_.end(), span) - spans_.begin());
  if (number == spans_.size()) spans_.push_back(span);
  if (!may_be_fault(node)) return boolean(true);
  const Cell call{{.form = Form::Check, .detail = number}, {node}};
  const Cell& cell = (*this)[node];
  if (!cell.is(Builtin::Select) || may_be_fault(cell.operands[0])) return build(call);
  // Checking each arm of a choice does not read the values of those that cannot fail.
  if (const Node* const known = checked_choices_.find(call)) return *known;
  const Node yes = check(cell.operands[1], span);
  const Node checked = select(cell.operands[0], yes, check(cell.operands[2], span));
  return checked_choices_[call] = checked;
}

Node Graph::then(Node first, Node second) {
  if (const Value* known = value(first)) return is_fault(*known) ? first : second;
  if (second == boolean(true)) return first;
  return build({{Form::Then}, {first, second}});
}

Nodes Graph::run(const ir::Instruction& loop, const ir::Ids& inputs, Nodes values,
                 const ir::Analysis& analysis) {
  const auto is_this = [&](const Loop& other) { return other.instruction == &loop; };
  const auto number =
      static_cast<std::uint32_t>(std::find_if(loops_.begin(), loops_.end(), is_this) - loops_.begin());
  if (number == loops_.size()) loops_.push_back({&loop, inputs});
  const Cell cell{{.form = Form::Run, .detail = number}, std::move(values)};
  const auto tabulated = tabulate(cell);
  Nodes results{tabulated ? *tabulated : intern(cell, {.kinds = {Kind::Tuple}}, true)};
  for (std::size_t i = 0; i < loop.results.size(); ++i) {
    Cell item{{Form::Apply, Builtin::Item}, {results[0], integer(static_cast<std::int64_t>(i))}};
    results.push_back(tabulated ? build(item) : intern(item, analysis[loop.results[i]], false));
  }
  return results;
}

Node Graph::remake(Node node, Nodes operands) {
  const Cell& cell = (*this)[node];
  if (operands == cell.operands) return node;
  if (cell.form == Form::Then) return then(operands[0], operands[1]);
  const bool is_of_run = cell.form == Form::Run || (*this)[operands[0]].form == Form::Run;
  if (is_of_run) return intern({cell, std::move(operands)}, facts(node), is_fallible(node));
  return cell.form == Form::Apply ? apply(cell.builtin, std::move(operands))
                                  : build({cell, std::move(operands)});
}

Node Graph::replace(Node root, Node old, Node fresh) {
  Nodes remade(root + 1);
  for (const Node node : cone(root)) {
    Nodes operands = (*this)[node].operands;
    for (Node& operand : operands) operand = remade[operand];
    remade[node] = node == old ? fresh : remake(node, std::move(operands));
  }
  return remade.back();
}

Node Graph::less_first_entry(Node lookup) {
  return apply(Builtin::Subtract, {lookup, constant(table((*this)[lookup].detail)[0])});
}

Nodes Graph::cone(Node root) const {
  std::vector<bool> needed(root + 1);
  needed[root] = true;
  Nodes found;
  for (Node node = root + 1; node-- > 0;) {
    if (!needed[node]) continue;
    found.push_back(node);
    for (const Node operand : (*this)[node].operands) needed[operand] = true;
  }
  std::reverse(found.begin(), found.end());
  return found;
}

}  // namespace surely::exact::reduce
