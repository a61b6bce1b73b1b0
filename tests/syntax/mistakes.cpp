#include <fmt/core.h>

#include "diagnostic/limits.hpp"
#include "support/catch.hpp"
#include "syntax/parse.hpp"

namespace surely::syntax {
namespace {

/// Each source is refused with "LINE:COLUMN: message".
void check_refused(std::initializer_list<std::pair<std::string, const char*>> mistakes) {
  for (const auto& [source, expected] : mistakes) {
    INFO(source.substr(0, 100));
    std::string outcome = "accepted";
    try {
      parse(source);
    } catch (const ModelError& error) {
      outcome = fmt::format("{}:{}: {}", error.span().line, error.span().column, error.what());
    }
    CHECK(outcome == expected);
  }
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += text;
  return all;
}

TEST_CASE("mathematics as it is written on paper") {
  check_refused({
      {"x = 1 / n!", "1:10: there is no '!' sign; write factorial(n)"},
      {"x = (n - k)! * 2", "1:12: there is no '!' sign; write factorial(n - k)"},
      {"x = 2p", "1:5: a product needs its sign; write 2 * p"},
      {"x = 2 p", "1:7: expected an operator before 'p'; for a product write * p"},
      {"x = (1 - p)(1 - q)", "1:12: a product needs its sign; write '*' before this bracket"},
      {"x = flip(5%)", "1:11: '%' gives a remainder; for a percentage write 5/100"},
      {"x = 2d6", "1:5: for dice, write sum(die(6) for _ in range(2))"},
      {"x = 3 1/2", "1:7: expected an operator or a comma before '1'"},
      {"ask P(a)?", "1:9: '?' has no meaning here; delete it, or write: a if condition else b"},
      {"ask: P(a)", "1:4: 'ask' takes no ':'; delete it"},
      {"Ask P(a)", "1:1: keywords are written in small letters"},
      {"claim P(a) ~ 0.5", "1:12: for \"rounds to\", write '~='"},
      {"param n = 3, m = 4", "1:12: give each name a line of its own, and put a tuple in brackets"},
      {"ask P(x == 1 or 2)",
       "1:17: this value is not compared with anything; write x == a or x == b, or x in (a, b)"},
      {"observe(a, b)",
       "1:8: a tuple or list is true whatever it holds; join events with 'and', or write all(...)"},
      {"ask P([x > 3 for x in xs])",
       "1:7: a tuple or list is true whatever it holds; join events with 'and', or write all(...)"},
      {"observe [x for x in xs if x > 3]", "accepted"},
      {"x = y²", "1:6: '²' has no meaning here; write ^2"},
      {"x = √2", "1:5: '√' has no meaning here; write sqrt(...)"},
      {"x = $5", "1:5: '$' has no meaning here; delete it"},
      {"x = \x1b[0m", "1:5: the character U+001B has no meaning here; delete it"},
      {"ask E[|x|]", "1:7: bars do not make an absolute value; write abs(x)"},
      {"ask P(x = 1)", "1:9: '=' assigns; to compare, write '=='"},
      {"claim P(x) = 1", "1:12: '=' assigns; to compare, write '=='"},
      {"ask P(a given b)", "1:9: write '|' for \"given\""},
      {"x ~ Bin(3, p)",
       "1:3: there is no '~' sign; write 'not' to negate, or '=' to draw: x = binomial(10, 1/2)"},
      {"x = choice(1..6)", "1:13: dots do not make a range; write range(1, 7) for 1 to 6"},
      {"lambda = 2", "1:1: 'lambda' is a keyword of Python; call the variable lam or λ"},
      {"param lambda = 2", "1:7: 'lambda' is a keyword of Python; choose another name"},
  });
}

TEST_CASE("commas in numbers") {
  check_refused({
      {"x = flip(0,5)", "1:11: decimals are written with a point; write 0.5"},
      {"x = binomial(9, 0,25)", "1:18: decimals are written with a point; write 0.25"},
      {"x = normal(0, sd=1,5)", "1:19: decimals are written with a point; write 1.5"},
      {"x = {1: 0,5, 2: 0,5}", "1:10: decimals are written with a point; write 0.5"},
      {"x = [0,05]", "1:7: decimals are written with a point; write 0.05"},
      {"p = 0,5", "1:6: decimals are written with a point; write 0.5"},
      {"param p = 1,5", "1:12: decimals are written with a point; write 1.5"},
      {"if x < 0,5: pass", "1:9: decimals are written with a point; write 0.5"},
      {"observe x < 0,5", "1:14: decimals are written with a point; write 0.5"},
      {"ask P(x < 0,5)", "1:12: decimals are written with a point; write 0.5"},
      {"ask quantile(x, 0,5)", "1:18: decimals are written with a point; write 0.5"},
      {"x = range(1,000)", "1:12: a number has no comma; write 1000 or 1.000"},
      {"x = 007", "1:5: a whole number cannot start with 0; write 7"},
  });
}

TEST_CASE("habits from other languages and from NumPy") {
  check_refused({
      {"x = a && b", "1:7: there is no '&&'; write 'and'"},
      {"ask P(a || b)", "1:9: there is no '||'; write 'or'"},
      {"x = !a", "1:5: there is no '!' sign; write 'not'"},
      {"x = a === b", "1:7: there is no '==='; write '=='"},
      {"x = a <> b", "1:7: there is no such comparison; write '!='"},
      {"x = a => b", "1:7: there is no '=>'; write '>='"},
      {"x = a =< b", "1:7: there is no '=<'; write '<='"},
      {"x = a AND b", "1:7: write 'and' and 'or' in small letters"},
      {"x := 1", "1:3: ':=' is for use inside an expression; write '='"},
      {"x++", "1:4: there is no '++' or '--'; write x += 1"},
      {"// note", "1:1: a comment starts with '#'"},
      {"if (a) { b }", "1:8: a block has no braces; write ':' and indent the lines below"},
      {"if a: pass\nelse if b: pass", "2:6: there is no 'else if'; write 'elif'"},
      {"elseif b: pass", "1:1: write 'elif'"},
      {"let x = 1", "1:1: a variable needs no declaration; write x = 1"},
      {"function f(): pass", "1:1: a function starts with 'def'"},
      {"print x", "1:1: there is no 'print'; write 'ask'"},
      {"given x > 1", "1:1: a condition starts with 'observe'"},
      {"x ^= y", "1:3: '^=' could be XOR or a power; write x = x != y for XOR, or '**=' for a power"},
      {"x = a^b^c", "1:5: a^b^c is ambiguous; write a^(b^c) or (a^b)^c for a power, or a != b for XOR"},
      {"ask P((a == 1) | (a == 2))",
       "1:16: '|' here means \"given\"; write 'or' for either event, or drop the brackets for \"given\""},
      {"x = np.random.randint(1, 7)",
       "1:5: there is no module 'np'; write die(6) for 1 to 6, or choice(range(a, b)) for a to b - 1"},
      {"x = random.random()", "1:5: there is no module 'random'; write uniform()"},
      {"x = math.pi", "1:5: there is no module 'math'; write just pi"},
  });
}

TEST_CASE("Python that is not supported is refused by name") {
  check_refused({
      {"import random",
       "1:1: there is no 'import': choice, sqrt, Counter and the rest are built in; delete this line"},
      {"class A: pass", "1:1: 'class' is not supported; keep the data in tuples or dicts"},
      {"try: pass", "1:1: 'try' is not supported; test for the case with 'if'"},
      {"raise x", "1:1: 'raise' is not supported; to drop a run, write 'observe False'"},
      {"with f: pass", "1:1: 'with' is not supported: a model cannot use files"},
      {"del x[0]", "1:1: 'del' is not supported; write xs.pop(i)"},
      {"assert x",
       "1:1: 'assert' is not supported; write 'observe' for a condition, or 'claim' to check an answer"},
      {"@cache", "1:1: decorators are not supported, and calls are memoised already; delete this line"},
      {"match x:", "1:1: 'match' is not supported; write 'if' and 'elif'"},
      {"def f(): yield 1", "1:10: 'yield' is not supported; collect the values in a list and return it"},
      {"async def f(): pass", "1:1: 'async' and 'await' are not supported"},
      {"def f(*a): pass", "1:7: '*' among parameters is not supported; name each one, or take a list"},
      {"f(**a)", "1:3: unpacking with '**' is not supported; write the entries out"},
      {"x = 1 << n", "1:7: bit shifts are not supported; write x * 2^n"},
      {"x >>= 1", "1:3: bit shifts are not supported; write x // 2^n"},
      {"x = a @ b", "1:7: '@' is not supported; write the sum of products out"},
      {"x = card.suit", "1:10: attributes are not supported; if it is a method, call it: .suit()"},
      {"x = b'a'", "1:5: bytes are not supported; delete the b to make a string"},
      {"x = f'{y:.2f}'", "1:5: an f-string can hold only plain fields such as {x + 1}, without formats"},
      {"x = f'}'", "1:5: a '}' in an f-string closes nothing; write it as }}"},
      {R"(x = '\x4')",
       R"(1:6: this escape is not supported; write the character itself, or \\ for a backslash)"},
  });
}

TEST_CASE("broken structure") {
  check_refused({
      {"x = f(1,\ny = 2", "1:6: this '(' is never closed; add a ')'"},
      {"x = 1)", "1:6: this ')' closes nothing; delete it"},
      {"x = [1)", "1:7: the '[' on line 1 needs a ']' before this"},
      {"x = 'a\n'", "1:5: this string is never closed; end it with '"},
      {"x: int", "1:7: expected '=', but found the end of the line"},
      {"x = 1 +", "1:8: expected a value, but found the end of the line"},
      {"if x\n  pass", "1:5: expected ':', but found the end of the line"},
      {"if x:\npass", "1:5: this ':' has no block; indent the lines below it"},
      {"x = 1\n  y = 2", "2:3: this line is indented, but starts no block; line it up with the one above"},
      {"if x:\n    a\n  b", "3:3: this line's indentation matches no block above; line it up with one"},
      {"if x:\n\ta\n        b", "3:9: tabs and spaces are mixed in the indentation; use only one of them"},
      {"else: pass", "1:1: this has no 'if' to belong to; line it up with one"},
      {"f(x) = 1", "1:1: only a name or an element can be assigned to; to compare, write '=='"},
      {"a, b += 1", "1:1: '+=' changes one variable or element; put one on its left"},
      {"*a, *b = c", "1:5: only one target can have a '*'"},
      {"[*a for a in b]", "1:2: '*' cannot unpack in a comprehension; add a second 'for'"},
      {"f(a=1, a=2)", "1:8: 'a' is given twice; delete one"},
      {"f(a=1, 2)", "1:8: an argument without a name must come before the named ones"},
      {"def f(a, a): pass", "1:10: there are two parameters called 'a'; rename one"},
      {"def f(a=1, b): pass", "1:12: 'b' has no default; put it before the parameters that have one"},
  });
}

TEST_CASE("statements out of place") {
  check_refused({
      {"while a:\n def f(): break", "2:11: 'break' is outside a loop"},
      {"return 1", "1:1: 'return' is outside a function; to see a value, use 'ask'"},
      {"nonlocal a", "1:1: 'nonlocal' is outside a function"},
      {"forever: break", "1:10: 'break' cannot leave 'forever'; for a loop that ends, write 'while True:'"},
      {"forever: observe a", "1:10: 'observe' cannot stand inside 'forever'; move it below the block"},
      {"if a: ask b", "1:7: 'ask' can stand only at the top level; move it out of the block"},
      {"param n", "1:7: a param needs a value; write param n = 10"},
      {"symbol p", "1:8: a symbol needs a value to check at; write symbol p = 1/3"},
      {"ask P(a) = 1", "1:10: 'ask' takes no answer; to check one, write: claim P(a) == ..."},
      {"claim P(a)", "1:11: expected a comparison such as '== 1/2', but found the end of the line"},
      {"claim 0 < a < 1", "1:13: a claim holds one comparison; write a claim for each"},
      {"x = a ~= 1", "1:7: '~=' can stand only between the two sides of a claim"},
      {"ask P(a | b | c)",
       "1:13: a question has one '|', which means \"given\"; join events with 'and' or 'or'"},
      {"def P(n): pass\nask P(x == 1)",
       "2:5: 'P' is the model's own function; for the question, write P[...]"},
  });
}

TEST_CASE("text past a limit, and what is not text") {
  const char* too_deep = "1:201: this is nested more than 200 deep; give the inner parts names";
  check_refused({
      {repeated("(", 100'000), too_deep},
      {repeated("-", 100'000), "1:200: this is nested more than 200 deep; give the inner parts names"},
      {"1" + repeated("+1", 100'000),
       "1:10001: there are more than 5000 operations in a row; use a list with sum() or a loop"},
      {"a" + repeated("[0]", 6000),
       "1:15001: there are more than 5000 operations in a row; use a list with sum() or a loop"},
      {"if a: b" + repeated("\nelif a: b", 5000),
       "5001:1: there are more than 5000 branches in a row; use a dict"},
      {"if a: b" + repeated("\nelif a: b", 1000), "accepted"},
      {"1" + repeated("+1", 4000), "accepted"},
      {"x = 1e999999999", "1:5: the exponent of a number can be at most 9999"},
      {std::string(limits::number_bits / 4 + 1, '1'), "1:1: a number can have at most 4194304 digits"},
      {std::string(limits::file_bytes + 1, ' '), "1:1: a model can have at most 16 MiB of text"},
      {"x = 1\n# caf\xE9", "2:6: this is not UTF-8 text; save the model as plain UTF-8"},
      {std::string("x\0=\0", 4), "1:2: this is not UTF-8 text; save the model as plain UTF-8"},
  });
}

}  // namespace
}  // namespace surely::syntax
