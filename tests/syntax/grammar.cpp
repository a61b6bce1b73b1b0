#include "support/catch.hpp"
#include "syntax/tree_text.hpp"

namespace surely::syntax {
namespace {

using testing::tree_text;
using Readings = std::initializer_list<std::pair<const char*, const char*>>;

void check_expressions(Readings readings) {
  for (const auto& [source, tree] : readings) {
    INFO(source);
    CHECK(tree_text(parse_expression(source)) == tree);
  }
}

void check_models(Readings readings, const ParseOptions& options = {}) {
  for (const auto& [source, tree] : readings) {
    INFO(source);
    CHECK(tree_text(parse(source, options).statements) == tree);
  }
}

TEST_CASE("operators bind as in Python, and ^ as ** does") {
  check_expressions({
      {"a - b - c * d // e % f", "(- (- a b) (% (// (* c d) e) f))"},
      {"-x^2", "(neg (^ x 2))"},
      {"2 ** -x ** 2", "(** 2 (neg (** x 2)))"},
      {"a^(b^c) * (a^b)^c", "(* (^ a (^ b c)) (^ (^ a b) c))"},
      {"a | b & c + d", "(| a (& b (+ c d)))"},
      {"not a == b or c and d or e", "(or (not (== a b)) (and c d) e)"},
      {"a < b <= c not in d is not None", "(<,<=,not-in,is-not a b c d None)"},
      {"a if b else c if d else e", "(if b a (if d c e))"},
      {"lambda x, y=1: x + y", "(lambda (parameter x) (parameter y 1) (+ x y))"},
      {"(n := die()) > 3", "(> (:= n (call die)) 3)"},
      {"n!=3", "(!= n 3)"},
  });
}

TEST_CASE("brackets make collections, calls and subscripts") {
  check_expressions({
      {"((), (1,), (1), [*a, b,], {1}, {}, {1: 2, 3: 4,})",
       "(tuple (tuple) (tuple 1) 1 (list (star a) b) (set 1) (dict) (dict 1 2 3 4))"},
      {"[x for x, (y, *z) in a if x for w in b]",
       "(list-of x (for (tuple x (tuple y (star z))) a) (when x) (for w b))"},
      {"{x: 1 for x in a}", "(dict-of (tuple x 1) (for x a))"},
      {"{x for x in a}", "(set-of x (for x a))"},
      {"max(x for x in a)", "(call max (each x (for x a)))"},
      {"f(1, *a, key=g)(2)", "(call (call f 1 (star a) (key key g)) 2)"},
      {"a[1][i, j][::-1][2:]",
       "(slice (slice (index (index a 1) (tuple i j)) None None (neg 1)) 2 None None)"},
      {"stats.count(1)", "(call (method count stats) 1)"},
      {"uniform(0,5)", "(call uniform 0 5)"},
  });
}

TEST_CASE("numbers are exact, and strings are Python's") {
  check_expressions({
      {"[0.1, .5, 2., 1_000, 1e3, 2.5E-2, 0xfF, 0b101, 0o17, 00]",
       "(list 1/10 1/2 2 1000 1000 1/40 255 5 15 0)"},
      {"123456789012345678901234567890", "123456789012345678901234567890"},
      {"1if x else 2", "(if x 1 2)"},
      {R"('a' "b" '''c'd''')", R"("abc'd")"},
      {R"('\x41\101\u00e9\n\q')", R"('AAé\n\\q')"},
      {R"(r'\n')", R"('\\n')"},
      {"f'{x} of {{{n + 1}}}'", "(+ (+ (+ (text x) ' of {') (text (+ n 1))) '}')"},
      {"f''", "''"},
  });
}

TEST_CASE("statements and blocks") {
  check_models({
      {"a = b, *c = 1, 2; d[0] += 1;", "assign a (tuple b (star c)) (tuple 1 2); update + (index d 0) 1"},
      {"if a: pass\nelif b:\n  x()\nelse:\n  pass", "if a {pass} else {if b {do (call x)} else {pass}}"},
      {"for i in 1, 2:\n while i:\n  break\n else: continue",
       "for i (tuple 1 2) {while i {break} else {continue}}"},
      {"def f(n: int = 1) -> int:\n global a, b\n return", "def f (parameter n 1) {global a b; return None}"},
      {"n: int = (1 +  # one\n\n 2) \\\n + 3", "assign n (+ (+ 1 2) 3)"},
      {"  a = 1\n\n# note\n  b = 2\n   ", "assign a 1; assign b 2"},
      {"", ""},
  });
}

TEST_CASE("the six words are keywords only at the start of a statement") {
  check_models({
      {"param n = 5\nsymbol p = 1/3", "param n 5; symbol p (/ 1 3)"},
      {"observe(a)\nobserve a, b", "observe a; observe (and a b)"},
      {"forever:\n for i in a: break\nask [1][0]", "forever {for i a {break}}; ask (index (list 1) 0)"},
      {"claim = 1; ask, bid = a; symbol += 1", "assign claim 1; assign (tuple ask bid) a; update + symbol 1"},
      {"claim[0] = 1; param.sort()", "assign (index claim 0) 1; do (call (method sort param))"},
      {"def observe(x): pass\nobserve(1)", "def observe (parameter x) {pass}; do (call observe 1)"},
      {"claim a ~= 1 if b else 2", "claim ~= a (if b 1 2)"},
  });
}

TEST_CASE("directly inside a question, the bar means given") {
  check_models({
      {"ask P(a == 1 | a + b == 3)", "ask (? P (tuple (== a 1)) (tuple (== (+ a b) 3)))"},
      {"ask w = 4 * P[a, b | not c, d]", "ask w (* 4 (? P (tuple a b) (tuple (not c) d)))"},
      {"ask E[len(a | b)]", "ask (? E (tuple (call len (| a b))) (tuple))"},
      {"ask quantile(x | c, 0.5)", "ask (? quantile (tuple x 1/2) (tuple c))"},
      {"ask quantile(x, q=0.5 | c)", "ask (? quantile (tuple x 1/2) (tuple c))"},
      {"ask P{a}", "ask (? P (tuple a) (tuple))"},
      {"ask E[P[i]]", "ask (? E (tuple (index P i)) (tuple))"},
      {"x = P(a)", "assign x (call P a)"},
  });
}

TEST_CASE("a model's own P or E keeps its meaning where it can have one") {
  check_models({
      {"P = m\nclaim P(a) == P[0]", "assign P m; claim == (? P (tuple a) (tuple)) (index P 0)"},
      {"def E(n): pass\nclaim E[x] == E(5)",
       "def E (parameter n) {pass}; claim == (? E (tuple x) (tuple)) (call E 5)"},
      {"def f(): E = 1\nask E[x]", "def f {assign E 1}; ask (? E (tuple x) (tuple))"},
      {"dist = 1\nask dist(dist)", "assign dist 1; ask (? dist (tuple dist) (tuple))"},
  });
}

TEST_CASE("text given on the command line asks its last expression") {
  check_models({{"f(); P(a | not b); x", "do (call f); ask (? P (tuple a) (tuple (not b))); ask x"},
                {"x = 1\nx + 1\n\n", "assign x 1; ask (+ x 1)"},
                {"if a:\n  f()", "if a {do (call f)}"}},
               {.ask_last_expression = true});
}

TEST_CASE("pasted and Windows text reads as the plain form") {
  check_models({
      {"\xEF\xBB\xBFif a:\r\n\tθ = 1 ÷ 3 − π\r\n\r\nb = “x” + ‘y’",
       "if a {assign θ (- (/ 1 3) pi)}; assign b (+ 'x' 'y')"},
      {"if a:\r\u00A0\u00A0x −= 2 × ﬂip() · 𝑛", "if a {update - x (* (* 2 (call flip)) n)}"},
      {"claim P(a ≤ 1 ∣ b ≠ 2) ≈ 1e−1", "claim ~= (? P (tuple (<= a 1)) (tuple (!= b 2))) 1/10"},
      {"x = \"it’s “so”\"", "assign x 'it’s “so”'"},
  });
}

TEST_CASE("a claim from the command line may be a value alone") {
  const Readings readings = {
      {"0.51 * y", "claim ==  (* 51/100 y)"}, {"0.5", "claim ==  1/2"},         {"0.50", "claim ~=  1/2"},
      {"-0.017", "claim ~=  (neg 17/1000)"},  {"12", "claim ==  12"},           {"< 1", "claim <  1"},
      {"claim a > b", "claim > a b"},         {"P[0]", "claim ==  (index P 0)"}};
  for (const auto& [source, tree] : readings)
    CHECK(tree_text({parse_claim(source, parse("P = 1"), 9)}) == tree);
}

TEST_CASE("the description, texts and places are kept") {
  const Module module =
      parse("'''\n  One.\n\n  Two.\n'''\nask é = P(a,  # first\n  b)\nclaim  é == 1 / 2  # half");
  CHECK(module.description == "One.\n\nTwo.");
  REQUIRE(module.statements.size() == 2);
  CHECK(module.statements[0].text == "P(a, b)");
  CHECK(module.statements[1].text == "é == 1 / 2");
  CHECK(module.statements[1].parts[1].span == Span{8, 13, 5});
  CHECK(line_of("\xEF\xBB\xBF"
                "a\r\nb\rc\n",
                1) == "a");
  CHECK(line_of("a\r\nb\rc\n", 3) == "c");
  CHECK(line_of("a", 2).empty());
}

}  // namespace
}  // namespace surely::syntax
