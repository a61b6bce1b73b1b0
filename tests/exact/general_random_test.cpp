/// Random programs, solved with each of the general method's reductions and with none.

#include <fmt/core.h>

#include <random>

#include "exact/general.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/scale.hpp"

namespace surely::exact::general_tests {
namespace {

/// Writes programs over the numbers a, b and c. Every loop without a bound has a finite chain but for its
/// sums.
class StoryWriter {
 public:
  explicit StoryWriter(unsigned seed) : random_(seed) {}

  std::string story() {
    text_ = fmt::format(
        "def f(a):\n  b = c = {}\n  return {} if flip(2/3) else {}\n", draw(), one_of({"a", "b"}),
        one_of({"b - f(a % 2)", "f(b % 2) * (1/2)", "max(f(1 - a), b)", "(f(0) + a) % 3", "b + f(a)"}));
    text_ += fmt::format("a, b, c = {}, {}, {}\n", draw(), constant(), constant());
    block(0, 2 + below(4));
    const std::string given = below(3) == 0 ? " | " + test() : "";
    const std::string x = sum(), y = sum();
    return text_ + "ask " +
           one_of({"P(" + test() + given + ")", "P(" + test() + ")", "E[" + x + given + "]",
                   "Var(" + x + given + ")", "Cov(" + x + ", " + y + ")", "E[" + x + " | " + name() + " % 2]",
                   "E[" + x + " * " + y + "]", "dist(min(" + x + ", 3))", "quantile(" + x + ", 1/3)"});
  }

 private:
  unsigned below(unsigned count) { return random_() % count; }
  std::string one_of(std::initializer_list<std::string> choices) {
    return choices.begin()[below(choices.size())];
  }
  std::string name() { return one_of({"a", "b", "c"}); }
  std::string constant() { return one_of({"0", "1", "2", "3", "5", "-1", "-4", "1", "2", "(1/2)"}); }
  std::string draw() {
    return one_of({"die(3)", "die(4)", "flip(1/3)", "choice([-2, 0, 3])", "binomial(3, 1/4)", "(die(3) - 2)",
                   "geometric(0.9)", "die(40)"});
  }
  std::string atom() { return one_of({name(), name(), constant(), draw()}); }
  std::string sum() {
    return one_of({name(), name(), "(" + name() + " + " + atom() + ")", "(" + number() + ")"});
  }

  std::string number() {
    const std::string x = name();
    return one_of({x + " + " + atom(), x + " + " + draw(), x + " - " + atom(), atom() + " - " + x,
                   x + " * " + atom(), x + " // " + one_of({"2", "3", "-2"}),
                   x + " / " + one_of({"2", "die(2)"}), x + " % 3", "max(" + x + ", " + atom() + ")",
                   "min(" + atom() + ", " + x + ")", "abs(" + x + ")", "f(" + x + " % 2)", "-" + x,
                   x + " + 1 if flip() else " + constant(), draw()});
  }

  std::string test() {
    if (below(4) == 0) return one_of({"(", "(not "}) + test() + one_of({" and ", " or "}) + test() + ")";
    const std::string left = sum();
    return one_of({left + one_of({" < ", " <= ", " > ", " >= ", " == ", " != "}) +
                       one_of({constant(), constant(), name()}),
                   left + " % " + one_of({"2", "3"}) + " == 1", left + " in (1, 4)", "flip(1/4)"});
  }

  void line(int depth, const std::string& code) {
    text_ += std::string(2 * static_cast<std::size_t>(depth), ' ') + code + "\n";
  }

  void block(int depth, unsigned statements) {
    for (unsigned i = 0; i < statements; ++i) {
      const unsigned kind = below(depth < 2 ? 13 : 7);
      if (kind < 6) {
        line(depth, name() + " = " + number());
      } else if (kind == 6) {
        line(depth, below(2) == 0 ? "observe flip() or " + test() : name() + " += " + test());
      } else if (kind < 9) {
        line(depth, "if " + test() + ":");
        block(depth + 1, 1 + below(2));
        line(depth, "else:");
        block(depth + 1, 1);
      } else if (kind < 11) {
        line(depth, "for _ in range(" +
                        one_of({"2", "die(3)", "die(3) - 1", "geometric(0.9)", "geometric(0.9) - 1"}) + "):");
        block(depth + 1, 1 + below(2));
        if (below(2) == 0) line(depth + 1, "if " + test() + ": break");
      } else if (kind == 11) {
        line(depth,
             "while flip(3/4) and " + one_of({"abs(a - b) < 3", "a <= b + 1", "c != a - 1", "b < 4"}) + ":");
        line(depth + 1, "if " + one_of({"flip()", "die(3) > die(3)", "a < b"}) + ": " + name() +
                            " += " + one_of({"1", "die(2)"}));
        line(depth + 1, "else: " + name() + one_of({" += 1", " -= 1"}));
        line(depth + 1, one_of({"pass", "for _ in range(die(2)): a += flip()", "if a == b + 1: break"}));
      } else {
        const std::string x = name();
        line(depth, "while flip(1/3) and " + test() + ":");
        line(depth + 1,
             x + " = " + one_of({"(" + x + " + die(2)) % 4", x + " + flip()", x + " - 1", "die(3)"}));
      }
    }
  }

