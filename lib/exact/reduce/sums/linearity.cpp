/// Linearity of expectation. The mean of a sum is the sum of its terms' means, and a covariance of sums is
/// the sum of the covariances of the pairs. Each term is solved under all the observations, but with no other
/// term's draws; terms that differ only in which draws they read are solved once.

#include "exact/reduce/sums/linearity.hpp"

#include <fmt/core.h>

#include <map>
#include <numeric>
#include <set>

#include "exact/reduce/part.hpp"
#include "exact/reduce/sums/repeated_sum.hpp"
#include "ir/effects.hpp"

namespace surely::exact::reduce {
namespace {

constexpr double most_surveyed_instructions = 400'000;

/// A constant, and a multiple of each of some variables.
struct LinearForm {
  Rational constant;
  std::map<ir::Id, Rational> terms;
};

/// Of `top`, taking apart the instructions that `is_safe`.
template <class IsSafe>
LinearForm expand(const ir::Program& program, const Outline& outline, ir::Id top, const IsSafe& is_safe) {
  LinearForm form;
  const auto rational = [&](ir::Id id) {
    const Value* value = program.constant(id);
    return value != nullptr && value->is_rational() ? std::optional(value->to_rational()) : std::nullopt;
  };
  const auto add = [&](ir::Id id, const Rational& multiple) {
    const auto known = rational(id);
    (known ? form.constant : form.terms[id]) += known ? multiple * *known : multiple;
  };
  add(top, 1);
  for (std::uint32_t place = outline.size(); place-- > 0;) {
    using enum Builtin;
    const ir::Instruction& instruction = outline[place];
    const auto found =
        instruction.op == ir::Op::Apply ? form.terms.find(instruction.results[0]) : form.terms.end();
    if (found == form.terms.end() || !is_safe(instruction)) continue;
    const Rational multiple = found->second;
    const ir::Id first = instruction.operands.front();
    const ir::Id last = instruction.operands.back();
    if (instruction.is(Add) || instruction.is(Subtract)) {
      add(first, multiple);
      add(last, instruction.is(Add) ? multiple : -multiple);
    } else if (instruction.is(Negate)) {
      add(first, -multiple);
    } else if (instruction.is(Multiply) && rational(first)) {
      add(last, multiple * *rational(first));
    } else if ((instruction.is(Multiply) || instruction.is(Divide)) && rational(last)) {
      add(first, instruction.is(Divide) ? multiple / *rational(last) : multiple * *rational(last));
    } else {
      continue;
    }
    form.terms.erase(found);
  }
  return form;
}

/// Adds `multiple` times `term`. Gives up on anything but numbers and bounds.
void accumulate(Answer& sum, const Answer& term, const Rational& multiple) {
  if (sum.kind == Answer::Kind::Exact && term.kind == Answer::Kind::Exact) {
    sum.value =
        apply(Builtin::Add, {sum.value, apply(Builtin::Multiply, {Value::number(multiple), term.value})});
    return;
  }
  const auto ends = [](const Answer& answer) -> std::pair<Rational, Rational> {
    if (answer.kind == Answer::Kind::Exact && answer.value.is_rational()) {
      return {answer.value.to_rational(), answer.value.to_rational()};
    }
    if (answer.kind != Answer::Kind::Digits) throw GaveUp{"a term of the sum has no precise answer"};
    return {*answer.low, *answer.high};
  };
  const auto [low, high] = ends(sum);
  auto [least, most] = ends(term);
  if (multiple.sign() < 0) std::swap(least, most);
  sum = Answer::between(low + multiple * least, high + multiple * most, sum.proven && term.proven);
}

bool is_settled(const Solution& solution) {
  const auto is_precise = [](const Answer& answer) {
    return answer.kind != Answer::Kind::None && answer.kind != Answer::Kind::Bounds;
  };
  if (solution.rows.empty()) return is_precise(solution.answer);
  return std::all_of(solution.rows.begin(), solution.rows.end(),
                     [&](const Solution::Row& row) { return is_precise(row.answer); });
}

class Splitter {
 public:
  Splitter(const ir::Query& query, const Solver& solver)
      : query_(query), program_(query.program), solver_(solver), outline_(program_, program_.body) {
    const ir::Analysis analysis(program_);
    const auto is_safe = [&](const ir::Instruction& instruction) {
      const auto is_number = [&](ir::Id id) { return analysis[id].is(ir::number_kinds); };
      return !instruction.operands.empty() && !analysis.may_fail(instruction.results[0]) &&
             std::all_of(instruction.operands.begin(), instruction.operands.end(), is_number);
    };
    const ir::Ids& outputs = program_.body.yields;
    for (std::size_t i = 0; i < (is_mean() ? 1 : 2); ++i)
      forms_.push_back(expand(program_, outline_, outputs[i], is_safe));
    for (std::uint32_t place = 0; place < outline_.size(); ++place) {
      if (ir::effects_of(outline_[place], analysis).any()) shared_.push_back(place);
    }
    if (query.grouped) add_definition(outputs.back(), shared_);
    shared_ = outline_.ancestors(shared_);
    if (shared_.empty()) take_out_loops(analysis);
  }

