#pragma once
/// The loops over columns of trials, compiled once for each SIMD target. All targets give the same bits.
///
/// A kernel works on whole blocks, so it reads and writes the padding after the last lane. No value that it
/// finds there, or in a trial that has been dropped, makes it fail.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace surely::sample {

/// What a column holds for each trial. A bool is an I8 that is 0 or 1; Boxed is a Value.
enum class Lane : std::uint8_t { I8, I16, I32, I64, F64, Boxed };
inline constexpr std::size_t width(Lane lane) {
  return lane == Lane::Boxed ? 16 : lane == Lane::F64 ? 8 : std::size_t{1} << static_cast<int>(lane);
}

inline constexpr std::size_t block_lanes = 64;
inline constexpr std::size_t most_lanes = 32768;
inline constexpr std::size_t padded(std::size_t lanes) {
  return (lanes + block_lanes - 1) & ~(block_lanes - 1);
}
/// The place of a trial in its column.
using Position = std::uint16_t;

/// An element of a list that is held trial by trial, unless it is a double.
using Cell = std::int32_t;
inline constexpr std::size_t block_cells = 16;

/// A column, with stride 1; or 512 bytes of a constant, with stride 0.
struct Input {
  const void* data;
  std::size_t stride;

  template <class T>
  const T* from(std::size_t lane) const {
    return static_cast<const T*>(data) + lane * stride;
  }
};

/// Operations lane by lane. Integers wrap around.
enum class Operation : std::uint8_t {
  // On any numbers.
  Add,
  Subtract,
  Multiply,
  Min,
  Max,
  Abs,
  Equal,  ///< this and the next three give bools
  NotEqual,
  Less,
  LessEqual,
  Select,  ///< (bool, a, b)
  ToI8,    ///< conversions, in the order of Lane; a double must be whole and below 2^51
  ToI16,
  ToI32,
  ToI64,
  ToF64,
  // On integers.
  And,
  Or,
  Xor,
  AndNot,      ///< a & ~b
  ShiftRight,  ///< by a constant, keeping the sign
  Bit,         ///< 1 << a, or 0 if that is outside the lane
  CountBits,
  HasBit,         ///< (word, byte): a bool for the bit at `byte % 64`
  NthBit,         ///< (word, byte): the place, as a byte, of the set bit that has so many below it
  Outside,        ///< (x, low, high): a bool
  Deal,           ///< (digits...): the card that the last digit of a Lehmer code stands for
  CountEqual,     ///< (x, others...)
  CountDistinct,  ///< (columns...)
  Pick,           ///< (i, choices...): choices[i], or 0
  // On doubles.
  Divide,
  MultiplyAdd,  ///< a * b + c, rounded twice
  Floor,
  Round,
  Sqrt,
  Exp,
  Log,
  Sin,
  Cos,
  Exponential,  ///< (u, b): log(u) * b, for u strictly between 0 and 1
  Normal,       ///< (u): standard normals from as many uniforms
  Close,        ///< (a, b): whether rounding errors might decide their order
  Cancels,      ///< (a, sum): whether the sum is so far below a large term that its digits are lost
};
inline constexpr std::size_t operation_count = static_cast<std::size_t>(Operation::Cancels) + 1;

/// Whether the result may be written over an operand of the same lane.
inline constexpr bool works_in_place(Operation operation) { return operation < Operation::Sin; }

/// The states of the PCG generators whose outputs are interleaved.
struct Generators {
  static constexpr std::size_t count = 32;
  alignas(64) std::array<std::uint64_t, count> state;
  alignas(64) std::array<std::uint64_t, count> increment;
};

/// Entry `i - first` for lane value `i`; the last entry for any other value.
struct Table {
  const void* entries = nullptr;
  std::int64_t first = 0;
  std::size_t size = 0;
  /// For at most 128 entries of one or two bytes: 128 low bytes, then 128 high ones. Else null.
  const std::uint8_t* planes = nullptr;
};

