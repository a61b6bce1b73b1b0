#pragma once
/// A story cut into steps, each of which takes a table to the next.

#include <map>

#include "exact/general/plan/kernel.hpp"

namespace surely::exact::general {

struct Step;

struct Sequence {
  std::vector<Step> steps;
  /// At the end, these columns take these names, all at once.
  Ids old_names;
  Ids new_names;
};

struct Step {
  enum class Form : std::uint8_t { Kernel, If, Repeat, Loop, Forever, Call };

  Form form = Form::Kernel;
  Span span;
  /// It reads the columns `inputs`, takes away `removed` and adds `outputs`. Other columns ride along.
  Ids inputs;
  Ids removed;
  Ids outputs;
  /// Which transitions it shares: for a Kernel, also its place in Plan::kernels.
  std::uint32_t memo = 0;
  /// If: the two branches. Call: one that turns the inputs into the parameters. The others: one that makes
  /// the carried variables, the body, and one that makes the results.
  std::vector<Sequence> blocks;
  /// If: the condition. Repeat and Loop: the column in which the body says whether to go on, if it may stop.
  std::optional<ir::Id> test;
  /// Repeat: a constant, or a column made with the carried variables.
  ir::Id count{};
  /// Loop and Forever: the carried variables that the body does not read.
  Ids unread;
  /// Loop and Forever: whether its states are known to be finitely many.
  bool is_finite = false;

  std::uint32_t function = 0;
};

struct Plan {
  struct Function {
    Ids parameters;
    Ids results;
    Sequence body;
    /// Whether it calls at most once on any path, and only itself.
    bool is_linear = false;
  };

  /// Planning only adds variables to it.
  Story& story;
  Sequence main;
  /// The columns of the last table.
  Ids outputs;
  std::vector<Kernel> kernels;
  /// For each memo, whether it can be needed more than once.
  std::vector<bool> is_shared;
  std::map<std::uint32_t, Function> functions;

  explicit Plan(Story& source);
};

}  // namespace surely::exact::general
