#include "exact/general/run/transitions.hpp"

#include <bit>

#include "exact/general/run/evaluator.hpp"
#include "exact/general/run/lanes.hpp"

namespace surely::exact::general {
namespace {

/// How a large table is cut into lanes does not depend on the threads, which thus change no result.
constexpr std::size_t most_lanes = 16;

/// One step of some rows of one table.
class Pusher {
 public:
  Pusher(const Table& table, const Step& step, const Story& story, Context& context)
      : table_(table), step_(step), story_(story), context_(context), inputs_(table.places_of(step.inputs)) {
    Ids columns;
    for (std::uint32_t place = 0; place < table.columns.size(); ++place) {
      if (contains(step.removed, table.columns[place])) continue;
      if (story[table.columns[place]].is_moment) riding_moments_.push_back(place);
      riders_.push_back(place);
      columns.push_back(table.columns[place]);
    }
    columns.insert(columns.end(), step.outputs.begin(), step.outputs.end());
    if (!riding_moments_.empty()) made_moments_ = moments_among(step.outputs, story);
    key_.resize(std::max(columns.size(), inputs_.size()));
    result_ = Table(std::move(columns));
    result_.is_rounded = table.is_rounded;
    result_.reserve(std::min<std::size_t>(2 * table.size() + 2, 1024));
  }

  Table run(const Source& source, Leaks& leaks) {
    if (source.known.entries.empty()) source.known.inputs = Keys(inputs_.size());
    const bool remembers = source.is_shared || inputs_.size() < table_.columns.size();
    const std::size_t first_lane = source.kernel != nullptr ? table_.size() / most_lanes : 0;
    const std::uint64_t start = context_.budget.left();
    push_rows(0, first_lane, source.expand, source.known, remembers);
    const std::uint64_t work = start - context_.budget.left();
    const bool is_large = work > least_lane_work && can_use_lanes();
    if (is_large && remembers) remember_in_lanes(first_lane, source);
    // The lanes' tables must be merged afterward, which should be a small part of the work.
    const std::uint64_t shared_work = remembers ? merging_ + digits_ : work;
    const std::size_t lanes = std::min(
        most_lanes, std::bit_floor(most_lanes * shared_work / (6 * result_.size() * merge_work() + 1)));
    if (is_large && shared_work > least_lane_work && lanes > 1) {
      push_in_lanes(first_lane, lanes, source);
    } else {
      push_rows(first_lane, table_.size(), source.expand, source.known, remembers);
    }
    leaks.add_later(leaks_, leaks_.has_weight() ? Weight(1) / table_.denominator : Weight());
    result_.divide(table_.denominator);
    shorten();
    return std::move(result_);
  }

 private:
  static constexpr std::size_t most_remembered = 3'000'000;
  static constexpr std::uint64_t least_lane_work = 200'000;

  /// The work of adding one weight, which grows once the table no longer fits the processor's caches.
  std::uint64_t merge_work() const {
    const std::uint64_t work = 20 + 2 * key_.size();
    return result_.size() < 50'000 ? work : 3 * work + (step_.removed.empty() ? 0 : 60);
  }

  void push_rows(std::size_t first, std::size_t end, const Expand& expand, Transitions& known,
                 bool remembers) {
    const std::uint64_t start = context_.budget.left();
    const std::uint64_t digits = context_.digit_work();
    const std::uint64_t merged = merging_;
    std::uint64_t next_look = 2'000'000;
    for (std::size_t row = first; row < end; ++row) {
      if (const std::uint64_t spent = start - context_.budget.left(); spent > next_look) {
        next_look = spent + 2'000'000;
        look_ahead(row - first, (is_lane_ ? end : table_.size()) - row,
                   remembers ? merging_ - merged : spent);
      }
      gather(table_.keys[row], inputs_, key_.data());
      const std::size_t number = known.inputs.find(key_.data());
      if (number < known.entries.size()) {
        const Transitions::Entry& entry = known.entries[number];
        const Transitions::Store& store = known.stores[entry.store];
        spread(row, entry, store.words.data() + entry.first * step_.outputs.size(),
               store.weights.data() + entry.first);
        continue;
      }
      const Transitions::Entry entry = find_anew(expand);
      if (remembers && known.rows < most_remembered) remember(entry, known);
      spread(row, entry, found_.keys[0], found_.weights.data());
    }
    digits_ = context_.digit_work() - digits;
  }

  /// Judges by the first lane. No lane may start to round by itself, or meet a formula.
  bool can_use_lanes() const {
    return context_.affords(static_cast<double>(most_lanes * digits_)) != context_.rounds() &&
           std::none_of(table_.weights.begin(), table_.weights.end(), std::mem_fn(&Weight::is_formula));
  }

