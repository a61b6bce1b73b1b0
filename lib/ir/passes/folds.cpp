#include "ir/passes/folds.hpp"

#include <algorithm>

#include "ir/facts/lattice.hpp"
#include "ir/passes/passes.hpp"
#include "ir/substitution.hpp"

namespace surely::ir::passes {
namespace {

using State = Fold::State;

constexpr std::int64_t widest_window = 16;

Value blank_sequence(Kind kind, std::int64_t length) {
  if (kind == Kind::Str) return Value::str(std::string(length, '?'));
  return kind == Kind::List ? Value::list(std::vector<Value>(length))
                            : Value::tuple(std::vector<Value>(length));
}

std::optional<std::int64_t> small_constant(const Program& program, Id id) {
  const Value* value = program.constant(id);
  if (value == nullptr || !value->is_small() || value->small() > widest_window ||
      value->small() < -widest_window)
    return {};
  return value->small();
}

class FoldMaker {
 public:
  FoldMaker(Program& program, const Analysis& analysis, const Instruction& read, const Facts& sequence)
      : program_(program),
        analysis_(analysis),
        read_(read),
        sequence_(sequence),
        element_(element_of(sequence_)),
        kind_(*sequence_kind(sequence_)),
        is_safe_(!analysis.may_fail(read.results[0])) {}

  std::optional<Fold> make() {
    const Id argument = read_.operands.back();
    const bool has_numbers = element_.is(number_kinds) && !element_.infinite;
    switch (read_.builtin) {
      case Builtin::Length:
        return running(integer(0), [](Builder& out, Id n, Id) {
          return out.apply(Builtin::Add, {n, out.integer(1)});
        });
      case Builtin::Truth:
        return running(constant(Value::boolean(false)),
                       [](Builder& out, Id, Id) { return out.boolean(true); });
      case Builtin::Sum: return only_if(has_numbers, combining(integer(0), Builtin::Add));
      case Builtin::Prod: return only_if(has_numbers, combining(integer(1), Builtin::Multiply));
      case Builtin::Mean: return only_if(has_numbers, mean());
      case Builtin::Min:
      case Builtin::Max: return only_if(has_numbers, extreme());
      case Builtin::ToSet:
        return only_if(hashable(element_), combining(constant(Value::set({})), Builtin::AddTo));
      case Builtin::ToCounter:
        return only_if(
            hashable(element_),
            running(constant(Value::dict({}, {}, Kind::Counter)), [](Builder& out, Id counts, Id x) {
              return out.apply(
                  Builtin::SetItem,
                  {counts, x,
                   out.apply(Builtin::Add, {out.apply(Builtin::Item, {counts, x}), out.integer(1)})});
            }));
      case Builtin::Contains:
      case Builtin::Count: return is_safe_ ? search(argument) : std::nullopt;
      case Builtin::Item: return item(argument);
      case Builtin::Slice: return slice();
      case Builtin::StartsWith: return window(text_length(argument), false);
      case Builtin::EndsWith: return window(text_length(argument), true);
      case Builtin::Equal:
      case Builtin::NotEqual:
        return analysis_[argument].is({kind_}) ? window(analysis_[argument].length.high + 1, false)
                                               : std::nullopt;
      default: return {};
    }
  }

 private:
  Id constant(const Value& value) { return program_.add_constant(value); }
  Id integer(std::int64_t value) { return constant(Value::integer(value)); }
  double text_length(Id text) const {
    return analysis_[text].is({Kind::Str}) ? analysis_[text].length.high : infinity;
  }
  static std::optional<Fold> only_if(bool applies, Fold fold) {
    return applies ? std::optional(std::move(fold)) : std::nullopt;
  }

  static Fold running(Id initial, const std::function<Id(Builder&, Id, Id)>& update) {
    return {{initial},
            [=](Builder& out, const State& state, Id x) { return State{update(out, state[0], x)}; },
            [](Builder&, const State& state) { return state; }};
  }

  static Fold combining(Id initial, Builtin builtin) {
    return running(initial, [=](Builder& out, Id total, Id x) { return out.apply(builtin, {total, x}); });
  }

