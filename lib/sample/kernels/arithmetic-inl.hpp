// The operations lane by lane, as plain loops over a block. Included once for each target by kernels.cpp.

template <class Out, class... In, class Compute, std::size_t... operand>
HWY_INLINE void map_blocks(void* out, std::span<const Input> in, std::size_t lanes, Compute compute,
                           std::index_sequence<operand...>) {
  const std::array<Input, sizeof...(In)> inputs{Input{in[operand].data, in[operand].stride}...};
  const auto block = [&](Out* result, const In*... operands) HWY_ATTR {
    SURELY_VECTORISE
    for (std::size_t i = 0; i < block_lanes; ++i) result[i] = static_cast<Out>(compute(operands[i]...));
  };
  for (std::size_t lane = 0; lane < lanes; lane += block_lanes) {
    block(static_cast<Out*>(out) + lane, inputs[operand].template from<In>(lane)...);
  }
}

/// Enters the kernel that applies `Compute`, a lambda without captures, to each lane.
template <class Out, class... In, class Compute>
void define(Kernels& kernels, Operation operation, Lane lane, Compute) {
  kernels.maps[static_cast<std::size_t>(operation)][static_cast<std::size_t>(lane)] =
      [](void* out, std::span<const Input> in, std::size_t lanes)
          HWY_ATTR { map_blocks<Out, In...>(out, in, lanes, Compute{}, std::index_sequence_for<In...>{}); };
}

/// `W` is the type to add and multiply in, so that integers wrap.
template <class T, class W>
void define_numbers(Kernels& kernels, Lane lane) {
  using Bool = std::int8_t;
  define<T, T, T>(kernels, Operation::Add, lane, [](W a, W b) { return a + b; });
  define<T, T, T>(kernels, Operation::Subtract, lane, [](W a, W b) { return a - b; });
  define<T, T, T>(kernels, Operation::Multiply, lane, [](W a, W b) { return a * b; });
  define<T, T, T>(kernels, Operation::Min, lane, [](T a, T b) { return a < b ? a : b; });
  define<T, T, T>(kernels, Operation::Max, lane, [](T a, T b) { return a > b ? a : b; });
  define<T, T>(kernels, Operation::Abs, lane, [](T a) { return a < 0 ? W{0} - W(a) : W(a); });
  define<Bool, T, T>(kernels, Operation::Equal, lane, [](T a, T b) { return a == b; });
  define<Bool, T, T>(kernels, Operation::NotEqual, lane, [](T a, T b) { return a != b; });
  define<Bool, T, T>(kernels, Operation::Less, lane, [](T a, T b) { return a < b; });
  define<Bool, T, T>(kernels, Operation::LessEqual, lane, [](T a, T b) { return a <= b; });
  define<T, Bool, T, T>(kernels, Operation::Select, lane, [](Bool c, T a, T b) { return c != 0 ? a : b; });

  const auto whole = [](T a) {
    if constexpr (std::is_integral_v<T>) return a;
    if constexpr (!std::is_integral_v<T>) return elementary::to_whole(a);
  };
  define<std::int8_t, T>(kernels, Operation::ToI8, lane, whole);
  define<std::int16_t, T>(kernels, Operation::ToI16, lane, whole);
  define<std::int32_t, T>(kernels, Operation::ToI32, lane, whole);
  define<std::int64_t, T>(kernels, Operation::ToI64, lane, whole);
  define<double, T>(kernels, Operation::ToF64, lane, [](T a) { return a; });
}

template <class T>
void shift_right(void* out, std::span<const Input> in, std::size_t lanes) {
  const hn::ScalableTag<T> tag;
  // Highway leaves a shift by the whole width undefined.
  const int shift = static_cast<int>(std::min<T>(*in[1].from<T>(0), 8 * sizeof(T) - 1));
  const T* x = in[0].from<T>(0);
  for (std::size_t i = 0; i < padded(lanes); i += hn::Lanes(tag)) {
    hn::Store(hn::ShiftRightSame(hn::Load(tag, x + i), shift), tag, static_cast<T*>(out) + i);
  }
}

