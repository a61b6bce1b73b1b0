#include "exact/general/run/evaluator.hpp"

#include <array>

#include "exact/general/run/jet.hpp"
#include "exact/quick.hpp"
#include "value/cost.hpp"

namespace surely::exact::general {

Evaluator::Evaluator(const Kernel& kernel, int degree, Context& context)
    : kernel_(kernel),
      degree_(degree),
      context_(context),
      registers_(kernel.registers),
      memories_(kernel.draws.size()),
      key_(kernel.outputs.size()) {
  for (std::uint32_t i = 0; i < kernel.outputs.size(); ++i) {
    if (kernel.outputs[i].is_moment) moments_.push_back(i);
  }
}

void Evaluator::run(const Word* inputs, Table& rows, Leaks& leaks) {
  rows_ = &rows;
  leaks_ = &leaks;
  context_.budget.spend(100 + 4 * kernel_.code.size());
  load(inputs);
  follow(0, 1);
  if (repeats_ != 1) rows.divide(repeats_);
  rows.clear_fractions();
}

void Evaluator::load(const Word* inputs) {
  infinitesimals_ = 0;
  repeats_ = 1;
  for (std::size_t i = 0; i < kernel_.inputs.size(); ++i) {
    if (kernel_.inputs[i].is_moment) infinitesimals_ += static_cast<int>(number_in(inputs[i]));
  }
  int first = 0;
  for (std::size_t i = 0; i < kernel_.inputs.size(); ++i) {
    const Kernel::Port& input = kernel_.inputs[i];
    if (!input.is_moment) {
      registers_[input.place] = context_.pool.value(inputs[i]);
      continue;
    }
    const auto power = static_cast<int>(number_in(inputs[i]));
    registers_[input.place] = infinitesimals(first, power, infinitesimals_);
    first += power;
    for (int factor = 2; factor <= power; ++factor) repeats_ *= factor;
  }
}

void Evaluator::follow(std::size_t next, const Weight& weight) {
  const Code* code = nullptr;
  try {
    while (next < kernel_.code.size()) {
      code = &kernel_.code[next++];
      switch (code->form) {
        case Code::Form::Apply: apply_code(*code); break;
        case Code::Form::Polynomial:
          context_.budget.spend(infinitesimals_ == 0 ? 5 : 40 << infinitesimals_);
          registers_[code->result] =
              apply_to_jets(code->builtin, operand(*code, 0), operand(*code, code->count - 1));
          break;
        case Code::Form::Move: registers_[code->result] = operand(*code, 0); break;
        case Code::Form::JumpUnless:
          if (operand(*code, 0).small() == 0) next = code->result;
          break;
        case Code::Form::Jump: next = code->result; break;
        case Code::Form::Observe:
          if (operand(*code, 0).small() == 0) return drop(code->span);
          break;
        case Code::Form::Weigh: {
          const Weight chance = mass(*code);
          if (!chance.is_one()) drop(code->span);
          return chance.is_zero() ? void() : follow(next, weight * chance);
        }
        case Code::Form::Fail: throw ModelError(operand(*code, 0).text());
        case Code::Form::Moments: return emit_known_moments(*code);
        case Code::Form::Draw:
        case Code::Form::Match:
        case Code::Form::MatchReversed: return draw(*code, next, weight);
      }
    }
    emit(weight);
  } catch (ModelError& error) {
    if (code != nullptr) error.locate(code->span);
    throw;
  }
}

void Evaluator::apply_code(const Code& code) {
  Value& result = registers_[code.result];
  if (code.builtin == Builtin::Select) {
    result = operand(code, operand(code, 0).small() != 0 ? 1 : 2);
  } else if (code.count == 0 || code.count > 2 ||
             !apply_quickly(code.builtin, operand(code, 0), operand(code, code.count - 1), result)) {
    apply_slowly(code);
  }
}

void Evaluator::apply_slowly(const Code& code) {
  const bool is_lookup =
      code.builtin == Builtin::Item || code.builtin == Builtin::Get || code.builtin == Builtin::Length;
  const std::size_t read = code.count == 0 || is_lookup ? 0 : words_in(operand(code, 0));
  const Value& result = registers_[code.result] = apply(code.builtin, collect(code));
  const std::size_t made = is_lookup ? 0 : words_in(result);
  context_.budget.spend(40 + 5 * code.count + 2 * read + 3 * made + surcharge(code.builtin, result));
  // Values this large could fill the memory between the checks that come every few thousand rows.
  if (made > 1000) context_.budget.require_memory(context_.pool.bytes());
}

std::span<Value> Evaluator::collect(const Code& code) {
  arguments_.clear();
  for (std::size_t i = 0; i < code.count; ++i) arguments_.push_back(operand(code, i));
  return arguments_;
}

/// The commonest draw, which is quicker to work out than to look up.
bool Evaluator::flip_quickly(const Code& code, std::size_t next, const Weight& weight) {
  if (code.form != Code::Form::Draw || code.distribution != Distribution::Flip || !weight.is_one() ||
      !operand(code, 0).is(Kind::Fraction)) {
    return false;
  }
  const Rational chance = operand(code, 0).to_rational();
  Integer against = chance.denominator() - chance.numerator();
  if (chance.sign() < 0 || against.sign() < 0 || chance.denominator().bits() > 62) return false;
  context_.budget.spend(2 * work_after(next));
  rows_->denominator = chance.denominator();
  registers_[code.result] = Value::boolean(false);
  follow(next, std::move(against));
  registers_[code.result] = Value::boolean(true);
  follow(next, chance.numerator());
  return true;
}

void Evaluator::draw(const Code& code, std::size_t next, const Weight& weight) {
  if (flip_quickly(code, next, weight)) return;
  const Outcomes& all = outcomes(code);
  context_.spend(all.count() * static_cast<double>(work_after(next)));
  rows_->denominator = all.denominator;
  if (!all.lost.is_zero()) leaks_->lost.add_product(all.lost, weight);
  const bool is_weighed = !weight.is_one();
  all.for_each([&](const Value& value, const Weight& chance) {
    registers_[code.result] = value;
    if (is_weighed) return follow(next, weight * chance);
    follow(next, chance);
  });
}

const Outcomes& Evaluator::outcomes(const Code& code) {
  constexpr std::size_t most_remembered = 200'000;
  Memory& memory = memories_[code.draw];
  if (memory.outcomes.empty() || memory.listed > most_remembered) memory = {Keys(code.count)};
  std::array<Word, 3> key{};
  for (std::size_t i = 0; i < code.count; ++i) key[i] = context_.pool.word(operand(code, i));
  if (const std::size_t known = memory.arguments.find(key.data()); known < memory.outcomes.size()) {
    return memory.outcomes[known];
  }
  const bool is_match = code.form != Code::Form::Draw;
  const std::span<const Value> arguments = collect(code).first(code.count - (is_match ? 1 : 0));
  check_arguments(code.distribution, arguments);
  context_.budget.spend(300);
  memory.outcomes.push_back(
      is_match
          ? matches_of(code.distribution, arguments,
                       {code.builtin, arguments_.back(), code.form == Code::Form::MatchReversed}, context_)
          : outcomes_of(code.distribution, arguments, kernel_.draws[code.draw], context_));
  memory.arguments.add(key.data());
  if (memory.outcomes.size() > 1) memory.listed += 4 + memory.outcomes.back().listed.size();
  return memory.outcomes.back();
}

Weight Evaluator::mass(const Code& code) {
  const std::span<const Value> arguments = collect(code).first(code.count - 1);
  check_arguments(code.distribution, arguments);
  context_.budget.spend(300);
  return mass_of(code.distribution, arguments, arguments_.back(), context_);
}

void Evaluator::drop(Span span) {
  if (!leaks_->cause || leaks_->cause->span != span)
    leaks_->add({.cause = Leaks::Cause{span}, .drops = true});
}

void Evaluator::emit(const Weight& weight) {
  for (std::size_t i = 0; i < key_.size(); ++i) {
    const Kernel::Port& output = kernel_.outputs[i];
    const Value& value = registers_[output.place];
    if (output.is_moment) continue;
    key_[i] = value.is_small() ? context_.pool.word(output.classes.representative(value))
                               : context_.pool.word(value);
  }
  if (const std::size_t length = weight.length(); length > 0) context_.spend_on_digits(length);
  if (moments_.empty()) {
    if (infinitesimals_ == 0) (*rows_)[key_.data()] += weight;
  } else {
    emit_moments(0, degree_, Value::integer(1), weight);
  }
  if (rows_->size() % 4096 == 4095) {
    context_.budget.require_memory(context_.pool.bytes() + rows_->size() * 2 * (48 + 8 * key_.size()));
  }
}

/// Adds a row for each product of `product` with powers, up to `degree` in all, of the moments from `next`
/// on.
void Evaluator::emit_moments(std::size_t next, int degree, const Value& product, const Weight& weight) {
  if (next == moments_.size()) {
    const Value& coefficient = top_coefficient(product, infinitesimals_);
    if (coefficient == Value::integer(0)) return;
    context_.budget.spend(30);
    (*rows_)[key_.data()].add_product(weight, Weight::of(coefficient));
    return;
  }
  const Value& moment = registers_[kernel_.outputs[moments_[next]].place];
  key_[moments_[next]] = int_word(0);
  emit_moments(next + 1, degree, product, weight);
  if (moment == Value::integer(0)) return;
  Value raised = product;
  for (int power = 1; power <= degree; ++power) {
    raised = raised == Value::integer(1) ? moment : apply_to_jets(Builtin::Multiply, raised, moment);
    key_[moments_[next]] = int_word(power);
    emit_moments(next + 1, degree - power, raised, weight);
  }
}

void Evaluator::emit_known_moments(const Code& code) {
  check_arguments(code.distribution, collect(code));
  context_.budget.spend(500 * degree_);
  const std::vector<Weight> means = moments_of(code.distribution, arguments_, key_.empty() ? 0 : degree_);
  for (std::size_t power = 0; power < means.size(); ++power) {
    const Word key = int_word(static_cast<std::int64_t>(power));
    if (!means[power].is_zero()) (*rows_)[&key] = means[power];
  }
}

}  // namespace surely::exact::general
