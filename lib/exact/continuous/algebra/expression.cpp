#include "exact/continuous/algebra/expression.hpp"

#include <algorithm>
#include <map>

namespace surely::exact::continuous {
namespace {

thread_local Workspace* current_workspace = nullptr;

constexpr std::uint64_t work_per_term = 200;
constexpr std::uint64_t work_per_formula = 3000;
constexpr std::size_t first_exponential_rank = std::size_t{1} << 40;

std::size_t mix(std::size_t seed, std::size_t value) { return (seed ^ value) * 0x9E3779B97F4A7C15ULL + 1; }

bool comes_before(const Term& a, const Term& b) {
  return std::lexicographical_compare(
      a.factors.begin(), a.factors.end(), b.factors.begin(), b.factors.end(), [](auto& x, auto& y) {
        return x.atom != y.atom ? x.atom->rank < y.atom->rank : x.power != y.power && x.power < y.power;
      });
}

/// Replaces each term that is a multiple of a Group by the terms in it.
void open_groups(std::vector<Term>& terms) {
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const std::vector<Factor>& factors = terms[i].factors;
    if (factors.size() != 1 || factors[0].atom->kind != Atom::Kind::Group || factors[0].power != 1) continue;
    const Expression& inside = factors[0].atom->argument;
    const Formula scale = std::exchange(terms[i], Term{0, {}}).coefficient;
    for (const Term& term : inside.terms()) terms.push_back({scale * term.coefficient, term.factors});
  }
}

void push_exponential(std::vector<Factor>& factors, const Expression& exponent) {
  if (exponent.is_zero()) return;
  factors.push_back({Workspace::intern({.kind = Atom::Kind::Call, .argument = exponent})});
}

Term product(const Term& a, const Term& b) {
  Term result{a.coefficient * b.coefficient, {}};
  result.factors.reserve(a.factors.size() + b.factors.size());
  auto left = a.factors.begin();
  auto right = b.factors.begin();
  while (left != a.factors.end() && right != b.factors.end()) {
    if (left->atom->is(Function::Exp) && right->atom->is(Function::Exp)) {
      push_exponential(result.factors, (left++)->atom->argument + (right++)->atom->argument);
    } else if (left->atom == right->atom) {
      Factor both{left->atom, left->power + (right++)->power};
      if (!both.power.is_zero()) result.factors.push_back(std::move(both));
      ++left;
    } else {
      result.factors.push_back(left->atom->rank < right->atom->rank ? *left++ : *right++);
    }
  }
  result.factors.insert(result.factors.end(), left, a.factors.end());
  result.factors.insert(result.factors.end(), right, b.factors.end());
  return result;
}

/// Raises each part of the term by itself.
Term raised(const Term& term, const Rational& exponent) {
  Term result{term.coefficient == 1 ? term.coefficient : pow(term.coefficient, exponent), {}};
  for (const auto& [atom, own] : term.factors) {
    if (atom->is(Function::Exp)) {
      push_exponential(result.factors, atom->argument * Formula(exponent));
    } else {
      result.factors.push_back({atom, own * exponent});
    }
  }
  return result;
}

Term grouped(const Expression& expression) { return {1, {{Workspace::intern({.argument = expression})}}}; }

/// The factors that can be taken out of every term.
Term common_part(const std::vector<Term>& terms, bool over_one_denominator) {
  struct Seen {
    const Atom* atom;
    Rational least, most;
    std::size_t times = 0;
  };
  std::map<std::size_t, Seen> by_rank;
  for (const Term& term : terms) {
    for (const auto& [atom, exponent] : term.factors) {
      Seen& seen = by_rank.try_emplace(atom->rank, Seen{atom, exponent, exponent}).first->second;
      seen = {atom, std::min(seen.least, exponent), std::max(seen.most, exponent), seen.times + 1};
    }
  }
  Term common;
  for (const auto& [rank, seen] : by_rank) {
    const bool everywhere = seen.times == terms.size();
    if (seen.least.sign() > 0 ? everywhere : over_one_denominator) {
      common.factors.push_back({seen.atom, seen.least});
    } else if (everywhere && seen.most.sign() < 0) {
      common.factors.push_back({seen.atom, seen.most});
    }
  }
  return common;
}

}  // namespace

