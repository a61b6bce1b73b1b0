#include "exact/reduce/graph/unfold.hpp"

#include <algorithm>
#include <functional>

#include "exact/reduce/graph/exchangeable.hpp"
#include "exact/reduce/graph/path.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

constexpr double longest_short_loop = 4096;

/// What running some code gives: True or a fault, and then its values.
struct Effect {
  Node status;
  Nodes values;
};

class Unfolder {
 public:
  Unfolder(const ir::Program& program, const Unfolding& unfolding, Graph& graph)
      : program_(program),
        unfolding_(unfolding),
        graph_(graph),
        algebra_(graph, unfolding.in_steps),
        fine_(graph.boolean(true)),
        nodes_(program.size(), unset) {
    for (const auto& [id, node] : unfolding.given) nodes_[index(id)] = node;
  }

  Unfolded unfold(const Part& part) {
    Unfolded result;
    Node status = fine_;
    for (const ir::Instruction* instruction : part.instructions) draw_ahead(*instruction);
    if (unfolding_.arrangement != nullptr) result.first_flag = algebra_.arrange(*unfolding_.arrangement);
    for (const ir::Instruction* instruction : part.instructions)
      status = graph_.then(status, run(*instruction));
    result.root = graph_.then(status, algebra_.apply(Builtin::MakeTuple, read(part.outputs)));
    result.relied_on_order = algebra_.relied_on_order();
    return result;
  }

 private:
  static constexpr Node unset = UINT32_MAX;

  /// In a loop over `list`, the element at `step` is `item`.
  struct Cursor {
    Node list, step, item;
  };

  /// A place where a loop may end, with what its variables then are.
  struct Exit {
    Node status;
    Node goes_on;
    Nodes values;
  };

  Node read(ir::Id id) {
    const Value* constant = program_.constant(id);
    if (constant == nullptr) return path_.simplify(nodes_[index(id)], 0);
    if (nodes_[index(id)] == unset) nodes_[index(id)] = graph_.constant(*constant);
    return nodes_[index(id)];
  }

  Nodes read(std::span<const ir::Id> ids) {
    Nodes nodes;
    for (const ir::Id id : ids) nodes.push_back(read(id));
    return nodes;
  }

  void bind(std::span<const ir::Id> ids, const Nodes& nodes) {
    for (std::size_t i = 0; i < ids.size(); ++i) nodes_[index(ids[i])] = nodes[i];
  }

  Node checked(Node node, Span span) { return path_.needs_check(node) ? graph_.check(node, span) : fine_; }

  Node fault(const Fault& fault) { return graph_.constant(graph_.add_fault(fault)); }

  Effect run(const ir::Block& block) {
    graph_.budget().spend(100 * (block.instructions.size() + 1));
    Node status = fine_;
    for (const ir::Instruction& instruction : block.instructions)
      status = graph_.then(status, run(instruction));
    return {status, read(block.yields)};
  }

  /// Gives its status.
  Node run(const ir::Instruction& instruction) {
    const Nodes operands = read(instruction.operands);
    Effect effect{fine_, {}};
    switch (instruction.op) {
      case ir::Op::Apply:
        effect.values = {run_apply(instruction.builtin, operands)};
        effect.status = checked(effect.values[0], instruction.span);
        break;
      case ir::Op::Draw:
        effect.values = {open_loops_ > 0 ? draw(instruction) : nodes_[index(instruction.results[0])]};
        break;
      case ir::Op::Observe:
        return graph_.select(operands[0], fine_, fault({Fault::Cause::Dropped, "", instruction.span}));
      case ir::Op::Fail:
        return fault({Fault::Cause::Mistake, graph_.value(operands[0])->text(), instruction.span});
      case ir::Op::If:
        effect = branch(operands[0], [&](bool holds) { return run(instruction.blocks[holds ? 0 : 1]); });
        break;
      default:
        ++open_loops_;
        effect = run_loop(instruction, ir::free_variables(program_, instruction));
        --open_loops_;
    }
    bind(instruction.results, effect.values);
    for (const Node value : effect.values) {
      path_.note_checked(value);
    }
    return effect.status;
  }

  Node run_apply(Builtin builtin, const Nodes& operands) {
    for (auto cursor = cursors_.rbegin(); builtin == Builtin::Item && cursor != cursors_.rend(); ++cursor) {
      if (operands == Nodes{cursor->list, cursor->step}) return cursor->item;
    }
    return algebra_.apply(builtin, operands);
  }

  /// Makes the sources of the draws that are in no loop.
  void draw_ahead(const ir::Instruction& instruction) {
    if (instruction.op == ir::Op::Draw) nodes_[index(instruction.results[0])] = draw(instruction);
    if (instruction.op != ir::Op::If) return;
    for (const ir::Block& arm : instruction.blocks) {
      for (const ir::Instruction& inner : arm.instructions) draw_ahead(inner);
    }
  }

