#include "sample/compile/draws.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sample/compile/arrays.hpp"
#include "sample/compile/by_lane.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/tables.hpp"
#include "sample/density.hpp"
#include "sample/variates.hpp"

namespace surely::sample {
namespace {

/// Formulas over doubles, in which constants fold.
class RealFormulas {
 public:
  explicit RealFormulas(Builder& builder) : builder_(builder) {}

  Form map(Operation operation, const Forms& operands) const {
    return real_map(builder_, operation, operands);
  }
  Form add(const Form& a, const Form& b) const { return fold(Operation::Add, a, b, std::plus()); }
  Form subtract(const Form& a, const Form& b) const { return fold(Operation::Subtract, a, b, std::minus()); }
  Form multiply(const Form& a, const Form& b) const {
    return fold(Operation::Multiply, a, b, std::multiplies());
  }
  Form divide(const Form& a, const Form& b) const {
    if (b.is_constant() && !a.is_constant()) return multiply(a, real(1 / b.value.to_double()));
    return fold(Operation::Divide, a, b, std::divides());
  }
  Form log(const Form& a) const {
    return a.is_constant() ? real(std::log(a.value.to_double())) : map(Operation::Log, {a});
  }

  Form uniform(double low = 0, double length = 1) const {
    const Form result = builder_.renew(real_shape(Rounding::Continuous));
    builder_.emit(
        Step::Role::Harmless, 0.14F, {}, {result.column}, [low, length](Machine& machine, const Step& step) {
          machine.kernels().uniforms(machine.random().generators(), machine.make<double>(step.results[0]),
                                     low, length, machine.lanes());
        });
    return result;
  }
  Form uniform(const Form& low, const Form& high) const {
    const Form length = subtract(high, low);
    if (length.is_constant()) return uniform(low.value.to_double(), length.value.to_double());
    return map(Operation::MultiplyAdd, {uniform(), length, low});
  }
  Form exponential(const Form& rate) const {
    return map(Operation::Exponential, {uniform(), divide(real(-1), rate)});
  }
  Form normal() const { return map(Operation::Normal, {uniform()}); }
  Form normal(const Form& mean, const Form& sd) const {
    if (identical(mean, whole(0)) && identical(sd, whole(1))) return normal();
    return map(Operation::MultiplyAdd, {normal(), sd, mean});
  }

  Form gamma(const Form& shape, const Form& rate) const {
    if (is_large(shape)) return divide(large_gamma(shape), rate);
    return above_zero(divide(map(Operation::Exp, {log_of_gamma(shape)}), rate));
  }
  Form beta(const Form& a, const Form& b) const {
    if (is_large(a) && is_large(b)) {
      const Form first = large_gamma(a);
      return divide(first, add(first, large_gamma(b)));
    }
    const Form first = log_of_gamma(a);
    const Form odds = map(Operation::Exp, {subtract(log_of_gamma(b), first)});
    return map(Operation::Min, {above_zero(divide(real(1), add(real(1), odds))), real(just_below_one)});
  }

  Form geometric(double probability) const {
    const double rate = -std::log1p(-probability);
    const Form tries = add(map(Operation::Floor, {exponential(real(rate))}), real(1));
    // The least uniform is 2^-53.
    return to_integers(builder_, tries, {1, 2 + 37 / rate});
  }

 private:
  template <class Compute>
  Form fold(Operation operation, const Form& a, const Form& b, Compute compute) const {
    if (a.is_constant() && b.is_constant()) return real(compute(a.value.to_double(), b.value.to_double()));
    return map(operation, {a, b});
  }

  Form above_zero(const Form& x) const { return map(Operation::Max, {x, real(just_above_zero)}); }
  static bool is_large(const Form& shape) { return shape.is_constant() && shape.value.to_double() >= 1; }

