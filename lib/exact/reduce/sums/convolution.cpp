/// Convolution. The distribution of a sum of independent integers is the product of their generating
/// polynomials, and equal terms make a power. A sum that is too long for exact fractions is rounded, and the
/// chance that is rounded away bounds the error.

#include <fmt/core.h>

#include "exact/reduce/count/decks.hpp"
#include "exact/reduce/edit.hpp"
#include "exact/reduce/graph/unfold.hpp"
#include "exact/reduce/rewriting.hpp"
#include "exact/reduce/sums/polynomial.hpp"
#include "exact/reduce/sums/repeated_sum.hpp"
#include "ir/builder.hpp"
#include "ir/effects.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::size_t fewest_terms = 6;
constexpr double most_exact_bits = 4e8;
constexpr std::int64_t widest_term = 1'000'000;
constexpr std::uint64_t work_per_term = 20'000'000;

/// Independent copies of a term, whose outcomes are tuples of one integer.
struct Copies {
  Outcomes outcomes;
  std::int64_t count = 0;
  bool is_subtracted = false;

  Integer value(const Outcomes::Row& row) const {
    return is_subtracted ? -row.value.items()[0].to_integer() : row.value.items()[0].to_integer();
  }
};

/// Of a part with one output, if that is always an integer.
std::optional<Outcomes> integer_outcomes(const ir::Program& program, const Part& part, Budget& whole) {
  for (const ir::Instruction* instruction : part.instructions) {
    if (!can_unfold(program, *instruction) || holds(*instruction, ir::Op::Observe)) return {};
  }
  Budget budget = whole.share(std::min(0.1, work_per_term / static_cast<double>(whole.left() + 1)));
  try {
    Graph graph(program, budget);
    Outcomes outcomes =
        deal_lazily(graph, unfold(program, part, {.in_steps = true}, graph).root, Detail::Distribution);
    const auto is_integer = [](const Outcomes::Row& row) {
      return !is_fault(row.value) &&
             (row.value.items()[0].is(Kind::Int) || row.value.items()[0].is(Kind::Bool));
    };
    if (std::all_of(outcomes.rows.begin(), outcomes.rows.end(), is_integer)) return outcomes;
  } catch (const GaveUp&) {  // NOLINT(bugprone-empty-catch): the term is left to the general method.
  }
  return {};
}

/// The largest step that all the values of each term are apart by.
Integer find_stride(const std::vector<Copies>& terms) {
  Integer stride;
  for (const Copies& term : terms) {
    for (const Outcomes::Row& row : term.outcomes.rows)
      stride = gcd(stride, term.value(row) - term.value(term.outcomes.rows[0]));
  }
  return stride.is_zero() ? 1 : stride;
}

/// The term's distribution, in strides above its least value, which is added to `least_sum`.
std::optional<Factor> as_factor(const Copies& term, const Integer& stride, Integer& least_sum) {
  Integer least = term.value(term.outcomes.rows[0]);
  Integer common;
  for (const Outcomes::Row& row : term.outcomes.rows) {
    least = std::min(least, term.value(row));
    common = gcd(common, row.mass.weight);
  }
  least_sum += least * term.count;
  Factor factor{{0, {}, floor_divide(term.outcomes.total, common)}, term.count};
  std::vector<Integer>& weights = factor.polynomial.weights;
  for (const Outcomes::Row& row : term.outcomes.rows) {
    const Integer place = floor_divide(term.value(row) - least, stride);
    if (place > widest_term) return {};
    weights.resize(std::max<std::size_t>(weights.size(), *place.to_int64() + 1));
    weights[*place.to_int64()] += floor_divide(row.mass.weight, common);
  }
  return factor;
}

/// If the instruction is a Poisson draw whose mean is a constant that it may have.
std::optional<Rational> poisson_mean(const ir::Program& program, const ir::Instruction& draw) {
  const Value* const mean = draw.is(Distribution::Poisson) ? program.constant(draw.operands[0]) : nullptr;
  if (mean == nullptr || !mean->is_rational() || mean->to_rational().sign() < 0) return {};
  return mean->to_rational();
}

class Convolver {
 public:
  Convolver(Rewriting& rewriting, ir::Block& block)
      : rewriting_(rewriting), program_(rewriting.query.program), block_(block) {}

  void run() {
    if (may_have_sums()) replace_sums();
    for (ir::Instruction& instruction : block_.instructions) {
      for (ir::Block& inner : instruction.blocks) Convolver(rewriting_, inner).run();
    }
  }

 private:
  struct Leaf {
    ir::Id id;
    bool is_subtracted;
  };
  /// Terms that share nothing with any other code, and the places of their own.
  using Apart = std::vector<std::pair<Leaf, Places>>;