  Node draw(const ir::Instruction& instruction) {
    const Die die = *die_of(program_, instruction);
    const auto [known, is_new] = face_tables_.try_emplace({instruction.distribution, instruction.operands});
    std::vector<Value> faces;
    for (std::int64_t face = 0; is_new && face < die.source.faces; ++face) {
      faces.push_back(instruction.is(Distribution::Flip) ? Value::boolean(face == 1)
                                                         : Value::integer(die.first + face));
    }
    if (is_new) known->second = graph_.add_table(std::move(faces));
    const std::uint32_t table = known->second;
    if (!die.source.is_card) return graph_.lookup(graph_.add_source(die.source), table);
    if (std::exchange(has_deck_, true)) throw GaveUp{"there are two decks"};
    Nodes cards(program_.constant(instruction.operands[1])->small());
    for (Node& card : cards) card = graph_.lookup(graph_.add_source(die.source), table);
    return graph_.apply(Builtin::MakeList, std::move(cards));
  }

  Effect branch(Node condition, const std::function<Effect(bool)>& arm) {
    if (const Value* known = graph_.value(condition)) return arm(!is_fault(*known) && truth(*known));
    const auto under = [&](bool holds) {
      const std::size_t length = path_.length();
      path_.assume(condition, holds);
      Effect effect = arm(holds);
      path_.forget_since(length);
      return effect;
    };
    const Effect yes = under(true);
    return choose(condition, yes, under(false));
  }

  Effect choose(Node condition, Effect yes, const Effect& no) {
    yes.status = graph_.select(condition, yes.status, no.status);
    for (std::size_t i = 0; i < yes.values.size(); ++i) {
      yes.values[i] = graph_.select(condition, yes.values[i], no.values[i]);
    }
    return yes;
  }