Variables Term::variables() const {
  Variables all;
  for (const Factor& factor : factors) all |= factor.atom->variables;
  return all;
}

Expression::Expression(Term term) {
  std::vector<Term> terms;
  terms.push_back(std::move(term));
  *this = Expression(std::move(terms));
}

Expression::Expression(std::vector<Term> terms) {
  open_groups(terms);
  if (!std::is_sorted(terms.begin(), terms.end(), comes_before)) {
    std::sort(terms.begin(), terms.end(), comes_before);
  }
  Sum sum;
  sum.terms.reserve(terms.size());
  std::uint64_t work = 0;
  for (Term& term : terms) {
    work += work_per_term + 20 * term.factors.size() + 20 * term.coefficient.size();
    if (term.coefficient.size() > 4 && !term.coefficient.to_rational()) work += work_per_formula;
    if (!sum.terms.empty() && sum.terms.back().factors == term.factors) {
      sum.terms.back().coefficient += term.coefficient;
    } else {
      sum.terms.push_back(std::move(term));
    }
  }
  Workspace::budget().spend(work);
  std::erase_if(sum.terms, [](const Term& term) { return term.coefficient.is_zero(); });
  for (const Term& term : sum.terms) sum.variables |= term.variables();
  if (!sum.terms.empty()) sum_ = std::make_shared<const Sum>(std::move(sum));
}

Expression Expression::variable(std::size_t number) {
  if (number >= Variables().size()) throw GaveUp{"too many continuous draws are needed at once"};
  return Term{1, {{Workspace::intern({.kind = Atom::Kind::Variable, .number = number})}}};
}

const std::vector<Term>& Expression::terms() const {
  static const std::vector<Term> none;
  return sum_ ? sum_->terms : none;
}

std::optional<Formula> Expression::plain() const {
  if (!is_zero() && !terms().back().factors.empty()) return std::nullopt;
  return offset();
}

Formula Expression::offset() const {
  return !is_zero() && terms()[0].factors.empty() ? terms()[0].coefficient : Formula();
}

bool Expression::is_affine() const {
  return std::all_of(terms().begin(), terms().end(), [](const Term& term) {
    const std::vector<Factor>& factors = term.factors;
    return factors.empty() ||
           (factors.size() == 1 && factors[0].atom->kind == Atom::Kind::Variable && factors[0].power == 1);
  });
}

std::size_t Expression::hash() const {
  std::size_t seed = 0;
  for (const Term& term : terms()) {
    seed = mix(seed, term.coefficient.hash());
    for (const Factor& factor : term.factors) seed = mix(mix(seed, factor.atom->rank), factor.power.hash());
  }
  return seed;
}

Expression Atom::base() const { return kind == Kind::Group ? argument : Term{1, {{this}}}; }

Workspace::Workspace(Budget& budget) : budget_(&budget), outer_(std::exchange(current_workspace, this)) {}
Workspace::~Workspace() { current_workspace = outer_; }
Budget& Workspace::budget() { return *current_workspace->budget_; }

Workspace::Ration::Ration(double fraction)
    : share_(budget().share(fraction)), whole_(std::exchange(current_workspace->budget_, &share_)) {}
Workspace::Ration::~Ration() { current_workspace->budget_ = whole_; }
std::size_t Workspace::size() { return current_workspace->atoms_.size(); }

const Atom* Workspace::intern(Atom atom) {
  Workspace& self = *current_workspace;
  const bool is_variable = atom.kind == Atom::Kind::Variable;
  const std::size_t hash = mix(atom.argument.hash(), is_variable ? atom.number : 0);
  for (auto [at, end] = self.by_hash_.equal_range(hash); at != end; ++at) {
    const Atom& known = *at->second;
    if (known.kind == atom.kind && known.function == atom.function && known.argument == atom.argument &&
        (!is_variable || known.number == atom.number)) {
      return &known;
    }
  }
  atom.variables = atom.argument.variables();
  if (is_variable) {
    atom.variables.set(atom.number);
    atom.rank = atom.number;
  } else {
    atom.number = self.atoms_.size();
    atom.rank = atom.number + (atom.is(Function::Exp) ? first_exponential_rank : Variables().size());
  }
  self.budget_->require_memory(self.atoms_.size() * 1000);
  return self.by_hash_.emplace(hash, &self.atoms_.emplace_back(std::move(atom)))->second;
}

