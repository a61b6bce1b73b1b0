// Moving the lanes that take a branch together, and back. Included once for each target by kernels.cpp.

std::size_t pack(std::uint64_t* bits, const std::int8_t* bools, std::size_t lanes) {
  const hn::ScalableTag<std::int8_t> tag;
  std::size_t count = 0;
  for (std::size_t lane = 0; lane < lanes; lane += block_lanes) {
    std::uint64_t word = 0;
    for (std::size_t i = 0; i < block_lanes; i += hn::Lanes(tag)) {
      std::uint64_t part = 0;
      hn::StoreMaskBits(tag, hn::Gt(hn::Load(tag, bools + lane + i), hn::Zero(tag)),
                        reinterpret_cast<std::uint8_t*>(&part));
      word |= part << i;
    }
    if (HWY_UNLIKELY(lanes - lane < block_lanes)) word &= (std::uint64_t{1} << (lanes - lane)) - 1;
    bits[lane / block_lanes] = word;
    count += std::popcount(word);
  }
  return count;
}

HWY_INLINE std::uint64_t wanted_bits(const std::uint64_t* bits, std::size_t lane, std::size_t lanes,
                                     bool wanted) {
  const std::uint64_t word = wanted ? bits[lane / block_lanes] : ~bits[lane / block_lanes];
  return lanes - lane < block_lanes ? word & ((std::uint64_t{1} << (lanes - lane)) - 1) : word;
}

enum class Motion : std::uint8_t { Compress, Expand, Merge };

#if HWY_TARGET <= HWY_AVX3_DL
// Highway has no Expand before 1.0.4, so these use the instructions directly.

constexpr Lane first_listed_lane = Lane::Boxed;

void positions(Position* out, const std::uint64_t* bits, std::size_t lanes, bool wanted) {
  const hn::ScalableTag<Position> tag;
  auto places = hn::Iota(tag, 0);
  for (std::size_t lane = 0; lane < lanes; lane += block_lanes) {
    const std::uint64_t word = wanted_bits(bits, lane, lanes, wanted);
    for (const std::uint32_t half :
         {static_cast<std::uint32_t>(word), static_cast<std::uint32_t>(word >> 32)}) {
      _mm512_storeu_si512(out, _mm512_maskz_compress_epi16(half, places.raw));
      out += std::popcount(half);
      places = hn::Add(places, hn::Set(tag, 32));
    }
  }
}

/// The lanes that nothing moves to are those of `rest`.
template <class T, bool expands>
HWY_INLINE __m512i move_vector(__m512i rest, std::uint64_t mask, __m512i x) {
  if constexpr (sizeof(T) == 1)
    return expands ? _mm512_mask_expand_epi8(rest, mask, x) : _mm512_mask_compress_epi8(rest, mask, x);
  if constexpr (sizeof(T) == 2)
    return expands ? _mm512_mask_expand_epi16(rest, mask, x) : _mm512_mask_compress_epi16(rest, mask, x);
  if constexpr (sizeof(T) == 4)
    return expands ? _mm512_mask_expand_epi32(rest, mask, x) : _mm512_mask_compress_epi32(rest, mask, x);
  return expands ? _mm512_mask_expand_epi64(rest, mask, x) : _mm512_mask_compress_epi64(rest, mask, x);
}

template <class T, Motion motion>
void move_lanes(void* out, const void* in, const Selection& selection) {
  constexpr bool expands = motion != Motion::Compress;
  constexpr std::size_t step = 64 / sizeof(T);
  const auto* from = static_cast<const T*>(in);
  auto* to = static_cast<T*>(out);
  for (const std::uint64_t word : std::span(selection.bits, padded(selection.lanes) / block_lanes)) {
    for (std::size_t i = 0; i < block_lanes; i += step) {
      const std::uint64_t mask = (word >> i) & (~std::uint64_t{0} >> (64 - step));
      const __m512i x = _mm512_loadu_si512(from);
      // Compressing into `x`, and not into zero, spares Zen 4 and 5 a false dependence.
      const __m512i rest = motion == Motion::Merge ? _mm512_loadu_si512(to)
                           : expands               ? _mm512_setzero_si512()
                                                   : x;
      _mm512_storeu_si512(to, move_vector<T, expands>(rest, mask, x));
      to += expands ? step : std::popcount(mask);
      from += expands ? std::popcount(mask) : step;
    }
  }
}

#else

/// For each byte, the places of its set bits.
constexpr auto places_of_bits = [] {
  std::array<std::array<Position, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::size_t bit = 0, found = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][found++] = bit;
    }
  }
  return table;
}();

