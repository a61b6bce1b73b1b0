#pragma once
/// The syntax tree. Each kind of node says here what its parts hold.

#include <string>
#include <vector>

#include "diagnostic/error.hpp"
#include "value/value.hpp"

namespace surely::syntax {

enum class Operator : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Modulo,
  Power,
  Caret,  ///< `^`, which binds as `**` does
  Bar,
  Ampersand,
  Negate,
  Plus,
  Not,
  Text,  ///< a field of an f-string
  And,
  Or,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  In,
  NotIn,
  Is,
  IsNot,
  Rounds,  ///< `~=`, in claims
};

struct Expression {
  enum class Form : std::uint8_t {
    Literal,      ///< `value`; for a number, `text` is as written
    Name,         ///< `text`
    Unary,        ///< operators[0] parts[0]
    Binary,       ///< parts[0] operators[0] parts[1]
    Logical,      ///< two or more parts, all joined by operators[0]: And or Or
    Comparison,   ///< parts[0] operators[0] parts[1] operators[1] parts[2]...
    Conditional,  ///< parts: condition, then, otherwise
    Walrus,       ///< `text` := parts[0]
    Tuple,        ///< parts, which may be Starred; so too List and Set
    List,
    Set,
    Dict,       ///< parts: key, value, key, value...
    Starred,    ///< *parts[0]
    Index,      ///< parts[0][parts[1]]
    Slice,      ///< parts: collection, start, stop, step; a missing bound is the literal None
    Call,       ///< parts: function, then arguments, which may be Starred or Keyword
    Keyword,    ///< `text` = parts[0]
    Method,     ///< parts[0].`text`, only as the function of a Call
    Lambda,     ///< parts: Parameters, then the body
    Parameter,  ///< `text`, with parts[0] as its default if it has one
    /// parts: the element (for a dict, a Tuple of key and value), then ForClauses and IfClauses
    ListComprehension,
    SetComprehension,
    DictComprehension,
    Generator,
    ForClause,  ///< for parts[0] in parts[1]
    IfClause,   ///< if parts[0]
    /// `text` is P, E, Var, SD, Cov, Corr, quantile or dist. parts[0] is a Tuple of what stands before the
    /// bar, and parts[1] a Tuple, perhaps empty, of what stands after it. Made only within `ask` and `claim`,
    /// and never within another Question, where `P[i]` is an Index.
    Question,
  };

  Form form = Form::Literal;
  Span span;
  std::string text;
  Value value;
  std::vector<Operator> operators;
  std::vector<Expression> parts;
  /// How many nodes lie on the longest way down from here: at most limits::chain.
  std::uint16_t height = 1;
  /// Whether it was written in round brackets of its own.
  bool bracketed = false;
};

struct Statement {
  enum class Form : std::uint8_t {
    Evaluate,  ///< parts[0]
    Assign,  ///< parts: one or more targets (Name, Index, Slice, Tuple, List; Starred inside), then the value
    Augmented,  ///< parts[0] `op`= parts[1]
    If,         ///< parts[0], body, otherwise; `elif` is an If alone in `otherwise`
    For,        ///< for parts[0] in parts[1]: body, else: otherwise
    While,      ///< parts[0], body, else: otherwise
    Break,
    Continue,
    Pass,
    Define,  ///< def `name`(parts, all Parameters): body
    Return,  ///< parts[0], the literal None if left out
    Global,  ///< parts, all Names; so too Nonlocal
    Nonlocal,
    Param,  ///< `name` = parts[0]; so too Symbol
    Symbol,
    Observe,  ///< parts[0]
    Forever,  ///< body
    Ask,      ///< parts[0]; `name` is empty if none was given; `text` is the source of parts[0]
    Claim,    ///< parts[0] `op` parts[1]; `text` is the source after the keyword
  };

  Form form = Form::Pass;
  Span span;
  std::string name;
  std::string text;
  Operator op = Operator::Add;
  std::vector<Expression> parts;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

struct Module {
  /// The docstring at the top, if any.
  std::string description;
  std::vector<Statement> statements;
};

}  // namespace surely::syntax
