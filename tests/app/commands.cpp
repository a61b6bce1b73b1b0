#include <nlohmann/json.hpp>

#include "app/shell.hpp"
#include "support/catch.hpp"
#include "surely/surely.hpp"

namespace surely::testing {
namespace {

using nlohmann::json;

bool holds(const std::string& text, std::string_view part) { return text.find(part) != text.npos; }

TEST_CASE("a mistake in the command gets its message and status 2") {
  const Shell shell;
  shell.write("empty/notes.txt", "");
  shell.write("hw.prob", "ask 1");
  const std::pair<const char*, const char*> mistakes[] = {
      {"chekc", "there is no command 'chekc'; did you mean 'check'?"},
      {"hw.prob", "there is no command 'hw.prob'; to run a model, write: surely run hw.prob"},
      {"-e 1", "the command comes first, as in: surely run -e ..."},
      {"run", "'run' needs a model: a file, a name from 'surely list', or -e TEXT"},
      {"run hw", "there is no file or scenario 'hw'; did you mean 'hw.prob'?"},
      {"run birthdya", "there is no file or scenario 'birthdya'; did you mean 'birthday'?"},
      {"run 'P(flip())'",
       "there is no file or scenario 'P(flip())'; to give the model as text, put -e before it"},
      {"run \"$(printf 'a\\033')\"",
       "there is no file or scenario 'a\\x1b'; 'surely list' shows the scenarios"},
      {"run empty", "'empty' is a folder; to run the models in it, write: surely check empty"},
      {"run hw.prob/x", "cannot read 'hw.prob/x': Not a directory"},
      {"run hw.prob craps", "'run' takes one model, but 'craps' is a second; 'surely check' takes many"},
      {"run birthday n=5", "to change a parameter, write --set n=5"},
      {"run craps --sample 9", "'run' has no option --sample; did you mean '--samples'?"},
      {"check --plot a.svg", "'check' has no option --plot; see: surely check --help"},
      {"run craps --paths=1", "--paths takes no value"},
      {"run craps --seed", "--seed needs a value"},
      {"run craps --seed=-1", "--seed takes a whole number from 0, or 'random', not '-1'"},
      {"run craps --samples 1.5", "--samples takes a whole number from 1 to 1e18, not '1.5'"},
      {"run craps --threads 0", "--threads takes a whole number from 1 to 1024, not '0'"},
      {"run craps --sigmas nan", "--sigmas takes a number above 0, such as 0.5 or 1e-4, not 'nan'"},
      {"run craps --memory lots", "--memory takes a size such as 500MB or 4GiB, not 'lots'"},
      {"run craps --only both", "--only takes exact or sample, not 'both'"},
      {"run craps --set n", "--set takes NAME=VALUE, such as n=10, not 'n'"},
      {"run craps --plot a.png", "--plot takes a file name that ends in .svg, not 'a.png'"},
      {"run craps --samples 1e15 --plot no/a.svg", "cannot write 'no/a.svg': No such file or directory"},
      {"check --junit empty", "cannot write 'empty': Is a directory"},
      {"check --junit hw.prob", "--junit takes the name of the XML file to write, not 'hw.prob'"},
      {"check empty", "there is no .prob file in 'empty'"},
      {"sweep birthday", "'sweep' takes one or two ranges after the model, such as n=1..9"},
      {"list dice", "'list' takes no arguments; for one scenario, write 'surely show'"},
      {"list > /dev/full", "cannot write the report: No space left on device"},
      {"show", "'show' takes the name of one scenario; see 'surely list'"},
      {"show nothing", "there is no scenario 'nothing'; 'surely list' shows them all"},
  };
  for (const auto& [arguments, message] : mistakes) {
    const auto outcome = shell.run(std::string("surely ") + arguments);
    CHECK(outcome.err == std::string("surely: error: ") + message + '\n');
    CHECK(outcome.status == 2);
  }
}

TEST_CASE("the exit status tells the verdict") {
  const Shell shell;
  const auto status = [&](const std::string& options) {
    return shell.run("surely run -e 'P(flip())' --samples 1_000 " + options).status;
  };
  CHECK(status("--claim 1/2 --memory 1.5GB") == 0);
  CHECK(status("--claim 1/2 --claim 1/3") == 1);
  CHECK(status("--claim '1/'") == 2);
  CHECK(status("--claim 1/2 --only sample") == 0);
  CHECK(status("--claim 1/2 --only sample --require-exact") == 3);
}

TEST_CASE("a model comes from a scenario, a file or standard input alike") {
  const Shell shell;
  for (const char* command : {"surely run birthday", "surely show birthday > b.prob; surely run b.prob",
                              "surely show birthday | surely run -"}) {
    const json report =
        json::parse(shell.run(std::string(command) + " --set n=2 --only exact --format json").out);
    CHECK(report["params"]["n"] == "2");
    CHECK(report["questions"][0]["exact"]["text"] == "1/365");
    CHECK(report["questions"][0]["sampled"].is_null());
  }
}

TEST_CASE("every scenario is listed, and its claims hold", "[slow]") {
  const Shell shell;
  const std::string list = shell.run("surely list").out;
  const json reports = json::parse(shell.run("surely check --samples 20000 --format json").out);
  CHECK(reports.size() > 30);
  for (const json& report : reports) {
    INFO(report["model"]);
    CHECK(holds(list, "\n  " + report["model"].get<std::string>() + " "));
    CHECK(report["status"] == 0);
    CHECK_FALSE(report["params"].empty());
    CHECK_FALSE(report["claims"].empty());
    for (const json& claim : report["claims"]) CHECK(claim["verdict"] == "holds");
  }
}

TEST_CASE("a broken model does not hide the others") {
  const Shell shell;
  shell.write("set/a.prob", "ask 1 +");
  shell.write("set/deeper/b.prob", "\nclaim P(flip()) == 1/3");
  shell.write("set/c.prob", "claim P(flip()) == 1/2");
  shell.write("set/.hidden/d.prob", "ask");
  const auto outcome = shell.run("surely check set gone.prob --only exact --junit out.xml");
  CHECK(outcome.status == 2);
  CHECK(holds(outcome.out, "\nset/a.prob:1:8: error: "));
  CHECK(holds(outcome.out, "\nset/deeper/b.prob:2: claim P(flip()) == 1/3: false"));
  CHECK(outcome.out.ends_with("\n4 models: 1 ok, 1 failed, 2 with errors\n"));
  CHECK(holds(shell.read("out.xml"), R"(<testsuites name="surely" tests="4" failures="1" errors="2")"));
  CHECK(shell.run("ls -A").out == "out.xml\nset\n");
}

TEST_CASE("a sweep names the first counter-example in each format") {
  const Shell shell;
  const std::string command =
      "surely sweep -e 'param p = 0; P(flip(p))' p=0.1..0.9:0.1 --only exact --claim '< 0.45' ";
  const auto text = shell.run(command + "--plot out.svg");
  CHECK(text.status == 1);
  CHECK(holds(text.out, "A guess, not a proof: p\n"));
  CHECK(holds(text.out, "false at 5 of 9 values, first at p = 0.5"));
  CHECK(holds(shell.read("out.svg"), "<polyline"));
  CHECK(holds(shell.run(command + "--format csv").out,
              "\n<text>,0.3,question,1,P(flip(p)),,fraction,3/10,0.3,"));
  CHECK(holds(shell.run(command + "--format latex").out, "0.3 & $\\frac{3}{10}$ & 0.3 & holds \\\\\n"));
  const json runs = json::parse(shell.run(command + "--format json").out);
  REQUIRE(runs.size() == 9);
  CHECK(runs[4]["params"]["p"] == "1/2");
  CHECK(runs[4]["questions"][0]["guess"]["formula"] == "p");
}

TEST_CASE("a timeout or Ctrl-C gives what is known") {
  const Shell shell;
  const std::string endless = "surely run -e 'P(flip())' --samples 1e17 --format json";
  for (const std::string& command :
       {endless + " --timeout 0.5", "timeout --foreground -s INT 1 " + endless}) {
    const json report = json::parse(shell.run(command).out);
    CHECK(report["stopped"] == true);
  }
  CHECK(shell.run("surely sweep -e 'param n = 1; E[die(n)]' n=2..99 --samples 1e17 --timeout 0.2").status ==
        3);
}

TEST_CASE("a timeout ends even a step that does not look at the clock") {
  const Shell shell;
  // The line about this claim is more than a pipe holds, and nothing reads it.
  shell.write("long.prob", "claim len('" + std::string(200'000, 'a') + "') == 0");
  const Shell::Outcome outcome =
      shell.run("mkfifo pipe; exec 3<>pipe; surely check long.prob --only exact --timeout 0.5 >&3");
  CHECK(outcome.status == 3);
  CHECK(outcome.err == "surely: --timeout cut off a long step, so there is no report\n");
}

TEST_CASE("explain reads a setting as run does") {
  const std::string command = "surely explain -e 'param s = \"a\"; x = choice(s); dist(x)' --set s=bc";
  CHECK(holds(Shell().run(command).out, "Run 3\n  x = '"));
}

TEST_CASE("the listing of the IR spells out control characters") {
  const Shell shell;
  shell.write("odd.prob", "ask dist(choice(['\x1b[31m', '\u009b']))");
  CHECK(shell.run("surely explain odd.prob --ir")
            .out.starts_with("# line 1: dist(choice(['\\x1b[31m', '\\x9b']))\n"));
}

TEST_CASE("a question with no answer has the reason of each engine") {
  const Shell shell;
  const json report =
      json::parse(shell.run("surely run -e 'E[poisson(10^20)]' --only sample --format json").out);
  CHECK(report["questions"][0]["reason"] == "the solver was not run; the sampler cannot count that high");
}

TEST_CASE("threads fit a limited address space") {
  const Shell shell;
  const std::string limited = "ulimit -v 1000000; surely ";
  if (shell.run(limited + "--version").status != 0) return;  // A sanitizer needs far more.
  const Shell::Outcome outcome =
      shell.run(limited + "run -e 'P(flip())' --threads 64 --samples 1e8 --format json");
  CHECK(json::parse(outcome.out)["questions"][0]["verdict"] == "agree");
}

TEST_CASE("running out of memory is a message") {
  const Shell shell;
  const std::string limited = "ulimit -v 400000; surely ";
  if (shell.run(limited + "--version").status != 0) return;  // A sanitizer needs far more.
  const Shell::Outcome outcome =
      shell.run(limited + "run -e 'len([list(range(9 * 10^6)) for _ in range(4)])'");
  CHECK(outcome.status == 2);
  CHECK(outcome.err == "<text>: error: this model needs more memory than there is\n");
  const Shell::Outcome in_gmp =
      shell.run(limited + "run -e 'dist(2^(10^7) + die(1000))' --only exact --effort 99 --memory 99GB");
  CHECK(in_gmp.status == 2);
  CHECK(in_gmp.err == "surely: error: there is not enough memory; try a smaller model or a lower --memory\n");
}

TEST_CASE("mpirun needs the MPI module") {
  const Shell shell;
  const Shell::Outcome outcome =
      shell.run("cp \"$(command -v surely)\" alone; OMPI_COMM_WORLD_SIZE=2 ./alone run pi-darts");
  CHECK(outcome.status == 2);
  CHECK(outcome.err.starts_with("surely: error: cannot run under mpirun without the MPI module: "));
}

TEST_CASE("a closed pipe is quiet, and a failed run leaves the old file") {
  const Shell shell;
  CHECK(shell.run("surely run -e 'dist(die(5000))' --only exact --format json | head -1").err.empty());
  shell.write("old.svg", "old");
  CHECK(shell.run("surely run -e 'P(' --plot old.svg").status == 2);
  CHECK(shell.read("old.svg") == "old");
}

TEST_CASE("a random seed is printed, and repeats the run") {
  const Shell shell;
  const std::string command = "surely run -e 'E[uniform()]' --samples 1000 --format csv --seed ";
  const auto first = shell.run(command + "random");
  REQUIRE(first.err.starts_with("seed "));
  CHECK(shell.run(command + first.err.substr(5)).out == first.out);
  CHECK(shell.run(command + "1").out != first.out);
}

TEST_CASE("explain shows runs that the conditions keep") {
  const std::string text =
      Shell().run("surely explain -e 'a, b = die(), die(); observe a + b == 12; E[a]'").out;
  CHECK(holds(text, "Run 3\n  a = 6\n  b = 6\n  → E[a] sees 6\n"));
  CHECK(holds(text, "Answer: 6\n"));
}

TEST_CASE("explain --ir prints each query's program") {
  CHECK(Shell().run("surely explain --ir -e 'P(die() == 1)'").out.starts_with("# line 1: P(die() == 1)\n"));
}

TEST_CASE("help fits 80 columns") {
  const auto outcome =
      Shell().run("(surely --help; surely run --help; surely sweep -h; surely list) | grep -c '.\\{81\\}'");
  CHECK(outcome.out == "0\n");
  CHECK(Shell().run("surely --version").out.starts_with("surely 0."));
}

TEST_CASE("the library gives tables and mistakes") {
  const Report table = run_model("ask dist(die(2))", {.samples = 1000});
  REQUIRE(table.questions.size() == 1);
  REQUIRE(table.questions[0].rows.size() == 2);
  CHECK(table.questions[0].rows[1].outcome == "2");
  CHECK(table.questions[0].rows[1].exact == 0.5);
  const Report mistake = run_model("ask 2p");
  CHECK(mistake.status == 2);
  CHECK(mistake.text == "model:1:5: error: a product needs its sign; write 2 * p\n    ask 2p\n        ^~\n");
}

}  // namespace
}  // namespace surely::testing
