/// Loops. The shapes of the carried variables are found by compiling the body until they stop growing.

#include <algorithm>

#include "sample/compile/arrays.hpp"
#include "sample/compile/by_lane.hpp"
#include "sample/compile/collections.hpp"
#include "sample/compile/compiler.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/options.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/shapes.hpp"

namespace surely::sample {
namespace {

constexpr std::int64_t most_steps = 1 << 30;

/// Takes a shape that has grown further still, so that the search ends.
struct Stretcher {
  Builder& builder;
  std::uint32_t subject;
  int round;

  Form operator()(Form shape, const Form& old, const ir::Facts* facts) const {
    if (same_shape(shape, old)) return shape;
    if (shape.is(Layout::Exact)) return stretch_exact(shape, old, facts);
    if (round > 40) return boxed_shape();
    if (shape.element && old.element) {
      shape.element = std::make_shared<const Form>(
          (*this)(*shape.element, *old.element, facts == nullptr ? nullptr : facts->element.get()));
      return shape.element->layout == old.element->layout ? unify(builder, shape, shape) : boxed_shape();
    }
    if (shape.is(Layout::Parallel) && old.is(Layout::Parallel)) return stretch_parallel(shape, old, facts);
    // A collection that has just become an option has other members than it had.
    if (!shape.is(Layout::Collection) || !old.is(Layout::Collection) || shape.kind != old.kind) return shape;
    // A packed dict stops growing when it has a place for each key.
    if (shape.members->size() > old.members->size() && round > 2 &&
        !(shape.is_packed && shape.kind > Kind::Set)) {
      const auto array = unify_arrays(builder, shape, shape);
      return array ? *array : unify_parallel(builder, shape, shape).value_or(boxed_shape());
    }
    Members members = *shape.members;
    for (std::size_t i = 0; i < old.members->size(); ++i) {
      const ir::Facts* item = facts == nullptr || is_option(shape)     ? facts
                              : facts->fields.size() == members.size() ? &facts->fields[i]
                                                                       : facts->element.get();
      members[i].item = (*this)(members[i].item, (*old.members)[i].item, item);
      members[i].mapped = (*this)(members[i].mapped, (*old.members)[i].mapped,
                                  facts == nullptr ? nullptr : facts->mapped.get());
    }
    shape.members = std::make_shared<const Members>(std::move(members));
    return shape;
  }

  Form stretch_parallel(const Form& shape, const Form& old, const ir::Facts* facts) const {
    Forms arrays = parallel_lists(shape).value();
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      ir::Facts of_array;
      if (facts != nullptr && shape.kind != Kind::List)
        of_array.element = i == 0 ? facts->element : facts->mapped;
      arrays[i] = (*this)(arrays[i], (*old.members)[i].item, &of_array);
      if (!arrays[i].element) return boxed_shape();
    }
    return parallel(shape.kind, arrays);
  }

  Form stretch_exact(const Form& shape, const Form& old, const ir::Facts* facts) const {
    const auto before = exact_shape(old);
    if (!before || shape.kind == Kind::Bool) return shape;
    const Form too_large = builder.may_round() ? real_shape(Rounding::Rough) : boxed_shape();
    if (before->denominator != shape.denominator) return round > 3 ? too_large : shape;
    Form known = shape;
    known.low = -largest_exact;
    known.high = largest_exact;
    known = exact_shape(narrowed(known, facts)).value();
    // Without a known bound, try a byte first: it keeps tables small.
    const std::int64_t guess = builder.guessed_bound(subject);
    const auto reach = [&](std::int64_t was, std::int64_t wanted, std::int64_t limit) {
      if (wanted <= was) return was;
      if (limit < largest_exact) return std::max(was, limit);
      return wanted <= 100 ? 100
             : guess == 0  ? largest_exact
                           : std::max(was, was > guess ? 2 * std::min(was, largest_exact / 2) : guess);
    };
    Form stretched = integer_shape(-reach(-before->low, -shape.low, -known.low),
                                   reach(before->high, shape.high, known.high));
    stretched.denominator = shape.denominator;
    return std::max(-stretched.low, stretched.high) >= largest_exact ? too_large : stretched;
  }
};

/// A collection built in a few steps keeps a column for each member if the steps are written out.
bool is_worth_unrolling(const ir::Instruction& loop, const Form& count, const Forms& start) {
  const auto most = exact_shape(count);
  std::int64_t size = 0;
  ir::for_each_instruction(
      loop.blocks[0], [&](const ir::Instruction& inner) { size += inner.op >= ir::Op::Loop ? 1000 : 1; });
  return most && most->high <= 20 && most->high * size < 1000 &&
         std::any_of(start.begin(), start.end(), [](const Form& form) {
           return form.is(Layout::Collection) || (form.is_constant() && form.value.kind() >= Kind::Str);
         });
}

}  // namespace

