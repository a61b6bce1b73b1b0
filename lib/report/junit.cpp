/// JUnit XML. Whatever makes the exit status other than 0 is a failure or an error, an undecided claim too.

#include <fmt/core.h>

#include "report/escape.hpp"
#include "report/findings.hpp"

namespace surely::report {
namespace {

struct Tally {
  std::size_t tests = 0, failures = 0, errors = 0;
  double seconds = 0;

  void add(const Finding& finding) {
    ++tests;
    if (finding.status != 0) ++(finding.status == 2 ? errors : failures);
    seconds += finding.seconds;
  }
  std::string attributes() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", tests, failures, errors,
                       seconds);
  }
};

std::string test_case(const compare::RunResult& result, const Finding& finding) {
  const std::string start =
      fmt::format(R"(    <testcase name="{0}" classname="{1}" file="{1}" line="{2}" time="{3:.3f}")",
                  escape_xml(finding.subject), escape_xml(result.model), finding.line, finding.seconds);
  if (finding.status == 0) return start + "/>\n";
  return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n    </testcase>\n", start,
                     finding.status == 2 ? "error" : "failure", escape_xml(finding.message),
                     escape_xml(place_of(result, finding) + ": " + finding.sentence()));
}

}  // namespace

std::string junit(std::span<const compare::RunResult> results) {
  Tally total;
  std::string suites;
  for (const compare::RunResult& result : results) {
    Tally tally;
    std::string cases;
    for (const Finding& finding : findings_of(result)) {
      tally.add(finding);
      total.add(finding);
      cases += test_case(result, finding);
    }
    suites += fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", escape_xml(result.model),
                          tally.attributes(), cases);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"surely\" {}>\n{}</testsuites>\n",
      total.attributes(), suites);
}

}  // namespace surely::report
