#include <iostream>
#include <surely/surely.hpp>

int main() {
  const char* model = R"(
param n = 2
ask six = P(any(die() == 6 for _ in range(n)))
claim six == 1 - (5/6)^n
)";
  const surely::Report report = surely::run_model(model, {.set = {{"n", "4"}}});
  for (const auto& question : report.questions) {
    std::cout << question.name << " = " << question.answer.text << ", " << question.verdict << '\n';
  }
  return report.status;
}
