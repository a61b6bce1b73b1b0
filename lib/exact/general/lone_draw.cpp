#include "exact/general/lone_draw.hpp"

namespace surely::exact::general {
namespace {

/// Longer fractions may be better rounded, which the machine decides.
constexpr std::size_t longest_lone_bits = 4096;

/// Empty unless it is a constant list.
std::span<const Value> listed(const ir::Program& program, ir::Id id) {
  const Value* const list = program.constant(id);
  return list != nullptr && list->is(Kind::List) ? list->items() : std::span<const Value>();
}

}  // namespace

std::optional<Ending> ending_of_lone_draw(const ir::Program& program, Budget& budget) {
  const std::vector<ir::Instruction>& code = program.body.instructions;
  if (code.empty() || !code[0].is(Distribution::Categorical)) return {};
  const std::span<const Value> weights = listed(program, code[0].operands[0]);
  const auto reads_column = [&](const ir::Instruction& item) {
    return item.is(Builtin::Item) && item.operands[1] == code[0].results[0] &&
           listed(program, item.operands[0]).size() == weights.size();
  };
  if (weights.empty() || !std::all_of(code.begin() + 1, code.end(), reads_column)) return {};
  std::vector<std::span<const Value>> columns;
  for (const ir::Id output : program.body.yields) {
    const auto item = std::find_if(code.begin() + 1, code.end(),
                                   [&](const ir::Instruction& each) { return each.results[0] == output; });
    if (item == code.end()) return {};
    columns.push_back(listed(program, item->operands[0]));
  }
  Ending ending{.denominator = 0};
  ending.rows.reserve(weights.size());
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (!weights[row].is(Kind::Int)) return {};
    Integer weight = weights[row].to_integer();
    if (weight.sign() <= 0 || weight.bits() > longest_lone_bits) return {};
    ending.denominator += weight;
    Ending::Row& added = ending.rows.emplace_back(Ending::Row{.weight = std::move(weight)});
    for (const std::span<const Value> column : columns) added.outputs.push_back(column[row]);
  }
  budget.spend(work_to_summarise(ending.rows.size(), ending.denominator));
  return ending;
}

}  // namespace surely::exact::general