  bool is_sum() const {
    return forms_[0].terms.size() > 1 || forms_.back().terms.size() > 1 || !loops_.empty();
  }

  /// Whether each piece keeps much of the program.
  bool is_mostly_shared() const { return 3 * shared_.size() > outline_.size(); }

  /// About how many instructions all the pieces have, for each of the program's, going by a few of them.
  double overlap() const {
    const std::vector<double> sizes = sample_sizes();
    const double mean =
        std::accumulate(sizes.begin(), sizes.end(), 0.0) / std::max<std::size_t>(sizes.size(), 1);
    return count_pieces() * mean / outline_.size();
  }

  /// About what the pieces would cost at the least. The pairs of a covariance are mostly equal, and cost
  /// little.
  double least_work() const {
    constexpr double work_per_instruction = 3000;
    return is_mean() ? overlap() * outline_.size() * work_per_instruction : 0;
  }

  /// What all the pieces would cost, going by the middle one.
  double estimate_work(Budget& budget) {
    // Many pieces may turn out equal, and for small ones it is cheap to see.
    if (overlap() * outline_.size() < most_surveyed_instructions) find_pieces(budget);
    const double count = pieces_.empty() ? count_pieces() : static_cast<double>(pieces_.size());
    const ir::Id middle = std::next(forms_[0].terms.begin(), std::ssize(forms_[0].terms) / 2)->first;
    const std::uint64_t before = budget.left();
    Budget share = budget.share(std::min(0.1, 1 / count));
    solver_(with_program(query_, excerpt(program_, part_for(ir::Ids(forms_.size(), middle)))), share);
    return count * static_cast<double>(before - budget.left());
  }

  /// Throws GaveUp.
  Solution solve(Budget& budget) {
    if (pieces_.empty()) find_pieces(budget);
    for (const auto& [sum, multiple] : loops_) {
      ir::Query piece = with_program(query_, sum.term);
      piece.program.body.yields.resize(forms_.size(), piece.program.body.yields[0]);
      add_solution(solver_(piece, budget), multiple * sum.count);
    }
    for (const Piece& piece : pieces_)
      add_solution(solver_(with_program(query_, excerpt(program_, piece.part)), budget), piece.multiple);
    if (!total_) throw GaveUp{"the sum has no terms"};
    const std::size_t solved = pieces_.size() + loops_.size();
    total_->plan.insert(
        total_->plan.begin(),
        fmt::format("I split the sum into its terms, and solved {} different {}{} separately.", solved,
                    is_mean() ? "term" : "pair", solved == 1 ? "" : "s"));
    return std::move(*total_);
  }

