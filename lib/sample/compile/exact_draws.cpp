/// Discrete draws from as few random bits as will do. The rare lanes that those bits do not settle take more,
/// one lane at a time.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "sample/compile/collections.hpp"
#include "sample/compile/draws.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/shapes.hpp"
#include "sample/compile/tables.hpp"
#include "sample/density.hpp"
#include "sample/variates.hpp"

namespace surely::sample {
namespace {

constexpr std::size_t largest_alias_table = 32768;
/// Tails of a count are left out of its table beyond this log mass, which no run could notice.
constexpr double negligible_log_mass = -55;

template <class T>
const T* random_scratch(Machine& machine) {
  machine.kernels().random_words(machine.random().generators(), machine.scratch_words(),
                                 padded(machine.lanes()) * sizeof(T) / 8);
  return reinterpret_cast<const T*>(machine.scratch_words());
}

Register random_bytes(Builder& builder) {
  const Register bytes = builder.add_register(Lane::I8);
  builder.emit(Step::Role::Harmless, 0.015F, {}, {bytes}, [](Machine& machine, const Step& step) {
    machine.kernels().random_words(machine.random().generators(),
                                   machine.make<std::uint64_t>(step.results[0]), padded(machine.lanes()) / 8);
  });
  return bytes;
}

/// The uses are the bound and the threshold.
template <class Bits, class Out>
void run_bounded(Machine& machine, const Step& step, std::int32_t low) {
  const Bits* bits = random_scratch<Bits>(machine);
  Out* out = machine.make<Out>(step.results[0]);
  const Input bounds = machine.input(step.uses[0].column);
  const std::size_t doubtful = machine.kernels().bounded[std::bit_width(sizeof(Out)) - 1](
      out, bits, bounds, machine.input(step.uses[1].column), low, machine.lanes(),
      machine.scratch_positions());
  for (const Position lane : std::span(machine.scratch_positions(), doubtful)) {
    const std::uint64_t bound = *bounds.from<Bits>(lane);
    if (bounds.stride == 0 || static_cast<Bits>(bits[lane] * bound) < static_cast<Bits>(-bound) % bound) {
      out[lane] = static_cast<Out>(low + static_cast<std::int64_t>(machine.random().below(bound)));
    }
  }
}

/// From `low` up to `low + bound - 1`. The bound is an Exact.
Form draw_below(Builder& builder, const Form& bound, std::int64_t low) {
  const bool is_fixed = bound.low == bound.high;
  const std::int64_t most = std::max<std::int64_t>(bound.high, 1);
  Form result = integer_shape(low, low + most - 1);
  if (most == 1) return whole(low);
  if (is_fixed && most <= 128 && std::has_single_bit<std::uint64_t>(most)) {
    Form bits = integer_shape(0, most - 1);
    bits.column = builder.map(Operation::And, Lane::I8, Lane::I8,
                              {random_bytes(builder), builder.constant(Lane::I8, most - 1)});
    return builder.apply(Builtin::Add, {bits, whole(low)});
  }
  if (most > 1 << 27 || result.lane == Lane::I64) {
    result.lane = Lane::I64;
    result = builder.renew(result);
    builder.emit(Step::Role::Harmless, 1.2F, {column_of(builder, bound, Lane::I64)}, {result.column},
                 [low](Machine& machine, const Step& step) {
                   auto* out = machine.make<std::uint64_t>(step.results[0]);
                   const Input bounds = machine.input(step.uses[0].column);
                   for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
                     out[lane] = low + machine.random().below(
                                           std::max<std::int64_t>(*bounds.from<std::int64_t>(lane), 1));
                   }
                 });
    return result;
  }
  // With 16 bits, too many lanes would be redrawn.
  if ((is_fixed ? most > 32767 || 65536 % most > 512 : most > 512)) result.lane = Lane::I32;
  const Lane lane = std::max(result.lane, Lane::I16);
  const Register bounds = column_of(builder, bound, lane);
  const Register thresholds =
      is_fixed ? builder.constant(lane, (std::int64_t{1} << 8 * width(lane)) % most) : bounds;
  const auto run = result.lane == Lane::I8    ? run_bounded<std::uint16_t, std::int8_t>
                   : result.lane == Lane::I16 ? run_bounded<std::uint16_t, std::int16_t>
                                              : run_bounded<std::uint32_t, std::int32_t>;
  result = builder.renew(result);
  builder.emit(
      Step::Role::Harmless, 0.025F * static_cast<float>(width(lane)), {bounds, thresholds}, {result.column},
      [run, low](Machine& machine, const Step& step) { run(machine, step, static_cast<std::int32_t>(low)); });
  return result;
}

/// The first 16 binary digits of a probability.
double leading_digits(double probability) {
  return std::clamp(std::floor(probability * 65536), 0.0, 65535.0);
}

Register flip_thresholds(Builder& builder, const Form& probability) {
  std::vector<Value> thresholds = possible_values(probability);
  for (Value& threshold : thresholds)
    threshold = Value::integer(static_cast<std::int64_t>(leading_digits(threshold.to_double())) - 32768);
  if (!thresholds.empty()) return column_of(builder, coded(probability, std::move(thresholds)), Lane::I16);
  const Form scaled = real_map(builder, Operation::Floor,
                               {real_map(builder, Operation::Multiply, {probability, real(65536)})});
  const Form centred = real_map(builder, Operation::Subtract,
                                {real_map(builder, Operation::Min, {scaled, real(65535)}), real(32768)});
  return builder.map(Operation::ToI16, Lane::F64, Lane::I16, {centred.column});
}

struct MassRow {
  std::int64_t first = 0;
  std::vector<double> masses;
};

std::optional<MassRow> mass_row(Distribution distribution, std::span<const Value> arguments) {
  check_arguments(distribution, arguments);
  if (distribution == Distribution::Categorical) return MassRow{0, relative_weights(arguments[0])};
  const std::array numbers{arguments[0].to_double(), arguments.back().to_double()};
  if (!(numbers[0] < 1e6)) return std::nullopt;
  const auto log_mass = [&](std::int64_t k) {
    return log_density(distribution, numbers, static_cast<double>(k));
  };
  MassRow row{
      static_cast<std::int64_t>(numbers[0] * (distribution == Distribution::Binomial ? numbers[1] : 1))};
  while (log_mass(row.first - 1) > negligible_log_mass) --row.first;
  do {
    row.masses.push_back(std::exp(log_mass(row.first + std::ssize(row.masses))));
  } while (log_mass(row.first + std::ssize(row.masses)) > negligible_log_mass);
  return row;
}

/// For each cell of each row: its own outcome, the chance that it stands for that, and its other outcome.
struct AliasTable {
  std::vector<Value> chances, own, other;

