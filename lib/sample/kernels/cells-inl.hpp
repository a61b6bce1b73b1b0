// Loops along one list. They go by whole blocks, so that a short list takes no branch that is hard to
// predict. Included once for each target by kernels.cpp.

using CellTag = hn::CappedTag<Cell, block_cells>;
using CellVector = hn::Vec<CellTag>;

/// Calls `visit(vector, places)` along the list, with `filler` in the places past its end.
template <class Visit>
HWY_INLINE void for_each_vector(std::span<const Cell> cells, Cell filler, Visit visit) {
  const CellTag tag;
  const auto size = hn::Set(tag, static_cast<Cell>(cells.size()));
  auto places = hn::Iota(tag, 0);
  std::size_t first = 0;
  do {
    for (std::size_t i = 0; i < block_cells; i += hn::Lanes(tag)) {
      visit(hn::IfThenElse(hn::Lt(places, size), hn::LoadU(tag, cells.data() + first + i),
                           hn::Set(tag, filler)),
            places);
      places = hn::Add(places, hn::Set(tag, static_cast<Cell>(hn::Lanes(tag))));
    }
  } while ((first += block_cells) < cells.size());
}

Cell count_cells(std::span<const Cell> cells, Cell item) {
  const CellTag tag;
  std::size_t count = 0;
  for_each_vector(cells, ~item, [&](CellVector x, CellVector) HWY_ATTR {
    count += hn::CountTrue(tag, hn::Eq(x, hn::Set(tag, item)));
  });
  return static_cast<Cell>(count);
}

Cell find_cell(std::span<const Cell> cells, Cell item) {
  const CellTag tag;
  auto first = hn::Set(tag, static_cast<Cell>(cells.size()));
  for_each_vector(cells, item, [&](CellVector x, CellVector places) HWY_ATTR {
    first = hn::IfThenElse(hn::Eq(x, hn::Set(tag, item)), hn::Min(first, places), first);
  });
  return hn::GetLane(hn::MinOfLanes(tag, first));
}

std::int64_t sum_cells(std::span<const Cell> cells) {
  // Within this many cells, the sums of their halves cannot overflow.
  if (cells.size() > 1 << 14) return std::accumulate(cells.begin(), cells.end(), std::int64_t{0});
  const CellTag tag;
  auto low = hn::Zero(tag), high = low;
  for_each_vector(cells, 0, [&](CellVector x, CellVector) HWY_ATTR {
    low = hn::Add(low, hn::And(x, hn::Set(tag, 0xffff)));
    high = hn::Add(high, hn::ShiftRight<16>(x));
  });
  return std::int64_t{hn::GetLane(hn::SumOfLanes(tag, high))} * 0x10000 +
         hn::GetLane(hn::SumOfLanes(tag, low));
}

Cell extreme_cell(std::span<const Cell> cells, bool is_least) {
  const CellTag tag;
  const Cell filler = cells.empty() ? 0 : cells[0];
  auto best = hn::Set(tag, filler);
  for_each_vector(cells, filler, [&](CellVector x, CellVector) HWY_ATTR {
    best = is_least ? hn::Min(best, x) : hn::Max(best, x);
  });
  return hn::GetLane(is_least ? hn::MinOfLanes(tag, best) : hn::MaxOfLanes(tag, best));
}

/// Batcher's bitonic network, within one vector.
HWY_INLINE CellVector sort_vector(CellVector x) {
  const CellTag tag;
  const auto places = hn::Iota(tag, 0);
  for (Cell run = 2; run <= static_cast<Cell>(hn::MaxLanes(tag)); run *= 2) {
    for (Cell gap = run / 2; gap > 0; gap /= 2) {
      const auto partners = hn::Xor(places, hn::Set(tag, gap * 2 == run ? run - 1 : gap));
      const auto other = hn::TableLookupLanes(x, hn::IndicesFromVec(tag, partners));
      x = hn::IfThenElse(hn::Lt(places, partners), hn::Min(x, other), hn::Max(x, other));
    }
  }
  return x;
}

/// In a list of a few vectors, each cell goes to the place that counts those that belong before it.
void sort_cells(Cell* out, std::span<const Cell> cells) {
  constexpr std::size_t most_ranked = 96;
  if (cells.size() > most_ranked) return std::sort(out, std::copy(cells.begin(), cells.end(), out));
  const CellTag tag;
  constexpr Cell filler = std::numeric_limits<Cell>::max() - 1;
  if (cells.size() <= hn::Lanes(tag)) {
    const auto is_within = hn::FirstN(tag, cells.size());
    return hn::StoreU(
        sort_vector(hn::IfThenElse(is_within, hn::LoadU(tag, cells.data()), hn::Set(tag, filler))), tag, out);
  }
  alignas(64) Cell filled[most_ranked], ranks[most_ranked];
  Cell* next = filled;
  for_each_vector(cells, filler, [&](CellVector x, CellVector) HWY_ATTR {
    hn::Store(x, tag, std::exchange(next, next + hn::Lanes(tag)));
  });
  const auto size = static_cast<Cell>(cells.size());
  for (Cell first = 0; first < size; first += hn::Lanes(tag)) {
    const auto x = hn::Load(tag, filled + first), places = hn::Iota(tag, first);
    auto rank = hn::Zero(tag);
    for (Cell j = 0; j < size; ++j) {
      // Of equal cells, the earlier comes first.
      const auto limit = increment_where(x, hn::Lt(hn::Set(tag, j), places));
      rank = increment_where(rank, hn::Lt(hn::Set(tag, filled[j]), limit));
    }
    hn::Store(rank, tag, ranks + first);
  }
  for (Cell i = 0; i < size; ++i) out[ranks[i]] = filled[i];
}

void define_cells(Kernels& kernels) {
  kernels.count_cells = count_cells;
  kernels.find_cell = find_cell;
  kernels.sum_cells = sum_cells;
  kernels.extreme_cell = extreme_cell;
  kernels.sort_cells = sort_cells;
}
