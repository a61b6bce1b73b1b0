#include <fmt/core.h>

#include <algorithm>

#include "diagnostic/limits.hpp"
#include "lower/interpreter.hpp"
#include "lower/library/library.hpp"

namespace surely::lower {
namespace {

using syntax::Expression;
using syntax::Operator;

Value negation(Interpreter& self, const Value& value) {
  return operate(self, Builtin::Not, {truth_of(self, value)});
}

Value signed_value(Interpreter& self, Operator op, const Value& operand) {
  if (op == Operator::Negate) return operate(self, Builtin::Negate, {operand});
  return operate(self, Builtin::Negate, {operate(self, Builtin::Negate, {operand})});
}

Value is_none(Interpreter& self, const Value& a, const Value& b) {
  if (!a.is(Kind::None) && !b.is(Kind::None))
    throw Refusal("'is' works only with None here; to compare, write ==");
  const Value& other = a.is(Kind::None) ? b : a;
  return has_tag(other, Tag::Entity) ? Value::boolean(false) : operate(self, Builtin::IsNone, {other});
}

Value compare(Interpreter& self, Operator op, const Value& a, const Value& b) {
  switch (op) {
    case Operator::Equal: return equals(self, a, b);
    case Operator::NotEqual:
      return is_array(contents(self, a)) ? negation(self, equals(self, a, b))
                                         : operate(self, Builtin::NotEqual, {a, b});
    case Operator::Less: return operate(self, Builtin::Less, {a, b});
    case Operator::LessEqual: return operate(self, Builtin::LessEqual, {a, b});
    case Operator::Greater: return operate(self, Builtin::Less, {b, a});
    case Operator::GreaterEqual: return operate(self, Builtin::LessEqual, {b, a});
    case Operator::In: return contains(self, b, a);
    case Operator::NotIn: return negation(self, contains(self, b, a));
    case Operator::Is: return is_none(self, a, b);
    default: return negation(self, is_none(self, a, b));
  }
}

Value comparison(Interpreter& self, const Expression& chain, std::size_t first, const Value& left,
                 const FramePointer& frame) {
  const Value right = evaluate(self, chain.parts[first + 1], frame);
  Value holds = compare(self, chain.operators[first], left, right);
  if (first + 1 == chain.operators.size()) return holds;
  const auto level = self.nest();
  return choose(
      self, holds, [&] { return comparison(self, chain, first + 1, right, frame); },
      [] { return Value::boolean(false); });
}

Value logical(Interpreter& self, const Expression& expression, const FramePointer& frame,
              decltype(evaluate)& evaluate_operand) {
  const bool is_and = expression.operators[0] == Operator::And;
  Value result = evaluate_operand(self, expression.parts[0], frame);
  for (const Expression& part : std::span(expression.parts).subspan(1)) {
    const Value holds = truth_of(self, result);
    const std::function<Value()> next = [&] { return evaluate_operand(self, part, frame); };
    const std::function<Value()> same = [&] { return holds == result ? Value::boolean(!is_and) : result; };
    result = choose(self, holds, is_and ? next : same, is_and ? same : next);
  }
  return result;
}

/// The elements of a display or the arguments of a call, as a list, with the starred ones spread out.
Value spread(Interpreter& self, std::span<const Expression> parts, const FramePointer& frame) {
  Value list = new_object(self, Value::list({}));
  for (const Expression& part : parts) {
    if (part.form == Expression::Form::Starred) {
      mutate(self, Builtin::Extend, {list, as_data(self, evaluate(self, part.parts[0], frame))});
    } else {
      mutate(self, Builtin::Append, {list, evaluate(self, part, frame)});
    }
  }
  return list;
}

bool has_star(std::span<const Expression> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [](const auto& part) { return part.form == Expression::Form::Starred; });
}

std::vector<Value> evaluate_all(Interpreter& self, std::span<const Expression> parts,
                                const FramePointer& frame) {
  std::vector<Value> values;
  values.reserve(parts.size());
  for (const Expression& part : parts) values.push_back(evaluate(self, part, frame));
  return values;
}

Value display(Interpreter& self, const Expression& expression, const FramePointer& frame) {
  const bool is_tuple = expression.form == Expression::Form::Tuple;
  if (has_star(expression.parts)) {
    const Builtin convert = is_tuple                                   ? Builtin::ToTuple
                            : expression.form == Expression::Form::Set ? Builtin::ToSet
                                                                       : Builtin::ToList;
    return operate(self, convert, {spread(self, expression.parts, frame)});
  }
  std::vector<Value> items = evaluate_all(self, expression.parts, frame);
  if (expression.form == Expression::Form::Set)
    return operate(self, Builtin::ToSet, {Value::list(std::move(items))});
  return is_tuple ? Value::tuple(std::move(items)) : new_object(self, Value::list(std::move(items)));
}

Value dict_display(Interpreter& self, const Expression& expression, const FramePointer& frame) {
  const std::vector<Value> parts = evaluate_all(self, expression.parts, frame);
  Value dict = new_object(self, Value::dict({}, {}));
  for (std::size_t i = 0; i < parts.size(); i += 2)
    mutate(self, Builtin::SetItem, {dict, parts[i], parts[i + 1]});
  return dict;
}

Value comprehension(Interpreter& self, const Expression& expression, const FramePointer& frame) {
  const Scope& scope = self.scope(expression);
  Value first = evaluate(self, expression.parts[1].parts[1], frame);
  if (expression.form == Expression::Form::Generator) {
    return self.add(
        {.form = Entity::Form::Generator, .parts = {std::move(first)}, .scope = &scope, .frame = frame});
  }
  const bool is_dict = expression.form == Expression::Form::DictComprehension;
  Value result = new_object(self, is_dict ? Value::dict({}, {}) : Value::list({}));
  comprehend(self, scope, frame, first, {[&](const Value& element) {
               if (is_dict)
                 return mutate(self, Builtin::SetItem, {result, element.items()[0], element.items()[1]});
               mutate(self, Builtin::Append, {result, element});
             }});
  return expression.form == Expression::Form::SetComprehension ? operate(self, Builtin::ToSet, {result})
                                                               : result;
}

Arguments evaluate_arguments(Interpreter& self, std::span<const Expression> parts,
                             const FramePointer& frame) {
  const auto is_keyword = [](const Expression& part) { return part.form == Expression::Form::Keyword; };
  const auto positional = parts.first(std::find_if(parts.begin(), parts.end(), is_keyword) - parts.begin());
  Arguments arguments;
  if (!has_star(positional)) {
    arguments.positional = evaluate_all(self, positional, frame);
  } else if (auto elements = known_elements(self, spread(self, positional, frame))) {
    arguments.positional = std::move(*elements);
  } else {
    throw Refusal("the number of arguments cannot be random; pass the list itself, without *");
  }
  for (const Expression& keyword : parts.subspan(positional.size())) {
    arguments.keywords.emplace_back(keyword.text, evaluate(self, keyword.parts[0], frame));
  }
  return arguments;
}

Value call_expression(Interpreter& self, const Expression& expression, const FramePointer& frame) {
  const Expression& callee = expression.parts[0];
  const bool is_method = callee.form == Expression::Form::Method;
  const Value function = evaluate(self, is_method ? callee.parts[0] : callee, frame);
  Arguments arguments = evaluate_arguments(self, std::span(expression.parts).subspan(1), frame);
  if (is_method) return call_method(self, function, callee.text, std::move(arguments));
  if (callee.form == Expression::Form::Name && !has_tag(function, Tag::Entity)) {
    throw ModelError(
        fmt::format("'{0}' is a variable here, not a function; rename it, or write {0} * (...) to multiply",
                    callee.text));
  }
  return call(self, function, std::move(arguments));
}

Value evaluate_form(Interpreter& self, const Expression& expression, const FramePointer& frame) {
  using enum Expression::Form;
  const auto part = [&](std::size_t i) { return evaluate(self, expression.parts[i], frame); };
  switch (expression.form) {
    case Name: return look_up(self, *frame, expression.text);
    case Unary:
      if (expression.operators[0] == Operator::Text) return operate(self, Builtin::ToStr, {part(0)});
      if (expression.operators[0] != Operator::Not)
        return signed_value(self, expression.operators[0], part(0));
      return negation(self, evaluate_condition(self, expression.parts[0], frame));
    case Binary: {
      const Value left = part(0);
      return arithmetic(self, expression.operators[0], left, part(1));
    }
    case Logical: return logical(self, expression, frame, evaluate);
    case Comparison: return comparison(self, expression, 0, part(0), frame);
    case Conditional:
      return choose(
          self, evaluate_condition(self, expression.parts[0], frame), [&] { return part(1); },
          [&] { return part(2); });
    case Walrus: {
      Value value = part(0);
      assign_name(self, *frame, expression.text, value);
      return value;
    }
    case Tuple:
    case List:
    case Set: return display(self, expression, frame);
    case Dict: return dict_display(self, expression, frame);
    case Index: {
      const Value collection = part(0);
      return item_of(self, collection, part(1));
    }
    case Slice: return operate(self, Builtin::Slice, evaluate_all(self, expression.parts, frame));
    case Call: return call_expression(self, expression, frame);
    case Lambda:
      return make_closure(self, self.scope(expression),
                          std::span(expression.parts).first(expression.parts.size() - 1), frame);
    case ListComprehension:
    case SetComprehension:
    case DictComprehension:
    case Generator: return comprehension(self, expression, frame);
    case Question: return evaluate_question(self, expression, frame);
    default: throw Refusal("this cannot stand here");
  }
}

}  // namespace

