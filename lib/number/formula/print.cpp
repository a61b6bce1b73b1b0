/// Formulas as text. A few layouts are tried (factored, term by term, one minus a product) and the shortest
/// wins. Sums run as in `1 - p` and `n + 1`, and each factor is positive at the check values.

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "diagnostic/error.hpp"
#include "number/formula/quotient.hpp"

namespace surely {
namespace formula {
namespace {

/// How tightly a text holds together.
enum class Binding : std::uint8_t { Sum, Product, Atom };

Binding binding(const std::string& text) {
  Binding loosest = Binding::Atom;
  int depth = 0;
  for (const char letter : text) {
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    if (depth > 0) continue;
    if (letter == '+' || letter == '-') return Binding::Sum;
    if (letter == '*' || letter == '/' || letter == '^') loosest = Binding::Product;
  }
  return loosest;
}

std::string at_least(Binding wanted, const std::string& text) {
  return binding(text) < wanted ? "(" + text + ")" : text;
}

std::string raised(const std::string& base, const std::string& exponent) {
  if (exponent == "1") return at_least(Binding::Product, base);
  return at_least(Binding::Atom, base) + "^" + at_least(Binding::Atom, exponent);
}

std::string joined(const std::vector<std::string>& factors) {
  std::string text;
  for (const std::string& factor : factors) text += (text.empty() ? "" : "*") + factor;
  return text.empty() ? "1" : text;
}

struct FormulaHash {
  std::size_t operator()(const Formula& formula) const { return formula.hash(); }
};
using Texts = std::unordered_map<Formula, std::string, FormulaHash>;

std::string shortest_text(const Formula& formula);

/// Each layout writes every atom again, so the texts of inner formulas are kept until the outermost is done.
std::string text_of(const Formula& formula) {
  thread_local std::weak_ptr<Texts> shared;
  std::shared_ptr<Texts> texts = shared.lock();
  if (!texts) shared = texts = std::make_shared<Texts>();
  if (const auto known = texts->find(formula); known != texts->end()) return known->second;
  return texts->emplace(formula, shortest_text(formula)).first->second;
}

std::string text_of(const Atom& atom) {
  switch (atom.kind) {
    case Atom::Kind::Pi: return "pi";
    case Atom::Kind::Symbol: return atom.name;
    case Atom::Kind::Call: return name(atom.function) + ("(" + text_of(atom.argument) + ")");
    default: return text_of(atom.argument);
  }
}

/// Gathers factors, and writes them as one product over another.
class Product {
 public:
  explicit Product(const Term& term = {1, {}}) { multiply(term, 1); }

  void multiply(const Term& term, int side) {
    coefficient_ *= pow(term.coefficient, side);
    for (const auto& [atom, exponent] : term.powers) {
      if (atom->is(Function::Exp)) {
        multiply_exponential(atom->argument * (exponent * side));
      } else if (atom->kind == Atom::Kind::Radicand && atom->depth == 0 &&
                 exponent * side == Rational(1, 2)) {
        under_root_ *= *atom->argument.to_rational();
      } else {
        multiply(text_of(*atom), exponent * side, atom->kind == Atom::Kind::Call);
      }
    }
  }

  void multiply(const std::string& base, const Rational& exponent, bool is_call = false) {
    const int rank = is_call ? 1 : 2 * static_cast<int>(binding(base) == Binding::Sum);
    powers_[{rank, base.size() * rank, base}] += exponent;
  }

  std::string text() const {
    const std::vector<std::string> above = side(1);
    const std::vector<std::string> below = side(-1);
    const std::string sign = coefficient_.sign() < 0 ? "-" : "";
    if (below.empty()) {
      const bool is_lone_sum =
          sign.empty() && above.size() == 1 && powers_.size() == 1 && powers_.begin()->second == 1;
      return is_lone_sum ? std::get<2>(powers_.begin()->first) : sign + joined(above);
    }
    const std::string top = joined(above);
    const std::string bottom = below.size() > 1 ? "(" + joined(below) + ")" : below.front();
    return sign + top + ((top + bottom).find(' ') == std::string::npos ? "/" : " / ") + bottom;
  }

 private:
  /// exp(n*log(2)) is written 2^n.
  void multiply_exponential(const Formula& argument) {
    const auto sum = expand(argument);
    for (const Power& factor : sum && sum->size() == 1 ? sum->front().powers : std::vector<Power>{}) {
      if (!factor.atom->is(Function::Log) || factor.exponent != 1) continue;
      exponents_[text_of(factor.atom->argument)] += argument / power(factor.atom);
      return;
    }
    exponent_of_e_ += argument;
  }

  /// The factors above the line, for 1, or below it, for -1.
  std::vector<std::string> side(int sign) const {
    std::vector<std::string> factors;
    std::vector<std::string> roots;
    const Integer number = sign > 0 ? abs(coefficient_.numerator()) : coefficient_.denominator();
    if (number != 1) factors.push_back(number.to_string());
    if (sign > 0 && under_root_ != 1) roots.push_back(under_root_.to_string());
    for (const auto& [key, exponent] : powers_) {
      if (exponent * sign == Rational(1, 2)) {
        roots.push_back(std::get<2>(key));
      } else if (exponent.sign() == sign) {
        factors.push_back(raised(std::get<2>(key), abs(exponent).to_string()));
      }
    }
    if (roots.size() > 1) {
      for (std::string& root : roots) root = at_least(Binding::Product, root);
    }
    if (!roots.empty()) factors.push_back("sqrt(" + joined(roots) + ")");
    for (const auto& [base, exponent] : exponents_) {
      const bool is_below = text_of(exponent).starts_with('-');
      if (is_below == (sign < 0)) factors.push_back(raised(base, text_of(exponent * sign)));
    }
    if (sign > 0 && !exponent_of_e_.is_zero()) {
      factors.push_back(exponent_of_e_ == 1 ? "e" : "exp(" + text_of(exponent_of_e_) + ")");
    }
    return factors;
  }

