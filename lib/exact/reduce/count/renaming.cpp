/// Symmetry, for names that are only told apart. After each draw the names are swapped within their families:
/// first those that the state holds, in the order of where it holds them, and then the others by how many of
/// their cards are gone. Of the names that are still alike after that, only the first is ever drawn.

#include <algorithm>

#include "exact/reduce/count/name_sweep.hpp"

namespace surely::exact::reduce {
namespace {

/// It remembers how many cards of each name are gone, and for dice nothing.
class RenamingSweep : public NameSweep {
 public:
  using NameSweep::NameSweep;

 private:
  /// How a state is brought to its standard form.
  struct Layout {
    State standard = 0;
    /// The names that the standard form does not tell apart.
    std::vector<Names::Family> groups;
    /// For cards: by new name, the old one.
    std::vector<std::uint32_t> old_names;
  };
  /// A name, and each hole and place in it where it stands. A set or a sorted list has no places.
  using Held = std::pair<std::uint32_t, std::u32string>;

  /// By name.
  std::vector<Held> find_held(State state) const {
    std::map<std::uint32_t, std::u32string> held;
    const std::span<const Value> holes = automaton_.holes(state);
    for (char32_t hole = 0; hole < holes.size(); ++hole) {
      const Naming naming = automaton_.namings(state)[hole];
      if (!holds_names(naming) || naming == Naming::Counts) continue;
      const bool has_places = naming != Naming::Sorted && !holes[hole].is(Kind::Set);
      char32_t place = 0;
      for (const Value& name : naming == Naming::Name ? holes.subspan(hole, 1) : holes[hole].items()) {
        if (const auto found = names_.numbers.find(name); found != names_.numbers.end())
          held[found->second] += {hole, has_places ? place : 0};
        ++place;
      }
    }
    return {held.begin(), held.end()};
  }

  const Layout& layout_of(State state) {
    const auto [entry, is_new] = layouts_.try_emplace(state);
    Layout& layout = entry->second;
    if (!is_new) return layout;
    std::vector<Held> held = find_held(state);
    graph_.budget().spend(500 + 150 * held.size() + 20 * names_.families.size());
    graph_.hold(bytes_ += 200 + 16 * (held.size() + names_.families.size()));
    new_names_.resize(names_.values.size());
    auto next = held.begin();
    for (const Names::Family& family : names_.families) {
      const auto end = std::find_if(
          next, held.end(), [&](const Held& name) { return name.first >= family.first + family.count; });
      lay_out(family, {std::exchange(next, end), end}, layout);
    }
    const auto keeps_name = [&](const Held& name) { return new_names_[name.first] == name.first; };
    const auto renamed = [&](std::uint32_t name) { return new_names_[name]; };
    layout.standard = std::all_of(held.begin(), held.end(), keeps_name)
                          ? state
                          : automaton_.with_holes(state, renamed_holes(state, renamed));
    return layout;
  }

  void lay_out(const Names::Family& family, std::span<Held> held, Layout& layout) {
    std::stable_sort(held.begin(), held.end(),
                     [](const Held& a, const Held& b) { return a.second < b.second; });
    std::uint32_t name = family.first;
    for (std::size_t i = 0; i < held.size(); ++i, ++name) {
      if (i == 0 || held[i].second != held[i - 1].second) layout.groups.push_back({name, 0, family.weight});
      ++layout.groups.back().count;
      new_names_[held[i].first] = name;
    }
    const std::uint32_t end = family.first + family.count;
    if (name < end) layout.groups.push_back({name, end - name, family.weight});
    if (!names_.are_cards) return;
    std::vector<bool> is_held(family.count);
    for (const auto& [old_name, places] : held) {
      layout.old_names.push_back(old_name);
      is_held[old_name - family.first] = true;
    }
    for (std::uint32_t i = 0; i < family.count; ++i) {
      if (!is_held[i]) layout.old_names.push_back(family.first + i);
    }
    bytes_ += 4 * family.count;
  }

  void send(Step step, const Gone& gone, const Mass& mass, const Integer& times) override {
    if (automaton_.is_final(step.state)) return NameSweep::send(step, gone, mass, times);
    const Layout& layout = layout_of(step.state);
    standard_.resize(gone.size());
    for (std::size_t name = 0; name < gone.size(); ++name) standard_[name] = gone[layout.old_names[name]];
    for (std::size_t i = 0; names_.are_cards && i < layout.groups.size(); ++i) {
      const auto first = standard_.begin() + layout.groups[i].first;
      std::sort(first, first + layout.groups[i].count, std::greater<>());
    }
    NameSweep::send({layout.standard, step.gain}, standard_, mass, times);
  }

  void draw_name(State state, const Rows& rows) override {
    const Integer total = graph_.sources()[automaton_.source(state)].total();
    std::unordered_map<std::uint32_t, Step> steps;
    const auto step_to = [&](std::uint32_t name) {
      const auto [step, is_new] = steps.try_emplace(name);
      return is_new ? step->second = automaton_.step(state, names_.faces[name]) : step->second;
    };
    const std::vector<Names::Family>& groups = layout_of(state).groups;
    for (const auto& [gone, mass] : rows) {
      std::int64_t dealt = 0;
      for (const char16_t count : gone) dealt += count;
      const Mass each = mass.divided(total - dealt);
      Gone more = gone;
      for (const Names::Family& group : groups) {
        if (!names_.are_cards) {
          send(step_to(group.first), gone, each, group.weight * group.count);
          continue;
        }
        for (std::uint32_t name = group.first, end = name; name < group.first + group.count; name = end) {
          while (end < group.first + group.count && gone[end] == gone[name]) ++end;
          if (group.weight == gone[name]) continue;
          ++more[name];
          send(step_to(name), more, each, (group.weight - gone[name]) * (end - name));
          --more[name];
        }
      }
    }
  }

  std::unordered_map<State, Layout> layouts_;
  /// By old name, for those that the state in hand holds.
  std::vector<std::uint32_t> new_names_;
  Gone standard_;
  std::uint64_t bytes_ = 0;
};

}  // namespace

Outcomes count_by_renaming(Graph& graph, Node root, const Names& names, Detail detail) {
  return RenamingSweep(graph, root, names, detail)
      .run(NameSweep::Gone(names.are_cards ? names.values.size() : 0, 0));
}

}  // namespace surely::exact::reduce
