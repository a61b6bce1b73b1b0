#include "report/formats.hpp"

namespace surely::report {

std::string of_run(const compare::RunResult& result, const Style& style) {
  switch (style.format) {
    case Format::Text: return run_as_text(result, style);
    case Format::Json: return run_as_json(result, style);
    case Format::Csv: return runs_as_csv({&result, 1}, style);
    default: return run_as_document(result, style);
  }
}

std::string of_check(std::span<const compare::RunResult> results, const Style& style) {
  if (style.format == Format::Json) return runs_as_json(results, style);
  if (style.format == Format::Csv) return runs_as_csv(results, style);
  if (style.format != Format::Text) return check_as_document(results, style);
  std::string text;
  for (const compare::RunResult& result : results) text += check_entry(result, style);
  return text + check_summary(results, style);
}

}  // namespace surely::report
