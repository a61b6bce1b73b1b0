/// A libFuzzer target. Any text must parse and lower to well-formed IR, or be refused with a ModelError.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "diagnostic/deep_stack.hpp"
#include "ir/verify.hpp"
#include "lower/lower.hpp"
#include "syntax/parse.hpp"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                   int (*try_input)(const std::uint8_t*, std::size_t));

namespace {

using namespace surely;

/// Raised now and then, so that a long constant loop does not use up the fuzzer's time.
StopFlag stop;

void require_well_formed(const ir::Query& query) {
  const std::string fault = ir::verify(query.program);
  if (fault.empty()) return;
  std::fprintf(stderr, "malformed IR: %s\n", fault.c_str());
  std::abort();
}

int try_input(const std::uint8_t* data, std::size_t size) {
  stop = false;
  try {
    const syntax::Module module = syntax::parse({reinterpret_cast<const char*>(data), size});
    const ir::Model model = lower::lower(module, {.keep_symbols = size % 2 == 0, .stop = &stop});
    for (const ir::Query& query : model.queries) require_well_formed(query);
    if (model.audit) require_well_formed(*model.audit);
  } catch (const ModelError&) {
  } catch (const GaveUp&) {
  } catch (const CannotKeepSymbol&) {
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  std::thread([] {
    while (true) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      stop = true;
    }
  }).detach();
  int status = 0;
  on_deep_stack([&] { status = LLVMFuzzerRunDriver(&argc, &argv, try_input); });
  return status;
}