Value evaluate(Interpreter& self, const Expression& expression, const FramePointer& frame) {
  if (expression.form == Expression::Form::Literal) return expression.value;
  // An exception leaves the span where it was thrown, for whoever catches it.
  const Span outer = std::exchange(self.ir.span, expression.span);
  const auto level = self.nest();
  self.spend(1);
  Value value = evaluate_form(self, expression, frame);
  self.ir.span = outer;
  return value;
}

Value evaluate_condition(Interpreter& self, const Expression& expression, const FramePointer& frame) {
  if (expression.form == Expression::Form::Logical)
    return logical(self, expression, frame, evaluate_condition);
  Value condition = truth_of(self, evaluate(self, expression, frame));
  // An answer may be a table, of which its facts say nothing.
  if (!is_random(condition) || (self.in_answer && !self.in_question)) return condition;
  return ir::only_value(self.ir.facts(id_of(condition))).value_or(condition);
}

Value arithmetic(Interpreter& self, Operator op, const Value& a, const Value& b) {
  if (op == Operator::Caret && kinds_of(self, a) == ir::Kinds{Kind::Bool} &&
      kinds_of(self, b) == ir::Kinds{Kind::Bool}) {
    throw Refusal("^ is a power here; for 'exactly one of the two' write a != b");
  }
  constexpr Builtin builtins[] = {Builtin::Add,         Builtin::Subtract, Builtin::Multiply, Builtin::Divide,
                                  Builtin::FloorDivide, Builtin::Modulo,   Builtin::Power,    Builtin::Power,
                                  Builtin::BitOr,       Builtin::BitAnd};
  return operate(self, builtins[static_cast<std::size_t>(op)], {a, b});
}

Value make_closure(Interpreter& self, const Scope& scope, std::span<const Expression> parameters,
                   const FramePointer& frame) {
  std::vector<Value> defaults;
  for (const Expression& parameter : parameters) {
    defaults.push_back(parameter.parts.empty() ? absent() : evaluate(self, parameter.parts[0], frame));
  }
  return self.add(
      {.form = Entity::Form::Closure, .parts = std::move(defaults), .scope = &scope, .frame = frame});
}

}  // namespace surely::lower
