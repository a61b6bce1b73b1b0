#include "driver/engines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <unordered_map>

#include "diagnostic/deep_stack.hpp"
#include "driver/rounding.hpp"
#include "ir/print.hpp"

namespace surely::driver {
namespace {

using compare::Findings;
using compare::Study;

constexpr const char* out_of_memory = "it ran out of memory";

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// For each query, the first one that is the same.
std::vector<std::size_t> first_of_each(const std::vector<ir::Query>& queries) {
  std::vector<std::size_t> firsts;
  std::unordered_map<std::string, std::vector<std::size_t>> by_outline;
  std::vector<std::string> texts(queries.size());
  const auto text = [&](std::size_t i) -> const std::string& {
    return texts[i].empty() ? texts[i] = to_string(queries[i].program) : texts[i];
  };
  for (const ir::Query& query : queries) {
    const std::string outline = {static_cast<char>(query.statistic), query.conditioned, query.grouped};
    std::vector<std::size_t>& alike = by_outline[outline + query.level.to_string() + " " +
                                                 std::to_string(query.program.body.instructions.size())];
    const std::size_t own = firsts.size();
    const auto same =
        std::find_if(alike.begin(), alike.end(), [&](std::size_t i) { return text(i) == text(own); });
    firsts.push_back(same == alike.end() ? alike.emplace_back(own) : *same);
  }
  return firsts;
}

double count_distinct(const std::vector<std::size_t>& firsts) {
  double count = 0;
  for (std::size_t i = 0; i < firsts.size(); ++i) count += firsts[i] == i ? 1 : 0;
  return count;
}

class Solver {
 public:
  Solver(const Options& options, const Engines& engines) : options_(options), engines_(engines) {}

  /// A query leaves out the code that is sure to fail, and may then blame a later line. The audit has that
  /// code.
  void solve_all(Study& study) const {
    std::optional<ModelError> first;
    const auto noting_mistake = [&](const auto& work) {
      try {
        work();
      } catch (const ModelError& mistake) {
        if (!first || mistake.span().line < first->span().line) first = mistake;
      }
    };
    noting_mistake([&] { solve_queries(study); });
    if (study.model.audit) noting_mistake([&] { glance_at(*study.model.audit); });
    if (first) throw *first;
  }

  exact::Answer glance_at(const ir::Query& query) const {
    Budget budget = budget_of(total_work() / 25);
    return solve(query, budget).answer;
  }

 private:
  /// Any one query may use most of the work that is left, and each is sure of a part.
  void solve_queries(Study& study) const {
    const std::vector<std::size_t> firsts =
        first_of_each((study.symbolic ? *study.symbolic : study.model).queries);
    const double distinct = count_distinct(firsts);
    double left = total_work();
    double waiting = distinct;
    for (std::size_t query = 0; query < firsts.size(); ++query) {
      Findings& findings = study.findings[query];
      if (firsts[query] != query) {
        const Findings& first = study.findings[firsts[query]];
        std::tie(findings.solution, findings.symbolic, findings.region, findings.exact_seconds) =
            std::tie(first.solution, first.symbolic, first.region, first.exact_seconds);
        continue;
      }
      Budget budget = budget_of(std::max(--waiting > 0 ? 0.8 * left : left, total_work() / (2 * distinct)));
      const std::uint64_t granted = budget.left();
      const Stopwatch stopwatch;
      if (!study.symbolic || !solve_in_symbols(study.symbolic->queries[query], budget, findings)) {
        findings.solution = solve(study.model.queries[query], budget);
      }
      findings.exact_seconds = stopwatch.seconds();
      left -= static_cast<double>(granted - budget.left());
    }
  }

  double total_work() const { return std::min(options_.effort * Budget::default_work, 1e18); }

  Budget budget_of(double work) const {
    return Budget(static_cast<std::uint64_t>(work), options_.memory, options_.sampling.stop);
  }

  exact::Solution solve(const ir::Query& query, Budget& budget) const {
    try {
      return engines_.solve(
          query, {.rows = options_.rows, .threads = options_.sampling.threads, .explains = options_.explains},
          budget);
    } catch (const GaveUp& gave_up) {
      return {exact::Answer::none(gave_up.reason)};
    } catch (const std::bad_alloc&) {
      return {exact::Answer::none(out_of_memory)};
    }
  }

