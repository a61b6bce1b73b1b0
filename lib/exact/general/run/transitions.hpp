#pragma once
/// Taking a table through one step, given what follows from each value of the step's inputs.

#include <functional>

#include "exact/general/plan/plan.hpp"
#include "exact/general/run/rows.hpp"

namespace surely::exact::general {

/// Fills an empty table, whose columns are a step's outputs, with what follows from the words of its inputs.
using Expand = std::function<void(const Word* inputs, Table& rows, Leaks& leaks)>;

/// What has been found to follow from each value of a step's inputs.
struct Transitions {
  struct Entry {
    /// Where its rows are.
    std::uint32_t store = 0;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    Integer denominator;
    /// The greatest length of its weights.
    std::size_t length = 0;
    /// Null if there are none, as is usual.
    std::shared_ptr<const Leaks> leaks;
    /// If some weights are formulas, which no threads share: all of them as enclosures, once that is needed.
    std::shared_ptr<std::vector<Weight>> rounded;
  };

  struct Store {
    std::vector<Word> words;
    std::vector<Weight> weights;
  };

  Keys inputs;
  std::vector<Entry> entries;
  /// Threads each fill their own.
  std::vector<Store> stores;
  /// Of all the entries, and 4 more for each.
  std::size_t rows = 0;

  /// Adds those of other inputs.
  void take(Transitions other);
};

/// How to find a step's transitions.
struct Source {
  Expand expand;
  Transitions& known;
  /// Whether they may be needed again after this table.
  bool is_shared = false;
  /// The step's code, if several threads may each run it for themselves.
  const Kernel* kernel = nullptr;
};

/// The table after the step.
Table push(const Table& table, const Step& step, const Source& source, const Story& story, Context& context,
           Leaks& leaks);

}  // namespace surely::exact::general
