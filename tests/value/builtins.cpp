#include "diagnostic/error.hpp"
#include "diagnostic/limits.hpp"
#include "support/catch.hpp"
#include "value/distribution.hpp"
#include "value/literals.hpp"

namespace surely {
namespace {

using testing::literal;
using Row = std::pair<const char*, const char*>;

TEST_CASE("operations give what CPython gives, but with exact fractions") {
  const Row rows[] = {
      {"add(9223372036854775807, 1)", "9223372036854775808"},
      {"add(True, True)", "2"},
      {"multiply(-4294967296, 4294967296)", "-18446744073709551616"},
      {"floor_divide(-7, 2)", "-4"},
      {"modulo(-7, 3)", "2"},
      {"modulo(7, -3)", "-2"},
      {"floor_divide(-9223372036854775808, -1)", "9223372036854775808"},
      {"floor_divide(~-7.5, 2)", "-4.0"},
      {"modulo(~-7.5, 2)", "0.5"},
      {"power(3, 50)", "717897987691852588770249"},
      {"power(-1, 1e30)", "1"},
      {"power(0, 0)", "1"},
      {"abs(True)", "1"},
      {"negate(-9223372036854775808)", "9223372036854775808"},
      {"round(2.5)", "2"},
      {"round(-3.5)", "-4"},
      {"round(1250, -2)", "1200"},
      {"to_int(-2.7)", "-2"},
      {"to_int(' -1_000 ')", "-1000"},
      {"ceil(-0.5)", "0"},
      {"floor(multiply(sqrt(2), 1e40))", "14142135623730950488016887242096980785696"},
      {"comb(52, 5)", "2598960"},
      {"comb(1e20, 99999999999999999999)", "100000000000000000000"},
      {"perm(10, 3)", "720"},
      {"gcd(-12, 18)", "6"},
      {"lesser(1, True)", "1"},
      {"less([1, 2], [1, 2, 0])", "True"},
      {"less({1}, {2, 3})", "False"},
      {"less_equal({1}, {1, 3})", "True"},
      {"less(1e400, ~inf)", "True"},
      {"equal({1: 2, 3: 4}, {3: 4, True: 2})", "True"},
      {"equal([1], (1))", "False"},
      {"equal(to_counter({'a': 0}), to_counter([]))", "True"},
      {"equal(multiply(sqrt(2), sqrt(8)), 4)", "True"},
      {"multiply(2, 'ab')", "'abab'"},
      {"multiply([1], -1)", "[]"},
      {"add((1), (2))", "(1, 2)"},
      {"item('aθb', -2)", "'θ'"},
      {"slice('aθbλ', None, None, -2)", "'λθ'"},
      {"slice([0, 1, 2, 3], -9, 1e30, 3)", "[0, 3]"},
      {"length(make_range(0, 1e15, 7))", "142857142857143"},
      {"sum(make_range(1, 1e12, 1))", "499999999999500000000000"},
      {"contains(make_range(1e12, 0, -4), 8)", "True"},
      {"to_list(slice(make_range(0, 1e12, 3), 4, 0, -2))", "[12, 6]"},
      {"zip(make_range(5, 1e12, 1), 'ab')", "[(5, 'a'), (6, 'b')]"},
      {"count('aaaa', 'aa')", "2"},
      {"index('θab', 'b')", "2"},
      {"gather('abc', [2, 0])", "['c', 'a']"},
      {"reversed({1: 2, 3: 4})", "[3, 1]"},
      {"sorted([3, -1, 2], True)", "[3, 2, -1]"},
      {"sorted_by('abc', [1, 2, 1], True)", "['b', 'a', 'c']"},
      {"product([1, 2], 'ab')", "[(1, 'a'), (1, 'b'), (2, 'a'), (2, 'b')]"},
      {"permutations([1, 2, 3], 2)", "[(1, 2), (1, 3), (2, 1), (2, 3), (3, 1), (3, 2)]"},
      {"permutations([1, 2, 3], 3)", "[(1, 2, 3), (1, 3, 2), (2, 1, 3), (2, 3, 1), (3, 1, 2), (3, 2, 1)]"},
      {"combinations([1, 2, 3, 4], 3)", "[(1, 2, 3), (1, 2, 4), (1, 3, 4), (2, 3, 4)]"},
      {"combinations([1], 0)", "[()]"},
      {"prod(make_range(1, 26, 1))", "15511210043330985984000000"},
      {"max(make_range(9, 0, -2))", "9"},
      {"median([7, 1, 3, 5])", "4"},
      {"variance([1, 3, 5])", "4"},
      {"{3, 1, True, 2}", "{1, 2, 3}"},
      {"subtract({1, 2}, {1, 2})", "set()"},
      {"bit_or({1}, {0})", "{0, 1}"},
      {"intersection({1, 2}, [2, 3])", "{2}"},
      {"bit_or({1: 2}, {0: 1, 1: 3})", "{1: 3, 0: 1}"},
      {"to_counter('abb')", "Counter({'b': 2, 'a': 1})"},
      {"subtract(to_counter('aab'), to_counter('abb'))", "Counter({'a': 1})"},
      {"update(to_counter('ab'), 'bc')", "Counter({'b': 2, 'a': 1, 'c': 1})"},
      {"most_common(to_counter('abbca'), 2)", "[('a', 2), ('b', 2)]"},
      {"item(to_counter('a'), 'z')", "0"},
      {"get(to_dict(zip(make_range(0, 99, 1), make_range(1, 99, 1))), ~50, None)", "51"},
      {"pop({1: 2, 3: 4}, 1)", "{3: 4}"},
      {"insert([1, 2], -1, 0)", "[1, 0, 2]"},
      {"remove([1, 2, 1], True)", "[2, 1]"},
      {"extend([1], 'a')", "[1, 'a']"},
      {"set_item([1, 2], -1, 0)", "[1, 0]"},
      {"split(' a  b c ', None, 1)", "['a', 'b c ']"},
      {"split('a,,b', ',', -1)", "['a', '', 'b']"},
      {"join('-', 'abc')", "'a-b-c'"},
      {"ends_with('abc', ('x', 'bc'))", "True"},
      {"to_str(('a'))", "\"('a',)\""},
      {"divide(6, 4)", "3/2"},
      {"add(0.1, 0.9)", "1"},
      {"power(8, divide(-2, 3))", "1/4"},
      {"modulo(3.5, -2)", "-1/2"},
      {"round(~0.26, 1)", "3/10"},
      {"sqrt(2)", "sqrt(2)"},
  };
  for (const auto& [operation, expected] : rows) {
    INFO(operation);
    CHECK(repr(literal(operation)) == expected);
  }
}

TEST_CASE("refusals show the values") {
  const Row rows[] = {
      {"add(1, 'a')", "cannot apply '+' to the number 1 and the string 'a'"},
      {"divide(1, 0)", "division by zero: 1 / 0"},
      {"power(0, -1)", "division by zero: 0 to the power -1"},
      {"power(-8, 0.5)", "-8 to the power 1/2 is not a real number"},
      {"subtract(~inf, ~inf)", "inf - inf has no value"},
      {"negate(None)", "what follows a minus sign must be a number, not None"},
      {"less(1, None)", "cannot tell which is larger of the number 1 and None"},
      {"log(0)", "the argument of log must be above 0, not 0"},
      {"floor(~inf)", "what is rounded must be a finite number, not inf"},
      {"factorial(-1)", "the argument of factorial must be at least 0, not -1"},
      {"to_int('1.5')", "cannot read the string '1.5' as a whole number"},
      {"bit_or(1, 2)",
       "cannot apply '|' to the number 1 and the number 2: it is for two sets or two bools; for logic write "
       "'or'"},
      {"item([1], 1)", "index 1 is out of range for a list of length 1"},
      {"item([1], 0.5)", "an index must be a whole number, not 1/2"},
      {"item({1: 2}, 2)", "there is no key 2 in the dict {1: 2}"},
      {"item({1}, 0)", "cannot index the set {1}: it is not a list, tuple, string or range"},
      {"length(3)", "the number 3 has no length"},
      {"index([1], 2)", "2 is not in the list [1]"},
      {"contains(1, 1)", "what follows 'in' must be a collection or a string, not 1"},
      {"set_item((1), 0, 0)",
       "cannot assign to an element of the tuple (1,); only lists and dicts allow that"},
      {"append({1}, 1)", "'append' changes a list, not the set {1}"},
      {"add_to([], 1)", "'add' is for a set, not the list []"},
      {"keys([])", "'keys' is for a dict, not the list []"},
      {"copy('a')", "'copy' is for a list, set or dict, not the string 'a'"},
      {"update([], [])", "'update' changes a set or a dict, not the list []"},
      {"most_common({}, 1)", "'most_common' is for a Counter, not the dict {}"},
      {"join(1, [])", "'join' is for a string, not the number 1"},
      {"split('a', '', -1)", "the separator cannot be empty; list(text) gives the characters"},
      {"to_dict([1])", "each entry of a dict must be a pair of a key and a value, not 1"},
      {"to_set([([1])])",
       "the tuple ([1],) can be changed, so it cannot be a dict key or be in a set; use a tuple"},
      {"sum(3)", "cannot loop over the number 3: it is not a collection, a string or a range"},
      {"min([])", "min needs at least one value, but got the list []"},
      {"unpack([1], 2, False)", "cannot unpack the list [1]: expected 2 values, found 1"},
      {"reversed({1})", "cannot reverse the set {1}: a set has no order; sort it first"},
      {"sorted([{1}, {2}], False)", "cannot sort the set {2} and the set {1}: neither contains the other"},
      {"sorted_by([1], [], False)", "sorting needs one key for each element"},
      {"make_range(0, 1, 0)", "the step of a range cannot be 0"},
      {"slice([], 0, 1, 0)", "the step of a slice cannot be 0"},
      {"make_range(0, 1e19, 1)",
       "a range must stay between -2^62 and 2^62, and 10000000000000000000 does not"},
      {"make_range(-4e18, 4e18, 1)", "a range must have fewer than 2^62 elements"},
      {"power(9, power(9, 9))", "this number would have more than 16777216 bits, the limit for one number"},
  };
  for (const auto& [operation, message] : rows) CHECK_THROWS_WITH(literal(operation), message);
}

TEST_CASE("draws check their arguments") {
  const std::pair<Distribution, Row> rows[] = {
      {Distribution::Flip, {"[1.2]", "a probability must be between 0 and 1, not 6/5"}},
      {Distribution::Integer, {"[1, 0]", "the number of sides must be at least 1, not 0"}},
      {Distribution::Integer, {"[0, -1]", "there is nothing to choose from: the collection is empty"}},
      {Distribution::Categorical, {"[[1, -1]]", "a weight must be at least 0, not -1"}},
      {Distribution::Categorical, {"[[0]]", "the weights are all 0; at least one must be above 0"}},
      {Distribution::Permutation, {"[3, 4]", "cannot draw 4 without replacement from only 3"}},
      {Distribution::Binomial, {"[0.5, 0.5]", "the number of trials must be a whole number, not 1/2"}},
      {Distribution::Geometric, {"[0]", "the chance of success of geometric must be above 0, not 0"}},
      {Distribution::Poisson, {"[~inf]", "the mean of poisson must be finite, not inf"}},
      {Distribution::Uniform, {"[2, 1]", "uniform needs its low end below its high end, not 2 and 1"}},
      {Distribution::Normal, {"[0, 0]", "the standard deviation of normal must be above 0, not 0"}},
      {Distribution::Beta, {"['a', 1]", "each argument of beta must be a number, not the string 'a'"}},
  };
  for (const auto& [draw, row] : rows)
    CHECK_THROWS_WITH(check_arguments(draw, literal(row.first).items()), row.second);
}

TEST_CASE("work past the limits is refused before it is done") {
  for (const char* operation :
       {"to_list(make_range(0, 1e12, 1))", "multiply('a', 1e12)", "permutations(make_range(0, 500, 1), 500)",
        "combinations(make_range(0, 99, 1), 50)", "product(make_range(0, 1e6, 1), make_range(0, 1e6, 1))"}) {
    CHECK_THROWS_WITH(literal(operation),
                      "this would have more than 10000000 elements, the limit for one collection or string");
  }
  CHECK_THROWS_AS(literal("factorial(1e9)"), LimitError);
  Value nested;
  for (std::size_t depth = 0; depth < limits::nesting; ++depth) nested = Value::tuple({nested});
  CHECK_THROWS_WITH(Value::list({nested}), "collections are nested more than 200 deep");
  Value shared;
  for (int depth = 0; depth < 8; ++depth) shared = Value::tuple(std::vector(10, shared));
  CHECK_THROWS_AS(repr(shared), LimitError);
  CHECK_THROWS_AS(Value::tuple({shared}), LimitError);
}

TEST_CASE("operations that need a symbol's value say so") {
  for (const char* operation : {"make_range(0, p, 1)", "item([1], p)", "floor(p)", "modulo(p, 2)",
                                "comb(p, 1)", "to_str([p])", "{p}"}) {
    INFO(operation);
    CHECK_THROWS_AS(literal(operation), CannotKeepSymbol);
  }
}

TEST_CASE("a change is made in place only when nothing else holds the collection") {
  std::vector<Value> operands{literal("[1, 2]"), Value::integer(0), Value::handle(7)};
  const Value* storage = operands[0].items().data();
  const std::size_t hash = operands[0].hash();
  const Value changed = apply(Builtin::SetItem, operands);
  CHECK(changed.items().data() == storage);
  CHECK(changed.hash() != hash);
  CHECK(apply(Builtin::Zip, {changed}).has_handles());
  CHECK(repr(apply(Builtin::Pop, {changed, Value::integer(0)})) == "[2]");
  CHECK(changed.items().size() == 2);
}

TEST_CASE("sameness is stricter than equality") {
  CHECK(literal("(1, 'a')").hash() == literal("(True, 'a')").hash());
  CHECK(literal("(1, 'a')") != literal("(True, 'a')"));
  CHECK(literal("{1: 0, 2: 0}") != literal("{2: 0, 1: 0}"));
  CHECK(std::is_eq(order(literal("{1: 0, 2: 0}"), literal("{2: 0, 1: 0}"))));
}

}  // namespace
}  // namespace surely
