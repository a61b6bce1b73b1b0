#include "ir/facts.hpp"

#include <random>

#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/scale.hpp"

namespace surely::ir {
namespace {

Facts facts_of_output(const std::string& story, const std::string& output) {
  const Program program = testing::lower_source(story + "\nask dist(" + output + ")").queries[0].program;
  return Analysis(program)[program.body.yields[0]];
}

std::vector<Value> assorted_values() {
  const Value all = lower::evaluate_constant(
      syntax::parse_expression("[None, True, False, 0, 1, 2, -1, -3, 7, 1/2, -7/3, sqrt(2), inf, -inf, '', "
                               "'a', 'abca', 'a b', '12', (), (1, 'a'), (2, 3), [], [0], "
                               "[3, 1, 2, 1], [1/2, 2], ['a', 'b'], [(1, 2), (3, 4)], [[1], []], set(), {1, "
                               "5}, {True}, {}, {1: 'x', 'a': 2}, {1: 2}, Counter('aab'), "
                               "Counter([1]), range(0), range(3), range(7, 0, -3)]"));
  std::vector<Value> values(all.items().begin(), all.items().end());
  for (const double real : {0.0, 0.3, -2.5, 3.0}) values.push_back(Value::real(real));
  return values;
}

std::size_t arity(Builtin builtin) {
  using enum Builtin;
  if (builtin == Slice) return 4;
  for (const Builtin each : {Select, MakeRange, Unpack, SortedBy, Get, Split, SetItem, Insert}) {
    if (builtin == each) return 3;
  }
  const bool is_unary = builtin == Negate || builtin == Abs || builtin == Truth || builtin == Not ||
                        (builtin >= IsNone && builtin <= Factorial) ||
                        (builtin >= ToTuple && builtin <= Length) || builtin == Reversed ||
                        (builtin >= Sum && builtin <= Items);
  return is_unary ? 1 : 2;
}

/// Whether lowering could emit it: some operands are bools or counts by construction.
bool is_well_formed(Builtin builtin, const std::vector<Value>& operands) {
  const auto is_bool = [&](std::size_t i) { return operands[i].is(Kind::Bool); };
  switch (builtin) {
    case Builtin::Not:
    case Builtin::Select: return is_bool(0);
    case Builtin::And:
    case Builtin::Or: return is_bool(0) && is_bool(1);
    case Builtin::Unpack: return operands[1].is(Kind::Int) && operands[1].small() >= 0 && is_bool(2);
    case Builtin::SortedBy:
      return operands[0].is(Kind::List) && operands[1].is(Kind::List) &&
             operands[0].items().size() == operands[1].items().size();
    default: return true;
  }
}

}  // namespace

TEST_CASE("inference never excludes what an operation does") {
  const std::vector<Value> values = assorted_values();
  std::vector<Facts> facts;
  for (const Value& value : values) facts.push_back(facts_of(value));
  std::mt19937 random(1);
  for (int number = 0; number <= static_cast<int>(Builtin::Update); ++number) {
    const auto builtin = static_cast<Builtin>(number);
    std::string fault;
    for (unsigned trial = 0; trial < testing::scaled(1500) && fault.empty(); ++trial) {
      std::vector<Value> operands;
      std::vector<Facts> known(arity(builtin));
      std::vector<const Facts*> pointers;
      for (Facts& operand : known) {
        const std::size_t choice = random() % (pointers.empty() || random() % 2 == 0 ? values.size() : 9);
        operands.push_back(values[choice]);
        operand = join(facts[choice], facts[(choice + random() % 3) % values.size()]);
        pointers.push_back(&operand);
      }
      if (!is_well_formed(builtin, operands)) continue;
      const Inference inference = infer(builtin, pointers);
      try {
        std::vector<Value> copy = operands;
        const Value result = apply(builtin, std::span(copy));
        Facts actual = facts_of(result);
        // The facts of an irrational constant are themselves rounded outward.
        if (result.is(Kind::Formula) && inference.result.range.has(result.to_double()))
          actual.range = inference.result.range;
        if (!covers(inference.result, actual))
          fault = repr(Value::tuple(operands)) + " gives " + repr(result);
      } catch (const LimitError&) {  // Size alone is no failure.
      } catch (const ModelError& error) {
        if (!inference.may_fail) fault = repr(Value::tuple(operands)) + " fails: " + error.what();
      }
    }
    INFO(name(builtin));
    INFO(fault);
    CHECK(fault.empty());
  }
}

TEST_CASE("ranges are as tight as the model allows") {
  const auto [story, output, low, high] = GENERATE(table<std::string, std::string, double, double>({
      {"", "die() * die() - 3", -2, 33},
      {"m = 50\nwhile 0 < m < 200:\n  m += 1 if flip() else -1", "m", 0, 200},
      {"x = 0\nwhile abs(x) < 9:\n  x += choice([-1, 1])", "x", -9, 9},
      {"t = 0\nfor _ in range(die(10)):\n  t += die() - 1", "t", 0, 50},
      {"s = best = 0\nfor _ in range(die(99)):\n  s = s + 1 if flip() else 0\n  best = max(best, s)", "best",
       0, 99},
      {"t = 0\nfor _ in range(1000):\n  t += die()", "t", 1000, 6000},
      {"a = b = 0\nwhile max(a, b) < 30:\n  a += die()\n  b += die()", "b", 1, 35},
      {"x = 0\nforever:\n  if x < 7 and flip():\n    x += 1", "x", 0, 7},
  }));
  INFO(story << output);
  const Facts facts = facts_of_output(story, output);
  CHECK(facts.kinds == Kinds{Kind::Int});
  CHECK(facts.range.low == low);
  CHECK(facts.range.high == high);
}

TEST_CASE("a quotient has a known denominator") {
  CHECK(facts_of_output("", "die() / die()").denominator == 60);
}

TEST_CASE("deeply nested loops are analysed quickly", "[slow]") {
  std::string story = "t = 0";
  for (std::size_t depth = 0; depth < 10; ++depth) story += "\n" + std::string(depth, ' ') + "while flip():";
  const Facts facts = facts_of_output(story + "\n" + std::string(10, ' ') + "t += 1", "t");
  CHECK(facts.kinds == Kinds{Kind::Int});
  CHECK(facts.range.has(1e9));
}

}  // namespace surely::ir