  /// Vose's construction.
  void add_row(const MassRow& row, std::size_t cells) {
    std::vector<double> shares = row.masses;
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    shares.resize(cells);
    std::vector<std::size_t> light, heavy;
    std::vector<std::size_t> aliases(cells, std::max_element(shares.begin(), shares.end()) - shares.begin());
    for (std::size_t i = 0; i < cells; ++i) {
      shares[i] *= static_cast<double>(cells) / total;
      (shares[i] < 1 ? light : heavy).push_back(i);
    }
    while (!light.empty() && !heavy.empty()) {
      const std::size_t donor = aliases[light.back()] = heavy.back();
      shares[donor] -= 1 - shares[light.back()];
      light.pop_back();
      if (shares[donor] >= 1) continue;
      light.push_back(donor);
      heavy.pop_back();
    }
    for (std::size_t i = 0; i < cells; ++i) {
      chances.push_back(Value::real(std::clamp(shares[i], 0.0, 1.0)));
      own.push_back(
          Value::integer(row.first + static_cast<std::int64_t>(std::min(i, row.masses.size() - 1))));
      other.push_back(Value::integer(row.first + static_cast<std::int64_t>(aliases[i])));
    }
  }
};

}  // namespace

Form draw_flip(Builder& builder, const Form& probability) {
  if (probability.is_constant()) {
    const double scaled = probability.value.to_double() * 256;
    if (scaled <= 0 || scaled >= 256) return Value::boolean(scaled > 0);
    if (scaled == std::floor(scaled)) {
      const Register threshold = builder.constant(Lane::I8, static_cast<std::int64_t>(scaled) - 128);
      return bool_form(builder.map(Operation::Less, Lane::I8, Lane::I8, {random_bytes(builder), threshold}));
    }
  }
  std::vector<Register> uses{flip_thresholds(builder, probability)};
  list_registers(probability, uses);
  const Register result = builder.add_register(Lane::I8);
  std::vector<double> chances;
  for (const Value& chance : possible_values(probability)) chances.push_back(chance.to_double());
  builder.emit(Step::Role::Harmless, 0.05F, uses, {result},
               [probability, chances](Machine& machine, const Step& step) {
                 auto* out = machine.make<std::int8_t>(step.results[0]);
                 const std::size_t ties = machine.kernels().flips(
                     out, random_scratch<std::int16_t>(machine), machine.input(step.uses[0].column),
                     machine.lanes(), machine.scratch_positions());
                 for (const Position lane : std::span(machine.scratch_positions(), ties)) {
                   const double chance =
                       chances.size() == 1 ? chances[0] : machine.read(probability, lane).to_double();
                   out[lane] = machine.random().flip(chance * 65536 - leading_digits(chance)) ? 1 : 0;
                 }
               });
  return bool_form(result);
}

