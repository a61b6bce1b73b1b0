#pragma once
/// A stretch of a program that takes one row to the rows that follow from it, without a table in between:
/// code for a register machine that draws at most once on any path.

#include "exact/general/plan/story.hpp"

namespace surely::exact::general {

struct Kernel {
  struct Code {
    enum class Form : std::uint8_t {
      Apply,
      Polynomial,  ///< an Apply whose operands may be moments
      Move,
      Draw,
      Moments,        ///< a Draw whose result is a moment; it is alone in its kernel
      Match,          ///< compares a Draw with the last operand
      MatchReversed,  ///< compares the last operand with a Draw
      Observe,
      Weigh,
      Fail,
      JumpUnless,  ///< to the code numbered `result`
      Jump,
    };

    Form form = Form::Apply;
    Builtin builtin = Builtin::Add;
    Distribution distribution = Distribution::Flip;
    std::uint32_t result = 0;
    /// Where its registers are in `operands`.
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    /// For a draw: the place in `draws` of its result's classes.
    std::uint32_t draw = 0;
    Span span;

    bool operator==(const Code&) const = default;
  };
  struct Port {
    std::uint32_t place = 0;
    bool is_moment = false;
    Classes classes;

    bool operator==(const Port&) const = default;
  };

  std::vector<Code> code;
  std::vector<std::uint32_t> operands;
  /// With the constants in place.
  std::vector<Value> registers;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Classes> draws;
  /// Whether it meets no formula and makes only whole numbers and moments, so that threads need share little.
  bool is_plain = true;

  /// Kernels that do the same are equal, as those of an unrolled loop are.
  bool operator==(const Kernel&) const = default;
  std::size_t hash() const;
};

/// Builds a kernel from instructions that have no loops or calls.
class KernelBuilder {
 public:
  explicit KernelBuilder(const Story& story) : story_(story) {}

  /// Starts a new kernel.
  void start(const Ids& inputs);
  void add(std::span<const ir::Instruction> instructions);
  void add_move(ir::Id source, ir::Id target);
  void finish(const Ids& outputs);

  const Kernel& kernel() const { return kernel_; }

 private:
  using Form = Kernel::Code::Form;

  std::uint32_t place_of(ir::Id id);
  Kernel::Code& emit(Form form, const Ids& operands, Span span = {});
  void add_if(const ir::Instruction& choice);
  Form form_of(const ir::Instruction& instruction) const;

  const Story& story_;
  Kernel kernel_;
  /// The variable in each register, and for each variable its register, if the two agree.
  std::vector<ir::Id> holders_;
  std::vector<std::uint32_t> places_;
};

}  // namespace surely::exact::general
