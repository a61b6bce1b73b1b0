#include "sample/compile/tables.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "sample/compile/by_lane.hpp"
#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "value/cost.hpp"

namespace surely::sample {
namespace {

/// Tables this small are made even after the budget is spent.
constexpr std::size_t trivial_table = 64;
constexpr std::size_t longest_entry = 100'000;

std::uint64_t extent(const Form& form) { return static_cast<std::uint64_t>(form.high) - form.low + 1; }

Form clamped(Builder& builder, Form index) {
  const Lane lane = index.lane;
  index.column = builder.map(Operation::Max, lane, lane, {index.column, builder.constant(lane, index.low)});
  index.column = builder.map(Operation::Min, lane, lane, {index.column, builder.constant(lane, index.high)});
  return index;
}

struct StoredTable {
  std::vector<std::uint64_t> words;
  alignas(16) std::array<std::uint8_t, 256> planes{};
  Table table;
};

}  // namespace

Form index_column(const Form& form) {
  Form index = integer_shape(form.low, form.high);
  index.lane = form.lane;
  index.column = form.column;
  return index;
}

bool Cases::add_axes(const Form& form) {
  if (form.is_constant()) return true;
  if (form.is(Layout::Collection)) {
    has_gaps_ = has_gaps_ || !is_dense(*form.members);
    return std::all_of(form.members->begin(), form.members->end(), [&](const Member& member) {
      return add_axes(member.item) && add_axes(member.present) && add_axes(member.mapped);
    });
  }
  if ((!form.is(Layout::Exact) && !form.is(Layout::Coded)) || extent(form) > 1U << 24) return false;
  for (Form& axis : axes_) {
    if (axis.column != form.column) continue;
    // An absent member may be outside its bounds, so these are joined and not intersected.
    axis.low = std::min(axis.low, form.low);
    axis.high = std::max(axis.high, form.high);
    return true;
  }
  axes_.push_back(index_column(form));
  return axes_.size() <= 16;
}

std::optional<Cases> Cases::of(Builder& builder, Forms forms, std::size_t limit) {
  Cases cases;
  const auto find_axes = [&] {
    cases.axes_.clear();
    return std::all_of(forms.begin(), forms.end(), [&](const Form& form) { return cases.add_axes(form); });
  };
  if (!find_axes()) return std::nullopt;
  if (cases.axes_.size() > 1) {
    for (Form& form : forms) form = without_repeats(builder, form);
    find_axes();
  }
  limit = std::min<std::size_t>(limit, std::max<std::int64_t>(builder.table_budget, trivial_table));
  for (const Form& axis : cases.axes_) {
    if (extent(axis) > limit / cases.size_) return std::nullopt;
    cases.size_ *= extent(axis);
  }
  cases.forms_ = std::move(forms);
  return cases;
}

std::vector<Value> Cases::values(std::size_t which) const {
  const std::function<Value(const Form&)> leaf = [this, which](const Form& form) {
    std::size_t rest = which;
    auto axis = axes_.begin();
    for (; axis->column != form.column; ++axis) rest /= extent(*axis);
    return decode(form, axis->low + static_cast<std::int64_t>(rest % extent(*axis)));
  };
  std::vector<Value> values;
  values.reserve(forms_.size());
  for (const Form& form : forms_) values.push_back(assemble(form, leaf));
  return values;
}

Form Cases::index(Builder& builder) const {
  if (axes_.empty()) return integer_shape(0, 0);
  if (axes_.size() == 1) return axes_[0];
  Form index = whole(0);
  for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
    const Form digit =
        builder.apply(Builtin::Subtract, {has_gaps_ ? clamped(builder, *axis) : *axis, whole(axis->low)});
    const Form scaled =
        builder.apply(Builtin::Multiply, {index, whole(static_cast<std::int64_t>(extent(*axis)))});
    index = builder.apply(Builtin::Add, {scaled, digit});
  }
  return as_exact(builder, index).value();
}

std::optional<Form> tabulate(Builder& builder, const Cases& cases, const Forms& operands,
                             const std::function<Value(std::span<Value>)>& compute, Hint hint) {
  std::vector<Value> entries(cases.size()), failures(cases.size(), Value::boolean(true));
  std::optional<Value> stand_in;
  for (std::size_t which = 0; which < cases.size(); ++which) {
    std::vector<Value> values = cases.values(which);
    try {
      stand_in = entries[which] = compute(values);
      failures[which] = Value::boolean(false);
      // A long number may have been as slow to make as a power.
      builder.table_budget -= 1 + static_cast<std::int64_t>(handling_cost(entries[which]) / 64) +
                              static_cast<std::int64_t>(surcharge(Builtin::Power, entries[which]) / 200);
    } catch (const LimitError&) {
      hint.may_fail = true;  // The facts know of mistakes, but not of limits.
      builder.table_budget -= 30;
    } catch (const ModelError&) {
      builder.table_budget -= 30;
    }
    if (entries[which].items().size() > longest_entry && cases.size() > trivial_table) return std::nullopt;
    if (builder.table_budget < 0 && cases.size() > trivial_table) return std::nullopt;
  }
  for (std::size_t which = 0; which < cases.size(); ++which) {
    if (truth(failures[which])) entries[which] = stand_in.value_or(Value());
  }
  const Form index = cases.index(builder);
  if (hint.may_fail || !stand_in) {
    builder.check(coded(index, std::move(failures)), operands,
                  [compute](std::span<Value> values) { compute(values); });
  }
  if (!stand_in) builder.fate.alive = Value::boolean(false);
  return coded(index, std::move(entries));
}

