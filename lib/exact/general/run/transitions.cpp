#include "exact/general/run/transitions.hpp"

#include <bit>

namespace surely::exact::general {
namespace {

/// The work of adding one weight to a table that fits the processor's caches, and to one that does not.
std::uint64_t merge_work(const Table& table) {
  return (table.size() < 100'000 ? 25 : 90) + 2 * table.columns.size();
}

std::uint64_t bytes_of(double rows, const Table& table) {
  const std::size_t digits = table.denominator.bits() < 62 ? 0 : 48 + table.denominator.bits() / 8;
  return static_cast<std::uint64_t>(
      std::min(1e18, rows * static_cast<double>(64 + 12 * table.columns.size() + digits)));
}

/// One step of one table.
class Pusher {
 public:
  Pusher(const Table& table, const Step& step, const Story& story, Context& context)
      : table_(table), step_(step), story_(story), context_(context), inputs_(table.places_of(step.inputs)) {
    Ids columns;
    columns.reserve(table.columns.size() + step.outputs.size());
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
  }

  Table run(const Expand& expand, Transitions& known, bool is_shared, Leaks& leaks) {
    if (known.entries.empty()) known.inputs = Keys(inputs_.size());
    const bool remembers = is_shared || inputs_.size() < table_.columns.size();
    const std::uint64_t start = context_.budget.left();
    for (std::size_t row = 0; row < table_.size(); ++row) {
      if (row % 1024 == 1023) look_ahead(row, start - context_.budget.left());
      gather(table_.keys[row], inputs_, key_.data());
      const std::size_t number = known.inputs.find(key_.data());
      if (number < known.entries.size()) {
        const Transitions::Entry& entry = known.entries[number];
        spread(row, entry, known.words.data() + entry.first * step_.outputs.size(),
               known.weights.data() + entry.first);
        continue;
      }
      Transitions::Entry entry = find_anew(expand);
      // What a call leaves out depends on how deep it is.
      const bool is_final = !step_.has_calls || entry.leaks.lost.is_zero();
      if (remembers && is_final) remember(entry, known);
      spread(row, entry, found_.keys[0], found_.weights.data());
    }
    leaks.add_later(leaks_, leaks_.has_weight() ? Weight(1) / table_.denominator : Weight());
    result_.divide(table_.denominator);
    shorten();
    return std::move(result_);
  }

 private:
  static constexpr std::size_t most_remembered = 3'000'000;

  Transitions::Entry find_anew(const Expand& expand) {
    if (found_.columns.size() != step_.outputs.size()) found_ = Table(step_.outputs);
    found_.clear();
    Transitions::Entry entry;
    expand(key_.data(), found_, entry.leaks);
    entry.count = found_.size();
    entry.denominator = found_.denominator;
    for (const Weight& weight : found_.weights) entry.length = std::max(entry.length, weight.length());
    return entry;
  }

  void remember(Transitions::Entry entry, Transitions& known) const {
    if (known.weights.size() + 4 * known.entries.size() > most_remembered) return;
    if (known.inputs.add(key_.data()) < known.entries.size()) return;
    entry.first = known.weights.size();
    known.words.insert(known.words.end(), found_.keys[0], found_.keys[found_.size()]);
    known.weights.insert(known.weights.end(), found_.weights.begin(), found_.weights.end());
    known.entries.push_back(std::move(entry));
  }

  void spread(std::size_t row, const Transitions::Entry& entry, const Word* words, const Weight* weights) {
    const Word* const source = table_.keys[row];
    if (entry.leaks.any()) note_leaks(row, entry.leaks);
    context_.budget.spend(20 + entry.count * merge_work(result_));
    if (entry.count == 0) return;
    if (context_.rounds() || weights[0].is_rounded()) result_.round();
    const Weight* weight = &table_.weights[row];
    if (entry.denominator != result_.denominator || (result_.is_rounded && !weight->is_rounded())) {
      scaled_ = rescaled(*weight, entry.denominator);
      weight = &scaled_;
    }
    if (const std::size_t length = weight->length(); length + entry.length > 0 && !result_.is_rounded) {
      const bool are_whole = weight->whole() != nullptr && weights[0].whole() != nullptr;
      context_.spend_on_digits(entry.count *
                               (are_whole ? (length + 1) * (entry.length + 1) : length + entry.length));
    }
    gather(source, riders_, key_.data());
    const int room = story_.degree - degree_of(source, riding_moments_);
    const std::size_t width = step_.outputs.size();
    for (std::size_t i = 0; i < entry.count; ++i, words += width) {
      if (degree_of(words, made_moments_) > room) continue;
      for (std::size_t k = 0; k < width; ++k) key_[riders_.size() + k] = words[k];
      result_[key_.data()].add_product(*weight, weights[i]);
    }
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
  void look_ahead(std::size_t done, std::uint64_t spent) const {
    context_.budget.require_memory(context_.pool.bytes() +
                                   bytes_of(static_cast<double>(table_.size()), table_) +
                                   bytes_of(static_cast<double>(result_.size()), result_));
    if (done < table_.size() / 16) return;
    const double rest =
        static_cast<double>(spent) * static_cast<double>(table_.size() - done) / static_cast<double>(done);
    if (rest > 4 * static_cast<double>(context_.budget.left())) context_.spend(rest);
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
  std::vector<Word> key_;
  Table found_;
  Table result_;
  /// Over the table's denominator.
  Leaks leaks_;
  Weight scaled_;
  Integer last_divisor_;
  Weight last_factor_;
};

}  // namespace

Places moments_among(const Ids& columns, const Story& story) {
  Places places;
  for (std::uint32_t place = 0; place < columns.size(); ++place) {
    if (story[columns[place]].is_moment) places.push_back(place);
  }
  return places;
}

Table push(const Table& table, const Step& step, const Expand& expand, Transitions& known, bool is_shared,
           const Story& story, Context& context, Leaks& leaks) {
  context.budget.spend(400);
  return Pusher(table, step, story, context).run(expand, known, is_shared, leaks);
}

Table product(const Table& a, const Table& b, const Story& story, Context& context) {
  Ids columns = a.columns;
  columns.insert(columns.end(), b.columns.begin(), b.columns.end());
  Table joint(std::move(columns));
  joint.denominator = a.denominator * b.denominator;
  const double rows = static_cast<double>(a.size()) * static_cast<double>(b.size());
  context.budget.require_memory(bytes_of(rows, joint));
  context.spend(200 + rows * static_cast<double>(rows < 1e5 ? 50 : 120));
  const Places moments = moments_among(joint.columns, story);
  std::vector<Word> key(joint.columns.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::copy_n(a.keys[i], a.columns.size(), key.begin());
    if (!b.empty()) {
      const std::size_t longer = std::max(a.weights[i].length(), b.weights[0].length());
      const std::size_t shorter = std::min(a.weights[i].length(), b.weights[0].length());
      context.spend_on_digits(b.size() * longer * (1 + std::min<std::size_t>(shorter, 30)));
    }
    for (std::size_t j = 0; j < b.size(); ++j) {
      std::copy_n(b.keys[j], b.columns.size(), key.begin() + static_cast<std::ptrdiff_t>(a.columns.size()));
      if (degree_of(key.data(), moments) <= story.degree) joint[key.data()] = a.weights[i] * b.weights[j];
    }
  }
  if (a.is_rounded || b.is_rounded) joint.round();
  return joint;
}

Weight total_of(const Table& table, const Story& story) {
  const Places moments = moments_among(table.columns, story);
  Weight total;
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (degree_of(table.keys[row], moments) == 0) total += table.weights[row];
  }
  return total / table.denominator;
}

}  // namespace surely::exact::general