template <class T, class W>
void define_integers(Kernels& kernels, Lane lane) {
  define_numbers<T, W>(kernels, lane);
  define<T, T, T>(kernels, Operation::And, lane, [](T a, T b) { return a & b; });
  define<T, T, T>(kernels, Operation::Or, lane, [](T a, T b) { return a | b; });
  define<T, T, T>(kernels, Operation::Xor, lane, [](T a, T b) { return a ^ b; });
  define<T, T, T>(kernels, Operation::AndNot, lane, [](T a, T b) { return a & ~b; });
  define<std::int8_t, T, T, T>(kernels, Operation::Outside, lane,
                               [](T x, T low, T high) { return (x < low) | (x > high); });
  kernels.maps[static_cast<std::size_t>(Operation::ShiftRight)][static_cast<std::size_t>(lane)] =
      shift_right<T>;
  if constexpr (sizeof(T) >= 4) {
    define<T, T>(kernels, Operation::Bit, lane,
                 [](W a) { return static_cast<W>(a < sizeof(T) * 8) << (a & (sizeof(T) * 8 - 1)); });
    define<T, T>(kernels, Operation::CountBits, lane, [](W a) { return std::popcount(a); });
  }
}

/// Finds the byte by running counts of the bits in each, then the bit in the same way, with no branch.
HWY_INLINE std::uint64_t place_of_set_bit(std::uint64_t word, std::uint64_t rank) {
  constexpr std::uint64_t ones = 0x0101010101010101, tops = ones << 7;
  const auto bytes_within = [](std::uint64_t counts, std::uint64_t most) {
    return ((((most * ones | tops) - counts) & tops) >> 7) * ones >> 56;
  };
  std::uint64_t counts = word - (word >> 1 & 0x55 * ones);
  counts = (counts & 0x33 * ones) + (counts >> 2 & 0x33 * ones);
  counts = ((counts + (counts >> 4)) & 0x0f * ones) * ones;
  const std::uint64_t first = 8 * bytes_within(counts, rank) % 64;
  const std::uint64_t bits = (((word >> first & 255) * ones & 0x8040201008040201) + ~tops) >> 7 & ones;
  return first + bytes_within(bits * ones, rank - (counts << 8 >> first & 255));
}

void define_words(Kernels& kernels) {
  using Word = std::uint64_t;
  define<std::int8_t, Word, std::uint8_t>(kernels, Operation::HasBit, Lane::I64,
                                          [](Word word, Word place) { return word >> place % 64 & 1; });
  define<std::int8_t, Word, std::uint8_t>(kernels, Operation::NthBit, Lane::I64,
                                          [](Word word, Word rank) { return place_of_set_bit(word, rank); });
}

template <bool is_sine>
void circular(void* out, std::span<const Input> in, std::size_t lanes) {
  const auto compute = [](double x) {
    return is_sine ? elementary::direction(x).sine : elementary::direction(x).cosine;
  };
  map_blocks<double, double>(out, in, lanes, compute, std::index_sequence<0>{});
  const auto* x = in[0].from<double>(0);
  std::uint64_t large = 0;
  for (std::size_t i = 0; i < lanes; ++i) large += std::abs(x[i]) > elementary::largest_angle ? 1 : 0;
  for (std::size_t i = 0; large != 0 && i < lanes; ++i) {
    if (std::abs(x[i]) > elementary::largest_angle) {
      static_cast<double*>(out)[i] = is_sine ? std::sin(x[i]) : std::cos(x[i]);
    }
  }
}