Form coded(const Form& index, std::vector<Value> entries) {
  if (std::adjacent_find(entries.begin(), entries.end(), std::not_equal_to()) == entries.end())
    return entries[0];
  Form form = index_column(index);
  form.high = form.low + static_cast<std::int64_t>(entries.size()) - 1;
  bool is_identity = entries[0].is_small();
  for (std::size_t i = 0; is_identity && i < entries.size(); ++i) {
    is_identity = entries[i].is_small() && entries[i].kind() == entries[0].kind() &&
                  entries[i].small() == form.low + static_cast<std::int64_t>(i);
  }
  if (is_identity) {
    form.kind = entries[0].kind();
    return form;
  }
  form.layout = Layout::Coded;
  form.value = Value::tuple(std::move(entries));
  return form;
}

Register look_up(Builder& builder, const Form& index, const std::vector<std::int64_t>& entries, Lane lane) {
  const Form place = index_column(index);
  if (entries.size() == 2 && place.low == 0) {
    return builder.map(Operation::Select, lane, lane,
                       {column_of(builder, place, Lane::I8), builder.constant(lane, entries[1]),
                        builder.constant(lane, entries[0])});
  }
  const auto is_gap = [](std::int64_t a, std::int64_t b) { return Wide{b} - a != 1; };
  if (lane != Lane::F64 && std::adjacent_find(entries.begin(), entries.end(), is_gap) == entries.end()) {
    const auto shift = static_cast<std::int64_t>(static_cast<std::uint64_t>(entries[0]) - place.low);
    if (shift == 0) return column_of(builder, place, lane);
    return builder.map(Operation::Add, lane, lane,
                       {column_of(builder, place, lane), builder.constant(lane, shift)});
  }

  const auto stored = std::make_shared<StoredTable>();
  stored->words.resize(entries.size() * width(lane) / 8 + 1);
  const bool has_planes = entries.size() <= 128 && width(lane) <= 2;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    std::memcpy(reinterpret_cast<char*>(stored->words.data()) + i * width(lane), &entries[i], width(lane));
    if (!has_planes) continue;
    stored->planes[i] = entries[i];
    stored->planes[128 + i] = entries[i] >> 8;
  }
  stored->table = {stored->words.data(), place.low, entries.size(),
                   has_planes ? stored->planes.data() : nullptr};
  // Only the index's low bits matter.
  const Lane index_lane = has_planes                                           ? Lane::I8
                          : entries.size() <= 256 && place.lane == Lane::I8    ? Lane::I8
                          : entries.size() <= 65536 && place.lane <= Lane::I16 ? Lane::I16
                                                                               : Lane::I32;
  const Register indices = column_of(builder, place, index_lane), result = builder.add_register(lane);
  const std::size_t row = static_cast<std::size_t>(index_lane), column = std::bit_width(width(lane)) - 1;
  builder.emit(Step::Role::Harmless, has_planes ? 0.04F : 0.25F, {indices}, {result},
               [stored, row, column](Machine& machine, const Step& step) {
                 machine.kernels().lookups[row][column](machine.make(step.results[0]),
                                                        machine.data<void>(step.uses[0].column),
                                                        stored->table, machine.lanes());
               });
  return result;
}

std::vector<Value> possible_values(const Form& form, std::size_t limit) {
  if (form.is_constant()) return {form.value};
  std::vector<Value> values;
  if ((!form.is(Layout::Exact) && !form.is(Layout::Coded)) || extent(form) > limit) return values;
  for (std::int64_t number = form.low; number <= form.high; ++number) values.push_back(decode(form, number));
  return values;
}

Form codes_among(const Form& form, std::span<const Value> entries, std::int64_t first) {
  std::unordered_map<Value, std::int64_t, ValueHash> places;
  for (std::size_t i = 0; i < entries.size(); ++i) places.try_emplace(entries[i], i);
  std::vector<Value> codes = possible_values(form, ~std::size_t{0});
  for (Value& code : codes) code = Value::integer(first + places[code]);
  return coded(form, std::move(codes));
}

Form without_repeats(Builder& builder, const Form& form) {
  if (!form.is(Layout::Coded)) return form;
  std::vector<Value> entries = distinct(possible_values(form, form.value.items().size()));
  if (entries.size() * 2 > form.value.items().size()) return form;
  const Form codes = as_exact(builder, codes_among(form, entries)).value();
  return coded(codes, std::move(entries));
}

std::vector<Value> distinct(const std::vector<Value>& values) {
  std::unordered_set<Value, ValueHash> seen;
  std::vector<Value> kept;
  for (const Value& value : values) {
    if (seen.insert(value).second) kept.push_back(value);
  }
  return kept;
}

}  // namespace surely::sample
