#include "exact/reduce/part.hpp"

#include <map>
#include <queue>

#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

/// Writes code out with its variables numbered in order of appearance. All places in a deck are alike, so
/// those are numbered in that way too, unless `keeps_places`.
struct Fingerprinter {
  const ir::Program& program;
  bool keeps_places;
  std::u32string text;
  FlatMap<ir::Id, char32_t> numbers;
  FlatMap<ir::Id, std::int64_t> deck_sizes;
  std::map<std::pair<ir::Id, ir::Id>, char32_t> cards;
  bool reads_whole_deck = false;

  void write(std::span<const ir::Id> ids) {
    text += static_cast<char32_t>(ids.size());
    for (const ir::Id id : ids) {
      reads_whole_deck = reads_whole_deck || deck_sizes.find(id) != nullptr;
      const bool is_constant = program.constant(id) != nullptr;
      text.push_back(is_constant ? 2 * index(id) : 2 * numbers.try_add(id, numbers.size()).first + 1);
    }
  }

  bool is_card(const ir::Instruction& instruction) const {
    const std::int64_t* size =
        instruction.is(Builtin::Item) ? deck_sizes.find(instruction.operands[0]) : nullptr;
    if (size == nullptr) return false;
    const Value* place = program.constant(instruction.operands[1]);
    return place != nullptr && place->is(Kind::Int) && place->is_small() && place->small() >= 0 &&
           place->small() < *size;
  }

  void write(const ir::Instruction& instruction) {
    text += {static_cast<char32_t>(instruction.op), static_cast<char32_t>(instruction.builtin),
             static_cast<char32_t>(instruction.distribution), instruction.function};
    const ir::Ids& operands = instruction.operands;
    if (is_card(instruction)) {
      text += {UINT32_MAX, numbers[operands[0]],
               cards.try_emplace({operands[0], operands[1]}, cards.size()).first->second};
    } else {
      write(operands);
    }
    for (const ir::Block& block : instruction.blocks) {
      write(block.parameters);
      text += static_cast<char32_t>(block.instructions.size());
      for (const ir::Instruction& inner : block.instructions) write(inner);
      write(block.yields);
    }
    write(instruction.results);
    if (keeps_places || !instruction.is(Distribution::Permutation)) return;
    const Value* size = program.constant(operands[1]);
    if (size != nullptr && size->is_small()) deck_sizes[instruction.results[0]] = size->small();
  }
};

}  // namespace

Outline::Outline(const ir::Program& program, const ir::Block& block) : block_(block), first_input_{0} {
  const auto count_readers = [&](auto& ids, std::size_t first) {
    std::sort(ids.begin() + first, ids.end());
    ids.erase(std::unique(ids.begin() + first, ids.end()), ids.end());
    for (std::size_t i = first; i < ids.size(); ++i) {
      if (Result* const read = results_.find(ids[i])) ++read->readers;
    }
  };
  for (std::uint32_t place = 0; place < size(); ++place) {
    const ir::Instruction& instruction = block.instructions[place];
    const auto add_variables = [&](const ir::Ids& ids) {
      std::copy_if(ids.begin(), ids.end(), std::back_inserter(inputs_),
                   [&](ir::Id id) { return program.constant(id) == nullptr; });
    };
    if (instruction.blocks.empty()) {
      add_variables(instruction.operands);
    } else {
      add_variables(ir::free_variables(program, instruction));
    }
    count_readers(inputs_, first_input_.back());
    first_input_.push_back(inputs_.size());
    for (const ir::Id input : inputs(place)) {
      if (Result* const read = results_.find(input)) read->last_reader = place;
    }
    for (const ir::Id result : instruction.results) results_[result] = {place};
  }
  ir::Ids yields = block.yields;
  count_readers(yields, 0);
}

std::span<const ir::Id> Outline::inputs(std::uint32_t place) const {
  return {inputs_.data() + first_input_[place], inputs_.data() + first_input_[place + 1]};
}

