#include "exact/general/run/rows.hpp"

namespace surely::exact::general {

Places moments_among(const Ids& columns, const Story& story) {
  Places places;
  for (std::uint32_t place = 0; place < columns.size(); ++place) {
    if (story[columns[place]].is_moment) places.push_back(place);
  }
  return places;
}

std::uint64_t bytes_of(double rows, const Table& table) {
  const std::size_t digits = table.denominator.bits() < 62 ? 0 : 48 + table.denominator.bits() / 8;
  return static_cast<std::uint64_t>(
      std::min(1e18, rows * static_cast<double>(64 + 12 * table.columns.size() + digits)));
}

Table product(const Table& a, const Table& b, const Story& story, Context& context) {
  Ids columns = a.columns;
  columns.insert(columns.end(), b.columns.begin(), b.columns.end());
  Table joint(std::move(columns));
  joint.denominator = a.denominator * b.denominator;
  const double rows = static_cast<double>(a.size()) * static_cast<double>(b.size());
  context.budget.require_memory(bytes_of(rows, joint));
  context.spend(200 + rows * static_cast<double>(
                                 (20 + 4 * joint.columns.size() + (joint.denominator.bits() < 62 ? 0 : 50)) *
                                 (rows < 1e5 ? 1 : 2)));
  joint.reserve(a.size() * b.size());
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
      if (degree_of(key.data(), moments) <= story.degree)
        joint.add_new(key.data(), a.weights[i] * b.weights[j]);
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

void merge_into(Table& target, Table rows, Context& context) {
  context.budget.spend(rows.size() * (40 + rows.denominator.bits() / 32));
  if (target.size() < rows.size()) std::swap(target, rows);
  if (rows.denominator != target.denominator && !rows.empty()) {
    context.spend_on_digits(target.size() * (target.denominator.bits() / 64));
  }
  target.add(rows);
}

std::map<Word, Table> split(const Table& table, ir::Id column, bool keep, Context& context) {
  context.budget.spend(300 + 60 * table.size());
  Ids columns = table.columns;
  if (!keep) erase(columns, column);
  const Places places = table.places_of(columns);
  const std::uint32_t place = table.place_of(column);
  std::vector<Word> key(columns.size());
  std::map<Word, Table> parts;
  for (std::size_t row = 0; row < table.size(); ++row) {
    Table& part = parts.try_emplace(table.keys[row][place], columns).first->second;
    if (part.empty()) {
      part.denominator = table.denominator;
      part.is_rounded = table.is_rounded;
    }
    gather(table.keys[row], places, key.data());
    part.add_new(key.data(), table.weights[row]);
  }
  return parts;
}

}  // namespace surely::exact::general
