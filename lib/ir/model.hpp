#pragma once
/// A lowered model. Each question becomes a few primitive queries, which is all that the engines see, and an
/// expression over their answers.

#include <optional>

#include "ir/program.hpp"

namespace surely::ir {

enum class Statistic : std::uint8_t {
  Probability,   ///< outputs: a bool
  Mean,          ///< outputs: a number
  Covariance,    ///< outputs: two numbers; the same one twice for a variance
  Quantile,      ///< outputs: a number
  Distribution,  ///< outputs: any value
};

struct Query {
  Statistic statistic = Statistic::Probability;
  /// The model down to the question, cut to what the question needs. The condition after a bar is an Observe.
  Program program;
  /// Whether there is a condition after a bar. If so, runs that never end are dropped. If not, they count
  /// toward the total weight, and make a Mean or a Covariance undefined.
  bool conditioned = false;
  /// Whether there is one more output, the last: the answer is then a table with a row for each of its
  /// values.
  bool grouped = false;
  /// For a Quantile.
  Rational level;
  Span span;

  bool is_table() const { return grouped || statistic == Statistic::Distribution; }
};

/// Arithmetic on answers. Terms refer to earlier terms by their place in Model::terms.
struct Term {
  enum class Form : std::uint8_t { Constant, Answer, Apply };

  Form form = Form::Constant;
  Value constant;
  std::size_t query = 0;
  /// On tables it applies row by row, except for Item, which picks a row, and MakeDict, which makes a table.
  Builtin builtin = Builtin::Add;
  std::vector<std::size_t> operands;
  Span span;
};

struct Question {
  std::string name;
  std::string text;
  Span span;
  std::size_t term = 0;
};

enum class Relation : std::uint8_t { Equal, Rounds, NotEqual, Less, LessEqual, Greater, GreaterEqual };

struct Claim {
  std::string text;
  Span span;
  std::size_t left = 0;
  Relation relation = Relation::Equal;
  std::size_t right = 0;
  /// For Rounds: the size of the last digit written, 1/100 for 0.50. The written number is `right`.
  Rational unit;
};

struct Parameter {
  std::string name;
  /// For a symbol, its check value.
  Value value;
  bool is_symbol = false;
};

struct Model {
  std::string description;
  std::vector<Parameter> parameters;
  std::vector<Query> queries;
  std::vector<Term> terms;
  std::vector<Question> questions;
  std::vector<Claim> claims;
  /// The parts of the model that might hold a mistake but that no query needs, as the probability of True.
  /// It is run only for the errors that it raises.
  std::optional<Query> audit;
};

}  // namespace surely::ir
