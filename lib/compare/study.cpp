/// Evaluates the model's terms twice: at the check values, where the engines are compared and claims are
/// first decided, and in the symbols, which gives formulas to show and settles equalities for other values.

#include "compare/study.hpp"

#include <algorithm>
#include <cmath>

#include "compare/agreement.hpp"
#include "compare/distance.hpp"
#include "compare/hint.hpp"
#include "compare/identity.hpp"
#include "compare/reading.hpp"
#include "compare/terms.hpp"
#include "number/closed_form.hpp"
#include "number/work.hpp"

namespace surely::compare {
namespace {

/// `formula` is the same cell in the symbols, or null.
Comparison comparison_of(const Cell& cell, const Cell* formula) {
  const bool has_formula = formula != nullptr && formula->exact.kind == exact::Answer::Kind::Exact &&
                           cell.exact.kind != exact::Answer::Kind::Undefined;
  Comparison comparison{.exact = has_formula ? formula->exact : cell.exact};
  if (!cell.sampled || std::isinf(cell.sampled->figure.effective)) return comparison;
  comparison.sampled = cell.sampled->figure;
  const double gap = distance(cell.sampled->figure, interval_of(cell.exact));
  const bool is_outside_bounds = cell.exact.kind == exact::Answer::Kind::Bounds && gap != 0;
  if ((is_number(cell.exact) || is_outside_bounds) && std::isfinite(gap)) comparison.sigmas = gap;
  return comparison;
}

/// Throws LimitError for a collection that is too long to write out. A report could not say where it is.
void require_printable(const Value& value) {
  const Operation writing;
  if (!value.is_number()) to_string(value);
}

void add_rows(QuestionResult& result, const Quantity& table, const Quantity& formulas) {
  std::map<Value, const Quantity::Row*, bool (*)(const Value&, const Value&)> by_outcome(
      [](const Value& a, const Value& b) { return order(a, b) < 0; });
  for (const Quantity::Row& row : formulas.rows) by_outcome[at_check_values(row.outcome)] = &row;
  std::vector<const Quantity::Row*> in_symbols;
  {
    const Operation writing_outcomes;
    for (const Quantity::Row& row : table.rows) {
      const auto found = by_outcome.find(row.outcome);
      const Quantity::Row* formula =
          in_symbols.emplace_back(found == by_outcome.end() ? nullptr : found->second);
      result.rows.push_back(
          {table.is_binned ? bin_label(row.outcome) : to_string((formula ? *formula : row).outcome)});
    }
  }
  for (std::size_t i = 0; i < table.rows.size(); ++i)
    result.rows[i].comparison =
        comparison_of(table.rows[i].cell, in_symbols[i] ? &in_symbols[i]->cell : nullptr);
  if (table.rest) result.rest = comparison_of(*table.rest, formulas.rest ? &*formulas.rest : nullptr);
}

void add_work(QuestionResult& result, const Findings& findings) {
  const exact::Solution& solution = findings.symbolic ? *findings.symbolic : findings.solution;
  const sample::Estimate& estimate = findings.estimate;
  for (const std::string& step : solution.plan) {
    if (std::find(result.plan.begin(), result.plan.end(), step) == result.plan.end())
      result.plan.push_back(step);
  }
  if (!result.never_ends && solution.never_ends) result.never_ends = if_computable(*solution.never_ends);
  if (result.method.empty()) result.method = estimate.method;
  result.trials += estimate.trials;
  result.unfinished += estimate.unfinished;
  result.effective += estimate.effective;
  result.exact_seconds += findings.exact_seconds;
  result.sample_seconds += findings.sample_seconds;
}

std::optional<Comparison> evidence_of(const Findings& findings) {
  const std::optional<exact::Answer>& exact =
      (findings.symbolic ? *findings.symbolic : findings.solution).evidence;
  const double sampled = std::exp(findings.estimate.log_evidence.value_or(-ir::infinity));
  if (!exact && !std::isnormal(sampled)) return std::nullopt;
  Comparison evidence{.exact = if_computable(exact.value_or(exact::Answer{}))};
  if (std::isnormal(sampled)) {
    const double effective = std::max(findings.estimate.effective, 1.0);
    const double kept = effective / std::max(static_cast<double>(findings.estimate.trials), effective);
    evidence.sampled = {sampled, sampled * std::sqrt((1 - kept) / effective), effective};
  }
  return evidence;
}

/// The history of a query, carried over to a figure that is computed from that query alone.
std::vector<sample::Estimate::Checkpoint> history_of(const Sampled& sampled, const Findings& findings) {
  const sample::Estimate& estimate = findings.estimate;
  const auto part = sampled.noise.parts.find({findings.sampled_as, 0});
  if (!estimate.figure || estimate.figure->standard_error == 0 || part == sampled.noise.parts.end())
    return {};
  const double slope = part->second / estimate.figure->standard_error;
  std::vector<sample::Estimate::Checkpoint> history;
  for (const auto& [trials, value, error] : estimate.history) {
    history.push_back(
        {trials, sampled.figure.value + slope * (value - estimate.figure->value), std::abs(slope) * error});
  }
  return history;
}

bool reads_symbols(const ir::Program& program) {
  const auto any = [&](const ir::Ids& ids) {
    return std::any_of(ids.begin(), ids.end(), [&](ir::Id id) {
      return program.constant(id) != nullptr && has_symbols(*program.constant(id));
    });
  };
  bool found = any(program.body.yields);
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    found = found || any(instruction.operands);
    for (const ir::Block& block : instruction.blocks) found = found || any(block.yields);
  });
  return found;
}

