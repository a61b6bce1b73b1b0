#include "exact/reduce/patterns/streams.hpp"

#include <algorithm>

#include "exact/reduce/flow.hpp"
#include "exact/reduce/patterns/prefixes.hpp"
#include "ir/facts.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

/// Shorter ones leave few states anyway.
constexpr std::size_t shortest_pattern = 3;
/// In all the patterns of one stream, and in one piece.
constexpr std::size_t most_pattern_elements = 1000;

constexpr ir::Kinds letter_kinds = ir::rational_kinds | ir::Kinds{Kind::None, Kind::Str};

/// The sequence that the instruction tests for a constant pattern, and that pattern.
std::optional<std::pair<ir::Id, Value>> as_search(const ir::Program& program, const ir::Instruction& test) {
  const bool is_equation = test.is(Builtin::Equal) || test.is(Builtin::NotEqual);
  if (!is_equation && !test.is(Builtin::EndsWith) && !test.is(Builtin::Contains)) return {};
  const std::size_t side = is_equation && program.constant(test.operands[0]) != nullptr ? 1 : 0;
  const Value* const pattern = program.constant(test.operands[1 - side]);
  if (pattern == nullptr || program.constant(test.operands[side]) != nullptr) return {};
  if (!pattern->is(Kind::Str) && !(is_equation && (pattern->is(Kind::List) || pattern->is(Kind::Tuple))))
    return {};
  return std::pair(test.operands[side], *pattern);
}

class StreamFinder {
 public:
  explicit StreamFinder(ir::Program& program)
      : program_(program), flow_(program), analysis_(program), definitions_(ir::find_definitions(program)) {}

  /// The stream of which this is a version, unless it has been looked at already.
  std::optional<Stream> find(ir::Id first, Kind kind) {
    if (seen_.contains(first)) return {};
    stream_ = {};
    kind_ = kind;
    elements_ = 0;
    bool is_fit = true;
    for (pending_ = {first}; !pending_.empty() && is_fit;) {
      const ir::Id version = pending_.back();
      pending_.pop_back();
      if (stream_.versions.contains(version)) continue;
      stream_.versions.insert(version);
      is_fit = seen_.insert(version).second && add_sources(version) && add_uses(version);
    }
    if (!is_fit || (stream_.is_cut && !stream_.sought.empty())) return {};
    return std::move(stream_);
  }

 private:
  bool is_letter(ir::Id id) const { return analysis_[id].is(letter_kinds); }
  static bool are_letters(const std::vector<Value>& elements) {
    return std::ranges::all_of(elements,
                               [](const Value& element) { return letter_kinds.has(element.kind()); });
  }

  /// False unless its elements can be named.
  bool add_piece(ir::Id id) {
    if (!analysis_[id].is({kind_})) return false;
    const ir::Instruction* const maker = definitions_[index(id)];
    ir::Ids elements;
    if (const Value* const constant = program_.constant(id)) {
      const std::vector<Value> known = elements_of(*constant);
      if (known.size() > most_pattern_elements || !are_letters(known)) return false;
      for (const Value& element : known) elements.push_back(program_.add_constant(element));
    } else if (kind_ == Kind::Str && analysis_[id].length == ir::Interval{1, 1}) {
      elements = {id};
    } else if (maker != nullptr && (maker->is(Builtin::MakeList) || maker->is(Builtin::MakeTuple)) &&
               std::ranges::all_of(maker->operands, [&](ir::Id element) { return is_letter(element); })) {
      elements = maker->operands;
    } else {
      return false;
    }
    stream_.pieces[id] = std::move(elements);
    return true;
  }

  /// Whether the operation only lengthens its first operand, or only cuts it.
  bool add_step(const ir::Instruction& step) {
    if (analysis_.may_fail(step.results[0])) return false;
    const ir::Ids& operands = step.operands;
    if (step.is(Builtin::Append)) return is_letter(operands[1]);
    if (step.is(Builtin::Add) || step.is(Builtin::Extend)) return add_piece(operands[1]);
    if (!step.is(Builtin::Pop) && !step.is(Builtin::Slice)) return false;
    stream_.is_cut = true;
    const Value* const start = program_.constant(operands[1]);
    const auto is_absent = [&](ir::Id id) { return analysis_[id].is({Kind::None}); };
    if (start == nullptr || !start->is_small()) return false;
    return step.is(Builtin::Pop) ? start->small() == 0 : is_absent(operands[2]) && is_absent(operands[3]);
  }

  bool add_sources(ir::Id version) {
    if (!analysis_[version].is({kind_})) return false;
    const ir::Instruction* const maker = definitions_[index(version)];
    ir::Ids sources = flow_[version].sources;
    if (maker != nullptr && maker->op == ir::Op::Apply && !maker->is(Builtin::Select) &&
        !maker->is(Builtin::Copy)) {
      if (!add_step(*maker)) return false;
      sources = {maker->operands[0]};
    }
    for (const ir::Id source : sources) {
      const bool is_carried = maker != nullptr && flow_[source].carrier == maker;
      if (!is_carried && add_piece(source)) continue;
      if (program_.constant(source) != nullptr) return false;
      pending_.push_back(source);
    }
    return !sources.empty();
  }

  bool add_uses(ir::Id version) {
    const Flow::Variable& variable = flow_[version];
    pending_.insert(pending_.end(), variable.targets.begin(), variable.targets.end());
    return !variable.escapes && std::ranges::all_of(variable.readers, [&](const ir::Instruction* reader) {
      if (reader->is(Builtin::Length) || reader->is(Builtin::Truth)) return true;
      if (const auto search = as_search(program_, *reader))
        return add_pattern(search->second, reader->is(Builtin::Contains));
      pending_.push_back(reader->results[0]);
      return ir::place_of(version, reader->operands) == 0 &&
             std::ranges::count(reader->operands, version) == 1;
    });
  }

  bool add_pattern(const Value& pattern, bool is_sought) {
    if (!pattern.is(kind_)) return false;
    const std::vector<Value> elements = elements_of(pattern);
    const auto add = [&](std::vector<Value>& patterns) {
      if (std::ranges::find(patterns, pattern) != patterns.end()) return;
      patterns.push_back(pattern);
      elements_ += elements.size();
    };
    add(stream_.patterns);
    if (is_sought) add(stream_.sought);
    return are_letters(elements) && elements_ <= most_pattern_elements && !(is_sought && elements.empty());
  }

  ir::Program& program_;
  const Flow flow_;
  const ir::Analysis analysis_;
  const std::vector<const ir::Instruction*> definitions_;
  std::set<ir::Id> seen_;

  // Of the stream in hand.
  Stream stream_;
  Kind kind_ = Kind::Str;
  std::size_t elements_ = 0;
  ir::Ids pending_;
};

}  // namespace

std::vector<Stream> find_streams(ir::Program& program) {
  std::vector<std::pair<ir::Id, Value>> leads;
  ir::for_each_instruction(program.body, [&](const ir::Instruction& test) {
    auto search = as_search(program, test);
    if (search &&
        static_cast<std::size_t>(apply(Builtin::Length, {search->second}).small()) >= shortest_pattern)
      leads.push_back(std::move(*search));
  });
  if (leads.empty()) return {};
  std::vector<Stream> streams;
  StreamFinder finder(program);
  for (const auto& [version, pattern] : leads) {
    if (auto stream = finder.find(version, pattern.kind())) streams.push_back(std::move(*stream));
  }
  return streams;
}

}  // namespace surely::exact::reduce
