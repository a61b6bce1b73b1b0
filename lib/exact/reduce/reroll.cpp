/// The round in the middle of the program is the pattern. Those around it must do the same to the same
/// constants, to their own results, and to those of the round before.

#include "exact/reduce/reroll.hpp"

#include <algorithm>

#include "exact/reduce/part.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::int64_t fewest_rounds = 16;
constexpr std::int64_t longest_round = 32;

bool does_the_same(const ir::Instruction& a, const ir::Instruction& b) {
  return a.op == b.op && a.builtin == b.builtin && a.distribution == b.distribution && a.span == b.span &&
         a.operands.size() == b.operands.size() && a.blocks.empty() && b.blocks.empty();
}

class Reroller {
 public:
  /// The pattern is the `period` instructions from `pattern`.
  Reroller(const ir::Program& program, const std::vector<std::int64_t>& places, std::int64_t pattern,
           std::int64_t period)
      : program_(program),
        code_(program.body.instructions),
        places_(places),
        pattern_(pattern),
        period_(period) {}

  std::optional<ir::Program> run() {
    std::int64_t start = pattern_, end = pattern_ + period_;
    while (end + period_ <= std::ssize(code_) && is_round(end) && follows_on(end)) end += period_;
    if (!is_round(start)) return {};
    while (start >= period_ && follows_on(start) && is_round(start - period_)) start -= period_;
    const bool is_long = end - start >= std::max(fewest_rounds * period_, std::ssize(code_) / 2);
    if (!is_long || start == pattern_ || end < pattern_ + 3 * period_) return {};
    is_round(start);
    return is_hidden_from_the_rest(start, end) ? std::optional(with_loop(start, end)) : std::nullopt;
  }

 private:
  std::int64_t place(ir::Id id) const { return places_[index(id)]; }

  /// Whether the code from `start` is like the pattern, whatever it starts from. Leaves that in `given_`.
  bool is_round(std::int64_t start) {
    given_.assign(period_, std::nullopt);
    for (std::int64_t i = 0; i < period_; ++i) {
      const ir::Instruction& model = code_[pattern_ + i];
      if (!does_the_same(model, code_[start + i])) return false;
      for (std::size_t k = 0; k < model.operands.size(); ++k) {
        if (!stands_for(code_[start + i].operands[k], start, model.operands[k])) return false;
      }
    }
    return true;
  }

  bool stands_for(ir::Id id, std::int64_t start, ir::Id model) {
    const std::int64_t offset = place(model) - pattern_;
    if (offset >= 0) return place(id) == start + offset;
    if (place(id) >= start) return false;
    if (offset < -period_) return id == model;
    std::optional<ir::Id>& given = given_[offset + period_];
    if (!given) given = id;
    return given == id;
  }

  /// Whether the round last looked at, which is at `start`, starts from the results of the one before it.
  bool follows_on(std::int64_t start) const {
    for (std::int64_t offset = 0; offset < period_; ++offset) {
      if (given_[offset] && place(*given_[offset]) != start - period_ + offset) return false;
    }
    return true;
  }

  /// Whether what comes after reads only what the last round would hand on.
  bool is_hidden_from_the_rest(std::int64_t start, std::int64_t end) const {
    bool is_hidden = true;
    const auto check = [&](ir::Id id) {
      const std::int64_t offset = place(id) - (end - period_);
      is_hidden &= place(id) < start || place(id) >= end || (offset >= 0 && given_[offset]);
    };
    for (const ir::Instruction& instruction : std::span(code_).subspan(end))
      ir::for_each_use(instruction, check);
    std::for_each(program_.body.yields.begin(), program_.body.yields.end(), check);
    return is_hidden;
  }

  /// The pattern is its body, and the results of the round before that are its parameters.
  ir::Program with_loop(std::int64_t start, std::int64_t end) const {
    // The round after the pattern lends an id, for the step and for the constants that are put in below.
    const ir::Id spare = code_[pattern_ + period_].results[0];
    ir::Instruction loop{.op = ir::Op::Loop, .span = code_[pattern_].span, .operands = {spare}};
    ir::Block& body = loop.blocks.emplace_back(
        ir::Block{{spare}, {code_.begin() + pattern_, code_.begin() + pattern_ + period_}, {spare}});
    for (std::int64_t offset = 0; offset < period_; ++offset) {
      if (!given_[offset]) continue;
      loop.operands.push_back(*given_[offset]);
      body.parameters.push_back(code_[pattern_ - period_ + offset].results[0]);
      body.yields.push_back(code_[pattern_ + offset].results[0]);
      loop.results.push_back(code_[end - period_ + offset].results[0]);
    }
    Part part{.outputs = program_.body.yields};
    for (std::int64_t i = 0; i < std::ssize(code_); ++i) {
      if (i <= start || i >= end) part.instructions.push_back(i == start ? &loop : &code_[i]);
    }
    ir::Program rolled = excerpt(program_, part);
    ir::Instruction& made = rolled.body.instructions[start];
    made.operands[0] = rolled.add_constant(Value::integer((end - start) / period_));
    made.blocks[0].yields[0] = rolled.add_constant(Value::boolean(true));
    return rolled;
  }

  const ir::Program& program_;
  const std::vector<ir::Instruction>& code_;
  const std::vector<std::int64_t>& places_;
  const std::int64_t pattern_, period_;
  /// By the place in a round: what was read for that instruction, if the next round reads it.
  std::vector<std::optional<ir::Id>> given_;
};

}  // namespace

std::optional<ir::Program> reroll(const ir::Program& program) {
  const std::vector<ir::Instruction>& code = program.body.instructions;
  const std::int64_t size = std::ssize(code);
  if (size < 2 * fewest_rounds) return {};
  // By index of id: where it is defined. Constants come long before all.
  std::vector<std::int64_t> places(program.size(), -size);
  for (std::int64_t i = 0; i < size; ++i) {
    for (const ir::Id id : code[i].results) places[index(id)] = i;
  }
  std::int64_t pattern = size / 2;
  while (pattern < size && code[pattern].op != ir::Op::Draw) ++pattern;
  for (std::int64_t period = 1; period <= longest_round && pattern + 3 * period <= size; ++period) {
    if (!does_the_same(code[pattern], code[pattern + period])) continue;
    if (auto rolled = Reroller(program, places, pattern, period).run()) return rolled;
  }
  return {};
}

}  // namespace surely::exact::reduce