std::optional<Form> draw_integer(Builder& builder, const Form& low, const Form& high) {
  const Form span = builder.apply(Builtin::Subtract, {high, low}, cannot_fail);
  const auto bound = as_exact(builder, builder.apply(Builtin::Add, {span, whole(1)}, cannot_fail));
  if (!bound) return std::nullopt;
  if (low.is_constant()) return draw_below(builder, *bound, low.value.small());
  return builder.apply(Builtin::Add, {low, draw_below(builder, *bound, 0)}, cannot_fail);
}

std::optional<Form> draw_from_table(Builder& builder, Distribution distribution, const Forms& arguments,
                                    Hint hint) {
  const auto cases = Cases::of(builder, arguments, 512);
  if (!cases) return std::nullopt;
  std::vector<MassRow> rows;
  std::vector<Value> failures;
  std::size_t cells = 1;
  for (std::size_t which = 0; which < cases->size(); ++which) {
    try {
      const auto row = mass_row(distribution, cases->values(which));
      if (!row) return std::nullopt;
      rows.push_back(*row);
      failures.push_back(Value::boolean(false));
    } catch (const ModelError&) {
      rows.push_back({0, {1}});
      failures.push_back(Value::boolean(true));
    }
    cells = std::max(cells, rows.back().masses.size());
    if (cases->size() > 1 && cells * cases->size() > largest_alias_table) return std::nullopt;
  }
  if (cells <= 16) cells = std::bit_ceil(cells);
  if (builder.table_budget < 0 && cells * rows.size() > 256) return std::nullopt;
  builder.table_budget -= static_cast<std::int64_t>(cells * rows.size());
  AliasTable table;
  for (const MassRow& row : rows) table.add_row(row, cells);

  const Form index = cases->index(builder), size = whole(static_cast<std::int64_t>(cells));
  if (hint.may_fail) {
    builder.check(coded(index, failures), arguments,
                  [distribution](std::span<Value> values) { check_arguments(distribution, values); });
  }
  const Form row = builder.apply(Builtin::Subtract, {narrowed(index, nullptr), whole(index.low)});
  const Form place = draw_below(builder, exact_shape(size).value(), 0);
  const Form cell =
      as_exact(builder, builder.apply(Builtin::Add, {builder.apply(Builtin::Multiply, {row, size}), place}))
          .value();
  const Form keeps = draw_flip(builder, coded(cell, std::move(table.chances)));
  return select(builder, keeps, coded(cell, std::move(table.own)), coded(cell, std::move(table.other)));
}

Form Deck::card(Builder& builder, std::int64_t place) {
  Form card = integer_shape(0, size_ - 1);
  if (!cards_.contains(place)) {
    const Form digit =
        draw_below(builder, integer_shape(size_ - std::ssize(digits_), size_ - std::ssize(digits_)), 0);
    digits_.push_back(column_of(builder, digit, card.lane));
    cards_[place] =
        digits_.size() == 1 ? digits_[0] : builder.map(Operation::Deal, card.lane, card.lane, digits_);
  }
  card.column = cards_[place];
  return narrowed(card, nullptr);
}

Form Deck::all_cards(Builder& builder) {
  Members cards;
  for (std::int64_t place = 0; place < count_; ++place) cards.push_back({card(builder, place)});
  return collection(Kind::List, std::move(cards));
}

}  // namespace surely::sample
