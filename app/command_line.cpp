#include "command_line.hpp"

#include <CLI/CLI.hpp>

#include "spelling.hpp"
#include "usage_error.hpp"

namespace surely::app {
namespace {

struct CommandHelp {
  const char* name;
  const char* arguments;
  const char* summary;
  const char* examples;
};

struct OptionHelp {
  const char* name;
  /// Empty for a flag.
  const char* value;
  /// The commands that take it.
  std::string_view commands;
  /// Empty for an option that is hidden from the help.
  const char* summary;
};

constexpr CommandHelp command_help[] = {
    {"run", "MODEL", "Answer a model's questions and check its claims",
     "MODEL is a scenario's name, a file, or - for standard input.\n\nExamples:\n"
     "  surely run max-of-rolls --claim '0.51 * y'\n"
     "  surely run homework.prob --set n=10 --format latex\n"
     "  surely run -e 'P(die() + die() == 7)'"},
    {"check", "PATH", "Run every model in some files and folders",
     "With no PATH, it checks the built-in scenarios.\n\nExample:\n"
     "  surely check solutions/ --require-exact --junit report.xml"},
    {"sweep", "MODEL RANGE", "Tabulate over parameters, and guess the formula",
     "A RANGE is n=1..9, p=0.1..0.9:0.1 or n=1,2,5.\n\nExample:\n"
     "  surely sweep shuffled-deck n=1..12"},
    {"explain", "MODEL", "Show a few sample runs, and the solver's plan",
     "Example:\n  surely explain monty-hall"},
    {"list", "", "List the built-in scenarios", ""},
    {"show", "NAME", "Print a scenario's source, to copy and change",
     "Example:\n  surely show birthday > birthday.prob"},
};

constexpr std::string_view on_one = "run sweep explain", on_any = "run sweep explain check";
constexpr std::string_view on_reports = "run sweep check";

constexpr OptionHelp option_help[] = {
    {"--source", "TEXT", on_one, "The model as text; its last line is asked"},
    {"--set", "NAME=VALUE", on_any, "Change a param or a symbol's check value"},
    {"--claim", "TEXT", on_reports, "One more claim, or the first answer's value"},
    {"--require-exact", "", on_reports, "Count a merely consistent claim as undecided"},
    {"--samples", "N", on_reports, "Trials to run, such as 1e9"},
    {"--precision", "X", on_reports, "Sample until each standard error is below X"},
    {"--seed", "N|random", on_any, "The sampler's seed (default 1)"},
    {"--threads", "N", on_any, "Threads to use (default: all cores)"},
    {"--only", "exact|sample", on_reports, "Run one engine"},
    {"--method", "auto|mcmc|vi", on_reports, "How to sample a posterior"},
    {"--sigmas", "X", on_reports, "The distance called a disagreement (default 6)"},
    {"--effort", "X", on_any, "X times the solver's budget of about 5 s"},
    {"--memory", "SIZE", on_any, "Memory to read and solve a model (default 2GiB)"},
    {"--timeout", "SECONDS", on_any, "Stop by the clock and report what is known"},
    {"--rows", "N", on_any, "Rows shown of a table (default 1000)"},
    {"--paths", "", on_reports, "Show formulas as sums over paths, in p and 1 - p"},
    {"--all-digits", "", on_reports, "Write long fractions out in full"},
    {"--format", "NAME", on_reports, "text, json, csv, markdown or latex"},
    {"--plot", "FILE.svg", "run sweep", "Draw a picture"},
    {"--junit", "FILE.xml", on_reports, "Write a report for CI"},
    {"--ir", "", "explain", ""},
};

constexpr const char* overview_footer = R"(Examples:
  surely run -e 'P(die() + die() == 7)'
  surely run max-of-rolls --claim '0.51 * y'
  surely sweep shuffled-deck n=1..12

'surely COMMAND --help' lists a command's options.

Exit status: 0 all is well; 1 a claim is false, or the engines disagree;
2 a mistake in the command or the model; 3 something is undecided.)";

bool takes(const std::string& command, const OptionHelp& option) {
  return option.commands.find(command) != std::string_view::npos;
}

void declare_options(CLI::App& command) {
  for (const OptionHelp& help : option_help) {
    if (!takes(command.get_name(), help)) continue;
    const std::string names = help.name == std::string_view("--source") ? "-e,--source" : help.name;
    CLI::Option* option = *help.value == 0 ? command.add_flag(names)->disable_flag_override()
                                           : command.add_option(names)->type_name(help.value);
    option->description(help.summary)->take_all();
    if (*help.summary == 0) option->group("");
  }
}

/// Shows the arguments, which the library leaves to us, in the line of usage.
class HelpFormatter : public CLI::Formatter {
  std::string make_usage(const CLI::App* command, std::string name) const override {
    for (const CommandHelp& help : command_help) {
      if (command->get_name() != help.name) continue;
      return "Usage: " + name + (*help.arguments != 0 ? " " : "") + help.arguments + " [OPTIONS]\n";
    }
    return "Usage: surely COMMAND [OPTIONS]\n";
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return " " + option->get_type_name();
  }
};

[[noreturn]] void refuse_command(const std::string& word) {
  if (word.starts_with('-')) throw UsageError("the command comes first, as in: surely run " + word + " ...");
  std::vector<std::string_view> names;
  for (const CommandHelp& help : command_help) names.emplace_back(help.name);
  throw UsageError("there is no command '" + word + "'; " +
                   suggestion(word, names, "to run a model, write: surely run " + word));
}

[[noreturn]] void refuse_option(const std::string& command, const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  std::vector<std::string_view> names;
  for (const OptionHelp& help : option_help) {
    if (takes(command, help)) names.emplace_back(help.name);
  }
  throw UsageError("'" + command + "' has no option " + name + "; " +
                   suggestion(name, names, "see: surely " + command + " --help"));
}

CommandLine collect(const CLI::App& command) {
  CommandLine line{.command = command.get_name()};
  bool options_ended = false;
  for (const std::string& word : command.remaining()) {
    if (!options_ended && word.size() > 1 && word[0] == '-') {
      if (word != "--") refuse_option(line.command, word);
      options_ended = true;
    } else {
      line.arguments.push_back(word);
    }
  }
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() > 0) line.options["--" + option->get_lnames()[0]] = option->results();
  }
  return line;
}

}  // namespace

