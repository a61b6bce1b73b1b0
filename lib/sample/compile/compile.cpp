#include <algorithm>
#include <cmath>

#include "ir/uses.hpp"
#include "sample/compile/arrays.hpp"
#include "sample/compile/bit_sets.hpp"
#include "sample/compile/collections.hpp"
#include "sample/compile/compiler.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/options.hpp"
#include "sample/compile/outputs.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {
namespace {

/// Dead trials are dropped once they have gone through this many instructions, if as many are still to come.
constexpr std::size_t worth_dropping = 12;

/// Whether the operation has a rule for a Collection, and none for this Array.
bool needs_members(Builtin builtin, const Form& array) {
  using enum Builtin;
  constexpr std::array always{ToTuple, ToCounter, Unpack, Prod};
  if (builtin == Variance) return !array.element->is(Layout::Real);
  if (builtin == Sorted || builtin == Min || builtin == Max) return array.element->is(Layout::Coded);
  return std::ranges::find(always, builtin) != always.end();
}

}  // namespace

Compiler::Compiler(const ir::Query& query, const Caution& caution, const Controls& controls)
    : query_(query),
      program_(query.program),
      controls_(controls),
      analysis_(program_),
      definitions_(ir::find_definitions(program_)),
      builder_(caution),
      forms_(program_.size()),
      is_read_(program_.size()) {
  std::size_t number = 0;
  survey(program_.body, number);
}

void Compiler::survey(const ir::Block& block, std::size_t& number) {
  const auto note = [&](std::span<const ir::Id> ids, std::optional<std::int64_t> place) {
    for (const ir::Id id : ids) {
      is_read_[ir::index(id)] = true;
      if (const auto reads = deck_reads_.find(id); reads != deck_reads_.end())
        reads->second.push_back({number, place});
    }
    ++number;
  };
  for (const ir::Instruction& instruction : block.instructions) {
    note(instruction.operands, place_read(instruction));
    if (instruction.is(Distribution::Permutation)) deck_reads_[instruction.results[0]];
    const std::size_t first = number;
    for (const ir::Block& inner : instruction.blocks) survey(inner, number);
    if (!instruction.blocks.empty()) extents_[&instruction] = {first, number};
  }
  note(block.yields, std::nullopt);
  for (const ir::Instruction& instruction : block.instructions) {
    if (!instruction.blocks.empty()) extents_[&instruction].end_of_block = number;
  }
}

std::optional<std::int64_t> Compiler::place_read(const ir::Instruction& instruction) const {
  const Value* index = instruction.is(Builtin::Item) ? program_.constant(instruction.operands[1]) : nullptr;
  return index != nullptr && index->is_small() ? std::optional(index->small()) : std::nullopt;
}

void Compiler::deal_before(const ir::Instruction& instruction) {
  const Extent extent = extents_.at(&instruction);
  for (auto& [id, deck] : decks_) {
    const std::vector<DeckRead>& reads = deck_reads_.at(id);
    const auto from = [&](std::size_t number) {
      return std::partition_point(reads.begin(), reads.end(),
                                  [&](const DeckRead& read) { return read.number < number; });
    };
    if (instruction.op == ir::Op::If && from(extent.end) == from(extent.end_of_block)) continue;
    for (const DeckRead& read : std::span(from(extent.first), from(extent.end))) {
      if (read.place && *read.place >= -deck.count() && *read.place < deck.count()) {
        deck.card(builder_, (*read.place + deck.count()) % deck.count());
      } else {
        deck.all_cards(builder_);
      }
    }
  }
}

Form Compiler::form(ir::Id id) {
  if (const Value* constant = program_.constant(id)) return *constant;
  const auto deck = decks_.find(id);
  return deck == decks_.end() ? forms_[ir::index(id)] : deck->second.all_cards(builder_);
}

Forms Compiler::forms(std::span<const ir::Id> ids) {
  Forms found;
  found.reserve(ids.size());
  for (const ir::Id id : ids) found.push_back(form(id));
  return found;
}

