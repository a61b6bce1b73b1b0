/// Sorting where the cells alone do not give the order: lists of tuples or of strings, and sorts by a key.
/// One step lists each trial's places in order, and the items are then gathered from those.

#include "sample/compile/arrays.hpp"
#include "sample/compile/arrays/scanner.hpp"
#include "sample/compile/by_lane.hpp"

namespace surely::sample {
namespace {

/// A field of the keys, as a double that compares as it does.
struct SortField {
  Register slices = 0;
  bool is_real = false;
  /// Where it lies in a cell.
  int shift = 0;
  Cell mask = -1;
  /// For strings: the rank of each code, from `first_code` up.
  Cell first_code = 0;
  std::vector<Cell> ranks;

  double number_in(Cell cell) const {
    cell = cell >> shift & mask;
    if (ranks.empty()) return cell;
    return ranks[std::min<std::size_t>(static_cast<std::uint32_t>(cell) - first_code, ranks.size() - 1)];
  }
};

/// False if the cells hold codes of other things than strings.
bool rank_codes(SortField& field, const Form& element) {
  if (!element.is(Layout::Coded)) return true;
  const auto words = element.value.items();
  if (!std::ranges::all_of(words, [](const Value& word) { return word.is(Kind::Str); })) return false;
  const auto is_less = [](const Value& a, const Value& b) { return order(a, b) < 0; };
  std::vector<Value> sorted(words.begin(), words.end());
  std::sort(sorted.begin(), sorted.end(), is_less);
  field.first_code += static_cast<Cell>(element.low);
  for (const Value& word : words)
    field.ranks.push_back(
        static_cast<Cell>(std::ranges::lower_bound(sorted, word, is_less) - sorted.begin()));
  return true;
}

/// The most significant comes first.
std::optional<std::vector<SortField>> sort_fields(const Forms& arrays) {
  std::vector<SortField> fields;
  for (const Form& array : arrays) {
    const Form& element = *array.element;
    if (!element.members) {
      fields.push_back({array.column, element.is(Layout::Real)});
      if (!rank_codes(fields.back(), element)) return std::nullopt;
      continue;
    }
    const int bits = field_bits(element.members->size());
    int shift = bits * static_cast<int>(element.members->size());
    for (const Member& part : *element.members) {
      fields.push_back({array.column, false, shift -= bits, (1 << bits) - 1, 1 << (bits - 1)});
      if (!rank_codes(fields.back(), part.item)) return std::nullopt;
    }
  }
  return fields;
}

/// A stable sort of the places of one trial at a time.
class PlaceSorter {
 public:
  PlaceSorter(Machine& machine, const std::vector<SortField>& fields, bool is_reversed)
      : machine_(machine), fields_(fields), sign_(is_reversed ? -1 : 1) {}

  Slice sort(std::size_t lane) {
    lane_ = lane;
    // In a trial that has been dropped the fields may differ in length.
    size_ = size_mask;
    for (const SortField& field : fields_) size_ = std::min(size_, size_of(slice_of(field)));
    const Slice list = machine_.arena<Cell>().allocate(size_);
    const std::span places(machine_.arena<Cell>().write(list), size_);
    if (keys_.size() < size_ * fields_.size()) keys_.resize(size_ * fields_.size());
    load(0);
    if (size_ > most_counted || !place_by_counting(places)) place_by_comparing(places);
    machine_.spend(10 * static_cast<double>(size_));
    return list + size_;
  }

 private:
  static constexpr std::size_t most_counted = 32;

  Slice slice_of(const SortField& field) const { return *machine_.input(field.slices).from<Slice>(lane_); }

  void load(std::size_t which) {
    const SortField& field = fields_[which];
    double* keys = keys_.data() + which * size_;
    if (field.is_real) {
      // A trial that has been dropped may hold NaNs, which have no order.
      for (const double x : machine_.arena<double>().view(slice_of(field)).first(size_))
        *keys++ = std::isnan(x) ? 0 : sign_ * x;
    } else {
      for (const Cell cell : machine_.arena<Cell>().view(slice_of(field)).first(size_))
        *keys++ = sign_ * field.number_in(cell);
    }
  }