/// Some of a column's lanes.
struct Selection {
  const std::uint64_t* bits;
  /// Only from Kernels::first_listed_lane on.
  const Position* positions;
  std::size_t count, lanes;
};

/// Sums of x^i * y^j, at [i][j].
using PowerSums = std::array<std::array<double, 4>, 4>;

template <std::size_t y_powers>
void add_powers(PowerSums& sums, double x, double y, double weight) {
  for (std::size_t i = 0; i < 4; ++i, weight *= x) {
    double term = weight;
    for (std::size_t j = 0; j < y_powers; ++j, term *= y) sums[i][j] += term;
  }
}

struct Kernels {
  using Map = void (*)(void* out, std::span<const Input> in, std::size_t lanes);
  using Lookup = void (*)(void* out, const void* index, const Table& table, std::size_t lanes);
  using Move = void (*)(void* out, const void* in, const Selection& selection);
  /// Turns random bits into draws below a bound, plus `low`, by Lemire's method. Lists the lanes whose
  /// leftover is below `threshold`, which may need another draw, and returns how many there are.
  using Bounded = std::size_t (*)(void* out, const void* bits, Input bound, Input threshold, std::int32_t low,
                                  std::size_t lanes, Position* doubtful);

  const char* name;
  /// By the lane of the operands; null where there is none.
  std::array<std::array<Map, 5>, operation_count> maps;
  /// By the lane of the index, up to I32, then of the entries, up to I64.
  std::array<std::array<Lookup, 4>, 3> lookups;

  /// These two write whole rounds of the generators. Uniforms lie strictly inside (low, low + length).
  void (*random_words)(Generators& generators, std::uint64_t* out, std::size_t words);
  void (*uniforms)(Generators& generators, double* out, double low, double length, std::size_t lanes);
  /// By the lane of the result. I8 and I16 take 16 bits a lane, I32 takes 32.
  std::array<Bounded, 3> bounded;
  /// Whether 16 random bits are below a threshold, both signed. Lists the ties, and returns how many.
  std::size_t (*flips)(std::int8_t* out, const std::int16_t* bits, Input threshold, std::size_t lanes,
                       Position* ties);

  /// Sets a bit for each true bool, and returns how many there are.
  std::size_t (*pack)(std::uint64_t* bits, const std::int8_t* bools, std::size_t lanes);
  /// Lists the bits that are `wanted`. May write a block past the end of the list.
  void (*positions)(Position* out, const std::uint64_t* bits, std::size_t lanes, bool wanted);
  /// By lane, up to I64. The first packs the selected lanes together. The others undo that: one puts zeros
  /// in the other lanes, and one leaves them as they are.
  std::array<Move, 4> compress, expand, merge;
  /// This lane and those after it move by a list of positions.
  Lane first_listed_lane;

  /// On the cells of one list, which they read in whole blocks. A search for what is absent gives the size.
  Cell (*count_cells)(std::span<const Cell> cells, Cell item);
  Cell (*find_cell)(std::span<const Cell> cells, Cell item);
  std::int64_t (*sum_cells)(std::span<const Cell> cells);
  Cell (*extreme_cell)(std::span<const Cell> cells, bool is_least);
  /// Writes whole blocks too.
  void (*sort_cells)(Cell* out, std::span<const Cell> cells);

  /// Adds up the powers of x - centre[0] and, unless it is null, y - centre[1], times the weights, if any.
  void (*power_sums)(PowerSums& sums, const double* x, const double* y, const double* weights,
                     const std::array<double, 2>& centre, std::size_t lanes);
  /// Widens the two to cover the column.
  void (*extremes)(double& least, double& most, const double* x, std::size_t lanes);

  Map map(Operation operation, Lane lane) const {
    return maps[static_cast<std::size_t>(operation)][static_cast<std::size_t>(lane)];
  }
};

/// The targets that this processor can run, fastest first.
std::span<const Kernels* const> supported_kernels();
/// The fastest of those, or the one that the environment variable SURELY_SIMD names.
const Kernels& default_kernels();

}  // namespace surely::sample