  /// Calls `work` with the number of each lane, a Pusher of its own and a way to find transitions.
  void in_lanes(std::size_t lanes, const Source& source,
                const std::function<void(std::size_t, Pusher&, const Expand&)>& work) {
    struct Spent {
      std::uint64_t work = 0;
      std::uint64_t digits = 0;
    };
    std::vector<Spent> spent(lanes);
    context_.pool.is_shared = true;
    for_each_lane(lanes, context_.threads, [&](std::size_t number) {
      Budget budget = context_.budget.detached_share(2.0 / static_cast<double>(lanes));
      const std::uint64_t start = budget.left();
      Context context(budget, context_);
      Evaluator evaluator(*source.kernel, story_.degree, context);
      Pusher lane(table_, step_, story_, context);
      lane.is_lane_ = true;
      work(number, lane, std::bind_front(&Evaluator::run, &evaluator));
      spent[number] = {start - budget.left(), context.digit_work()};
    });
    context_.pool.is_shared = false;
    for (const Spent& lane : spent) {
      context_.budget.spend(lane.work - lane.digits);
      context_.spend_on_digits(lane.digits);
    }
  }

  /// Finds the transitions that the rows from `first` need, as far as there is room.
  void remember_in_lanes(std::size_t first, const Source& source) {
    Transitions& known = source.known;
    Keys wanted(inputs_.size());
    for (std::size_t row = first; row < table_.size(); ++row) {
      gather(table_.keys[row], inputs_, key_.data());
      if (known.inputs.find(key_.data()) == known.entries.size()) wanted.add(key_.data());
    }
    if (wanted.size() == 0 || known.rows >= most_remembered) return;
    const std::size_t lanes = std::min(most_lanes, wanted.size());
    const std::size_t room = (most_remembered - known.rows) / lanes;
    std::vector<Transitions> found(lanes, {Keys(inputs_.size())});
    in_lanes(lanes, source, [&](std::size_t number, Pusher& lane, const Expand& expand) {
      const std::size_t end = wanted.size() * (number + 1) / lanes;
      for (std::size_t i = wanted.size() * number / lanes; i < end && found[number].rows <= room; ++i) {
        std::copy_n(wanted[i], inputs_.size(), lane.key_.begin());
        lane.remember(lane.find_anew(expand), found[number]);
      }
    });
    for (Transitions& more : found) known.take(std::move(more));
  }

  void push_in_lanes(std::size_t first, std::size_t lanes, const Source& source) {
    std::vector<std::pair<Table, Leaks>> done(lanes);
    in_lanes(lanes, source, [&](std::size_t number, Pusher& lane, const Expand& expand) {
      const std::size_t rows = table_.size() - first;
      lane.push_rows(first + rows * number / lanes, first + rows * (number + 1) / lanes, expand, source.known,
                     false);
      done[number] = {std::move(lane.result_), std::move(lane.leaks_)};
    });
    for (auto& [rows, leaks] : done) {
      merge_into(result_, std::move(rows), context_);
      leaks_.add(leaks);
    }
  }

  Transitions::Entry find_anew(const Expand& expand) {
    if (found_.columns.size() != step_.outputs.size()) {
      found_ = Table(step_.outputs);
      found_.reserve(4);
    }
    found_.clear();
    Transitions::Entry entry;
    Leaks leaks;
    expand(key_.data(), found_, leaks);
    if (leaks.any()) entry.leaks = std::make_shared<const Leaks>(std::move(leaks));
    entry.count = found_.size();
    entry.denominator = found_.denominator;
    for (const Weight& weight : found_.weights) {
      entry.length = std::max(entry.length, weight.length());
      if (weight.is_formula() && !entry.rounded) entry.rounded = std::make_shared<std::vector<Weight>>();
    }
    return entry;
  }

  void remember(Transitions::Entry entry, Transitions& known) const {
    if (entry.leaks && entry.leaks->is_provisional) return;
    if (known.inputs.add(key_.data()) < known.entries.size()) return;
    Transitions::Store& store = known.stores.empty() ? known.stores.emplace_back() : known.stores[0];
    entry.first = store.weights.size();
    store.words.insert(store.words.end(), found_.keys[0], found_.keys[found_.size()]);
    store.weights.insert(store.weights.end(), found_.weights.begin(), found_.weights.end());
    known.rows += entry.count + 4;
    known.entries.push_back(std::move(entry));
  }