std::size_t Workspace::number_of(const Expression& expression) {
  return intern({.argument = expression})->number;
}

const Expression& Workspace::numbered(std::size_t number) {
  return current_workspace->atoms_[number].argument;
}

Expression operator-(const Expression& a) { return multiply_out(a, -1); }
Expression operator+(const Expression& a, const Expression& b) { return sum_of({a, b}); }
Expression operator-(const Expression& a, const Expression& b) { return a + -b; }
Expression operator/(const Expression& a, const Expression& b) { return a * power(b, -1); }

Expression operator*(const Expression& a, const Expression& b) {
  if (a.plain() || b.plain()) return multiply_out(a, b);
  return product(factored(a), factored(b));
}

Expression sum_of(const std::vector<Expression>& parts) {
  if (parts.size() == 1 || (parts.size() == 2 && parts[1].is_zero())) return parts[0];
  std::vector<Term> terms;
  for (const Expression& part : parts) terms.insert(terms.end(), part.terms().begin(), part.terms().end());
  return Expression(std::move(terms));
}

Expression multiply_out(const Expression& a, const Expression& b) {
  if (a.plain() == Formula(1)) return b;
  if (b.plain() == Formula(1)) return a;
  const std::size_t size = a.terms().size() * b.terms().size();
  Workspace::budget().spend(size * work_per_term);
  Workspace::budget().require_memory(size * 300);
  std::vector<Term> terms;
  terms.reserve(size);
  for (const Term& left : a.terms()) {
    for (const Term& right : b.terms()) terms.push_back(product(left, right));
  }
  return Expression(std::move(terms));
}

Expression power(const Expression& base, const Rational& exponent) {
  if (exponent.is_zero()) return 1;
  if (exponent == 1) return base;
  if (base.is_zero() && exponent.sign() < 0) throw GaveUp{"a density is infinite at a point that matters"};
  if (base.is_zero()) return base;
  const Term term = factored(base);
  if (exponent.is_integer()) return raised(term, exponent);

  // A root is taken of the positive factors one by one, and of the others together.
  const int sign = term.coefficient.sign();
  Term positive{term.coefficient * sign, {}};
  Term rest{sign, {}};
  for (const Factor& factor : term.factors) {
    (factor.atom->is_positive() || !factor.power.is_integer() ? positive : rest).factors.push_back(factor);
  }
  const bool is_odd_power = rest.factors.size() == 1 && !(rest.factors[0].power / 2).is_integer();
  if (sign < 0 || !(rest.factors.empty() || is_odd_power)) rest = grouped(rest);
  return raised(product(positive, rest), exponent);
}

Term factored(const Expression& expression, bool over_one_denominator) {
  const std::vector<Term>& terms = expression.terms();
  if (terms.size() <= 1) return terms.empty() ? Term{0, {}} : terms[0];
  Term common = common_part(terms, over_one_denominator);
  Expression rest = expression;
  if (!common.factors.empty()) {
    const Term inverse = raised(common, -1);
    std::vector<Term> divided;
    for (const Term& term : terms) divided.push_back(product(term, inverse));
    rest = Expression(std::move(divided));
  }
  if (rest.terms().size() <= 1) return product(common, factored(rest));
  const auto lead = rest.terms()[rest.terms()[0].factors.empty() ? 1 : 0].coefficient.to_rational();
  if (lead && *lead != 1) {
    common.coefficient = *lead;
    rest = multiply_out(rest, 1 / common.coefficient);
  }
  return product(common, grouped(rest));
}

std::vector<std::size_t> members(const Variables& variables) {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0, left = variables.count(); left > 0; ++i) {
    if (!variables[i]) continue;
    numbers.push_back(i);
    --left;
  }
  return numbers;
}

}  // namespace surely::exact::continuous
