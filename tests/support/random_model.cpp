/// Models come from a grammar. In a rule, `$` and a letter stands for another rule, and `$>` for an indented
/// block. The rules of a kind that do not lead back to it come first.

#include "support/random_model.hpp"

#include <map>
#include <random>
#include <vector>

namespace surely::testing {
namespace {

struct Rules {
  std::size_t simple;
  std::vector<const char*> forms;
};

const std::map<char, Rules> grammar{
    {'k', {6, {"0", "1", "2", "3", "(-1)", "2"}}},
    {'v', {3, {"a", "b", "c"}}},
    {'w', {3, {"xs", "ys", "xs"}}},
    {'o', {6, {"<", "<=", "==", "!=", ">", ">="}}},
    {'d',
     {7,
      {"die(2)", "die(3)", "choice([-1, 1])", "choice([0, 2, 5], [1, 2, 1])", "binomial(2, 1/3)",
       "die(abs($v) % 2 + 1)", "choice(xs + [1])"}}},
    {'f', {3, {"flip()", "flip(1/3)", "flip(1/4 if p else 2/3)"}}},
    {'h', {3, {"choice('HT')", "('H' if $f else 'T')", "choice(['H', 'T', 'T'])"}}},
    {'p', {3, {"shuffled([1, 2, 3])", "sample([0, 2, 2, 7], 2)", "shuffled(range(3))"}}},
    {'q', {1, {"(a % 3 / 2)"}}},
    {'i',
     {5,
      {"$v",
       "$v",
       "$k",
       "$d",
       "$v",
       "($i + $i)",
       "($i - $i)",
       "($i * $k)",
       "($i // 2)",
       "($i % 3)",
       "($i if $b else $i)",
       "max($i, $i)",
       "min($i, $i)",
       "abs($i)",
       "($b + $i)",
       "len($l)",
       "sum($l)",
       "max($l + [0])",
       "$w.count($k)",
       "($w[-1] if $w else 0)",
       "($w[0] if len($w) > 0 else $k)",
       "len(s)",
       "len(set($l))",
       "s.count('H')",
       "[4, 1, 1, 7][$i % 4]",
       "{0: 5, 2: -1}.get($i, $v)",
       "($i or $i)",
       "down($i % 3)",
       "tail($i % 3, $i)",
       "branch($i % 3)",
       "bump()",
       "floor($q * 3)",
       "len(seen)",
       "sum(x * $v for x in $w if x $o $k)",
       "max(Counter($w + [0]).values())",
       "sum($w[:$i % 3])",
       "prod($w)",
       "(lambda x: x + $v)($i)"}}},
    {'b',
     {4,
      {"p",
       "$f",
       "($v $o $k)",
       "($v $o $v)",
       "($i $o $i)",
       "($b and $b)",
       "($b or $b)",
       "(not $b)",
       "($i in $l)",
       "($l == $l)",
       "($k < $i <= $i)",
       "s.endswith('HT')",
       "('HH' in s)",
       "(s[-2:] == 'TH')",
       "($w[-2:] == [1, 2])",
       "any(x $o $i for x in $l)",
       "all(x $o $k for x in $p)",
       "($i in seen)",
       "($h == 'H')",
       "($q $o 0.5)",
       "(($i, $i) == ($k, $k))",
       "(m is None)",
       "(room == 'T')"}}},
    {'l',
     {4,
      {"$w", "$w", "[$v, $k]", "$p", "[$i, $i]", "($l + $l)", "sorted($l)", "$w[1:]", "$w[:$i]",
       "[x + $k for x in $l if $b]", "($l if $b else $l)", "[$d for _ in range($i % 3)]", "$w[::-1]"}}},
    {'x',
     {12,
      {"$v = $w[$k]", "$v = 6 // $i", "$v = $w.pop()", "$v = max($w)", "$v = $w[-1]", "$v = $w.pop(0)",
       "$v += m", "$v = $p[$i % 4]", "$v = floor(mean($w))", "$v = $w[-2]", "$v = min($w)",
       "p = s[-1] == 'H'"}}},
    {'O', {3, {"observe $b or $f", "observe $d $o $i or $b", "observe $f and $v < 9"}}},
    {'j', {2, {"break", "continue"}}},
    {'s',
     {19,
      {"$v = $i",
       "$v = $d",
       "$v += $i",
       "$v += $d",
       "p = $b",
       "$w.append($i)",
       "$w.append($d)",
       "$w = $l",
       "s += $h",
       "a, b = $i, $i",
       "seen.add($i)",
       "$O",
       "$x",
       "xs += [$i]",
       "m = $i",
       "room = $h",
       "if $w: $v += $w.pop()",
       "if $w: $w[0] = $i",
       "if a < b: a = b",
       "if $b:$>",
       "if $b:$>",
       "if $b:$>\nelse:$>",
       "if $b:$>\nelif $b:$>\nelse:$>",
       "for i in range(2):$>",
       "for i in range($i % 3):$>",
       "for x in list($l):\n  c += x$>",
       "for x in $p:\n  if x $o $i: $j\n  b += x$>",
       "for i in range($d):\n  if $b: $j$>",
       "for i in range($d % 3):\n  $w.append($d)",
       "for i in range($d % 4):\n  s += $h",
       "$n = 0\nwhile $n < 3:\n  $n += $D$>",
       "$n = 0\nwhile True:\n  $n += $D\n  if $n > 2 or $b:\n    m = $i\n    break$>",
       "for x in $w:\n  if x $o $k: $j\n  c = c * 2 + x",
       "xs = $p\nfor i in range($d % 3):\n  $v += xs.pop()"}}},
    {'D', {1, {"die(2)"}}},
    {'a',
     {7,
      {"ask dist($i)", "ask dist((a, $i))", "ask P($b)", "ask E[$i | $b or $f]", "ask Var($i + $q)",
       "ask dist($l)", "ask dist((sum(xs), len(s), p, m))"}}}};

/// Stand-ins for the rules that are not plain Python.
const std::map<char, const char*> without_draws{{'d', "($v % 3)"},     {'f', "($v % 2 == 0)"},
                                                {'h', "'HT'[$v % 2]"}, {'p', "[3, $v, 1]"},
                                                {'O', "pass"},         {'D', "1 + $v % 2"}};

constexpr const char* prologue = R"(a, b, c, p, m = $k, $k, $k, False, None
xs, ys, s, room, seen = [$k], [], '', 'H', set()
def down(n):
  return 1 if n <= 0 else n + down(n - 1)
def tail(n, total):
  if n <= 0 or $f:
    return total
  return tail(n - 1, total * 2 + n)
def branch(n):
  return n if n < 2 else branch(n - 1) - branch(n - 2)
def bump():
  global c
  c += 1
  return c
a = $d
)";

class Writer {
 public:
  Writer(std::uint32_t seed, bool draws) : random_(seed), draws_(draws) {}

