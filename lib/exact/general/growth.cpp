/// An abstract interpretation over norms, by the inequalities of Minkowski (sums) and Hölder (products).

#include "exact/general/growth.hpp"

#include <algorithm>
#include <cmath>

namespace surely::exact::general {
namespace {

Growth operator+(const Growth& a, const Growth& b) {
  return {a.scale + b.scale, std::max(a.order, b.order), a.is_proven && b.is_proven};
}

/// The steps of a loop without a bound whose chance of going on was seen to fall off geometrically.
constexpr Growth unknown_steps{1e9, 1, false};

/// A bound on a number, or on the length of a collection: `growth`, plus the size of `base` if there is one.
struct Extent {
  Growth growth;
  /// A carried variable at the start of the step.
  std::optional<ir::Id> base;
  /// The result of a function, if what any number of its inner calls give is added too.
  std::optional<ir::Id> calls;
};

using MaybeExtent = std::optional<Extent>;

MaybeExtent either(const MaybeExtent& a, const MaybeExtent& b) {
  const auto differ = [](const auto& x, const auto& y) { return x && y && x != y; };
  if (!a || !b || differ(a->base, b->base) || differ(a->calls, b->calls)) return std::nullopt;
  return Extent{a->growth + b->growth, a->base ? a->base : b->base, a->calls ? a->calls : b->calls};
}

MaybeExtent sum(const MaybeExtent& a, const MaybeExtent& b) {
  return a && b && a->base && b->base ? std::nullopt : either(a, b);
}

bool is_plain(const MaybeExtent& extent) { return extent && !extent->base && !extent->calls; }

MaybeExtent multiplied(const MaybeExtent& a, const MaybeExtent& b) {
  return is_plain(a) && is_plain(b) ? MaybeExtent(Extent{a->growth * b->growth}) : std::nullopt;
}

/// Of the sum of `count` terms. The chance of reaching term i is at most (norm / i)^4p, by Markov's
/// inequality.
Growth repeated(const Growth& term, const Growth& count) {
  return term * Growth{2 * count.scale * std::exp2(count.order) + 2, count.order, count.is_proven};
}

class GrowthFinder {
 public:
  GrowthFinder(const ir::Program& program, const ir::Analysis& analysis)
      : analysis_(analysis), extents_(program.size()) {}

  MaybeExtent operator[](ir::Id id) const {
    const ir::Facts& facts = analysis_[id];
    double most = facts.kinds.meets(ir::number_kinds) ? std::max(-facts.range.low, facts.range.high) : 0;
    if (!facts.kinds.within(ir::number_kinds | ir::Kinds{Kind::None}))
      most = std::max(most, facts.length.high);
    return std::isfinite(most) ? Extent{{most}} : extents_[index(id)];
  }

  void visit(const ir::Block& block) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (++work_ > most_work) return;
      switch (instruction.op) {
        case ir::Op::Apply: set(instruction.results[0], of_apply(instruction)); break;
        case ir::Op::Draw: set(instruction.results[0], of_draw(instruction)); break;
        case ir::Op::If: visit_if(instruction); break;
        case ir::Op::Loop:
        case ir::Op::Forever: visit_loop(instruction); break;
        case ir::Op::Recursion: visit_recursion(instruction); break;
        default: break;
      }
    }
  }

  bool is_finished() const { return work_ <= most_work; }

 private:
  static constexpr std::size_t most_work = 5'000'000;

  void set(ir::Id id, const MaybeExtent& extent) { extents_[index(id)] = extent; }

  MaybeExtent of_apply(const ir::Instruction& apply) const {
    const auto operand = [&](std::size_t place) { return (*this)[apply.operands[place]]; };
    const MaybeExtent one = Extent{{1}};
    switch (apply.builtin) {
      case Builtin::Add:
      case Builtin::Subtract:
      case Builtin::Extend: return sum(operand(0), operand(1));
      case Builtin::Lesser:
      case Builtin::Greater: return either(operand(0), operand(1));
      case Builtin::Select: return either(operand(1), operand(2));
      case Builtin::Multiply: return multiplied(operand(0), operand(1));
      case Builtin::Modulo: return operand(1);
      case Builtin::Divide:
      case Builtin::FloorDivide: return sum(multiplied(operand(0), reciprocal(apply.operands[1])), one);
      case Builtin::Power: return of_power(operand(0), analysis_[apply.operands[1]].range);
      case Builtin::Comb:
      case Builtin::Perm: return of_power(operand(0), analysis_[apply.operands[1]].range);
      case Builtin::MakeRange: return sum(operand(0), operand(1));
      case Builtin::Sum:
      case Builtin::Min:
      case Builtin::Max: return multiplied(operand(0), element_of(apply.operands[0]));
      case Builtin::Negate:
      case Builtin::Abs:
      case Builtin::Sqrt:
      case Builtin::Floor:
      case Builtin::Ceil:
      case Builtin::Append:
      case Builtin::AddTo:
      case Builtin::Length:
      case Builtin::Count:
      case Builtin::ToList:
      case Builtin::ToSet:
      case Builtin::Sorted:
      case Builtin::Slice: return sum(operand(0), one);
      default: return std::nullopt;
    }
  }

