/// Making formulas, and their four operations. Sums and products cancel before they multiply (Henrici).

#include "number/formula/quotient.hpp"
#include "number/guards.hpp"

namespace surely {
namespace formula {
namespace {

Ratio in_ring(const SharedRing& ring, const Formula& formula) {
  const auto& [constant, ratio] = Formula::Quotient::of(formula);
  if (!ratio) {
    return {ring, Polynomial(ring->context(), constant.numerator()),
            Polynomial(ring->context(), constant.denominator())};
  }
  return {ring, ring->adopt(ratio->numerator, *ratio->ring), ring->adopt(ratio->denominator, *ratio->ring)};
}

double term_count(const Ratio& ratio) {
  return static_cast<double>(ratio.numerator.length() + ratio.denominator.length());
}

/// Both in one ring; they are not both rational. A long sum of unrelated constants, such as sin(1) + sin(2) +
/// ..., would make each operation slower than the last, so such an operand is sealed into one atom.
std::pair<Ratio, Ratio> align(const Formula& a, const Formula& b) {
  const Ratio* left = ratio_of(a);
  const Ratio* right = ratio_of(b);
  if (left == nullptr) return {in_ring(right->ring, a), *right};
  if (right == nullptr) return {*left, in_ring(left->ring, b)};
  const SharedRing ring = join(left->ring, right->ring);
  const std::size_t atoms = ring->variables().size();
  const bool unwieldy = ring->has_symbols()
                            ? atoms > 256
                            : atoms > 64 || (atoms > 4 && term_count(*left) * term_count(*right) > 2000);
  if (!unwieldy) return {in_ring(ring, a), in_ring(ring, b)};
  const auto sealed = [](const Formula& x) {
    return power(make_atom({.kind = Atom::Kind::Group, .argument = x}));
  };
  const bool seal_left = left->ring->variables().size() >= right->ring->variables().size();
  return seal_left ? align(sealed(a), b) : align(a, sealed(b));
}

Formula multiply(Ratio a, Ratio b) {
  if (!b.denominator.is_one()) cancel(a.numerator, b.denominator);
  if (!a.denominator.is_one()) cancel(b.numerator, a.denominator);
  return normalise({a.ring, a.numerator * b.numerator, a.denominator * b.denominator});
}

/// Whether the formula is a sum that could be zero through a law that the normal form does not know.
bool might_hide_zero(const Ratio& ratio) {
  if (ratio.ring->has_symbols()) return false;
  for (const auto& [atom, root] : ratio.ring->variables()) {
    if (atom->kind == Atom::Kind::Group || atom->depth > 0) return true;
    if (atom->kind == Atom::Kind::Call && !atom->is(Function::Exp)) return true;
  }
  return false;
}

std::size_t hash_of(const Polynomial& polynomial, std::size_t hash) {
  const auto mix = [&hash](const Integer& part) {
    hash = (hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9U + part.hash();
  };
  for (std::size_t term = 0; term < polynomial.length(); ++term) {
    mix(polynomial.coefficient(term));
    for (const Integer& exponent : polynomial.exponents(term)) mix(exponent);
  }
  return hash;
}

}  // namespace

const Ratio* ratio_of(const Formula& formula) {
  const std::optional<Ratio>& ratio = Formula::Quotient::of(formula).ratio;
  return ratio ? &*ratio : nullptr;
}

}  // namespace formula

using formula::Ratio;
using formula::ratio_of;

const Formula::Quotient& Formula::Quotient::of(const Formula& formula) {
  static const Quotient zero;
  return formula.quotient_ ? *formula.quotient_ : zero;
}

Formula Formula::Quotient::wrap(Ratio ratio) {
  Formula result;
  result.quotient_ = std::make_shared<const Quotient>(Quotient{.ratio = std::move(ratio)});
  return result;
}

Formula::Formula() = default;
Formula::Formula(std::int64_t whole) : Formula(Rational(whole)) {}

Formula::Formula(const Rational& value) {
  if (!value.is_zero()) quotient_ = std::make_shared<const Quotient>(Quotient{.constant = value});
}

Formula Formula::symbol(const std::string& name, const Rational& check_value) {
  return power(
      formula::make_atom({.kind = formula::Atom::Kind::Symbol, .argument = check_value, .name = name}));
}

Formula Formula::pi() {
  static const Formula constant = power(formula::make_atom({.kind = formula::Atom::Kind::Pi}));
  return constant;
}

bool Formula::is_zero() const { return !quotient_; }

bool Formula::has_symbols() const {
  const Ratio* ratio = ratio_of(*this);
  return ratio != nullptr && ratio->ring->has_symbols();
}

std::optional<Rational> Formula::to_rational() const {
  if (ratio_of(*this) != nullptr) return std::nullopt;
  return Quotient::of(*this).constant;
}

std::size_t Formula::size() const {
  const auto& [constant, ratio] = Quotient::of(*this);
  if (!ratio) return 2 + (constant.numerator().bits() + constant.denominator().bits()) / 64;
  const auto words = [](const formula::Polynomial& polynomial) {
    return polynomial.length() * (2 + polynomial.coefficient_bits() / 64 + polynomial.variables() / 8);
  };
  return 16 + words(ratio->numerator) + words(ratio->denominator);
}

std::size_t Formula::hash() const {
  const auto& [constant, ratio] = Quotient::of(*this);
  if (!ratio) return constant.hash();
  std::size_t hash = 0;
  for (const auto& [atom, root] : ratio->ring->variables())
    hash = hash * 1'000'003 + (atom->hash ^ root.hash());
  return formula::hash_of(ratio->denominator, formula::hash_of(ratio->numerator, hash));
}

Formula Formula::operator-() const {
  const auto& [constant, ratio] = Quotient::of(*this);
  return ratio ? Quotient::wrap({ratio->ring, -ratio->numerator, ratio->denominator}) : -constant;
}

Formula operator+(const Formula& a, const Formula& b) {
  if (a.is_zero()) return b;
  if (b.is_zero()) return a;
  const Ratio* first = ratio_of(a);
  const Ratio* second = ratio_of(b);
  if (first == nullptr && second == nullptr) return a.quotient_->constant + b.quotient_->constant;
  if (first != nullptr && second != nullptr && first->ring == second->ring && first->denominator.is_one() &&
      second->denominator.is_one()) {
    return whole(first->ring, first->numerator + second->numerator);
  }
  auto [left, right] = formula::align(a, b);
  formula::Polynomial shared = cancel(left.denominator, right.denominator);
  formula::Polynomial sum = left.numerator * right.denominator + right.numerator * left.denominator;
  if (sum.length() == 0) return {};
  if (!shared.is_one()) cancel(sum, shared);
  return normalise(Ratio{left.ring, std::move(sum), left.denominator * right.denominator * shared});
}

Formula operator-(const Formula& a, const Formula& b) { return a == b ? Formula() : a + -b; }

Formula operator*(const Formula& a, const Formula& b) {
  if (a.is_zero() || b.is_zero()) return {};
  if (ratio_of(a) == nullptr && ratio_of(b) == nullptr) return a.quotient_->constant * b.quotient_->constant;
  if (a.quotient_->constant == 1) return b;
  if (b.quotient_->constant == 1) return a;
  auto [left, right] = formula::align(a, b);
  return formula::multiply(std::move(left), std::move(right));
}

Formula operator/(const Formula& a, const Formula& b) {
  const Ratio* divisor = ratio_of(b);
  if (divisor == nullptr) return a * (Rational(1) / Formula::Quotient::of(b).constant);
  if (formula::might_hide_zero(*divisor) && b.sign() == 0) fail_division_by_zero();
  if (a.is_zero()) return {};
  if (a == b) return 1;
  auto [left, right] = formula::align(a, b);
  std::swap(right.numerator, right.denominator);
  return formula::multiply(std::move(left), std::move(right));
}

bool operator==(const Formula& a, const Formula& b) {
  if (a.quotient_ == b.quotient_) return true;
  const Ratio* left = ratio_of(a);
  const Ratio* right = ratio_of(b);
  if (left == nullptr || right == nullptr) {
    return left == right && Formula::Quotient::of(a).constant == Formula::Quotient::of(b).constant;
  }
  return *left->ring == *right->ring && left->numerator == right->numerator &&
         left->denominator == right->denominator;
}

}  // namespace surely
