#include "exact/reduce/graph/decisions.hpp"

#include <algorithm>

#include "exact/reduce/graph/automaton.hpp"

namespace surely::exact::reduce {
namespace {

class Decider {
 public:
  explicit Decider(Graph& graph) : graph_(graph) {}

  std::optional<Node> decide(Node node) {
    if (graph_.value(node) != nullptr) return node;
    if (const auto found = decided_.find(node); found != decided_.end()) return found->second;
    if (++tests_ > most_tests) return {};
    const Nodes cone = graph_.cone(node);
    graph_.budget().spend(node + 100 * cone.size());
    const std::optional<Test> test = first_test(cone);
    if (!test) return {};
    const auto yes = decide(given(cone, test->source, test->passing_face));
    const auto no = yes ? decide(given(cone, test->source, 0)) : std::nullopt;
    if (!no) return {};
    return decided_[node] = graph_.select(test->passes, *yes, *no);
  }

 private:
  static constexpr int most_tests = 256;

  /// Face 0 does not pass it.
  struct Test {
    std::uint32_t source;
    std::uint32_t passing_face;
    Node passes;
  };

  /// Of the first card that is read, if only two kinds of it are told apart.
  std::optional<Test> first_test(const Nodes& cone) {
    std::optional<std::uint32_t> source;
    std::vector<std::uint32_t> tables;
    for (const Node node : cone) {
      const Cell& cell = graph_[node];
      if (cell.form == Form::Constant || cell.form == Form::Apply) continue;
      if (cell.form != Form::Lookup || !graph_.sources()[cell.source].is_card) return {};
      if (!source) source = cell.source;
      if (source == cell.source) tables.push_back(cell.detail);
    }
    if (!source) return {};
    const std::vector<std::uint32_t> alike = first_alike(graph_, tables);
    const std::uint32_t other = *std::max_element(alike.begin(), alike.end());
    std::vector<Value> passes;
    for (const std::uint32_t face : alike) {
      if (face != 0 && face != other) return {};
      passes.push_back(Value::boolean(face != 0));
    }
    return Test{*source, other, graph_.lookup(*source, graph_.add_table(std::move(passes)))};
  }

  /// The top of the cone, where the source shows this face.
  Node given(const Nodes& cone, std::uint32_t source, std::uint32_t face) {
    std::unordered_map<Node, Node> remade;
    for (const Node node : cone) {
      const Cell& cell = graph_[node];
      Nodes operands = cell.operands;
      for (Node& operand : operands) operand = remade.at(operand);
      const bool is_shown = cell.form == Form::Lookup && cell.source == source;
      remade[node] = is_shown ? graph_.constant(graph_.table(cell.detail)[face])
                              : graph_.remake(node, std::move(operands));
    }
    return remade.at(cone.back());
  }

  Graph& graph_;
  std::unordered_map<Node, Node> decided_;
  int tests_ = 0;
};

}  // namespace

std::optional<Node> as_decisions(Graph& graph, Node node) { return Decider(graph).decide(node); }

}  // namespace surely::exact::reduce