void Compiler::define(std::span<const ir::Id> ids, const Forms& values) {
  for (std::size_t i = 0; i < ids.size(); ++i)
    forms_[ir::index(ids[i])] = narrowed(values[i], &analysis_[ids[i]]);
}

Forms Compiler::compile(const ir::Block& block) {
  const auto outer_decks = decks_;
  for (const ir::Instruction& instruction : block.instructions) {
    if (!builder_.fate.alive.always(false)) compile(instruction);
  }
  Forms yields = builder_.fate.alive.always(false) ? Forms(block.yields.size()) : forms(block.yields);
  decks_ = outer_decks;
  return yields;
}

void Compiler::compile(const ir::Instruction& instruction) {
  builder_.span = instruction.span;
  builder_.subject = instruction.results.empty() ? 0 : ir::index(instruction.results[0]);
  if (!instruction.blocks.empty()) deal_before(instruction);
  switch (instruction.op) {
    case ir::Op::Apply: return define(instruction.results, {compile_apply(instruction)});
    case ir::Op::Draw: return compile_draw(instruction);
    case ir::Op::Observe:
      builder_.fate.alive =
          both(builder_, builder_.fate.alive, as_condition(builder_, form(instruction.operands[0])));
      return;
    case ir::Op::Weigh: return compile_weigh(instruction);
    case ir::Op::If: return compile_if(instruction);
    case ir::Op::Loop:
    case ir::Op::Forever: return compile_loop(instruction);
    case ir::Op::Recursion: return compile_recursion(instruction);
    case ir::Op::Call: return compile_call(instruction);
    case ir::Op::Fail:
    case ir::Op::Answer:
      builder_.check(Value::boolean(true), forms(instruction.operands),
                     [](std::span<Value> message) { throw ModelError(to_string(message[0])); });
      builder_.fate.alive = Value::boolean(false);
  }
}

Form Compiler::compile_apply(const ir::Instruction& instruction) {
  if (const auto place = place_read(instruction); place && decks_.contains(instruction.operands[0])) {
    Deck& deck = decks_.at(instruction.operands[0]);
    if (*place >= -deck.count() && *place < deck.count())
      return deck.card(builder_, (*place + deck.count()) % deck.count());
  }
  if (const auto result = compile_pair(instruction)) return *result;
  Forms operands = forms(instruction.operands);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].is(Layout::Array) || !needs_members(instruction.builtin, operands[i])) continue;
    operands[i] = spell_out_array(builder_, operands[i], analysis_[instruction.operands[i]].length)
                      .value_or(operands[i]);
  }
  return builder_.apply(instruction.builtin, operands, hint(instruction.results[0]));
}

std::optional<Form> Compiler::compile_pair(const ir::Instruction& instruction) {
  const ir::Instruction* maker =
      instruction.operands.empty() ? nullptr : definitions_[ir::index(instruction.operands[0])];
  if (maker == nullptr) return std::nullopt;
  if (instruction.is(Builtin::Length) && maker->is(Builtin::ToSet))
    return count_distinct(builder_, form(maker->operands[0]));
  if (instruction.is(Builtin::Length) && maker->is(Builtin::MakeSet))
    return count_distinct(builder_, builder_.apply(Builtin::MakeList, forms(maker->operands)));
  const bool lists_in_order =
      maker->is(Builtin::ToList) || (maker->is(Builtin::Sorted) && form(maker->operands[1]).always(false));
  if (lists_in_order && forms_[ir::index(maker->operands[0])].is(Layout::Bits)) {
    const Form set = form(maker->operands[0]);
    const Hint known = hint(instruction.results[0]);
    if (instruction.is(Builtin::Length)) return builder_.apply(Builtin::Length, {set}, known);
    if (instruction.is(Builtin::Item))
      return item_of_bits(builder_, set, form(instruction.operands[1]), known);
  }
  const bool lists = instruction.is(Builtin::ToList) || instruction.is(Builtin::Gather);
  if (!lists || !maker->is(Builtin::MakeRange) || !identical(form(maker->operands[2]), whole(1)))
    return std::nullopt;
  Forms operands = forms(instruction.operands);
  if (!operands[0].is(Layout::Boxed) && !operands.back().is(Layout::Array)) return std::nullopt;
  const auto list = range_array(builder_, form(maker->operands[0]), form(maker->operands[1]));
  if (!list) return list;
  operands[0] = *list;
  return builder_.apply(instruction.builtin, operands, hint(instruction.results[0]));
}

