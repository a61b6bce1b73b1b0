// PCG RXS-M-XS 64 on interleaved streams, and exact draws. Included once for each target by kernels.cpp.

using Words = hn::Vec<hn::ScalableTag<std::uint64_t>>;

/// Writes `finish(words)` for vectors of outputs. Output `i` comes from generator `i % 32`.
template <class Finish>
HWY_INLINE void generate(Generators& generators, void* memory, std::size_t words, Finish finish) {
  const hn::ScalableTag<std::uint64_t> tag;
  // Only AVX-512 multiplies 64-bit lanes in one instruction. Elsewhere the scalar unit takes half the work.
  constexpr bool shares = HWY_TARGET > HWY_AVX3;
  constexpr std::size_t step = hn::MaxLanes(tag), group = shares ? 1 : 4, singles = shares ? step : 0;
  const auto multiplier = hn::Set(tag, Random::multiplier);
  const auto output_multiplier = hn::Set(tag, Random::output_multiplier);
  for (std::size_t first = 0; first < Generators::count; first += group * step + singles) {
    std::uint64_t* HWY_RESTRICT out = static_cast<std::uint64_t*>(memory) + first;
    std::uint64_t* HWY_RESTRICT state = generators.state.data() + first;
    const std::uint64_t* HWY_RESTRICT increment = generators.increment.data() + first;
    Words states[group], increments[group];
    for (std::size_t i = 0; i < group; ++i) {
      states[i] = hn::Load(tag, state + i * step);
      increments[i] = hn::Load(tag, increment + i * step);
    }
    std::array<std::uint64_t, singles> single_states;
    std::copy_n(state + step, singles, single_states.begin());
    for (std::size_t round = 0; round < words; round += Generators::count) {
      for (std::size_t i = 0; i < group; ++i) {
        auto word = states[i];
        states[i] = hn::Add(hn::Mul(word, multiplier), increments[i]);
        word = hn::Xor(word, hn::Shr(hn::ShiftRight<5>(word), hn::ShiftRight<59>(word)));
        word = hn::Mul(word, output_multiplier);
        hn::Store(finish(hn::Xor(word, hn::ShiftRight<43>(word))), tag, out + round + i * step);
      }
      for (std::size_t i = step; std::uint64_t & single : single_states) {
        out[round + i] = Random::advance(single, increment[i]);
        ++i;
      }
    }
    for (std::size_t round = 0; shares && round < words; round += Generators::count)
      hn::Store(finish(hn::Load(tag, out + round + step)), tag, out + round + step);
    for (std::size_t i = 0; i < group; ++i) hn::Store(states[i], tag, state + i * step);
    std::ranges::copy(single_states, state + step);
  }
}

void random_words(Generators& generators, std::uint64_t* out, std::size_t words) {
  generate(generators, out, words, [](Words word) HWY_ATTR { return word; });
}

void uniforms(Generators& generators, double* out, double low, double length, std::size_t lanes) {
  const hn::ScalableTag<double> tag;
  const hn::DFromV<Words> word_tag;
  // 52 bits make a double from 1 to 2; this subtraction is exact, and leaves the middle of each step.
  const auto unit = [tag](Words word) HWY_ATTR {
    const auto fraction = hn::BitCast(tag, hn::ShiftRight<12>(word));
    return hn::Sub(hn::Or(fraction, hn::Set(tag, 1.0)), hn::Set(tag, 1 - 0x1p-53));
  };
  if (low == 0 && length == 1) {
    return generate(generators, out, padded(lanes),
                    [=](Words word) HWY_ATTR { return hn::BitCast(word_tag, unit(word)); });
  }
  generate(generators, out, padded(lanes), [=](Words word) HWY_ATTR {
    return hn::BitCast(word_tag, hn::Add(hn::Mul(unit(word), hn::Set(tag, length)), hn::Set(tag, low)));
  });
}

/// Lists the few lanes that masks pick out. It notes the masks first, with no branch to mispredict.
template <class Tag>
class LaneList {
 public:
  HWY_INLINE void note(hn::Mask<Tag> mask, std::size_t first) {
    std::uint64_t bits = 0;
    if constexpr (bits_a_lane == 2) {
      const hn::Repartition<std::uint8_t, Tag> bytes;
      hn::StoreMaskBits(bytes, hn::MaskFromVec(hn::BitCast(bytes, hn::VecFromMask(Tag(), mask))),
                        reinterpret_cast<std::uint8_t*>(&bits));
    } else {
      hn::StoreMaskBits(Tag(), mask, reinterpret_cast<std::uint8_t*>(&bits));
    }
    notes_[count_] = std::uint64_t{first} << 32 | bits;
    count_ += bits != 0 ? 1 : 0;
  }

