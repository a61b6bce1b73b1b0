// Kernels over many columns, and tables. Included once for each target by kernels.cpp.

/// Starts from `start(key)` and folds `fold(result, key, other, k)` over the other columns, last first. The
/// key is in[0], or the last column if `key_is_last`. Several vectors go together, to hide the latency.
template <class T, bool key_is_last, class Start, class Fold>
HWY_INLINE void fold_columns(void* out, std::span<const Input> in, std::size_t lanes, Start start,
                             Fold fold) {
  const hn::ScalableTag<T> tag;
  constexpr std::size_t step = hn::MaxLanes(tag), group = 4;
  const Input key = key_is_last ? in.back() : in.front();
  const auto others = in.subspan(key_is_last ? 0 : 1, in.size() - 1);
  for (std::size_t lane = 0; lane < lanes; lane += group * step) {
    hn::Vec<decltype(tag)> keys[group], results[group];
    for (std::size_t i = 0; i < group; ++i) {
      keys[i] = hn::Load(tag, key.from<T>(lane) + i * step);
      results[i] = start(keys[i]);
    }
    for (std::size_t k = others.size(); k-- > 0;) {
      const T* other = others[k].from<T>(lane);
      for (std::size_t i = 0; i < group; ++i) {
        results[i] = fold(results[i], keys[i], hn::Load(tag, other + i * step), k);
      }
    }
    for (std::size_t i = 0; i < group; ++i)
      hn::Store(results[i], tag, static_cast<T*>(out) + lane + i * step);
  }
}

template <class V, class Mask>
HWY_INLINE V increment_where(V x, Mask mask) {
  const hn::DFromV<V> tag;
#if HWY_TARGET <= HWY_AVX3
  return hn::IfThenElse(mask, hn::Add(x, hn::Set(tag, 1)), x);
#else
  return hn::Sub(x, hn::VecFromMask(tag, mask));
#endif
}

/// A digit counts among the cards that were left, so each earlier card at or below it pushes it up by one.
template <class T, class V = hn::Vec<hn::ScalableTag<T>>>
void deal(void* out, std::span<const Input> in, std::size_t lanes) {
  fold_columns<T, true>(
      out, in, lanes, [](V digit) HWY_ATTR { return digit; },
      [](V card, V, V earlier, std::size_t) HWY_ATTR {
        return hn::IfThenElse(hn::Lt(card, earlier), card, hn::Add(card, hn::Set(hn::DFromV<V>(), 1)));
      });
}

template <class T, class V = hn::Vec<hn::ScalableTag<T>>>
void count_equal(void* out, std::span<const Input> in, std::size_t lanes) {
  fold_columns<T, false>(
      out, in, lanes, [](V) HWY_ATTR { return hn::Zero(hn::DFromV<V>()); },
      [](V count, V x, V other, std::size_t) HWY_ATTR { return increment_where(count, hn::Eq(x, other)); });
}

/// A column is new where the least of its differences from those before it is not 0. Several go together, so
/// that each earlier one is loaded once for them all. `T` is unsigned.
template <class T>
void count_distinct(void* out, std::span<const Input> in, std::size_t lanes) {
  const hn::ScalableTag<T> tag;
  constexpr std::size_t group = 6;
  for (std::size_t lane = 0; lane < lanes; lane += hn::Lanes(tag)) {
    auto count = hn::Zero(tag);
    for (std::size_t first = 0; first < in.size(); first += group) {
      hn::Vec<decltype(tag)> keys[group], is_new[group];
      for (std::size_t i = 0; i < group; ++i) {
        // Past the last column come repeats of it, which add nothing.
        keys[i] = hn::Load(tag, in[std::min(first + i, in.size() - 1)].from<T>(lane));
        is_new[i] = hn::Set(tag, 1);
        for (std::size_t j = 0; j < i; ++j) is_new[i] = hn::Min(is_new[i], hn::Xor(keys[i], keys[j]));
      }
      for (const Input& earlier : in.first(first)) {
        const auto other = hn::Load(tag, earlier.from<T>(lane));
        for (std::size_t i = 0; i < group; ++i) is_new[i] = hn::Min(is_new[i], hn::Xor(keys[i], other));
      }
      for (const auto one : is_new) count = hn::Add(count, one);
    }
    hn::Store(count, tag, static_cast<T*>(out) + lane);
  }
}

