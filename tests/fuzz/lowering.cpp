/// A libFuzzer target. Any text must parse and lower to well-formed IR, or be refused with a ModelError.

#include <cstdio>
#include <cstdlib>

#include "diagnostic/deep_stack.hpp"
#include "ir/verify.hpp"
#include "lower/lower.hpp"
#include "syntax/parse.hpp"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                   int (*try_input)(const std::uint8_t*, std::size_t));

namespace {

using namespace surely;

/// Inputs that take more steps seldom reach new code, and would use up the fuzzer's time.
constexpr std::uint64_t most_steps = 9'000;

void require_well_formed(const ir::Query& query) {
  const std::string fault = ir::verify(query.program);
  if (fault.empty()) return;
  std::fprintf(stderr, "malformed IR: %s\n", fault.c_str());
  std::abort();
}

int try_input(const std::uint8_t* data, std::size_t size) {
  try {
    const syntax::Module module = syntax::parse({reinterpret_cast<const char*>(data), size});
    const ir::Model model = lower::lower(module, {.keep_symbols = size % 2 == 0, .most_steps = most_steps});
    for (const ir::Query& query : model.queries) require_well_formed(query);
    if (model.audit) require_well_formed(*model.audit);
  } catch (const ModelError&) {
  } catch (const CannotKeepSymbol&) {
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  int status = 0;
  on_deep_stack([&] { status = LLVMFuzzerRunDriver(&argc, &argv, try_input); });
  return status;
}