CommandLine read_command_line(int count, char** words) {
  CLI::App program("Answers a probability question twice, exactly and by simulation, and compares.",
                   "surely");
  program.formatter(std::make_shared<HelpFormatter>());
  program.get_formatter()->label("Subcommands", "Commands");
  program.set_help_flag("-h,--help", "Show this help");
  program.set_version_flag("--version", "surely " SURELY_VERSION)->description("Show the version");
  program.allow_extras()->require_subcommand(0, 1);
  const std::string first = count > 1 ? words[1] : "help";
  for (const CommandHelp& help : command_help) {
    CLI::App* command =
        program.add_subcommand(help.name, help.summary)->footer(help.examples)->group("Commands");
    if (first == help.name || first == "help") declare_options(*command);
  }
  program.footer(overview_footer);
  try {
    program.parse(count, words);
    if (first == "help") return {.reply = program.help()};
  } catch (const CLI::CallForHelp&) {
    return {.reply = program.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.reply = std::string(version.what()) + '\n'};
  } catch (const CLI::ParseError& error) {
    const std::string message = error.what(), option = message.substr(0, message.find_first_of(": "));
    if (message.ends_with("flag override")) throw UsageError("--" + option + " takes no value");
    throw UsageError(message.ends_with("missing") ? option + " needs a value" : message);
  }
  if (program.get_subcommands().empty() || program.get_subcommands()[0]->get_name() != first)
    refuse_command(first);
  CommandLine line = collect(*program.get_subcommands()[0]);
  for (const std::string& word : program.remaining()) line.arguments.push_back(word);  // those after "--"
  return line;
}

}  // namespace surely::app