/// In two passes, since one long chain of dependent operations would fill the processor's queues.
HWY_INLINE void scaled_logs(double* HWY_RESTRICT out, const double* HWY_RESTRICT x,
                            const double* HWY_RESTRICT scale, std::size_t count) {
  alignas(64) double reduced[block_lanes];
  SURELY_VECTORISE
  for (std::size_t i = 0; i < count; ++i) {
    out[i] = elementary::reduce_log(x[i]).whole_part;
    reduced[i] = elementary::reduce_log(x[i]).s;
  }
  SURELY_VECTORISE
  for (std::size_t i = 0; i < count; ++i) out[i] = elementary::finish_log({out[i], reduced[i]}) * scale[i];
}

void exponentials(void* out, std::span<const Input> in, std::size_t lanes) {
  for (std::size_t lane = 0; lane < lanes; lane += block_lanes) {
    scaled_logs(static_cast<double*>(out) + lane, in[0].from<double>(lane), in[1].from<double>(lane),
                block_lanes);
  }
}

/// Box and Muller's method. The first half of a block gives the radii, the second the angles.
void normals(void* out, std::span<const Input> in, std::size_t lanes) {
  constexpr std::size_t half = block_lanes / 2;
  std::array<double, half> minus_two;
  minus_two.fill(-2);
  for (std::size_t lane = 0; lane < lanes; lane += block_lanes) {
    const double* HWY_RESTRICT uniform = in[0].from<double>(lane);
    double* HWY_RESTRICT result = static_cast<double*>(out) + lane;
    scaled_logs(result, uniform, minus_two.data(), half);
    SURELY_VECTORISE
    for (std::size_t i = 0; i < half; ++i) {
      const double quarters = 4 * uniform[half + i];
      const double rest = quarters - ((quarters + elementary::rounder) - elementary::rounder);
      const auto direction = elementary::turn(elementary::to_whole(quarters), rest * (std::numbers::pi / 2));
      const double radius = std::sqrt(result[i]);
      result[half + i] = radius * direction.sine;
      result[i] = radius * direction.cosine;
    }
  }
}

void define_reals(Kernels& kernels) {
  using D = double;
  constexpr Lane lane = Lane::F64;
  define_numbers<D, D>(kernels, lane);
  define<D, D, D>(kernels, Operation::Divide, lane, [](D a, D b) { return a / b; });
  define<D, D, D, D>(kernels, Operation::MultiplyAdd, lane, [](D a, D b, D c) { return a * b + c; });
  define<D, D>(kernels, Operation::Floor, lane, [](D a) { return std::floor(a); });
  define<D, D>(kernels, Operation::Round, lane, [](D a) { return std::nearbyint(a); });
  define<D, D>(kernels, Operation::Sqrt, lane, [](D a) { return std::sqrt(a); });
  define<D, D>(kernels, Operation::Exp, lane, [](D a) { return elementary::exp(a); });
  define<D, D>(kernels, Operation::Log, lane, [](D a) { return elementary::log(a); });
  define<std::int8_t, D, D>(kernels, Operation::Close, lane, [](D a, D b) {
    return !(std::abs(a - b) > 1e-10 * (std::abs(a) + std::abs(b) + 1));
  });
  define<std::int8_t, D, D>(kernels, Operation::Cancels, lane,
                            [](D a, D sum) { return !(std::abs(a) <= 1e4 * (std::abs(sum) + 1)); });
  const auto enter = [&](Operation operation, Kernels::Map map) {
    kernels.maps[static_cast<std::size_t>(operation)][static_cast<std::size_t>(lane)] = map;
  };
  enter(Operation::Sin, circular<true>);
  enter(Operation::Cos, circular<false>);
  enter(Operation::Exponential, exponentials);
  enter(Operation::Normal, normals);
}

void define_arithmetic(Kernels& kernels) {
  define_integers<std::int8_t, std::uint32_t>(kernels, Lane::I8);
  define_integers<std::int16_t, std::uint32_t>(kernels, Lane::I16);
  define_integers<std::int32_t, std::uint32_t>(kernels, Lane::I32);
  define_integers<std::int64_t, std::uint64_t>(kernels, Lane::I64);
  define_words(kernels);
  define_reals(kernels);
}