class Compiler::LoopCompiler {
 public:
  LoopCompiler(Compiler& compiler, const ir::Instruction& instruction, Form count)
      : compiler_(compiler),
        builder_(compiler.builder_),
        instruction_(instruction),
        block_(instruction.blocks[0]),
        skipped_(instruction.op == ir::Op::Loop ? 1 : 0),
        carried_(instruction.results.size()),
        count_(std::move(count)) {
    for (std::size_t i = 0; i < carried_; ++i) {
      const auto& analysis = compiler.analysis_;
      facts_.push_back(ir::join(analysis[block_.parameters[skipped_ + i]], analysis[instruction.results[i]]));
    }
  }

  /// Emits the loop, which runs at least once, and gives its results.
  Forms run(Forms start) {
    const bool counts =
        !count_.is_constant() || (skipped_ == 1 && compiler_.is_read_[ir::index(block_.parameters[0])]);
    start.insert(start.end(),
                 {whole(0), Value::boolean(true), Value::boolean(false), real(0), builder_.fate.calls});
    Forms& known = compiler_.loop_shapes_[&instruction_];
    for (std::size_t i = 0; i < start.size(); ++i)
      shapes_.push_back(unify(builder_, start[i], known.empty() ? start[i] : known[i]));
    const auto most = exact_shape(count_);
    shapes_[carried_] = counts ? integer_shape(0, most ? most->high : most_steps) : whole(0);
    const bool is_first_visit = known.empty();
    find_shapes();
    if (is_first_visit && shrink(start)) find_shapes();
    compiler_.loop_shapes_[&instruction_] = shapes_;
    return emit(start);
  }

 private:
  std::uint32_t subject(std::size_t i) const { return i < carried_ ? ir::index(instruction_.results[i]) : 0; }

  void find_shapes() {
    for (bool is_stable = false; !is_stable; ++round_) {
      builder_.plan.procedures.resize(procedures_);
      body_ = builder_.collect([&] {
        compile_body();
        is_stable = !widen();
        if (is_stable) hand_over();
      });
    }
  }

  void compile_body() {
    parameters_.clear();
    for (const Form& shape : shapes_) parameters_.push_back(instantiate(builder_, shape));
    first_computed_ = builder_.plan.registers.size();
    const Form step = parameters_[carried_];
    builder_.fate.log_weight = parameters_[carried_ + 3];
    builder_.fate.calls = parameters_[carried_ + 4];
    if (skipped_ == 1)
      compiler_.define(std::span(block_.parameters).first(1), {narrowed(step, 0, step.high - 1)});
    compiler_.define(std::span(block_.parameters).subspan(skipped_), parameters_);
    const Forms yields = compiler_.compile(block_);
    const Fate fate = builder_.fate;
    const Forms& values = fate.alive.always(false) ? parameters_ : yields;
    const std::size_t first = fate.alive.always(false) ? 0 : skipped_;
    next_.clear();
    for (std::size_t i = 0; i < carried_; ++i) next_.push_back(narrowed(values[first + i], &facts_[i]));
    const Form following =
        step.is_constant()
            ? step
            : narrowed(builder_.apply(Builtin::Add, {narrowed(step, 0, step.high - 1), whole(1)}), 0,
                       step.high);
    next_.insert(next_.end(), {following, fate.alive, fate.cut_off, fate.log_weight, fate.calls});
    go_on_ =
        both(builder_, fate.alive, skipped_ == 1 ? as_condition(builder_, yields[0]) : Value::boolean(true));
    if (!count_.is_constant())
      go_on_ =
          both(builder_, go_on_, as_condition(builder_, builder_.apply(Builtin::Less, {following, count_})));
  }

