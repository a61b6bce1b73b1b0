#pragma once

#include "exact/general/plan/kernel.hpp"
#include "exact/general/run/outcomes.hpp"

namespace surely::exact::general {

/// Runs one kernel, a row at a time.
class Evaluator {
 public:
  Evaluator(const Kernel& kernel, int degree, Context& context);

  /// Fills the empty table `rows` with what follows from the words of the kernel's inputs.
  void run(const Word* inputs, Table& rows, Leaks& leaks);

 private:
  using Code = Kernel::Code;

  /// The outcomes of one draw for each list of arguments met so far.
  struct Memory {
    Keys arguments;
    std::vector<Outcomes> outcomes;
    std::size_t listed = 0;
  };

  void load(const Word* inputs);
  /// Runs from the code numbered `next` to the end, on a path of the given weight.
  void follow(std::size_t next, const Weight& weight);
  void apply_code(const Code& code);
  void apply_slowly(const Code& code);
  void draw(const Code& code, std::size_t next, const Weight& weight);
  bool flip_quickly(const Code& code, std::size_t next, const Weight& weight);
  /// For each outcome of a draw.
  std::size_t work_after(std::size_t next) const {
    return 25 + 3 * (kernel_.code.size() - next + key_.size());
  }
  const Outcomes& outcomes(const Code& code);
  Weight mass(const Code& code);
  void emit(const Weight& weight);
  void emit_moments(std::size_t next, int degree, const Value& product, const Weight& weight);
  void emit_known_moments(const Code& code);
  void drop(Span span);

  const Value& operand(const Code& code, std::size_t place) const {
    return registers_[kernel_.operands[code.first + place]];
  }
  /// Copies the operands to `arguments_`.
  std::span<Value> collect(const Code& code);

  const Kernel& kernel_;
  const int degree_;
  Context& context_;
  std::vector<Value> registers_;
  std::vector<Value> arguments_;
  std::vector<Memory> memories_;
  /// The places among the outputs of the moments.
  Places moments_;
  std::vector<Word> key_;

  // Of the row in hand.
  Table* rows_ = nullptr;
  Leaks* leaks_ = nullptr;
  int infinitesimals_ = 0;
  /// The product of the factorials of its powers.
  std::int64_t repeats_ = 1;
};

}  // namespace surely::exact::general
