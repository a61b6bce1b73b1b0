/// The builtins that read the elements of a list or tuple.

#include <numeric>

#include "exact/continuous/walk/exchange.hpp"
#include "exact/continuous/walk/operations.hpp"

namespace surely::exact::continuous {
namespace {

using Items = std::span<const Value>;

/// A stable insertion sort, which asks each question the same way on every run.
std::vector<Value> sorted_by(Case& now, Items items, Items keys, bool reverse) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto goes_before = [&](std::size_t a, std::size_t b) {
      return compare(now, keys[a], keys[b]) == (reverse ? 1 : -1);
    };
    order.insert(std::upper_bound(order.begin(), order.end(), i, goes_before), i);
  }
  std::vector<Value> result;
  for (const std::size_t i : order) result.push_back(items[i]);
  return result;
}

std::vector<Value> sorted(Case& now, Items items, bool reverse, const std::vector<bool>& survives) {
  if (!order_exchangeable(now.row, items, survives)) return sorted_by(now, items, items, reverse);
  return reverse ? std::vector(items.rbegin(), items.rend()) : std::vector(items.begin(), items.end());
}

Value extreme(Case& now, Items items, int side, const std::vector<bool>& survives) {
  if (order_exchangeable(now.row, items, survives)) return side > 0 ? items.back() : items.front();
  const Value* best = items.data();
  for (const Value& item : items.subspan(1)) {
    if (compare(now, item, *best) == side) best = &item;
  }
  return *best;
}

std::optional<Expression> summarise(Case& now, Builtin builtin, Items items,
                                    const std::vector<bool>& survives) {
  if (!std::all_of(items.begin(), items.end(), is_expression)) return std::nullopt;
  std::vector<Expression> numbers;
  std::transform(items.begin(), items.end(), std::back_inserter(numbers), to_expression);
  const auto size = static_cast<std::int64_t>(items.size());
  switch (builtin) {
    case Builtin::Sum: return sum_of(numbers);
    case Builtin::Prod:
      return std::accumulate(numbers.begin(), numbers.end(), Expression(1), std::multiplies());
    case Builtin::Mean: return sum_of(numbers) / size;
    case Builtin::Median: {
      const std::vector<Value> in_order = sorted(now, items, false, survives);
      return (to_expression(in_order[size / 2]) + to_expression(in_order[(size - 1) / 2])) / 2;
    }
    case Builtin::Variance: {
      if (size < 2) return std::nullopt;
      const Expression mean = sum_of(numbers) / size;
      for (Expression& number : numbers) number = power(number - mean, 2);
      return sum_of(numbers) / (size - 1);
    }
    default: return std::nullopt;
  }
}

std::optional<Value> search(Case& now, Builtin builtin, const Value& sequence, const Value& wanted) {
  const Items items = sequence.items();
  const auto matches = [&](const Value& item) { return are_equal(now, item, wanted); };
  if (builtin == Builtin::Count) return Value::integer(std::count_if(items.begin(), items.end(), matches));
  const auto found = std::find_if(items.begin(), items.end(), matches);
  if (builtin == Builtin::Contains) return Value::boolean(found != items.end());
  if (found == items.end()) return std::nullopt;
  const Value place = Value::integer(found - items.begin());
  return builtin == Builtin::Index ? place : apply(Builtin::Pop, {sequence, place});
}

}  // namespace

std::optional<Value> operate_on_sequences(Case& now, Builtin builtin, std::span<const Value> operands,
                                          const std::vector<bool>& survives) {
  if (builtin == Builtin::SortedBy && !operands[0].is(Kind::Handle)) {
    const Value items = apply(Builtin::ToList, {operands[0]});
    return Value::list(sorted_by(now, items.items(), operands[1].items(), truth(operands[2])));
  }
  if (!operands[0].is(Kind::List) && !operands[0].is(Kind::Tuple)) return std::nullopt;
  const Items items = operands[0].items();
  switch (builtin) {
    case Builtin::Sorted: return Value::list(sorted(now, items, truth(operands[1]), survives));
    case Builtin::Min: return extreme(now, items, -1, survives);
    case Builtin::Max: return extreme(now, items, 1, survives);
    case Builtin::Contains:
    case Builtin::Count:
    case Builtin::Index:
    case Builtin::Remove: return search(now, builtin, operands[0], operands[1]);
    default: break;
  }
  const auto number = operands.size() == 1 ? summarise(now, builtin, items, survives) : std::nullopt;
  if (!number) return std::nullopt;
  return to_value(*number);
}

}  // namespace surely::exact::continuous