  /// Whether any shape grew.
  bool widen() {
    bool has_grown = false;
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
      Form shape = unify(builder_, shapes_[i], next_[i]);
      if (i < carried_) shape = Stretcher{builder_, subject(i), round_}(shape, shapes_[i], &facts_[i]);
      if (i == carried_ + 3 && !shape.is_constant()) shape = real_shape(Rounding::Continuous);
      // One that is the same but for its lanes must keep those of the parameters.
      if (same_shape(shape, shapes_[i])) continue;
      has_grown = true;
      shapes_[i] = shape;
    }
    return has_grown;
  }

  /// Takes back guesses that proved far too wide. Whether there were any.
  bool shrink(const Forms& start) {
    bool has_shrunk = false;
    for (std::size_t i = 0; i < carried_; ++i) {
      const Form needed = unify(builder_, start[i], next_[i]);
      if (!needed.is(Layout::Exact) || !shapes_[i].is(Layout::Exact) ||
          needed.denominator != shapes_[i].denominator ||
          needed.high - Wide{needed.low} >= (shapes_[i].high - Wide{shapes_[i].low}) / 4) {
        continue;
      }
      shapes_[i] = needed;
      has_shrunk = true;
    }
    return has_shrunk;
  }

  /// Puts the next values in columns of their own, which become the parameters.
  void hand_over() {
    step_ = {Step::Role::Loop, 0.1F};
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
      builder_.subject = subject(i);
      list_registers(parameters_[i], step_.parameters);
      conform(builder_, next_[i], shapes_[i], step_.yields);
    }
    const std::vector<Register>& parameters = step_.parameters;
    std::vector<Register>& yields = step_.yields;
    yields.push_back(column_of(builder_, go_on_, Lane::I8));
    for (std::size_t i = 0; i < yields.size(); ++i) {
      if (i < parameters.size() ? yields[i] == parameters[i] : go_on_.always(true)) continue;
      const bool is_own = yields[i] >= first_computed_ && !builder_.plan.registers[yields[i]].constant &&
                          std::find(yields.begin(), yields.begin() + i, yields[i]) == yields.begin() + i;
      if (!is_own) yields[i] = builder_.copy(yields[i]);
    }
  }

  Forms emit(const Forms& start) {
    std::vector<Register> uses;
    Forms results;
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
      builder_.subject = subject(i);
      conform(builder_, start[i], shapes_[i], uses);
      results.push_back(instantiate(builder_, shapes_[i]));
      list_registers(results.back(), step_.results);
      if (results.back().is(Layout::Real) && next_[i].is(Layout::Real))
        results.back().rounding = next_[i].rounding;
    }
    for (const Register column : uses) step_.uses.push_back({column});
    const Form is_cut_off =
        builder_.may_cut_off() ? bool_form(builder_.add_register(Lane::I8)) : Value::boolean(false);
    step_.results.push_back(is_cut_off.is_constant() ? no_register : is_cut_off.column);
    step_.body = std::move(body_.steps);
    step_.first_inner = body_.first;
    const auto most = exact_shape(count_);
    const bool is_bounded =
        most && (count_.is_constant() || most->high <= 1 << 20 || instruction_.op == ir::Op::Forever);
    const std::uint64_t count = most && count_.is_constant() ? most->high : ~std::uint64_t{0};
    step_.run = [count, is_bounded](Machine& machine, const Step& step) {
      machine.run_loop(step, count, is_bounded);
    };
    builder_.emit(std::move(step_));
    const Form* effects = &results[carried_ + 1];
    builder_.fate = {both(builder_, effects[0], negation(builder_, is_cut_off)),
                     either(builder_, effects[1], is_cut_off), effects[2], effects[3]};
    return results;
  }

  Compiler& compiler_;
  Builder& builder_;
  const ir::Instruction& instruction_;
  const ir::Block& block_;
  /// A Loop's block has a step before its carried parameters, and a condition before its yields.
  std::size_t skipped_, carried_;
  /// None for no bound.
  Form count_;
  std::vector<ir::Facts> facts_;
  /// The carried variables, then the step, then the members of a Fate.
  Forms shapes_, parameters_, next_;
  Form go_on_;
  Fragment body_;
  Step step_;
  std::size_t procedures_ = builder_.plan.procedures.size();
  Register first_computed_ = 0;
  int round_ = 0;
};