  static bool adds(const ir::Instruction& instruction) {
    return (instruction.is(Builtin::Add) || instruction.is(Builtin::Subtract)) &&
           instruction.operands[0] != instruction.operands[1];
  }

  bool may_have_sums() const {
    FlatMap<ir::Id, std::size_t> terms_of_sum;
    bool draws = false, has_long_sum = false;
    for (const ir::Instruction& instruction : block_.instructions) {
      if (instruction.op == ir::Op::Loop) return true;
      draws |= instruction.op == ir::Op::Draw;
      if (has_long_sum || !adds(instruction)) continue;
      std::size_t terms = 0;
      for (const ir::Id operand : instruction.operands) {
        const std::size_t* const known = terms_of_sum.find(operand);
        terms += known != nullptr ? *known : 1;
      }
      terms_of_sum[instruction.results[0]] = terms;
      has_long_sum = terms >= fewest_terms;
    }
    return draws && has_long_sum;
  }

  void replace_sums() {
    const Outline outline(program_, block_);
    is_in_a_sum_.assign(outline.size(), false);
    Changes changes;
    for (std::uint32_t place = outline.size(); place-- > 0;) {
      if (is_in_a_sum_[place] || changes.removes(place)) continue;
      ir::Block code;
      ir::Builder builder(program_, code, outline[place].span);
      Places used{place};
      if (adds(outline[place]) ? replace_chain(outline, place, used, builder)
                               : replace_loop(outline[place], builder)) {
        code.instructions.back().results = outline[place].results;
        changes.replace(used, place, std::move(code));
      }
    }
    changes.apply(block_);
  }

  /// The terms of the sum that ends here. Its partial sums, which nothing else reads, go to `links`.
  std::vector<Leaf> find_leaves(const Outline& outline, std::uint32_t last, Places& links) {
    std::vector<Leaf> leaves;
    for (std::vector<Leaf> pending{{outline[last].results[0], false}}; !pending.empty();) {
      const Leaf leaf = pending.back();
      pending.pop_back();
      const auto place = outline.definition(leaf.id);
      if (!place || !adds(outline[*place]) || (*place != last && outline.readers(leaf.id) != 1)) {
        leaves.push_back(leaf);
        continue;
      }
      links.push_back(*place);
      is_in_a_sum_[*place] = true;
      const ir::Instruction& link = outline[*place];
      pending.push_back({link.operands[1], leaf.is_subtracted != link.is(Builtin::Subtract)});
      pending.push_back({link.operands[0], leaf.is_subtracted});
    }
    return leaves;
  }

  /// Adds to `used` the instructions that the new code stands for.
  bool replace_chain(const Outline& outline, std::uint32_t last, Places& used, ir::Builder& builder) {
    const std::vector<Leaf> leaves = find_leaves(outline, last, used);
    if (leaves.size() < fewest_terms) return false;
    Apart apart;
    std::vector<Leaf> others;
    for (const Leaf leaf : leaves) {
      if (auto places = outline.private_ancestors(leaf.id); places && outline.readers(leaf.id) == 1) {
        apart.emplace_back(leaf, std::move(*places));
      } else {
        others.push_back(leaf);
      }
    }
    if (apart.size() < fewest_terms || others.size() > apart.size() || !are_numbers(others)) return false;
    std::optional<ir::Id> sum = draw_poisson_sum(outline, apart, builder);
    if (!sum) sum = draw_terms(outline, apart, builder);
    if (!sum) return false;
    for (const auto& [leaf, places] : apart) used.insert(used.end(), places.begin(), places.end());
    for (const Leaf leaf : others)
      sum = builder.apply(leaf.is_subtracted ? Builtin::Subtract : Builtin::Add, {*sum, leaf.id});
    return true;
  }

  std::optional<ir::Id> draw_poisson_sum(const Outline& outline, const Apart& apart, ir::Builder& builder) {
    Rational total;
    for (const auto& [leaf, places] : apart) {
      const auto mean = poisson_mean(program_, outline[places.back()]);
      if (!mean || leaf.is_subtracted) return {};
      total += *mean;
    }
    return draw_poisson(total, builder);
  }

  ir::Id draw_poisson(const Rational& mean, ir::Builder& builder) {
    rewriting_.tell("A sum of independent Poisson counts is one Poisson count.");
    return builder.draw(Distribution::Poisson, {builder.constant(Value::number(mean))});
  }