  void spread(std::size_t row, const Transitions::Entry& entry, const Word* words, const Weight* weights) {
    const Word* const source = table_.keys[row];
    if (entry.leaks) note_leaks(row, *entry.leaks);
    const std::uint64_t work = 20 + entry.count * merge_work();
    merging_ += work;
    context_.budget.spend(work);
    if (entry.count == 0) return;
    if (context_.rounds() || weights[0].is_rounded()) result_.round();
    if (result_.is_rounded && entry.rounded) weights = rounded(entry, weights);
    const Weight* weight = &table_.weights[row];
    if (entry.denominator != result_.denominator || (result_.is_rounded && !weight->is_rounded())) {
      scaled_ = rescaled(*weight, entry.denominator);
      weight = &scaled_;
    }
    if (const std::size_t length = weight->length(); length + entry.length > 0 && !result_.is_rounded) {
      const bool are_whole = weight->whole() != nullptr && weights[0].whole() != nullptr;
      context_.spend_on_digits(entry.count *
                               (are_whole ? 10 + (length + 1) * (entry.length + 1) : length + entry.length));
    }
    gather(source, riders_, key_.data());
    const int room = story_.degree - degree_of(source, riding_moments_);
    const std::size_t width = step_.outputs.size();
    for (std::size_t i = 0; i < entry.count; ++i, words += width) {
      if (degree_of(words, made_moments_) > room) continue;
      for (std::size_t k = 0; k < width; ++k) key_[riders_.size() + k] = words[k];
      // Rows can only meet if a column goes.
      if (step_.removed.empty()) {
        result_.add_new(key_.data(), *weight * weights[i]);
      } else {
        result_[key_.data()].add_product(*weight, weights[i]);
      }
    }
  }

  const Weight* rounded(const Transitions::Entry& entry, const Weight* weights) {
    constexpr std::uint64_t evaluation_work = 4000;
    for (std::size_t i = entry.rounded->size(); i < entry.count; ++i) {
      context_.budget.spend(evaluation_work + weights[i].length());
      entry.rounded->emplace_back(weights[i].rounded());
    }
    return entry.rounded->data();
  }

  Weight rescaled(const Weight& weight, const Integer& divisor) {
    if (result_.is_rounded) return Weight(weight.rounded()) * result_.factor_for(divisor);
    if (divisor != last_divisor_ || last_factor_.is_zero()) {
      const std::size_t bits = result_.denominator.bits();
      last_divisor_ = divisor;
      last_factor_ = result_.factor_for(divisor);
      const bool grew = result_.denominator.bits() != bits;
      context_.spend_on_digits(bits / 4 + (grew ? result_.size() * (10 + weight.length() + bits / 64) : 0));
    }
    return weight * last_factor_;
  }

  void note_leaks(std::size_t row, const Leaks& leaks) {
    const bool counts =
        leaks.has_weight() && degree_of(table_.keys[row], moments_among(table_.columns, story_)) == 0;
    leaks_.add(leaks, counts ? table_.weights[row] : Weight());
  }

  /// Gives up now if the rows so far show that the rest cannot be afforded.
  void look_ahead(std::size_t done, std::size_t to_do, std::uint64_t spent) const {
    context_.budget.require_memory(context_.pool.bytes() +
                                   bytes_of(static_cast<double>(table_.size()), table_) +
                                   bytes_of(static_cast<double>(result_.size()), result_));
    const double rest = static_cast<double>(spent) * static_cast<double>(to_do) / static_cast<double>(done);
    const bool is_telling = spent > 20'000'000 && done >= 4;
    if (is_telling && rest > 2 * static_cast<double>(context_.budget.left())) context_.spend(rest);
  }

  /// Cancels whenever the denominator has doubled in length, and rounds once it is too long.
  void shorten() {
    const std::size_t bits = result_.denominator.bits();
    if (bits >= 64 && std::bit_width(bits) > std::bit_width(table_.denominator.bits())) result_.cancel();
    if (bits >= 64 && !context_.affords(0, static_cast<double>(result_.denominator.bits()))) result_.round();
  }

  const Table& table_;
  const Step& step_;
  const Story& story_;
  Context& context_;
  Places inputs_, riders_, riding_moments_, made_moments_;
  SmallVector<Word, 8> key_;
  Table found_;
  Table result_;
  /// Over the table's denominator.
  Leaks leaks_;
  /// The work so far that remembering transitions cannot save.
  std::uint64_t merging_ = 0;
  /// The work that long numbers added to the last rows pushed.
  std::uint64_t digits_ = 0;
  bool is_lane_ = false;
  Weight scaled_;
  Integer last_divisor_;
  Weight last_factor_;
};

}  // namespace

void Transitions::take(Transitions other) {
  for (std::size_t i = 0; i < other.entries.size(); ++i) {
    inputs.add(other.inputs[i]);
    entries.emplace_back(std::move(other.entries[i])).store += stores.size();
  }
  std::move(other.stores.begin(), other.stores.end(), std::back_inserter(stores));
  rows += other.rows;
}

Table push(const Table& table, const Step& step, const Source& source, const Story& story, Context& context,
           Leaks& leaks) {
  context.budget.spend(400);
  return Pusher(table, step, story, context).run(source, leaks);
}

}  // namespace surely::exact::general
