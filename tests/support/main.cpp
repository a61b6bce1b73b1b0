#define CATCH_CONFIG_RUNNER
#include "diagnostic/deep_stack.hpp"
#include "support/catch.hpp"

int main(int argc, char** argv) {
  int status = 0;
  surely::on_deep_stack([&] { status = Catch::Session().run(argc, argv); });
  return status;
}