  Effect run_loop(const ir::Instruction& loop, const ir::Ids& inputs) {
    const Node count = read(loop.operands[0]);
    const auto split_on = [&](Node choice) {
      return branch(graph_[choice].operands[0], [&](bool) { return run_loop(loop, inputs); });
    };
    Nodes values = read(inputs);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Node list = values[i];
      if (const auto sorted = algebra_.in_sorted_order(list); sorted && folds_in_any_order(loop, list)) {
        const Node old = std::exchange(nodes_[index(inputs[i])], *sorted);
        Effect effect = run_loop(loop, inputs);
        nodes_[index(inputs[i])] = old;
        return effect;
      }
      if (!graph_.is_spelt_out(list)) continue;
      const auto elements = algebra_.elements(list);
      if (!elements && graph_[list].is(Builtin::Select)) return split_on(list);
      if (elements && !algebra_.is_plain(*elements) && count == algebra_.apply(Builtin::Length, {list})) {
        Effect effect =
            go_through(loop, list, *elements, read(std::span(loop.operands).subspan(1)), graph_.integer(0));
        effect.values.pop_back();
        return effect;
      }
    }
    if (is_worth_unrolling(loop, values))
      return graph_[count].is(Builtin::Select) ? split_on(count) : unroll(loop);
    Nodes results = graph_.run(loop, inputs, values, analysis());
    const Node status = checked(results[0], loop.span);
    results.erase(results.begin());
    return {status, results};
  }

  const ir::Analysis& analysis() { return analysis_ ? *analysis_ : analysis_.emplace(program_); }

  /// A loop that is not stays one operation, which waits for all its inputs.
  bool is_worth_unrolling(const ir::Instruction& loop, const Nodes& inputs) {
    const auto is_open = [&](Node node) { return graph_.is_spelt_out(node) || algebra_.is_bag(node); };
    const auto is_lookup = [&](Node node) { return graph_[node].form == Form::Lookup; };
    const ir::Facts& count = graph_.facts(read(loop.operands[0]));
    const bool is_short = count.is(ir::whole_kinds) && count.range.high <= longest_short_loop;
    return holds(loop, ir::Op::Draw) || holds(loop, ir::Op::Observe) ||
           std::any_of(inputs.begin(), inputs.end(), is_open) ||
           std::count_if(inputs.begin(), inputs.end(), is_lookup) > (is_short ? 3 : 8);
  }

  /// Whether the loop goes through the whole list, and two neighbours in it can always be swapped.
  bool folds_in_any_order(const ir::Instruction& loop, Node list) {
    const ir::Block& body = loop.blocks[0];
    if (holds(loop, ir::Op::Draw) || read(loop.operands[0]) != algebra_.apply(Builtin::Length, {list}))
      return false;
    const ir::Facts element = ir::element_of(graph_.facts(list));
    const Elements pair{{fine_, graph_.unknown(element)}, {fine_, graph_.unknown(element)}};
    Nodes carried;
    for (const ir::Id parameter : std::span(body.parameters).subspan(1))
      carried.push_back(graph_.unknown(analysis()[parameter]));
    const Effect effect =
        go_through(loop, list, pair, carried, graph_.unknown(ir::integers(ir::non_negative)));
    const Node root = graph_.then(effect.status, graph_.apply(Builtin::MakeTuple, effect.values));
    const Nodes cone = graph_.cone(root);
    return !graph_.may_be_fault(root) && !std::binary_search(cone.begin(), cone.end(), list) &&
           is_exchangeable(graph_, root, {graph_[pair[0].item].source, graph_[pair[1].item].source});
  }

  /// Runs one round. Gives whether to go on, then the carried values.
  Effect run_round(const ir::Instruction& loop, Node step, Nodes carried) {
    carried.insert(carried.begin(), step);
    bind(loop.blocks[0].parameters, carried);
    return run(loop.blocks[0]);
  }

  /// Notes a way out of a loop, and follows the path that stays in. False if there is none.
  bool pass_exit(const Effect& round, std::vector<Exit>& exits, Nodes& carried) {
    const Node goes_on = round.values[0];
    carried.assign(round.values.begin() + 1, round.values.end());
    exits.push_back({round.status, goes_on, carried});
    if (graph_.value(goes_on) != nullptr) return goes_on == fine_;
    const auto under = [&](bool holds, Nodes& nodes) {
      path_.assume(goes_on, holds);
      for (Node& node : nodes) node = path_.simplify(node, 3);
    };
    const std::size_t length = path_.length();
    under(false, exits.back().values);
    path_.forget_since(length);
    under(true, carried);
    return true;
  }

  Effect join_exits(const std::vector<Exit>& exits, Effect effect) {
    for (auto exit = exits.rbegin(); exit != exits.rend(); ++exit) {
      effect = choose(exit->goes_on, effect, {fine_, exit->values});
      effect.status = graph_.then(exit->status, effect.status);
    }
    return effect;
  }

  Effect unroll(const ir::Instruction& loop) {
    const std::size_t length = path_.length();
    const Node count = read(loop.operands[0]);
    const bool has_count = count != graph_.constant(Value());
    const bool is_bounded = has_count && graph_.facts(count).range.is_bounded();
    Effect last{fine_, read(std::span(loop.operands).subspan(1))};
    std::vector<Exit> exits;
    std::size_t doubtful_rounds = 0;
    for (std::int64_t step = 0;; ++step) {
      if (has_count) {
        Effect test{fine_, last.values};
        test.values.insert(test.values.begin(), graph_.apply(Builtin::Less, {graph_.integer(step), count}));
        if (!pass_exit(test, exits, last.values)) break;
      }
      if (!pass_exit(run_round(loop, graph_.integer(step), last.values), exits, last.values)) break;
      if (!is_bounded && (exits.back().goes_on != fine_ || has_count) &&
          ++doubtful_rounds > unfolding_.rounds) {
        last.status = fault({Fault::Cause::TooLong});
        break;
      }
    }
    path_.forget_since(length);
    return join_exits(exits, last);
  }

  /// Unrolls a loop over a list whose elements may or may not be there. One more value tells if it got to the
  /// end.
  Effect go_through(const ir::Instruction& loop, Node list, const Elements& elements, Nodes carried,
                    Node step) {
    const std::size_t length = path_.length();
    std::vector<Exit> exits;
    for (const auto [guard, item] : elements) {
      cursors_.push_back({list, step, item});
      const Effect round = branch(guard, [&](bool is_there) {
        if (is_there) return run_round(loop, step, carried);
        Effect skipped{fine_, carried};
        skipped.values.insert(skipped.values.begin(), fine_);
        return skipped;
      });
      cursors_.pop_back();
      if (!pass_exit(round, exits, carried)) break;
      step = graph_.apply(Builtin::Add, {step, guard});
    }
    path_.forget_since(length);
    for (Exit& exit : exits) exit.values.push_back(graph_.boolean(false));
    carried.push_back(fine_);
    return join_exits(exits, {fine_, carried});
  }

  const ir::Program& program_;
  const Unfolding& unfolding_;
  Graph& graph_;
  Algebra algebra_;
  /// True.
  Node fine_;
  /// By id.
  Nodes nodes_;
  Path path_{graph_};
  std::vector<Cursor> cursors_;
  std::map<std::pair<Distribution, ir::Ids>, std::uint32_t> face_tables_;
  std::optional<ir::Analysis> analysis_;
  int open_loops_ = 0;
  bool has_deck_ = false;
};

}  // namespace

Unfolded unfold(const ir::Program& program, const Part& part, const Unfolding& unfolding, Graph& graph) {
  return Unfolder(program, unfolding, graph).unfold(part);
}

}  // namespace surely::exact::reduce
