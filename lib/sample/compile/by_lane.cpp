#include "sample/compile/by_lane.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "sample/compile/integers.hpp"
#include "sample/compile/reals.hpp"
#include "value/cost.hpp"

namespace surely::sample {
namespace {

/// An operand, and where its first register stands among the step's uses.
struct Source {
  Form form;
  std::size_t use = 0;

  Value take(Machine& machine, const Step& step, std::size_t lane) const {
    if (!form.is(Layout::Boxed) || !step.uses[use].is_last) return machine.read(form, lane);
    return std::move(machine.data<Value>(form.column)[lane]);
  }
};

Source add_source(Step& step, const Form& form, std::uint32_t side) {
  if (holds_rounded(form)) throw Surprise{};
  Source source{form, step.uses.size()};
  std::vector<Register> columns;
  list_registers(form, columns);
  for (const Register column : columns) step.uses.push_back({column, side});
  const bool is_fraction = form.is(Layout::Exact) && form.denominator != 1;
  step.cost += is_fraction || form.element ? 60
               : form.members              ? 30 + 6 * static_cast<float>(columns.size())
                                           : 3;
  return source;
}

void store(Value value, const Form& shape, void* column, std::size_t lane, std::uint32_t guessed) {
  if (shape.is(Layout::Boxed)) {
    static_cast<Value*>(column)[lane] = std::move(value);
  } else if (shape.is(Layout::Real)) {
    static_cast<double*>(column)[lane] = value.to_double();
  } else {
    if (shape.denominator != 1) value = apply(Builtin::Multiply, {value, Value::integer(shape.denominator)});
    const std::int64_t number = value.small();
    if (!value.is_small() || number < shape.low || number > shape.high) throw Surprise{guessed};
    switch (shape.lane) {
      case Lane::I8: static_cast<std::int8_t*>(column)[lane] = number; break;
      case Lane::I16: static_cast<std::int16_t*>(column)[lane] = number; break;
      case Lane::I32: static_cast<std::int32_t*>(column)[lane] = number; break;
      default: static_cast<std::int64_t*>(column)[lane] = number;
    }
  }
}

bool gives_bool(Builtin builtin) {
  using enum Builtin;
  constexpr std::array tests{Equal, NotEqual, Less,   LessEqual, Truth,      Not,
                             And,   Or,       IsNone, Contains,  StartsWith, EndsWith};
  return std::find(tests.begin(), tests.end(), builtin) != tests.end();
}

/// Whether its time does not grow with its first operand, provided that it may change that in place.
bool takes_constant_time(Builtin builtin) {
  using enum Builtin;
  constexpr std::array quick{Truth,  IsNone, Length,   Item,       Get, SetItem,
                             Append, Pop,    EndsWith, StartsWith, Copy};
  return std::find(quick.begin(), quick.end(), builtin) != quick.end();
}

}  // namespace

Form boxed_shape() {
  Form form;
  form.layout = Layout::Boxed;
  form.lane = Lane::Boxed;
  return form;
}

Form shape_from(const Builder& builder, const ir::Facts* facts, std::uint32_t guessed) {
  if (facts == nullptr || facts->kinds == ir::Kinds{}) return boxed_shape();
  if (facts->kinds == ir::Kinds{Kind::Bool}) return integer_shape(0, 1, Kind::Bool);
  if (facts->kinds == ir::Kinds{Kind::Real}) return real_shape(Rounding::Continuous);
  const std::int64_t denominator = facts->kinds == ir::Kinds{Kind::Int} ? 1 : facts->denominator;
  const std::int64_t bound = builder.guessed_bound(guessed);
  if (!facts->kinds.within({Kind::Int, Kind::Fraction}) || denominator == 0 || bound == 0)
    return boxed_shape();
  Form shape = integer_shape(-bound, bound);
  shape.denominator = denominator;
  const Form bounded = narrowed(shape, facts);
  if (!bounded.is_constant()) shape = bounded;
  shape.lane = lane_for(shape.low, shape.high);
  return shape;
}

bool holds_rounded(const Form& form) {
  if (!form.members) return form.is(Layout::Real) && form.rounding >= Rounding::Nearest;
  return std::any_of(form.members->begin(), form.members->end(), [](const Member& member) {
    return holds_rounded(member.item) || holds_rounded(member.mapped);
  });
}

double handling_cost(const Value& value) {
  switch (value.kind()) {
    case Kind::Int: return value.is_small() ? 0 : 40 + 4 * static_cast<double>(words_of_number(value));
    case Kind::Fraction: return 80 + static_cast<double>(value.to_rational().denominator().bits());
    case Kind::Formula: return 2000 + 50 * static_cast<double>(value.to_formula().size());
    case Kind::Str: return static_cast<double>(value.text().size()) / 4;
    default: return 2 * static_cast<double>(value.items().size());
  }
}

Form by_lane(Builder& builder, const Forms& operands, const Form& shape, float cost, LaneFunction compute,
             Step::Role role) {
  Step step{role, cost};
  step.uses.push_back({column_of(builder, builder.fate.alive, Lane::I8)});
  std::vector<Source> sources;
  for (const Form& operand : operands) sources.push_back(add_source(step, operand, 0));
  const Form result = builder.renew(shape);
  step.results = {result.column};
  step.run = [sources, result, compute = std::move(compute), place = builder.span, guessed = builder.subject](
                 Machine& machine, const Step& step) {
    void* column = machine.make(result.column);
    if (!result.is(Layout::Boxed)) std::memset(column, 0, machine.lanes() * width(result.lane));
    const Input alive = machine.input(step.uses[0].column);
    std::vector<Value> values(sources.size());
    at_place(place, [&] {
      for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
        if (*alive.from<std::int8_t>(lane) == 0) continue;
        for (std::size_t i = 0; i < sources.size(); ++i) values[i] = sources[i].take(machine, step, lane);
        store(compute(machine, values), result, column, lane, guessed);
      }
    });
  };
  builder.emit(std::move(step));
  return result;
}