  /// Leaves out the padding. Returns how many there are.
  HWY_INLINE std::size_t write(Position* list, std::size_t lanes) const {
    std::size_t size = 0;
    for (const std::uint64_t note : std::span(notes_, count_)) {
      for (std::uint32_t bits = note & lowest_bits; bits != 0; bits &= bits - 1) {
        list[size] = (note >> 32) + std::countr_zero(bits) / bits_a_lane;
        size += list[size] < lanes ? 1 : 0;
      }
    }
    return size;
  }

 private:
  /// AVX2 gives a bit for each byte. Highway would drop half with PEXT, a hundred cycles on Zen 1 and 2.
  static constexpr int bits_a_lane = HWY_TARGET == HWY_AVX2 && sizeof(hn::TFromD<Tag>) == 2 ? 2 : 1;
  static constexpr std::uint32_t lowest_bits = bits_a_lane == 2 ? 0x55555555 : 0xffffffff;

  std::uint32_t count_ = 0;
  /// The first lane of a vector, above its mask.
  std::uint64_t notes_[most_lanes / hn::MaxLanes(Tag()) + 1];
};

template <class T>
std::size_t bounded_by_16_bits(void* out, const void* bits, Input bound, Input threshold, std::int32_t low,
                               std::size_t lanes, Position* doubtful) {
  const hn::ScalableTag<std::uint16_t> tag;
  const hn::ScalableTag<std::int16_t> signed_tag;
  const hn::Rebind<T, decltype(tag)> out_tag;
  const auto offset = hn::Set(signed_tag, static_cast<std::int16_t>(low));
  LaneList<hn::ScalableTag<std::uint16_t>> list;
  for (std::size_t i = 0; i < lanes; i += hn::Lanes(tag)) {
    const auto random = hn::Load(tag, static_cast<const std::uint16_t*>(bits) + i);
    const auto size = hn::Load(tag, bound.from<std::uint16_t>(i));
    const auto drawn = hn::Add(hn::BitCast(signed_tag, hn::MulHigh(random, size)), offset);
    if constexpr (sizeof(T) == 1) hn::Store(hn::DemoteTo(out_tag, drawn), out_tag, static_cast<T*>(out) + i);
    if constexpr (sizeof(T) == 2) hn::Store(drawn, out_tag, static_cast<T*>(out) + i);
    list.note(hn::Lt(hn::Mul(random, size), hn::Load(tag, threshold.from<std::uint16_t>(i))), i);
  }
  return list.write(doubtful, lanes);
}

std::size_t bounded_by_32_bits(void* out, const void* bits, Input bound, Input threshold, std::int32_t low,
                               std::size_t lanes, Position* doubtful) {
  const hn::ScalableTag<std::uint32_t> tag;
  LaneList<hn::ScalableTag<std::uint32_t>> list;
  for (std::size_t lane = 0; lane < lanes; lane += block_lanes) {
    const auto* HWY_RESTRICT random = static_cast<const std::uint32_t*>(bits) + lane;
    const auto* HWY_RESTRICT size = bound.from<std::uint32_t>(lane);
    auto* HWY_RESTRICT result = static_cast<std::uint32_t*>(out) + lane;
    SURELY_VECTORISE
    for (std::size_t i = 0; i < block_lanes; ++i)
      result[i] = ((std::uint64_t{random[i]} * size[i]) >> 32) + low;
    for (std::size_t i = 0; i < block_lanes; i += hn::Lanes(tag)) {
      const auto leftover = hn::Mul(hn::Load(tag, random + i), hn::Load(tag, size + i));
      list.note(hn::Lt(leftover, hn::Load(tag, threshold.from<std::uint32_t>(lane) + i)), lane + i);
    }
  }
  return list.write(doubtful, lanes);
}

std::size_t flips(std::int8_t* out, const std::int16_t* bits, Input threshold, std::size_t lanes,
                  Position* ties) {
  const hn::ScalableTag<std::int16_t> tag;
  const hn::Rebind<std::int8_t, decltype(tag)> out_tag;
  LaneList<hn::ScalableTag<std::int16_t>> list;
  for (std::size_t i = 0; i < lanes; i += hn::Lanes(tag)) {
    const auto random = hn::Load(tag, bits + i), limit = hn::Load(tag, threshold.from<std::int16_t>(i));
    hn::Store(hn::DemoteTo(out_tag, hn::IfThenElseZero(hn::Lt(random, limit), hn::Set(tag, 1))), out_tag,
              out + i);
    list.note(hn::Eq(random, limit), i);
  }
  return list.write(ties, lanes);
}

void define_random(Kernels& kernels) {
  kernels.random_words = random_words;
  kernels.uniforms = uniforms;
  kernels.bounded = {bounded_by_16_bits<std::int8_t>, bounded_by_16_bits<std::int16_t>, bounded_by_32_bits};
  kernels.flips = flips;
}
