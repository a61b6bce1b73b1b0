#pragma once
/// A program compiled to steps over columns. It is immutable, and shared by the threads.

#include <functional>
#include <optional>

#include "sample/machine/form.hpp"

namespace surely::sample {

class Machine;

struct Use {
  Register column = 0;
  /// If not 0, only the lanes that take this side of an If are read. The other side is `side ^ 1`.
  std::uint32_t side = 0;
  /// Whether the step may move Values out of the lanes that it reads.
  bool is_last = false;
};

/// All that the interpreter reads of a kernel step with up to three operands, within one cache line.
struct alignas(32) Brief {
  /// 0 if the step is of another kind.
  std::uint8_t count = 0;
  /// A bit for each operand whose column is released.
  std::uint8_t released = 0;
  Operation operation = Operation::Add;
  Lane in = Lane::I8, out = Lane::I8;
  float cost = 0;
  std::array<Register, 3> operands{};
  Register result = 0;
  /// An operand that nothing else reads, whose column the result takes over.
  Register overwritten = no_register;
};

struct Step {
  enum class Role : std::uint8_t {
    Harmless,  ///< may also run on lanes that would not have reached it
    Careful,   ///< must not, but can be left out if its results are not used
    Effect,
    Where,  ///< runs `body` on the lanes where uses[0] holds; the results are what later steps read of it
    Loop,   ///< `parameters` start as the first uses; `yields` are their next values, then whether to go on
    Call,   ///< `parameters` are the registers to put aside
    Drop,   ///< removes the trials where uses[0] is false; `parameters` are the registers still in use
  };

  Role role = Role::Harmless;
  /// Counted nanoseconds for each lane.
  float cost = 0;
  /// If it is empty, the step is the kernel for `operation` on `lane`.
  std::function<void(Machine&, const Step&)> run;
  Operation operation = Operation::Add;
  Lane lane = Lane::I8;
  std::vector<Use> uses;
  std::vector<Register> results;
  /// The columns that nothing reads after this step.
  std::vector<Register> releases;

  std::vector<Step> body;
  std::vector<Register> parameters, yields;
  /// The registers that belong to the body, or to the procedure called.
  Register first_inner = 0, end_inner = 0;
  std::uint32_t side = 0;
  /// For a Where whose body is harmless, what that costs a lane. The body then only borrows its columns.
  std::optional<float> harmless_cost;
  Brief brief;
};

/// A recursive function. It borrows the registers below `first`.
struct Procedure {
  std::vector<Register> parameters, yields;
  std::vector<Step> body;
  Register first = 0;
  /// If not, a call that goes on too long is a Surprise.
  bool may_cut_off = false;
};

struct Plan {
  struct alignas(64) Block {
    std::array<std::byte, block_lanes * sizeof(double)> bytes;
  };
  struct Slot {
    Lane lane = Lane::I8;
    /// The value over and over, for a constant.
    std::shared_ptr<const Block> constant;
  };

  std::vector<Slot> registers;
  std::vector<Step> steps;
  std::vector<std::shared_ptr<Procedure>> procedures;
  /// What the last pause leaves to be tallied: the numbers that are averaged, as Reals, or the event, as a
  /// bool; then the outcome that names a table's row.
  std::vector<Form> outputs;
  /// The most bytes that a trial holds at once, roughly.
  std::size_t bytes_per_lane = 1;
  bool has_loops = false, has_forever = false;
  /// Whether lists may be changed in place: see machine/arena.hpp.
  bool overwrites = false;
};

/// What the steps cost a lane, if they may all run on lanes that would not have reached them.
std::optional<float> harmless_cost(const std::vector<Step>& steps);

/// Removes the steps whose results are not used, and works out what each block takes from around it and when
/// each column is released.
void trace_lifetimes(Plan& plan);

/// A run met a value that its plan was not compiled to hold. Compile again after Caution::learn, and start
/// over: keeping the chunks that had no surprise would bias the estimate.
struct Surprise {
  static constexpr std::uint32_t rounding = ~std::uint32_t{0}, arrays = rounding - 1, endless = rounding - 2,
                                 sharing = rounding - 3, none = rounding - 4;
  /// The index of the variable that outgrew its columns, or the guess that failed: that doubles are exact
  /// enough, that a collection fits an Array, that every trial ends, that a list is not read after a change,
  /// or that an option is not None where it is used.
  std::uint32_t subject = rounding;
};

}  // namespace surely::sample