  Rational coefficient_ = 1, under_root_ = 1;
  /// By rank (names, calls, sums), length and text.
  std::map<std::tuple<int, std::size_t, std::string>, Rational> powers_;
  std::map<std::string, Formula> exponents_;
  Formula exponent_of_e_;
};

/// Whether the sum is in symbols that seem to be counts or sizes, like `n`, and not probabilities.
bool is_in_counts(const std::vector<Term>& sum) {
  const auto is_count = [](const Power& factor) {
    return factor.atom->kind == Atom::Kind::Symbol && factor.exponent > 0 &&
           *factor.atom->argument.to_rational() > 1;
  };
  return std::all_of(sum.begin(), sum.end(), [&](const Term& term) {
    return std::all_of(term.powers.begin(), term.powers.end(), is_count);
  });
}

std::string sum_text(const std::vector<Term>& sum) {
  struct Written {
    Rational degree;
    std::string factors, text;
  };
  const int direction = is_in_counts(sum) ? -1 : 1;
  std::vector<Written> parts;
  for (const Term& term : sum) {
    Rational degree;
    for (const Power& factor : term.powers) degree += abs(factor.exponent);
    parts.push_back({degree * direction, Product({1, term.powers}).text(), Product(term).text()});
  }
  std::sort(parts.begin(), parts.end(), [](const Written& a, const Written& b) {
    return std::tie(a.degree, a.factors) < std::tie(b.degree, b.factors);
  });
  const auto is_positive = [](const Written& part) { return !part.text.starts_with('-'); };
  if (const auto first = std::find_if(parts.begin(), parts.end(), is_positive); first != parts.end()) {
    std::rotate(parts.begin(), first, first + 1);
  }
  std::string text = parts.front().text;
  for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
    text += is_positive(*part) ? " + " + part->text : " - " + part->text.substr(1);
  }
  return text;
}

bool is_negative(const SharedRing& ring, const Polynomial& polynomial) {
  try {
    return whole(ring, polynomial).to_ball(8).sign() == -1;
  } catch (const ModelError&) {
    return false;
  }
}

/// Multiplies or divides the product by a polynomial, factored if `split`.
void include(Product& product, const SharedRing& ring, const Polynomial& polynomial, int side, bool split) {
  const Polynomial common = polynomial.common_term();
  const Polynomial rest = divide(polynomial, common).first;
  product.multiply(terms(*ring, common).front(), side);
  int sign = rest.coefficient(0).sign();
  for (auto [factor, count] :
       split || rest.is_constant() ? factors(rest) : decltype(factors(rest)){{rest, 1}}) {
    if (is_negative(ring, factor)) factor = -factor;
    if (count % 2 != 0) sign *= factor.coefficient(0).sign();
    product.multiply(sum_text(terms(*ring, factor)), count * side);
  }
  product.multiply({sign, {}}, 1);
}

std::string product_text(const Ratio& ratio, bool split_above, bool split_below) {
  Product product;
  include(product, ratio.ring, ratio.numerator, 1, split_above);
  include(product, ratio.ring, ratio.denominator, -1, split_below);
  return product.text();
}

std::string shortest_text(const Formula& formula) {
  const auto& [constant, ratio] = Formula::Quotient::of(formula);
  if (!ratio) return constant.to_string();
  const auto sum = expand(formula);
  constexpr std::size_t longest_factored = 100'000;
  const bool has_long_numbers =
      std::max(ratio->numerator.coefficient_bits(), ratio->denominator.coefficient_bits()) > longest_factored;
  if (sum && (sum->size() == 1 || has_long_numbers)) return sum_text(*sum);
  if (has_long_numbers) return product_text(*ratio, false, false);
  std::string best = product_text(*ratio, true, true);
  // Factors say more about a formula in symbols, so they may be a little longer.
  const bool favoured =
      formula.has_symbols() && best.find("exp(") == std::string::npos && !best.starts_with('-');
  std::size_t to_beat = favoured ? best.size() * 2 / 3 : best.size() + 1;
  const auto consider = [&](std::string text) {
    if (text.size() >= to_beat) return;
    to_beat = text.size();
    best = std::move(text);
  };
  if (sum) consider(sum_text(*sum));
  for (const bool split_above : {false, true}) consider(product_text(*ratio, split_above, false));
  if (formula.has_symbols() && ratio->numerator.length() > 2) {
    const std::string other = product_text(*ratio_of(1 - formula), true, true);
    if (binding(other) != Binding::Sum) consider("1 - " + other);
  }
  return best;
}

}  // namespace
}  // namespace formula

std::string Formula::to_string() const { return formula::text_of(*this); }

}  // namespace surely