void Compiler::compile_draw(const ir::Instruction& instruction) {
  const ir::Id result = instruction.results[0];
  Forms arguments = forms(instruction.operands);
  for (Form& argument : arguments) argument = unwrapped(builder_, argument);
  if (const auto given = given_.find(result); given != given_.end()) {
    Form value = is_continuous(instruction.distribution)
                     ? given->second
                     : to_integers(builder_, given->second, analysis_[result].range);
    if (instruction.is(Distribution::Flip)) value = as_condition(builder_, value);
    return define(instruction.results, {value});
  }
  if (instruction.is(Distribution::Permutation) && arguments[0].is_constant() && arguments[1].is_constant()) {
    const Value &size = arguments[0].value, &count = arguments[1].value;
    if (size.is_small() && count.is_small() && count.small() > 0 && count.small() <= size.small() &&
        size.small() < 1 << 30) {
      const auto& reads = deck_reads_.at(result);
      const bool reads_few = std::ssize(reads) <= Deck::most_cards &&
                             std::all_of(reads.begin(), reads.end(),
                                         [](const DeckRead& read) { return read.place.has_value(); });
      if (reads_few || count.small() <= Deck::most_cards / 4) {
        decks_.insert_or_assign(result, Deck(size.small(), count.small()));
        return;
      }
    }
  }
  define(instruction.results, {draw(builder_, instruction.distribution, arguments, hint(result))});
}

void Compiler::compile_weigh(const ir::Instruction& instruction) {
  const Form weight = log_weight(builder_, instruction.distribution, forms(instruction.operands));
  std::vector<Value> possible = possible_values(weight);
  for (Value& entry : possible) entry = Value::boolean(entry.is_number() && entry.to_double() > -HUGE_VAL);
  const Form is_possible = possible.empty() ? real_map(builder_, Operation::Less, {real(-HUGE_VAL), weight})
                                            : coded(weight, possible);
  if (!is_possible.always(false)) add_log_weight(weight);
  builder_.fate.alive = both(builder_, builder_.fate.alive, is_possible);
}

void Compiler::add_log_weight(const Form& weight) {
  Fate& fate = builder_.fate;
  if (identical(weight, real(0))) return;
  // A trial that was cut off keeps the weight that it had.
  const Form more = fate.cut_off.always(false)
                        ? weight
                        : real_map(builder_, Operation::Select, {fate.alive, weight, real(0)});
  if (fate.log_weight.is_constant() && more.is_constant()) {
    fate.log_weight = real(fate.log_weight.value.to_double() + more.value.to_double());
  } else if (identical(fate.log_weight, real(0)) && more.is(Layout::Real)) {
    fate.log_weight = more;
    fate.log_weight.rounding = Rounding::Continuous;
  } else {
    fate.log_weight = real_map(builder_, Operation::Add, {fate.log_weight, more});
  }
}

void Compiler::take_given() {
  if (controls_.pauses.empty() && controls_.given.empty()) return;
  builder_.emit(Step::Role::Effect, 0.1F, {}, {},
                [](Machine& machine, const Step&) { machine.track_origins(); });
  for (std::size_t which = 0; which < controls_.given.size(); ++which) {
    const Form& reals = given_[controls_.given[which]] = builder_.renew(real_shape(Rounding::Continuous));
    builder_.emit(Step::Role::Careful, 0.1F, {}, {reals.column}, [which](Machine& machine, const Step& step) {
      std::copy_n(machine.given(which).begin(), machine.lanes(), machine.make<double>(step.results[0]));
    });
  }
}