  /// One round of Marsaglia and Tsang's method. The few lanes that it rejects are drawn again one by one.
  Form large_gamma(const Form& shape) const {
    const Form d = subtract(shape, real(1.0 / 3)), z = normal();
    const Form c = d.is_constant() ? real(1 / std::sqrt(9 * d.value.to_double()))
                                   : divide(real(1.0 / 3), map(Operation::Sqrt, {d}));
    const Form root = map(Operation::MultiplyAdd, {z, c, real(1)}), v = multiply(multiply(root, root), root);
    const Form bound = map(Operation::MultiplyAdd,
                           {d, add(subtract(real(1), v), log(v)), multiply(multiply(z, z), real(0.5))});
    const Form is_rejected =
        map(Operation::LessEqual, {bound, map(Operation::Exponential, {uniform(), real(1)})});
    const Form result = builder_.renew(real_shape(Rounding::Continuous));
    builder_.emit(Step::Role::Harmless, 0.6F,
                  {multiply(d, v).column, is_rejected.column, real_column(builder_, shape)}, {result.column},
                  redraw_gammas);
    return result;
  }

  static void redraw_gammas(Machine& machine, const Step& step) {
    machine.run_copy(step);
    const std::size_t rejected = machine.kernels().pack(
        machine.scratch_words(), machine.data<std::int8_t>(step.uses[1].column), machine.lanes());
    machine.kernels().positions(machine.scratch_positions(), machine.scratch_words(), machine.lanes(), true);
    for (const Position lane : std::span(machine.scratch_positions(), rejected)) {
      const double shape = *machine.input(step.uses[2].column).from<double>(lane);
      if (!(shape >= 1 && shape < HUGE_VAL)) continue;
      machine.data<double>(step.results[0])[lane] =
          draw_number(machine.random(), Distribution::Gamma, std::array{shape, 1.0});
    }
  }

  Form log_of_gamma(const Form& shape) const {
    if (is_large(shape)) return log(large_gamma(shape));
    const Form larger = log(large_gamma(add(shape, real(1))));
    return subtract(larger, exponential(shape));
  }