  /// The state is some values, of which the read takes the first, and the length, which is counted up to
  /// `most`. The read needs a length of `least`.
  Fold counted(State initial, std::int64_t least, Id most, const decltype(Fold::step)& update) {
    initial.push_back(integer(0));
    return {initial,
            [=](Builder& out, const State& state, Id x) {
              const Id length = out.apply(Builtin::Add, {state.back(), out.integer(1)});
              State next = update(out, state, x);
              next.push_back(out.apply(Builtin::Lesser, {length, most}));
              return next;
            },
            [&program = program_, read = read_, kind = kind_, least = is_safe_ ? 0 : least](
                Builder& out, const State& state) {
              require_length(program, out, read, kind, state.back(), least);
              return State{read.is(Builtin::Mean) ? out.apply(Builtin::Divide, state) : state[0]};
            }};
  }

  Fold counted(Id initial, std::int64_t least, Id most,
               const std::function<Id(Builder&, Id value, Id length, Id x)>& update) {
    return counted(State{initial}, least, most, [=](Builder& out, const State& state, Id x) {
      return State{update(out, state[0], state[1], x)};
    });
  }

  Fold mean() {
    const Id never_reached = constant(Value::number(pow(Integer(2), 62)));
    return counted(integer(0), 1, never_reached, [](Builder& out, Id total, Id, Id x) {
      return out.apply(Builtin::Add, {total, x});
    });
  }

  Fold extreme() {
    const Builtin pick = read_.is(Builtin::Max) ? Builtin::Greater : Builtin::Lesser;
    const double worst = read_.is(Builtin::Max) ? element_.range.low : element_.range.high;
    const std::optional<Value> start =
        element_.is({Kind::Int}) ? only_value(integers({worst, worst})) : std::nullopt;
    if (start)
      return counted(constant(*start), 1, integer(1), [=](Builder& out, Id best, Id, Id x) {
        return out.apply(pick, {best, x});
      });
    return counted(constant(some_value(element_).value_or(Value::integer(0))), 1, integer(1),
                   [=](Builder& out, Id best, Id length, Id x) {
                     return out.apply(Builtin::Select, {out.apply(Builtin::Equal, {length, out.integer(0)}),
                                                        x, out.apply(pick, {best, x})});
                   });
  }

  std::optional<Fold> item(Id position) {
    const std::optional<std::int64_t> least = length_needed(program_, position);
    if (!least) return {};
    const std::int64_t place = program_.constant(position)->small();
    const Id filler = constant(some_value(element_).value_or(Value()));
    if (place < 0) {
      return counted(State(*least, filler), *least, integer(*least), [](Builder&, const State& state, Id x) {
        State last(state.begin() + 1, state.end());
        last.back() = x;
        return last;
      });
    }
    return counted(filler, *least, integer(*least), [=](Builder& out, Id kept, Id length, Id x) {
      return out.apply(Builtin::Select, {out.apply(Builtin::Equal, {length, out.integer(place)}), x, kept});
    });
  }

  std::optional<Fold> slice() {
    const std::optional<std::int64_t> start = small_constant(program_, read_.operands[1]);
    const std::optional<std::int64_t> stop = small_constant(program_, read_.operands[2]);
    const auto is_absent = [&](std::size_t place) {
      return analysis_[read_.operands[place]].is({Kind::None});
    };
    if (!is_absent(3)) return {};
    if (start && *start < 0 && (is_absent(2) || (stop && *stop < 0)))
      return window(static_cast<double>(-*start), true);
    if (stop && *stop > 0 && (is_absent(1) || (start && *start >= 0)))
      return window(static_cast<double>(*stop), false);
    return {};
  }

  std::optional<Fold> search(Id wanted) {
    const bool counts = read_.is(Builtin::Count);
    if (kind_ != Kind::Str || analysis_[wanted].length == Interval{1, 1}) {
      Fold fold =
          running(counts ? integer(0) : constant(Value::boolean(false)), [=](Builder& out, Id total, Id x) {
            return out.apply(counts ? Builtin::Add : Builtin::Or,
                             {total, out.apply(Builtin::Equal, {x, wanted})});
          });
      fold.inputs = {wanted};
      return fold;
    }
    const std::optional<Fold> tail =
        analysis_[wanted].length.low < 1 ? std::nullopt : window(text_length(wanted), true);
    if (!tail) return {};
    return Fold{{tail->initial[0], counts ? integer(0) : constant(Value::boolean(false))},
                [=](Builder& out, const State& state, Id x) {
                  const Id last = tail->step(out, state, x)[0];
                  const Id is_match = out.apply(Builtin::EndsWith, {last, wanted});
                  if (!counts) return State{last, out.apply(Builtin::Or, {state[1], is_match})};
                  // The matches that are counted do not overlap.
                  return State{out.apply(Builtin::Select, {is_match, tail->initial[0], last}),
                               out.apply(Builtin::Add, {state[1], is_match})};
                },
                [](Builder&, const State& state) { return State{state[1]}; },
                {wanted},
                true};
  }