template <class T, class V = hn::Vec<hn::ScalableTag<T>>>
void pick(void* out, std::span<const Input> in, std::size_t lanes) {
  fold_columns<T, false>(
      out, in, lanes, [](V) HWY_ATTR { return hn::Zero(hn::DFromV<V>()); },
      [](V picked, V index, V choice, std::size_t k) HWY_ATTR {
        return hn::IfThenElse(hn::Eq(index, hn::Set(hn::DFromV<V>(), static_cast<T>(k))), choice, picked);
      });
}

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
/// Looks up a block of bytes with one shuffle for each sixteen entries.
HWY_INLINE void shuffle_block(std::uint8_t* out, const std::uint8_t* index, const std::uint8_t* plane,
                              const Table& table) {
  const hn::ScalableTag<std::uint8_t> tag;
  const hn::ScalableTag<std::int8_t> signed_tag;
  const auto first = hn::Set(tag, static_cast<std::uint8_t>(table.first));
  const auto last = hn::Set(tag, static_cast<std::uint8_t>(table.size - 1));
  const std::size_t size = table.size;
  for (std::size_t i = 0; i < block_lanes; i += hn::Lanes(tag)) {
    const auto place = hn::Min(hn::Sub(hn::Load(tag, index + i), first), last);
    const auto within = hn::And(place, hn::Set(tag, 15));
    auto found = hn::TableLookupBytes(hn::LoadDup128(tag, plane), within);
    for (std::size_t start = 16; start < size; start += 16) {
      const auto is_before =
          hn::Lt(hn::BitCast(signed_tag, place), hn::Set(signed_tag, static_cast<std::int8_t>(start)));
      found = hn::IfThenElse(hn::RebindMask(tag, is_before), found,
                             hn::TableLookupBytes(hn::LoadDup128(tag, plane + start), within));
    }
    hn::Store(found, tag, out + i);
  }
}

template <class T>
void shuffle_lookup(T* out, const std::uint8_t* index, const Table table, std::size_t lanes) {
  for (std::size_t lane = 0; lane < lanes; lane += block_lanes) {
    if constexpr (sizeof(T) == 1) {
      shuffle_block(out + lane, index + lane, table.planes, table);
    } else {
      alignas(64) std::uint8_t low[block_lanes], high[block_lanes];
      shuffle_block(low, index + lane, table.planes, table);
      shuffle_block(high, index + lane, table.planes + 128, table);
      SURELY_VECTORISE
      for (std::size_t i = 0; i < block_lanes; ++i) out[lane + i] = low[i] | (high[i] << 8);
    }
  }
}
#endif

/// `Index` and `T` are unsigned.
template <class Index, class T>
void lookup(void* out, const void* index, const Table& table, std::size_t lanes) {
  T* HWY_RESTRICT result = static_cast<T*>(out);
  const auto* HWY_RESTRICT indices = static_cast<const Index*>(index);
#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
  if constexpr (sizeof(Index) == 1 && sizeof(T) <= 2) {
    if (table.planes != nullptr) return shuffle_lookup(result, indices, table, lanes);
  }
#endif
  const T* HWY_RESTRICT entries = static_cast<const T*>(table.entries);
  const auto first = static_cast<Index>(table.first), last = static_cast<Index>(table.size - 1);
  for (std::size_t lane = 0; lane < lanes; lane += block_lanes) {
    alignas(64) Index places[block_lanes];
    SURELY_VECTORISE
    for (std::size_t i = 0; i < block_lanes; ++i)
      places[i] = std::min<Index>(indices[lane + i] - first, last);
    SURELY_SCALAR
    for (std::size_t i = 0; i < block_lanes; ++i) result[lane + i] = entries[places[i]];
  }
}

template <class T>
void define_collections(Kernels& kernels, Lane lane) {
  const auto at = static_cast<std::size_t>(lane);
  kernels.maps[static_cast<std::size_t>(Operation::Deal)][at] = deal<T>;
  kernels.maps[static_cast<std::size_t>(Operation::CountEqual)][at] = count_equal<T>;
  kernels.maps[static_cast<std::size_t>(Operation::CountDistinct)][at] =
      count_distinct<std::make_unsigned_t<T>>;
  kernels.maps[static_cast<std::size_t>(Operation::Pick)][at] = pick<T>;
  using Index = std::make_unsigned_t<T>;
  kernels.lookups[at] = {lookup<Index, std::uint8_t>, lookup<Index, std::uint16_t>,
                         lookup<Index, std::uint32_t>, lookup<Index, std::uint64_t>};
}