  std::string model() {
    expand(prologue, 0);
    for (std::size_t left = 2 + below(4); left > 0; --left) expand("$s\n", 2);
    asking_ = true;
    expand(draws_ ? "$a\n$a\n" : "result = (a, b, c, p, m, xs, ys, s, sorted(seen), $i, $b, $l)\n", 3);
    return text_;
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }

  void expand(std::string_view form, int depth) {
    const std::string counter = "n" + std::to_string(indent_.size());
    for (std::size_t i = 0; i < form.size(); ++i) {
      if (form[i] != '$') {
        text_ += form[i];
        if (form[i] == '\n') text_ += indent_;
      } else if (form[++i] == '>') {
        indent_ += "  ";
        expand(below(2) == 0 ? "\n$s" : "\n$s\n$s", depth);
        indent_.resize(indent_.size() - 2);
      } else if (form[i] == 'n') {
        text_ += counter;
      } else {
        expand_rule(form[i], depth);
      }
    }
  }

  void expand_rule(char name, int depth) {
    if (!draws_ && without_draws.contains(name)) return expand(without_draws.at(name), depth);
    const Rules& rules = grammar.at(name);
    const bool is_simple =
        name == 's' ? indent_.size() >= 4 || (!indent_.empty() && below(3) > 0) : depth <= 0 || below(3) == 0;
    const std::string_view form = rules.forms[below(is_simple ? rules.simple : rules.forms.size())];
    expand(asking_ && form == "bump()" ? "c" : form, name == 's' ? 2 : depth - 1);
  }

  std::mt19937 random_;
  bool draws_;
  bool asking_ = false;
  std::string indent_;
  std::string text_;
};

}  // namespace

std::string random_model(std::uint32_t seed, bool draws) { return Writer(seed, draws).model(); }

}  // namespace surely::testing