 private:
  struct Piece {
    Part part;
    Rational multiple;
  };

  /// The sizes of a few of the pieces.
  std::vector<double> sample_sizes() const {
    std::vector<double> sizes;
    std::size_t passed = 0;
    for (const auto& [id, multiple] : forms_[0].terms) {
      if (passed++ % (forms_[0].terms.size() / 8 + 1) == 0)
        sizes.push_back(static_cast<double>(places_for({id}).size()));
    }
    return sizes;
  }

  bool is_mean() const { return query_.statistic == ir::Statistic::Mean; }

  double count_pieces() const {
    return static_cast<double>(forms_[0].terms.size() *
                               (is_mean() || are_apart() ? 1 : forms_[1].terms.size()));
  }

  Part part_for(ir::Ids outputs) const {
    const Places places = places_for(outputs);
    if (query_.grouped) outputs.push_back(program_.body.yields.back());
    return outline_.part(places, std::move(outputs));
  }

  void add_definition(ir::Id id, Places& places) const {
    if (const auto place = outline_.definition(id)) places.push_back(*place);
  }

  Places places_for(const ir::Ids& outputs) const {
    Places places = shared_;
    for (const ir::Id output : outputs) add_definition(output, places);
    return outline_.ancestors(std::move(places));
  }

  /// A loop that sums copies of a term has that many times the term's mean and variance.
  void take_out_loops(const ir::Analysis& analysis) {
    for (std::uint32_t place = 0; place < outline_.size(); ++place) {
      auto sum = as_repeated_sum(program_, outline_[place]);
      if (!sum) continue;
      const ir::Id result = outline_[place].results[0];
      const Value* start = program_.constant(sum->start);
      const auto is_term = [&](const LinearForm& form) { return form.terms.contains(result); };
      if (start == nullptr || !start->is_rational() || !analysis[result].is(ir::rational_kinds) ||
          outline_.readers(result) != 1 || !std::all_of(forms_.begin(), forms_.end(), is_term) ||
          is_read_by_another_term(place)) {
        continue;
      }
      Rational multiple = 1;
      for (LinearForm& form : forms_) {
        multiple *= form.terms[result];
        form.constant += form.terms[result] * start->to_rational();
        form.terms.erase(result);
      }
      loops_.emplace_back(std::move(*sum), multiple);
    }
  }

  bool is_read_by_another_term(std::uint32_t loop) const {
    Places others;
    for (const LinearForm& form : forms_) {
      for (const auto& [id, multiple] : form.terms) add_definition(id, others);
    }
    std::erase(others, loop);
    others = outline_.ancestors(std::move(others));
    return std::binary_search(others.begin(), others.end(), loop);
  }

  /// Whether each term is independent of all the others.
  bool are_apart() const {
    if (!shared_.empty()) return false;
    std::vector<std::optional<ir::Id>> owners(outline_.size());
    for (const LinearForm& form : forms_) {
      for (const auto& [id, multiple] : form.terms) {
        for (const std::uint32_t place : places_for({id})) {
          if (std::exchange(owners[place], id).value_or(id) != id) return false;
        }
      }
    }
    return true;
  }

  void find_pieces(Budget& budget) {
    if (!is_mean()) return add_pairs(budget);
    for (const auto& [id, multiple] : forms_[0].terms) add_piece({id}, multiple, budget);
  }

  void add_pairs(Budget& budget) {
    // Under no observation, two terms that share no instruction are independent.
    std::vector<ir::Ids> readers(outline_.size());
    for (const auto& [id, multiple] : forms_[1].terms) {
      const Places places = places_for({id});
      budget.spend(100 * places.size());
      for (const std::uint32_t place : places) readers[place].push_back(id);
    }
    for (const auto& [id, multiple] : forms_[0].terms) {
      std::set<ir::Id> partners;
      for (const std::uint32_t place : places_for({id})) {
        budget.spend(50 * readers[place].size());
        partners.insert(readers[place].begin(), readers[place].end());
      }
      for (const ir::Id other : partners) {
        add_piece({std::min(id, other), std::max(id, other)}, multiple * forms_[1].terms.at(other), budget);
      }
    }
  }