/// For each term, whether a symbol enters it.
std::vector<bool> terms_in_symbols(const ir::Model& model) {
  std::vector<bool> flags;
  for (const ir::Term& term : model.terms) {
    const bool is_answer = term.form == ir::Term::Form::Answer;
    flags.push_back(is_answer ? reads_symbols(model.queries[term.query].program)
                              : has_symbols(term.constant) ||
                                    std::any_of(term.operands.begin(), term.operands.end(),
                                                [&](std::size_t i) { return flags[i]; }));
  }
  return flags;
}

class Judge {
 public:
  explicit Judge(const Study& study) : study_(study) {
    std::vector<Quantity> queries;
    for (std::size_t query = 0; query < study.findings.size(); ++query) {
      queries.push_back(read_query(study, query));
      agreements_.push_back(check_query(queries.back(), study.findings[query], study.sigmas));
    }
    terms_ = evaluate_terms(study.model.terms, queries);
    if (!study.symbolic) return;
    for (std::size_t query = 0; query < queries.size(); ++query) queries[query] = read_symbolic(study, query);
    const Region region;
    try {
      formulas_ = evaluate_terms(study.symbolic->terms, queries);
    } catch (const ModelError&) {
      formulas_.resize(study.symbolic->terms.size());  // They are known at the check values alone.
    }
    region_ = region.positive();
    in_symbols_ = terms_in_symbols(*study.symbolic);
  }

  Conclusions conclude() {
    Span place;
    try {
      for (std::size_t i = 0; i < study_.model.questions.size(); ++i) {
        place = study_.model.questions[i].span;
        add_question(i);
      }
      for (std::size_t i = 0; i < study_.model.claims.size(); ++i) {
        place = study_.model.claims[i].span;
        add_claim(i);
      }
    } catch (ModelError& error) {
      error.locate(place);
      throw;
    }
    return std::move(conclusions_);
  }

 private:
  void add_question(std::size_t index) {
    const ir::Question& question = study_.model.questions[index];
    const Quantity& value = terms_[question.term];
    const Quantity unknown;
    const Quantity& formula = study_.symbolic ? formulas_[study_.symbolic->questions[index].term] : unknown;
    auto [agreement, reason] = check_term(value, agreements_, study_.sigmas);
    QuestionResult result{.name = question.name,
                          .text = question.text,
                          .span = question.span,
                          .comparison = comparison_of(value.cell, &formula.cell),
                          .is_table = value.is_table,
                          .is_distribution = value.is_distribution,
                          .agreement = agreement,
                          .reason = std::move(reason)};
    if (agreement == Agreement::Disagree)
      conclusions_.witnesses.insert(value.queries.begin(), value.queries.end());
    add_rows(result, value, formula);
    require_printable(result.comparison.exact.value);
    if (const exact::Answer& answer = result.comparison.exact; answer.kind == exact::Answer::Kind::Digits) {
      if (const auto guess = guess_closed_form(*answer.low, *answer.high))
        result.comparison.guess = guess->to_string();
    }
    for (const std::size_t query : value.queries) add_work(result, study_.findings[query]);
    if (value.queries.size() == 1) {
      const Findings& findings = study_.findings[*value.queries.begin()];
      result.evidence = evidence_of(findings);
      if (value.cell.sampled) result.history = history_of(*value.cell.sampled, findings);
    }
    conclusions_.questions.push_back(std::move(result));
    conclusions_.queries.emplace_back(value.queries.begin(), value.queries.end());
  }