  std::mt19937 random_;
  std::string text_;
};

/// Whether both can be true of one number.
bool are_compatible(const Answer& a, const Answer& b) {
  using Kind = Answer::Kind;
  if (a.kind == Kind::None || b.kind == Kind::None) return true;
  if (a.kind == Kind::Undefined || b.kind == Kind::Undefined) return a.kind == b.kind;
  const auto end = [](const Answer& answer, const std::optional<Rational>& bound) {
    return answer.kind == Kind::Exact ? answer.value.to_rational() : bound;
  };
  const auto is_not_above = [&](const Answer& lower, const Answer& upper) {
    const std::optional<Rational> low = end(lower, lower.low), high = end(upper, upper.high);
    return !low || !high || *low <= *high;
  };
  return is_not_above(a, b) && is_not_above(b, a);
}

bool are_compatible(const Solution& a, const Solution& b) {
  for (const Solution::Row& row : a.rows) {
    const auto other = std::find_if(b.rows.begin(), b.rows.end(), [&](const Solution::Row& candidate) {
      return equal(candidate.outcome, row.outcome);
    });
    if (other == b.rows.end() ? !b.rest && !b.rows.empty() : !are_compatible(row.answer, other->answer))
      return false;
  }
  return are_compatible(a.answer, b.answer) &&
         (!a.evidence || !b.evidence || are_compatible(*a.evidence, *b.evidence));
}

/// Nothing if the model has a mistake.
std::optional<Solution> solution_without(const ir::Query& query, std::uint32_t reductions) {
  Budget budget(8'000'000);
  try {
    return solve_general(query, {.switched_off = reductions}, budget);
  } catch (const ModelError&) {
    return std::nullopt;
  }
}

void compare_reductions(unsigned count) {
  unsigned exact = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    const std::string source = StoryWriter(seed).story();
    INFO(source);
    const ir::Model model = testing::lower_source(source);
    const auto plain = solution_without(model.queries.at(0), ~0U);
    if (plain && (plain->answer.kind == Answer::Kind::Exact || !plain->rows.empty())) ++exact;
    for (const std::uint32_t reductions : {0U, ~1U, ~2U, ~4U}) {
      INFO(reductions);
      const auto reduced = solution_without(model.queries[0], reductions);
      if (plain && reduced) {
        CHECK((are_compatible(*plain, *reduced) && are_compatible(*reduced, *plain)));
      } else if (plain || reduced) {
        const Solution& answered = plain ? *plain : *reduced;
        CHECK((answered.rows.empty() && answered.answer.kind == Answer::Kind::None));
      }
    }
  }
  CHECK(exact > count / 4);
}

TEST_CASE("a die that is both tested and averaged has the moments of its classes") {
  const std::string test =
      GENERATE("max(a, b) == 150", "min(a, b) < -58", "a > 148 or b == 149", "a + b > 298");
  const std::string question =
      GENERATE("E[a + 2 * b | T]", "Var(a - b | T)", "E[a * b | T]", "E[a if T else b]");
  const ir::Model model =
      testing::lower_source("a, b = die(211) - 61, die(211) - 61\nT = " + test + "\nask " + question);
  INFO(test << ": " << question);
  for (const ir::Query& query : model.queries) {
    Budget budget;
    const Answer plain = solve_general(query, {.switched_off = ~0U}, budget).answer;
    REQUIRE(plain.kind == Answer::Kind::Exact);
    CHECK(solve_general(query, {}, budget).answer.value == plain.value);
  }
}

TEST_CASE("order, moments and saturation change no answer") { compare_reductions(testing::scaled(60)); }

}  // namespace
}  // namespace surely::exact::general_tests