  std::optional<ir::Id> draw_terms(const Outline& outline, const Apart& apart, ir::Builder& builder) {
    std::vector<Copies> terms;
    std::unordered_map<std::u32string, std::size_t> numbers;
    for (const auto& [leaf, places] : apart) {
      const Part part = outline.part(places, {leaf.id});
      const auto [found, is_new] =
          numbers.try_emplace(fingerprint(program_, part) + (leaf.is_subtracted ? U'-' : U'+'), terms.size());
      if (is_new) {
        const ir::Program alone = excerpt(program_, part);
        auto outcomes = integer_outcomes(alone, whole_part(alone), rewriting_.budget);
        if (!outcomes) return {};
        terms.push_back({std::move(*outcomes), 0, leaf.is_subtracted});
      }
      ++terms[found->second].count;
    }
    return draw_sum(terms, builder);
  }

  bool replace_loop(const ir::Instruction& loop, ir::Builder& builder) {
    const auto repeated = as_repeated_sum(program_, loop);
    if (!repeated || !are_numbers({{repeated->start}})) return false;
    // A total that starts as a bool stays one in a round that adds nothing.
    if (facts(repeated->start).kinds.has(Kind::Bool)) return false;
    std::optional<ir::Id> sum;
    const std::vector<ir::Instruction>& code = repeated->term.body.instructions;
    if (const auto mean = code.size() == 2 ? poisson_mean(repeated->term, code[0]) : std::nullopt) {
      const bool adds_it = code[1].is(Builtin::Add) && repeated->term.body.yields == code[1].results &&
                           ir::place_of(code[0].results[0], code[1].operands) < 2;
      if (adds_it) sum = draw_poisson(*mean * repeated->count, builder);
    } else if (auto outcomes =
                   integer_outcomes(repeated->term, whole_part(repeated->term), rewriting_.budget)) {
      sum = draw_sum({{std::move(*outcomes), repeated->count}}, builder);
    }
    if (sum) builder.apply(Builtin::Add, {repeated->start, *sum});
    return sum.has_value();
  }

  static Part whole_part(const ir::Program& program) {
    Part part{.outputs = program.body.yields};
    for (const ir::Instruction& instruction : program.body.instructions)
      part.instructions.push_back(&instruction);
    return part;
  }

  ir::Facts facts(ir::Id id) {
    if (const Value* constant = program_.constant(id)) return ir::facts_of(*constant);
    if (!analysis_) analysis_.emplace(program_);
    return (*analysis_)[id];
  }

  /// Whether they can be added in any order.
  bool are_numbers(const std::vector<Leaf>& leaves) {
    return std::all_of(leaves.begin(), leaves.end(),
                       [&](Leaf leaf) { return facts(leaf.id).is(ir::number_kinds.without({Kind::Real})); });
  }

  /// Whether leaving out a few runs can change the answer by no more than their chance.
  bool may_round() const {
    return &block_ == &program_.body &&
           (rewriting_.query.statistic == ir::Statistic::Probability ||
            rewriting_.query.statistic == ir::Statistic::Distribution) &&
           !rewriting_.query.grouped && !ir::effects_of(block_, ir::Analysis(program_)).any();
  }

  std::optional<ir::Id> draw_sum(const std::vector<Copies>& terms, ir::Builder& builder) {
    const Integer stride = find_stride(terms);
    Integer least;
    Integer count;
    std::vector<Factor> factors;
    for (const Copies& term : terms) {
      auto factor = as_factor(term, stride, least);
      if (!factor) return {};
      factors.push_back(std::move(*factor));
      count += term.count;
    }
    const bool is_exact = exact_size(factors) <= most_exact_bits;
    if (!is_exact && !may_round()) return {};
    Polynomial sum;
    try {
      Budget budget = rewriting_.budget.share(0.5);
      sum = is_exact ? exact_product(factors, budget) : rounded_product(factors, budget);
    } catch (const GaveUp&) {
      return {};
    }
    std::vector<Value> weights;
    Integer missing = sum.total;
    for (const Integer& weight : sum.weights) {
      weights.push_back(Value::number(weight));
      missing -= weight;
    }
    rewriting_.neglected += Rational(missing, sum.total) * (1 - rewriting_.neglected);
    rewriting_.tell(
        fmt::format("I added up {} independent terms by multiplying their generating polynomials{}.",
                    count.to_string(), is_exact ? "" : ", with a bound on the rounding"));
    ir::Id steps =
        builder.draw(Distribution::Categorical, {builder.constant(Value::list(std::move(weights)))});
    if (stride != 1)
      steps = builder.apply(Builtin::Multiply, {steps, builder.constant(Value::number(stride))});
    return builder.apply(Builtin::Add, {steps, builder.constant(Value::number(least + sum.first * stride))});
  }

  Rewriting& rewriting_;
  ir::Program& program_;
  ir::Block& block_;
  std::optional<ir::Analysis> analysis_;
  /// By place.

  std::vector<bool> is_in_a_sum_;
};

}  // namespace

void convolve_sums(Rewriting& rewriting) { Convolver(rewriting, rewriting.query.program.body).run(); }

}  // namespace surely::exact::reduce