Form apply_by_lane(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  const Form shape = gives_bool(builtin) ? integer_shape(0, 1, Kind::Bool)
                                         : shape_from(builder, hint.facts, builder.subject);
  const auto compute = [builtin, is_quick = takes_constant_time(builtin)](Machine& machine,
                                                                          std::span<Value> values) {
    if (is_quick || values.empty()) return apply(builtin, values);
    const double reading = values[0].is_small() ? 0 : handling_cost(values[0]);
    Value result = apply(builtin, values);
    double work = reading + (result.is_small() ? 0 : handling_cost(result));
    if (work > 0) work += static_cast<double>(surcharge(builtin, result));
    if (work > 1000) machine.poll();
    machine.spend(work);
    return result;
  };
  return by_lane(builder, operands, shape, 12, compute,
                 hint.may_fail ? Step::Role::Effect : Step::Role::Careful);
}

Form convert_by_lane(Builder& builder, const Form& form, const Form& shape) {
  return by_lane(
      builder, {form}, shape, 3, [](Machine&, std::span<Value> values) { return std::move(values[0]); },
      Step::Role::Careful);
}

Form select_boxed(Builder& builder, const Form& condition, const Form& a, const Form& b, std::uint32_t side) {
  Step step{Step::Role::Careful, 2};
  step.uses = {{column_of(builder, condition, Lane::I8)}, {column_of(builder, builder.fate.alive, Lane::I8)}};
  const std::array sources{add_source(step, b, side == 0 ? 0 : side ^ 1), add_source(step, a, side)};
  const Form result = builder.renew(boxed_shape());
  step.results = {result.column};
  step.run = [sources](Machine& machine, const Step& step) {
    auto* column = machine.make<Value>(step.results[0]);
    const Input holds = machine.input(step.uses[0].column), alive = machine.input(step.uses[1].column);
    for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
      if (*alive.from<std::int8_t>(lane) == 0) continue;
      column[lane] = sources[*holds.from<std::int8_t>(lane) != 0 ? 1 : 0].take(machine, step, lane);
    }
  };
  builder.emit(std::move(step));
  return result;
}

void check_applies(Builder& builder, const Form& bad, Builtin builtin, const Forms& operands) {
  builder.check(bad, operands, [builtin](std::span<Value> values) {
    // Doubles overflowed where the exact number does not.
    if (!apply(builtin, values).is(Kind::Real)) throw Surprise{};
  });
}

}  // namespace surely::sample