  /// Goes by the first field, with no branch on its values. False if ties leave it to the others.
  bool place_by_counting(std::span<Cell> places) const {
    std::array<Cell, most_counted> ranks{};
    bool has_ties = false;
    for (std::size_t i = 1; i < size_; ++i) {
      Cell rank = 0;
      for (std::size_t j = 0; j < i; ++j) {
        const Cell overtakes = keys_[i] < keys_[j] ? 1 : 0;
        has_ties |= keys_[i] == keys_[j];
        ranks[j] += overtakes;
        rank += 1 - overtakes;
      }
      ranks[i] = rank;
    }
    for (std::size_t i = 0; i < size_; ++i) places[ranks[i]] = static_cast<Cell>(i);
    return !has_ties || fields_.size() == 1;
  }

  void place_by_comparing(std::span<Cell> places) {
    for (std::size_t which = 1; which < fields_.size(); ++which) load(which);
    std::iota(places.begin(), places.end(), 0);
    std::sort(places.begin(), places.end(), [&](Cell a, Cell b) {
      for (std::size_t first = 0; first < size_ * fields_.size(); first += size_) {
        if (keys_[first + a] != keys_[first + b]) return keys_[first + a] < keys_[first + b];
      }
      return a < b;
    });
  }

  Machine& machine_;
  const std::vector<SortField>& fields_;
  double sign_;
  std::size_t lane_ = 0, size_ = 0;
  /// A field after another.
  std::vector<double> keys_;
};

/// A list, a set or a string as an Array, or a list of tuples as a Parallel form.
std::optional<Form> as_rows(Builder& builder, const Form& form) {
  const bool is_list = as_collection(form).value_or(form).kind == Kind::List;
  auto rows = is_list ? as_parallel(builder, form) : std::nullopt;
  if (!rows) rows = as_array(builder, form);
  if (rows) rows->kind = Kind::List;
  return rows;
}

Forms arrays_of(const Form& rows) {
  return rows.is(Layout::Array) ? Forms{rows} : parallel_lists(rows).value();
}

std::optional<Form> sorted_by_keys(Builder& builder, const Form& items, const Form& keys, bool is_reversed) {
  const auto fields = sort_fields(arrays_of(keys));
  if (!fields) return std::nullopt;
  std::vector<Register> uses;
  list_registers(keys, uses);
  const Form places = builder.renew(array_shape(Kind::List, integer_shape(0, size_mask)));
  builder.emit(Step::Role::Careful, 12, uses, {places.column},
               [fields = *fields, is_reversed](Machine& machine, const Step& step) {
                 auto* out = machine.make<Slice>(step.results[0]);
                 PlaceSorter sorter(machine, fields, is_reversed);
                 for (std::size_t lane = 0; lane < machine.lanes(); ++lane) out[lane] = sorter.sort(lane);
               });
  return gather_array(builder, items, places, cannot_fail);
}

}  // namespace

std::optional<Form> ordering_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  const bool sorts = builtin == Builtin::Sorted || builtin == Builtin::SortedBy;
  const bool wants_one = builtin == Builtin::Min || builtin == Builtin::Max;
  const bool lists_set = builtin == Builtin::ToList && operands[0].kind == Kind::Set;
  if (!(sorts ? operands.back().is_constant() : wants_one || lists_set)) return std::nullopt;
  const auto items = as_rows(builder, operands[0]);
  const auto keys = builtin == Builtin::SortedBy ? as_rows(builder, operands[1]) : items;
  if (!items || !keys) return std::nullopt;
  const auto sorted =
      sorted_by_keys(builder, *items, *keys, sorts ? truth(operands.back().value) : builtin == Builtin::Max);
  if (!sorted || !wants_one) return sorted;
  if (hint.may_fail)
    check_applies(builder, negation(builder, builder.apply(Builtin::Truth, {*items})), builtin, operands);
  return builder.apply(Builtin::Item, {*sorted, whole(0)}, {hint.facts, false});
}

}  // namespace surely::sample