  void add_claim(std::size_t index) {
    const ir::Claim& claim = study_.model.claims[index];
    std::set<std::size_t> queries = terms_[claim.left].queries;
    queries.insert(terms_[claim.right].queries.begin(), terms_[claim.right].queries.end());
    Ruling ruling = decide(claim, terms_[claim.left], terms_[claim.right], study_.sigmas);
    ClaimResult result{.text = claim.text, .span = claim.span, .sigmas = ruling.sigmas};
    result.engines_disagree = std::any_of(queries.begin(), queries.end(), [&](std::size_t query) {
      return agreements_[query].agreement == Agreement::Disagree;
    });
    if (result.engines_disagree || ruling.is_ruled_out)
      conclusions_.witnesses.insert(queries.begin(), queries.end());
    if (result.engines_disagree) {
      ruling = {Verdict::Undecided, "the solver and the sampler disagree"};
    } else {
      if (ruling.verdict == Verdict::False) result.hint = hint_for(claim, terms_, study_);
      const Verdict at_check_values = ruling.verdict;
      ruling = generalise(index, queries, std::move(ruling));
      // The sample was not taken where it fails.
      if (ruling.verdict == Verdict::False && at_check_values != Verdict::False) result.sigmas.reset();
    }
    result.verdict = ruling.verdict;
    result.detail = std::move(ruling.detail);
    conclusions_.claims.push_back(std::move(result));
  }

  /// From a ruling at the check values to one on the claim itself.
  Ruling generalise(std::size_t index, const std::set<std::size_t>& queries, Ruling ruling) {
    const std::string point = describe_symbols(study_.model.parameters);
    if (point.empty() || ruling.verdict == Verdict::Undecided) return ruling;
    if (ruling.verdict != Verdict::False && study_.model.claims[index].relation == ir::Relation::Equal) {
      std::optional<Ruling> identity = as_identity(index, queries);
      if (identity && (ruling.verdict == Verdict::Holds || identity->verdict == Verdict::False))
        return *identity;
      if (!identity && may_vary(index)) conclusions_.tested_at_one_point.push_back(index);
    }
    ruling.detail = "at " + point + (ruling.detail.empty() ? "" : ", " + ruling.detail);
    return ruling;
  }

  bool may_vary(std::size_t index) const {
    if (!study_.symbolic) return true;
    const ir::Claim& claim = study_.symbolic->claims[index];
    return in_symbols_[claim.left] || in_symbols_[claim.right];
  }

  std::optional<Ruling> as_identity(std::size_t index, const std::set<std::size_t>& queries) const {
    if (!study_.symbolic) return std::nullopt;
    std::vector<Formula> region = study_.region;
    region.insert(region.end(), region_.begin(), region_.end());
    for (const std::size_t query : queries) {
      region.insert(region.end(), study_.findings[query].region.begin(), study_.findings[query].region.end());
    }
    const ir::Claim& claim = study_.symbolic->claims[index];
    try {
      return decide_identity(formulas_[claim.left], formulas_[claim.right], study_.model.parameters, region);
    } catch (const CannotKeepSymbol&) {
      return std::nullopt;
    }
  }

  const Study& study_;
  std::vector<Finding> agreements_;
  std::vector<Quantity> terms_, formulas_;
  std::vector<Formula> region_;
  std::vector<bool> in_symbols_;
  Conclusions conclusions_;
};

}  // namespace

Conclusions conclude(const Study& study) { return Judge(study).conclude(); }

}  // namespace surely::compare