  /// Keeps the first or the last few elements, and reads those instead.
  std::optional<Fold> window(double width, bool at_end) {
    if (width < 1 || width > widest_window || width >= sequence_.length.high || kind_ == Kind::Tuple)
      return {};
    const Id none = constant({});
    const Id bound = integer(static_cast<std::int64_t>(at_end ? -width : width));
    const Builtin grow = kind_ == Kind::Str ? Builtin::Add : Builtin::Append;
    Fold fold = running(constant(blank_sequence(kind_, 0)), [=](Builder& out, Id kept, Id x) {
      return out.apply(Builtin::Slice,
                       {out.apply(grow, {kept, x}), at_end ? bound : none, at_end ? none : bound, none});
    });
    fold.finish = [read = read_](Builder& out, const State& state) {
      Ids operands = read.operands;
      operands[0] = state[0];
      return State{out.apply(read.builtin, operands)};
    };
    fold.is_window = true;
    return fold;
  }

  Program& program_;
  const Analysis& analysis_;
  const Instruction& read_;
  const Facts& sequence_;
  Facts element_;
  Kind kind_;
  bool is_safe_;
};

}  // namespace

std::optional<Kind> sequence_kind(const Facts& facts) {
  for (const Kind kind : {Kind::Str, Kind::Tuple, Kind::List}) {
    if (facts.is({kind})) return kind;
  }
  return {};
}

std::optional<std::int64_t> length_needed(const Program& program, Id position) {
  const std::optional<std::int64_t> place = small_constant(program, position);
  return place ? std::optional(*place < 0 ? -*place : *place + 1) : std::nullopt;
}

void require_length(Program& program, Builder& builder, const Instruction& read, Kind kind, Id length,
                    std::int64_t least) {
  for (std::int64_t size = 0; size < least; ++size) {
    Value operands[] = {blank_sequence(kind, size),
                        read.operands.size() > 1 ? *program.constant(read.operands[1]) : Value()};
    try {
      apply(read.builtin, std::span(operands).first(read.operands.size()));
    } catch (const ModelError& error) {
      const Instruction fail{
          .op = Op::Fail, .span = read.span, .operands = {builder.constant(Value::str(error.what()))}};
      builder.branch(builder.apply(Builtin::Equal, {length, builder.integer(size)}), {.instructions = {fail}},
                     {});
    }
  }
}

std::optional<Fold> fold_for_operation(Program& program, const Analysis& analysis, const Instruction& read,
                                       const Facts& sequence) {
  return FoldMaker(program, analysis, read, sequence).make();
}

// The state is what the loop's body yields, and then the step.
std::optional<Fold> fold_for_loop(Program& program, const Instruction& loop, Id sequence) {
  Block body = loop.blocks[0];
  const Id step = body.parameters[0];
  const Id element = program.add_variable();
  bool is_pure = true;
  for_each_instruction(body, [&](Instruction& instruction) {
    is_pure = is_pure && (instruction.op == Op::Apply || instruction.op == Op::If);
    instruction.function = speculative;
    if (!instruction.is(Builtin::Item) || instruction.operands != State{sequence, step}) return;
    instruction.builtin = Builtin::Select;
    instruction.operands = {program.add_constant(Value::boolean(true)), element, element};
  });
  if (!is_pure) return {};
  body.parameters.push_back(element);
  Fold fold{.initial = loop.operands, .inputs = free_variables(program, body)};
  fold.initial[0] = program.add_constant(Value::boolean(true));
  fold.initial.push_back(program.add_constant(Value::integer(0)));
  fold.inputs.insert(fold.inputs.end(), fold.initial.begin(), fold.initial.end());
  const State parameters = std::exchange(body.parameters, {});
  fold.step = [=, &program](Builder& out, const State& state, Id x) {
    Substitution given;
    for (std::size_t i = 1; i + 1 < state.size(); ++i) given.set(parameters[i], state[i]);
    given.set(step, state.back());
    given.set(element, x);
    Block once = given.clone(program, body);
    once.yields.push_back(
        Builder(program, once, out.span).apply(Builtin::Add, {state.back(), out.integer(1)}));
    return out.branch(state[0], std::move(once), {.yields = state});
  };
  fold.finish = [](Builder&, const State& state) { return State(state.begin() + 1, state.end() - 1); };
  return fold;
}

}  // namespace surely::ir::passes