  void add_piece(ir::Ids outputs, const Rational& multiple, Budget& budget) {
    Part part = part_for(std::move(outputs));
    std::u32string key = fingerprint(program_, part);
    budget.spend(1000 + 40 * key.size());
    const auto [found, is_new] = numbers_.try_emplace(std::move(key), pieces_.size());
    if (is_new) {
      budget.require_memory(bytes_ += 6 * found->first.size());
      pieces_.push_back({std::move(part)});
    }
    pieces_[found->second].multiple += multiple;
  }

  void add_solution(const Solution& solution, const Rational& multiple) {
    if (solution.rest || (query_.grouped && solution.rows.empty())) throw GaveUp{"a term has no whole table"};
    if (!total_) {
      total_ = solution;
      const Answer start = Answer::exact(Value::number(is_mean() ? forms_[0].constant : 0));
      if (!query_.grouped) total_->answer = start;
      for (Solution::Row& row : total_->rows) row.answer = start;
    }
    if (!query_.grouped) accumulate(total_->answer, solution.answer, multiple);
    const auto same_outcome = [](const Solution::Row& a, const Solution::Row& b) {
      return a.outcome == b.outcome;
    };
    std::vector<Solution::Row>& rows = total_->rows;
    if (!std::equal(rows.begin(), rows.end(), solution.rows.begin(), solution.rows.end(), same_outcome)) {
      throw GaveUp{"the terms' tables differ"};
    }
    for (std::size_t i = 0; i < rows.size(); ++i)
      accumulate(rows[i].answer, solution.rows[i].answer, multiple);
  }

  const ir::Query& query_;
  const ir::Program& program_;
  const Solver& solver_;
  Outline outline_;
  /// One for each output whose mean or covariance is asked.
  std::vector<LinearForm> forms_;
  /// What every piece keeps: the effects and the grouping, and what they read.
  Places shared_;
  std::vector<std::pair<RepeatedSum, Rational>> loops_;
  std::vector<Piece> pieces_;
  std::unordered_map<std::u32string, std::size_t> numbers_;
  std::uint64_t bytes_ = 0;
  std::optional<Solution> total_;
};

}  // namespace

Solution solve_by_terms(const ir::Query& query, const Solver& solver, Budget& budget) {
  if (query.statistic != ir::Statistic::Mean && query.statistic != ir::Statistic::Covariance) {
    return solver(query, budget);
  }
  Splitter splitter(query, solver);
  if (!splitter.is_sum()) return solver(query, budget);
  try {
    // Terms that share much of their work may be cheaper together: try that for as long as they would take.
    if (splitter.is_mostly_shared() || splitter.overlap() > 4) {
      const auto solve_whole = [&](double work) {
        Budget share = budget.share(std::min(0.4, work / static_cast<double>(budget.left() + 1)));
        return solver(query, share);
      };
      const double least = splitter.is_mostly_shared() ? 1e18 : splitter.least_work();
      if (Solution whole = least > 0 ? solve_whole(least) : Solution(); is_settled(whole)) return whole;
      if (const double work = splitter.is_mostly_shared() ? 0 : splitter.estimate_work(budget);
          work > 2 * least) {
        if (Solution whole = solve_whole(work); is_settled(whole)) return whole;
      }
    }
    Budget share = budget.share(0.6);
    if (Solution by_terms = splitter.solve(share); is_settled(by_terms)) return by_terms;
  } catch (const GaveUp&) {  // NOLINT(bugprone-empty-catch): the sum is then solved whole.
  }
  return solver(query, budget);
}

}  // namespace surely::exact::reduce