  /// Whether that gave an answer. A mistake is left for the run at the check values to report in numbers.
  bool solve_in_symbols(const ir::Query& query, Budget& budget, Findings& findings) const {
    try {
      const Region region;
      Budget share = budget.share(0.6);
      exact::Solution solution = solve(query, share);
      const bool is_unsettled = solution.answer.kind == exact::Answer::Kind::None ||
                                solution.answer.kind == exact::Answer::Kind::Bounds;
      if (is_unsettled && solution.rows.empty()) return false;
      findings.region = region.positive();
      findings.solution = compare::at_check_values(solution);
      findings.symbolic = std::move(solution);
      return true;
    } catch (const CannotKeepSymbol&) {
      return false;
    } catch (const ModelError&) {
      return false;
    }
  }

  const Options& options_;
  const Engines& engines_;
};

sample::Estimate estimate_or_explain(const ir::Query& query, const sample::Options& options,
                                     const Engines& engines) {
  try {
    return engines.estimate(query, options);
  } catch (const GaveUp& gave_up) {
    return {.reason = gave_up.reason};
  } catch (const ModelError& mistake) {
    if (!fails_by_rounding(mistake, query, options, engines)) throw;
    return {.reason = fmt::format("the sampler's rounding makes line {} fail", mistake.span().line)};
  } catch (const std::bad_alloc&) {
    return {.reason = out_of_memory};
  }
}

void sample_query(Study& study, std::size_t query, sample::Options options, const Engines& engines) {
  const Stopwatch stopwatch;
  options.stream += query;
  const sample::Estimate estimate = estimate_or_explain(study.model.queries[query], options, engines);
  for (Findings& findings : study.findings) {
    if (findings.sampled_as != query) continue;
    findings.estimate = estimate;
    findings.sample_seconds += stopwatch.seconds();
  }
}

/// The queries share the work, but each gets an eighth of it until that makes five times as much in all.
void sample_all(Study& study, const sample::Options& whole, const Engines& engines) {
  const std::vector<std::size_t> firsts = first_of_each(study.model.queries);
  for (std::size_t query = 0; query < firsts.size(); ++query)
    study.findings[query].sampled_as = firsts[query];
  const double distinct = count_distinct(firsts);
  double done = 0;
  sample::Options each = whole;
  each.work *= std::clamp(1.0 / 8, 1 / std::max(distinct, 1.0), 5 / std::max(distinct, 1.0));
  if (whole.progress) each.progress = [&](double share) { whole.progress((done + share) / distinct); };
  for (std::size_t query = 0; query < firsts.size(); ++query) {
    if (firsts[query] != query) continue;
    sample_query(study, query, each, engines);
    ++done;
  }
  if (study.model.audit) {
    estimate_or_explain(
        *study.model.audit,
        {.seed = whole.seed, .stream = firsts.size(), .work = whole.work / 40, .stop = whole.stop}, engines);
  }
}

/// The sampler stops when the run is stopped, and also when the solver finds a mistake.
void run_both(Study& study, const Options& options, const Engines& engines) {
  StopFlag stop_sampling = false;
  sample::Options sampling = options.sampling;
  sampling.stop = &stop_sampling;
  const auto start = [](std::function<void()> work) {
    return std::async(std::launch::async, [work = std::move(work)] { on_deep_stack(work); });
  };
  auto sampled = start([&] { sample_all(study, sampling, engines); });
  auto solved = start([&] { Solver(options, engines).solve_all(study); });
  try {
    for (std::future<void>* engine : {&solved, &sampled}) {
      do {
        if (options.sampling.stop != nullptr && *options.sampling.stop) stop_sampling = true;
      } while (engine->wait_for(std::chrono::milliseconds(10)) == std::future_status::timeout);
      engine->get();
    }
  } catch (...) {
    stop_sampling = true;
    throw;
  }
}

}  // namespace

void run_engines(Study& study, const Options& options, const Engines& engines) {
  study.findings.assign(study.model.queries.size(),
                        {.solution = {exact::Answer::none("the solver was not run")},
                         .estimate = {.reason = "the sampler was not run"}});
  if (options.use_solver && options.use_sampler) {
    run_both(study, options, engines);
  } else if (options.use_solver) {
    Solver(options, engines).solve_all(study);
  } else if (options.use_sampler) {
    sample_all(study, options.sampling, engines);
  }
  if (!options.use_solver) return;
  study.ask_solver = [solver = Solver(options, engines)](const ir::Query& query) {
    try {
      return solver.glance_at(query);
    } catch (const ModelError& error) {
      return exact::Answer::none(error.what());
    }
  };
}

void sample_again(Study& study, std::size_t query, double precision, const Options& options,
                  const Engines& engines) {
  sample::Options sampling = options.sampling;
  sampling.precision = precision;
  sample_query(study, study.findings[query].sampled_as, sampling, engines);
}

}  // namespace surely::driver