std::optional<std::uint32_t> Outline::definition(ir::Id id) const {
  const Result* const result = results_.find(id);
  return result == nullptr ? std::nullopt : std::optional(result->place);
}

std::uint32_t Outline::readers(ir::Id id) const { return results_.find(id)->readers; }

std::uint32_t Outline::last_reader(std::uint32_t place) const {
  std::uint32_t last = place;
  for (const ir::Id result : (*this)[place].results)
    last = std::max(last, results_.find(result)->last_reader);
  return last;
}

Places Outline::ancestors(Places places) const {
  std::priority_queue<std::uint32_t> pending({}, std::move(places));
  Places found;
  while (!pending.empty()) {
    const std::uint32_t place = pending.top();
    pending.pop();
    if (!found.empty() && found.back() == place) continue;
    found.push_back(place);
    for (const ir::Id input : inputs(place)) {
      if (const auto source = definition(input)) pending.push(*source);
    }
  }
  std::reverse(found.begin(), found.end());
  return found;
}

std::optional<Places> Outline::private_ancestors(ir::Id id) const {
  const auto last = definition(id);
  if (!last) return {};
  // For each instruction, how many readings of its results have been seen.
  std::map<std::uint32_t, std::uint32_t, std::greater<>> pending{{*last, readers(id)}};
  Places found;
  for (; !pending.empty(); pending.erase(pending.begin())) {
    const auto [place, seen] = *pending.begin();
    std::uint32_t readings = 0;
    for (const ir::Id result : (*this)[place].results) readings += readers(result);
    if (readings != seen) return {};
    found.push_back(place);
    for (const ir::Id input : inputs(place)) {
      const auto source = definition(input);
      if (!source) return {};
      ++pending[*source];
    }
  }
  std::reverse(found.begin(), found.end());
  return found;
}

Part Outline::part(const Places& places, ir::Ids outputs) const {
  Part part{.outputs = std::move(outputs)};
  for (const std::uint32_t place : places) part.instructions.push_back(&(*this)[place]);
  return part;
}

Part Outline::part(const Places& places) const {
  FlatMap<ir::Id, std::uint32_t> readers_within;
  for (const std::uint32_t place : places) {
    for (const ir::Id input : inputs(place)) ++readers_within[input];
  }
  ir::Ids outputs;
  for (const std::uint32_t place : places) {
    for (const ir::Id result : (*this)[place].results) {
      if (readers(result) > readers_within[result]) outputs.push_back(result);
    }
  }
  return part(places, std::move(outputs));
}

ir::Program excerpt(const ir::Program& program, const Part& part) {
  ir::Program copy;
  ir::Block body{.yields = part.outputs};
  body.instructions.reserve(part.instructions.size());
  for (const ir::Instruction* instruction : part.instructions) body.instructions.push_back(*instruction);
  FlatMap<ir::Id, ir::Id> renamed;
  const auto rename = [&](ir::Id& id) {
    const auto [new_id, is_new] = renamed.try_add(id);
    if (is_new) {
      const Value* constant = program.constant(id);
      new_id = constant != nullptr ? copy.add_constant(*constant) : copy.add_variable();
      if (!program.name(id).empty()) copy.set_name(new_id, program.name(id));
    }
    id = new_id;
  };
  ir::for_each_definition(body, rename);
  ir::for_each_use(body, rename);
  copy.body = std::move(body);
  return copy;
}

std::u32string fingerprint(const ir::Program& program, const Part& part) {
  for (const bool keeps_places : {false, true}) {
    Fingerprinter writer{program, keeps_places};
    for (const ir::Instruction* instruction : part.instructions) writer.write(*instruction);
    writer.write(part.outputs);
    if (!writer.reads_whole_deck) return std::move(writer.text);
  }
  return {};
}

}  // namespace surely::exact::reduce