void Compiler::unroll_loop(const ir::Instruction& instruction, const Form& count, Forms carried) {
  const ir::Block& block = instruction.blocks[0];
  Form goes_on = Value::boolean(true);
  for (std::int64_t step = 0; step < exact_shape(count)->high; ++step) {
    const Form runs =
        both(builder_, goes_on, as_condition(builder_, builder_.apply(Builtin::Less, {whole(step), count})));
    if (runs.always(false) || builder_.fate.alive.always(false)) break;
    const std::uint32_t side = builder_.add_sides();
    const auto fill = [&] {
      define(std::span(block.parameters).first(1), {whole(step)});
      define(std::span(block.parameters).subspan(1), carried);
      return compile(block);
    };
    Fate inner;
    const Forms yields = branch(runs, side, fill, inner);
    absorb(runs, inner, {.calls = builder_.fate.calls});
    if (inner.alive.always(false)) break;
    goes_on = both(builder_, runs, as_condition(builder_, yields[0]));
    for (std::size_t i = 0; i < carried.size(); ++i)
      carried[i] = select(builder_, runs, yields[i + 1], carried[i], side);
  }
  define(instruction.results, carried);
}

void Compiler::compile_loop(const ir::Instruction& instruction) {
  builder_.plan.has_loops = true;
  Forms start = forms(instruction.operands);
  Form count;
  if (instruction.op == ir::Op::Forever) {
    // A sum of three uniform draws is nearly uniform modulo any period, and exactly so for those up to 6.
    builder_.plan.has_forever = true;
    const Form horizon = builder_.renew(integer_shape(1, 1 << 27));
    builder_.emit(Step::Role::Harmless, 0.1F, {}, {horizon.column}, [](Machine& machine, const Step& step) {
      std::fill_n(machine.make<std::int32_t>(step.results[0]), machine.lanes(), machine.limits().horizon);
    });
    count = builder_.apply(Builtin::Multiply, {horizon, whole(2)});
    for (int i = 0; i < 3; ++i)
      count = builder_.apply(Builtin::Add, {count, draw_integer(builder_, whole(1), horizon).value()});
  } else {
    count = start[0];
    start.erase(start.begin());
    if (!count.is_constant() || !count.value.is(Kind::None)) {
      // No run gets near a count this large before it is cut off.
      const std::int64_t limit = count.is_constant() ? largest_exact : most_steps;
      if (!exact_shape(count))
        count = builder_.apply(Builtin::Greater,
                               {builder_.apply(Builtin::Lesser, {count, whole(limit)}), whole(0)});
      if (!exact_shape(count)) count = convert_by_lane(builder_, count, integer_shape(0, limit));
      count = narrowed(as_exact(builder_, count).value(), nullptr);
    }
  }
  // In a recursion most calls are small ones, which should not pay for the longest.
  if (instruction.op == ir::Op::Loop && recursions_ == 0 && is_worth_unrolling(instruction, count, start))
    return unroll_loop(instruction, count, start);
  const Form enters = exact_shape(count)
                          ? as_condition(builder_, builder_.apply(Builtin::Less, {whole(0), count}))
                          : Value::boolean(true);
  if (enters.always(false)) return define(instruction.results, start);
  const std::uint32_t side = builder_.add_sides();
  Fate inner;
  Forms results = branch(
      enters, side, [&] { return LoopCompiler(*this, instruction, count).run(start); }, inner);
  absorb(enters, inner, {.calls = builder_.fate.calls});
  for (std::size_t i = 0; i < start.size(); ++i)
    results[i] = select(builder_, enters, results[i], start[i], side);
  define(instruction.results, results);
}

}  // namespace surely::sample