  MaybeExtent element_of(ir::Id collection) const {
    const ir::Facts* const element = analysis_[collection].element.get();
    if (element == nullptr || !element->kinds.within(ir::number_kinds)) return std::nullopt;
    const double most = std::max(-element->range.low, element->range.high);
    return std::isfinite(most) ? MaybeExtent(Extent{{most}}) : std::nullopt;
  }

  MaybeExtent reciprocal(ir::Id divisor) const {
    const ir::Facts& facts = analysis_[divisor];
    const double least =
        std::max({facts.range.low, -facts.range.high, facts.kinds.within(ir::whole_kinds) ? 1.0 : 0.0});
    return least > 0 ? MaybeExtent(Extent{{1 / least}}) : std::nullopt;
  }

  MaybeExtent of_power(const MaybeExtent& base, const ir::Interval& exponent) const {
    constexpr double highest = 8;
    if (exponent.low < 0 || exponent.high > highest) return std::nullopt;
    MaybeExtent result = Extent{{1}};
    for (int i = 0; i < exponent.high; ++i) result = multiplied(result, sum(base, Extent{{1}}));
    return result;
  }

  /// A Poisson draw's p-th moment is at most (mean + p)^p, and a geometric one's at most p! / chance^p.
  MaybeExtent of_draw(const ir::Instruction& draw) const {
    const MaybeExtent first = (*this)[draw.operands[0]];
    switch (draw.distribution) {
      case Distribution::Integer: return either(first, (*this)[draw.operands[1]]);
      case Distribution::Poisson: return is_plain(first) ? sum(first, Extent{{1, 1}}) : std::nullopt;
      case Distribution::Geometric: {
        const double least = analysis_[draw.operands[0]].range.low;
        return least > 0 ? MaybeExtent(Extent{{1 / least, 1}}) : std::nullopt;
      }
      case Distribution::Flip: return Extent{{1}};
      default: return first;
    }
  }

  void visit_if(const ir::Instruction& choice) {
    for (const ir::Block& branch : choice.blocks) visit(branch);
    for (std::size_t i = 0; i < choice.results.size(); ++i) {
      set(choice.results[i],
          either((*this)[choice.blocks[0].yields[i]], (*this)[choice.blocks[1].yields[i]]));
    }
  }

  /// A variable is bounded once each step adds to it only what is bounded already.
  void visit_loop(const ir::Instruction& loop) {
    const ir::Block& body = loop.blocks[0];
    const std::size_t offset = loop.op == ir::Op::Loop ? 1 : 0;
    const bool is_counted = offset == 1 && !analysis_[loop.operands[0]].kinds.has(Kind::None);
    const MaybeExtent count = is_counted ? (*this)[loop.operands[0]] : Extent{unknown_steps};
    if (offset == 1) set(body.parameters[0], count);
    for (std::size_t i = 0; i < loop.results.size(); ++i) {
      set(body.parameters[i + offset], Extent{{}, body.parameters[i + offset]});
      set(loop.results[i], std::nullopt);
    }
    for (bool found = is_plain(count); found;) {
      found = false;
      visit(body);
      for (std::size_t i = 0; i < loop.results.size(); ++i) {
        const ir::Id carried = body.parameters[i + offset];
        const MaybeExtent next = (*this)[body.yields[i + offset]];
        if (extents_[index(loop.results[i])] || !next || (next->base && next->base != carried)) continue;
        const MaybeExtent total = either((*this)[loop.operands[i + offset]],
                                         Extent{repeated(next->growth, count->growth), {}, next->calls});
        set(loop.results[i], total);
        if (is_plain(total)) set(carried, total);
        found |= is_plain(total);
      }
    }
  }

  void visit_recursion(const ir::Instruction& recursion) {
    const ir::Block& body = recursion.blocks[0];
    ir::for_each_instruction(body, [&](const ir::Instruction& call) {
      if (call.op != ir::Op::Call || call.function != recursion.function) return;
      for (std::size_t i = 0; i < call.results.size(); ++i)
        set(call.results[i], Extent{.calls = recursion.results[i]});
    });

    visit(body);
    for (std::size_t i = 0; i < recursion.results.size(); ++i) {
      const MaybeExtent own = (*this)[body.yields[i]];
      const bool is_bounded = own && !own->base && (!own->calls || own->calls == recursion.results[i]);
      set(recursion.results[i],
          is_bounded ? MaybeExtent(Extent{repeated(own->growth, unknown_steps)}) : std::nullopt);
    }
  }

  const ir::Analysis& analysis_;
  std::vector<MaybeExtent> extents_;

  std::size_t work_ = 0;
};

}  // namespace

double Growth::norm(double p) const { return scale * std::pow(p, order) * 1.001; }

Growth operator*(const Growth& a, const Growth& b) {
  const double order = a.order + b.order;
  return {a.scale * b.scale * std::exp2(order), order, a.is_proven && b.is_proven};
}

std::vector<std::optional<Growth>> output_growth(const ir::Program& program, const ir::Analysis& analysis) {
  GrowthFinder finder(program, analysis);
  finder.visit(program.body);
  std::vector<std::optional<Growth>> growth;
  for (const ir::Id output : program.body.yields) {
    const MaybeExtent extent = finder[output];
    const bool is_bounded = finder.is_finished() && is_plain(extent) && std::isfinite(extent->growth.norm(4));
    growth.push_back(is_bounded ? std::optional(extent->growth) : std::nullopt);
  }
  return growth;
}

}  // namespace surely::exact::general