void Compiler::drop_the_dead() {
  const Fate fate = std::exchange(builder_.fate, {});
  if (!fate.cut_off.always(false) || !identical(fate.log_weight, real(0))) {
    const Machine::Settlement settlement{
        fate.cut_off.always(false) ? fate.cut_off
                                   : bool_form(builder_.copy(column_of(builder_, fate.cut_off, Lane::I8))),
        fate.log_weight};
    std::vector<Register> uses;
    list_registers(settlement.cut_off, uses);
    list_registers(settlement.log_weight, uses);
    builder_.emit(Step::Role::Effect, fate.log_weight.is_constant() ? 0.01F : 0.3F, uses, {},
                  [settlement](Machine& machine, const Step&) { machine.settle(settlement); });
  }
  if (fate.alive.always(true)) return;
  const Register alive = column_of(builder_, fate.alive, Lane::I8);
  builder_.emit(Step::Role::Drop, 0.02F,
                {builder_.plan.registers[alive].constant ? builder_.copy(alive) : alive}, {},
                &Machine::keep_only);
}

void Compiler::pause(std::span<const ir::Id> watched) {
  drop_the_dead();
  std::vector<Register> uses;
  for (const Form& value : forms(watched)) uses.push_back(real_column(builder_, value));
  builder_.emit(Step::Role::Effect, 0.2F * static_cast<float>(uses.size()), uses, {}, &Machine::watch);
  // So that even a pause at the very end is followed by a step.
  builder_.emit(Step::Role::Effect, 0, {}, {}, [](Machine&, const Step&) {});
}

void Compiler::compile_outputs() {
  builder_.span = query_.span;
  Forms outputs = forms(program_.body.yields);
  drop_the_dead();
  const bool are_numbers =
      query_.statistic == ir::Statistic::Mean || query_.statistic == ir::Statistic::Covariance;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    Form& output = outputs[i];
    const bool is_group = query_.grouped && i + 1 == outputs.size();
    if (!is_group && query_.statistic == ir::Statistic::Probability) {
      output = as_condition(builder_, output);
      if (output.is_constant()) output = bool_form(builder_.copy(column_of(builder_, output, Lane::I8)));
    } else if (!is_group && are_numbers) {
      output =
          for_averaging(builder_, unwrapped(builder_, output), query_.statistic == ir::Statistic::Covariance);
    } else {
      output = for_counting(builder_, output, !is_group && query_.statistic == ir::Statistic::Quantile);
    }
  }
  builder_.plan.outputs = std::move(outputs);
}

Plan Compiler::compile() {
  take_given();
  const auto& instructions = program_.body.instructions;
  auto next_pause = controls_.pauses.begin();
  std::size_t since_drop = worth_dropping;
  for (std::size_t position = 0; position <= instructions.size(); ++position) {
    for (; next_pause != controls_.pauses.end() && next_pause->position <= position; ++next_pause)
      pause(next_pause->watched);
    if (position == instructions.size()) break;
    const bool is_long = !instructions[position].blocks.empty() && instructions[position].op != ir::Op::If;
    if (!builder_.fate.alive.always(true) &&
        (is_long || (++since_drop > worth_dropping && position + worth_dropping < instructions.size()))) {
      drop_the_dead();
      since_drop = 0;
    }
    compile(instructions[position]);
  }
  compile_outputs();
  builder_.plan.steps = builder_.take_steps();
  trace_lifetimes(builder_.plan);
  return std::move(builder_.plan);
}

Plan compile(const ir::Query& query, const Caution& caution, const Controls& controls) {
  return Compiler(query, caution, controls).compile();
}

}  // namespace surely::sample
