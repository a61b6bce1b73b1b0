/// Symmetry, for different cards of which only the order is read. The k that have been dealt may as well be
/// the lowest k, and the next falls into each of the k + 1 gaps among them alike: an inversion table.

#include "exact/reduce/count/name_sweep.hpp"

namespace surely::exact::reduce {
namespace {

/// All that it remembers is how many cards are gone.
class RankSweep : public NameSweep {
 public:
  using NameSweep::NameSweep;

 private:
  void draw_name(State state, const Rows& rows) override {
    for (const auto& [gone, mass] : rows) {
      const std::uint32_t gaps = gone[0] + 1;
      const Gone more(1, static_cast<char16_t>(gaps));
      const Mass each = mass.divided(gaps);
      for (std::uint32_t rank = 0; rank < gaps; ++rank) {
        const auto make_room = [&](std::uint32_t held) { return held < rank ? held : held + 1; };
        send(automaton_.step(state, renamed_holes(state, make_room), names_.faces[rank]), more, each, 1);
      }
    }
  }
};

}  // namespace

Outcomes count_by_ranks(Graph& graph, Node root, const Names& names, Detail detail) {
  return RankSweep(graph, root, names, detail).run(NameSweep::Gone(1, 0));
}

}  // namespace surely::exact::reduce