void positions(Position* out, const std::uint64_t* bits, std::size_t lanes, bool wanted) {
  const hn::CappedTag<Position, 8> tag;
  for (std::size_t lane = 0; lane < lanes; lane += block_lanes) {
    std::uint64_t word = wanted_bits(bits, lane, lanes, wanted);
    if (std::popcount(word) <= 4) {
      // Few enough to list without a branch for each.
      Position* next = out;
      out += std::popcount(word);
      for (int i = 0; i < 4; ++i, word &= word - 1) next[i] = lane + std::countr_zero(word);
      continue;
    }
    for (std::size_t first = lane; first < lane + block_lanes; first += 8, word >>= 8) {
      const Position* places = places_of_bits[word & 255].data();
      for (std::size_t i = 0; i < 8; i += hn::Lanes(tag)) {
        hn::StoreU(hn::Add(hn::LoadU(tag, places + i), hn::Set(tag, static_cast<Position>(first))), tag,
                   out + i);
      }
      out += std::popcount(word & 255);
    }
  }
}

constexpr Lane first_listed_lane =
    HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128 ? Lane::I8 : Lane::I32;

/// For each mask of eight lanes, the byte that each byte comes from; or one with the sign set, for none.
template <class T, bool expands>
constexpr auto shuffles = [] {
  std::array<std::array<std::uint8_t, 8 * sizeof(T)>, 256> table{};
  for (std::size_t mask = 0; mask < table.size(); ++mask) {
    table[mask].fill(0x80);
    for (std::size_t byte = 0; byte < std::popcount(mask) * sizeof(T); ++byte) {
      const std::size_t spread = places_of_bits[mask][byte / sizeof(T)] * sizeof(T) + byte % sizeof(T);
      table[mask][expands ? spread : byte] = expands ? byte : spread;
    }
  }
  return table;
}();

/// Eight narrow lanes at a time.
template <class T, Motion motion>
void shuffle_lanes(void* out, const void* in, const Selection& selection) {
  constexpr bool expands = motion != Motion::Compress;
  const hn::FixedTag<std::uint8_t, 8 * sizeof(T)> tag;
  const auto* from = static_cast<const std::uint8_t*>(in);
  auto* to = static_cast<std::uint8_t*>(out);
  for (const std::uint64_t word : std::span(selection.bits, padded(selection.lanes) / block_lanes)) {
    for (std::size_t i = 0; i < block_lanes; i += 8) {
      const std::uint8_t mask = word >> i;
      const auto shuffle = hn::LoadU(tag, shuffles<T, expands>[mask].data());
      auto moved = hn::TableLookupBytesOr0(hn::LoadU(tag, from), shuffle);
      if (motion == Motion::Merge)
        moved = hn::IfThenElse(hn::TestBit(shuffle, hn::Set(tag, 0x80)), hn::LoadU(tag, to), moved);
      hn::StoreU(moved, tag, to);
      to += (expands ? 8 : std::popcount(mask)) * sizeof(T);
      from += (expands ? std::popcount(mask) : 8) * sizeof(T);
    }
  }
}

template <class T, Motion motion>
void move_lanes(void* out, const void* in, const Selection& selection) {
  if constexpr (sizeof(T) < width(first_listed_lane)) return shuffle_lanes<T, motion>(out, in, selection);
  constexpr bool expands = motion != Motion::Compress;
  const T* HWY_RESTRICT from = static_cast<const T*>(in);
  T* HWY_RESTRICT to = static_cast<T*>(out);
  const Position* HWY_RESTRICT places = selection.positions;
  const std::size_t count = selection.count;
  if (motion == Motion::Expand) std::fill_n(to, selection.lanes, 0);
  SURELY_SCALAR
  for (std::size_t i = 0; i < count; ++i) to[expands ? places[i] : i] = from[expands ? i : places[i]];
}

#endif

template <Motion motion>
constexpr std::array<Kernels::Move, 4> moves{
    move_lanes<std::uint8_t, motion>, move_lanes<std::uint16_t, motion>, move_lanes<std::uint32_t, motion>,
    move_lanes<std::uint64_t, motion>};

void define_selection(Kernels& kernels) {
  kernels.pack = pack;
  kernels.positions = positions;
  kernels.compress = moves<Motion::Compress>;
  kernels.expand = moves<Motion::Expand>;
  kernels.merge = moves<Motion::Merge>;
  kernels.first_listed_lane = first_listed_lane;
}