  Builder& builder_;
};

bool is_whole_form(const Form& form) {
  const auto exact = exact_shape(form);
  return exact && exact->denominator == 1;
}

/// Where the arguments, as doubles, are not clearly valid.
Form doubtful_arguments(Builder& builder, Distribution distribution, const Form& a, const Form& b) {
  const auto holds = [&](Builtin relation, const Form& x, const Form& y) {
    if (exact_shape(x) && exact_shape(y))
      return as_condition(builder, builder.apply(relation, {x, y}, cannot_fail));
    return real_map(builder, relation == Builtin::Less ? Operation::Less : Operation::LessEqual, {x, y});
  };
  const auto all = [&](const Forms& conditions) {
    Form fine = Value::boolean(true);
    for (const Form& condition : conditions) fine = both(builder, fine, condition);
    return negation(builder, fine);
  };
  const auto positive = [&](const Form& x) {
    return both(builder, holds(Builtin::Less, whole(0), x), holds(Builtin::Less, x, real(HUGE_VAL)));
  };
  const Form zero = whole(0), one = whole(1), large = whole(std::int64_t{1} << 50);
  using enum Builtin;
  switch (distribution) {
    case Distribution::Flip: return all({holds(LessEqual, zero, a), holds(LessEqual, a, one)});
    case Distribution::Integer: return all({holds(LessEqual, a, b)});
    case Distribution::Binomial:
      return all({holds(LessEqual, zero, a), holds(LessEqual, a, large), holds(LessEqual, zero, b),
                  holds(LessEqual, b, one)});
    case Distribution::Geometric: return all({holds(Less, zero, a), holds(LessEqual, a, one)});
    case Distribution::Poisson: return all({holds(LessEqual, zero, a), holds(LessEqual, a, large)});
    case Distribution::Uniform: return all({positive(RealFormulas(builder).subtract(b, a))});
    case Distribution::Normal:
      return all({holds(Less, real_map(builder, Operation::Abs, {a}), real(HUGE_VAL)), positive(b)});
    default: return all({positive(a), positive(b)});
  }
}

std::optional<Form> draw_by_kernels(Builder& builder, Distribution distribution, const Forms& arguments,
                                    Hint hint) {
  const RealFormulas reals(builder);
  const Form &a = arguments[0], &b = arguments.back();
  switch (distribution) {
    case Distribution::Flip: return draw_flip(builder, a);
    case Distribution::Integer: return draw_integer(builder, a, b);
    case Distribution::Uniform: return reals.uniform(a, b);
    case Distribution::Exponential: return reals.exponential(a);
    case Distribution::Normal: return reals.normal(a, b);
    case Distribution::Gamma: return reals.gamma(a, b);
    case Distribution::Beta: return reals.beta(a, b);
    default: break;
  }
  if (distribution == Distribution::Geometric && a.is_constant()) {
    return a.value.to_double() > 0x1p-40 ? std::optional(reals.geometric(a.value.to_double())) : std::nullopt;
  }
  if (const auto tries = exact_shape(a);
      distribution == Distribution::Binomial && tries && tries->high <= (a.is_constant() ? 300 : 64)) {
    Form successes = whole(0);
    for (std::int64_t i = 0; i < tries->high; ++i) {
      const Form is_tried = as_condition(builder, builder.apply(Builtin::Less, {whole(i), a}));
      successes = builder.apply(Builtin::Add, {successes, both(builder, is_tried, draw_flip(builder, b))});
    }
    return successes;
  }
  if (builder.guessed_bound(builder.subject) == 0 || (a.is_constant() && a.value.to_double() > 0x1p50))
    return std::nullopt;
  const Form counts =
      real_by_lane(builder, arguments, 25, [distribution](Machine& machine, std::span<const double> numbers) {
        const double count = draw_number(machine.random(), distribution, numbers);
        // A count is reached one by one, or, if it is large, by halving.
        if (distribution != Distribution::Geometric) machine.spend(std::min(2 * count, 150.0));
        return count;
      });
  return to_integers(builder, counts, hint.facts != nullptr ? hint.facts->range : ir::Interval{});
}

/// Compares one uniform with the running totals of weights that vary too much for a table.
std::optional<Form> draw_by_totals(Builder& builder, const Form& weights, Hint hint) {
  if (!weights.is(Layout::Collection) || weights.kind > Kind::List || weights.members->empty())
    return std::nullopt;
  const RealFormulas reals(builder);
  Forms totals;
  Form is_bad = Value::boolean(false);
  for (const Member& member : *weights.members) {
    if (!rounding_of(member.item)) return std::nullopt;
    const Form weight = member.present.always(true)
                            ? member.item
                            : reals.map(Operation::Select, {member.present, member.item, real(0)});
    totals.push_back(totals.empty() ? weight : reals.add(totals.back(), weight));
    is_bad = either(builder, is_bad, reals.map(Operation::Less, {weight, real(0)}));
  }
  if (hint.may_fail) {
    builder.check(either(builder, is_bad,
                         doubtful_arguments(builder, Distribution::Gamma, totals.back(), totals.back())),
                  {weights},
                  [](std::span<Value> values) { check_arguments(Distribution::Categorical, values); });
  }
  const Form point = reals.multiply(reals.uniform(), totals.back());
  Form index = whole(0);
  for (std::size_t i = 0; i + 1 < totals.size(); ++i) {
    const Form is_passed =
        both(builder, (*weights.members)[i].present, reals.map(Operation::Less, {totals[i], point}));
    index = builder.apply(Builtin::Add, {index, is_passed});
  }
  return index;
}

std::optional<Form> log_weight_by_kernels(Builder& builder, Distribution distribution,
                                          const Forms& operands) {
  const RealFormulas reals(builder);
  const Form &a = operands[0], &b = operands[operands.size() - 2], &x = operands.back();
  const auto bounds = exact_shape(x);
  if (distribution == Distribution::Flip && bounds && bounds->kind == Kind::Bool) {
    const Form rest = reals.subtract(real(1), a);
    return reals.log(x.is_constant() ? truth(x.value) ? a : rest
                                     : reals.map(Operation::Select, {x, a, rest}));
  }
  if (distribution == Distribution::Normal) {
    const Form z = reals.divide(reals.subtract(x, a), b);
    const Form scale = reals.log(reals.multiply(b, real(std::sqrt(2 * std::numbers::pi))));
    return reals.map(Operation::MultiplyAdd,
                     {reals.multiply(z, z), real(-0.5), reals.subtract(real(0), scale)});
  }
  if (!x.is_constant()) return std::nullopt;
  const double k = x.value.to_double();
  const bool is_count = k > 0 && k == std::floor(k);
  if (distribution == Distribution::Exponential && k >= 0)
    return reals.map(Operation::MultiplyAdd, {a, real(-k), reals.log(a)});
  if (distribution == Distribution::Poisson && is_count) {
    return reals.map(
        Operation::MultiplyAdd,
        {reals.log(a), real(k), reals.subtract(real(log_density(distribution, std::array{1.0}, k) + 1), a)});
  }
  if (distribution == Distribution::Binomial && is_count && a.is_constant() && k < a.value.to_double()) {
    const double n = a.value.to_double(),
                 ways = log_density(distribution, std::array{n, 0.5}, k) + n * std::numbers::ln2;
    const Form failures =
        reals.map(Operation::MultiplyAdd, {reals.log(reals.subtract(real(1), b)), real(n - k), real(ways)});
    return reals.map(Operation::MultiplyAdd, {reals.log(b), real(k), failures});
  }
  return std::nullopt;
}

}  // namespace

bool check_numbers(Builder& builder, Distribution distribution, const Forms& arguments, Hint hint) {
  if (distribution == Distribution::Categorical || distribution == Distribution::Permutation) return false;
  const bool needs_whole = distribution == Distribution::Integer || distribution == Distribution::Binomial;
  if (needs_whole && !is_whole_form(arguments[0])) return false;
  if (distribution == Distribution::Integer && !is_whole_form(arguments[1])) return false;
  if (!std::all_of(arguments.begin(), arguments.end(),
                   [](const Form& argument) { return rounding_of(argument).has_value(); }))
    return false;
  const auto check = [distribution](std::span<Value> values) {
    check_arguments(distribution, values);
    const bool is_count = distribution == Distribution::Binomial || distribution == Distribution::Poisson;
    if (is_count && values[0].to_double() > 0x1p50) throw LimitError("the sampler cannot count that high");
    return Value();
  };
  if (!hint.may_fail && distribution != Distribution::Binomial && distribution != Distribution::Poisson)
    return true;
  if (const auto cases = Cases::of(builder, arguments, 64);
      cases && tabulate(builder, *cases, arguments, check, {})) {
    return !builder.fate.alive.always(false);
  }
  builder.check(doubtful_arguments(builder, distribution, arguments[0], arguments.back()), arguments, check);
  return true;
}

Form draw(Builder& builder, Distribution distribution, const Forms& arguments, Hint hint) {
  std::optional<Form> result;
  if (distribution == Distribution::Categorical || distribution == Distribution::Binomial ||
      distribution == Distribution::Poisson) {
    result = draw_from_table(builder, distribution, arguments, hint);
  }
  if (!result && distribution == Distribution::Categorical)
    result = (arguments[0].is(Layout::Array) ? draw_by_array : draw_by_totals)(builder, arguments[0], hint);
  if (distribution == Distribution::Permutation) result = draw_permutation(builder, arguments, hint);
  if (!result && check_numbers(builder, distribution, arguments, hint))
    result = draw_by_kernels(builder, distribution, arguments, hint);
  if (result) return narrowed(*result, hint.facts);
  return by_lane(builder, arguments, shape_from(builder, hint.facts, builder.subject), 50,
                 [distribution](Machine& machine, std::span<Value> values) {
                   Value drawn = draw_value(machine.random(), distribution, values);
                   machine.spend(4 * (handling_cost(values[0]) + handling_cost(drawn)));
                   return drawn;
                 });
}

Form log_weight(Builder& builder, Distribution distribution, const Forms& operands) {
  const auto exactly = [distribution](std::span<Value> values) {
    return Value::real(log_density(distribution, values.first(values.size() - 1), values.back()));
  };
  if (const auto cases = Cases::of(builder, operands)) {
    if (const auto table = tabulate(builder, *cases, operands, exactly, {})) return *table;
  }
  const Forms arguments(operands.begin(), operands.end() - 1);
  const bool is_plain = rounding_of(operands.back()).value_or(Rounding::Rough) != Rounding::Rough ||
                        (is_continuous(distribution) && rounding_of(operands.back()));
  if (!is_plain || !check_numbers(builder, distribution, arguments, {})) {
    return by_lane(builder, operands, real_shape(Rounding::Continuous), 100,
                   [exactly](Machine&, std::span<Value> values) { return exactly(values); });
  }
  if (const auto weight = log_weight_by_kernels(builder, distribution, operands)) return *weight;
  return real_by_lane(builder, operands, 30, [distribution](Machine&, std::span<const double> numbers) {
    return log_density(distribution, numbers.first(numbers.size() - 1), numbers.back());
  });
}

}  // namespace surely::sample
