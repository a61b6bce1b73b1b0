/// Calls the library on the model on standard input: `library_calls CALLS exact|both`.

#include <iostream>
#include <sstream>
#include <surely/surely.hpp>
#include <thread>

int main(int count, char** words) {
  if (count != 3) return 2;
  std::ostringstream model;
  model << std::cin.rdbuf();
  const surely::RunOptions options{.use_sampler = words[2] == std::string("both"),
                                   .threads = std::thread::hardware_concurrency()};
  for (int call = std::stoi(words[1]); call > 0; --call) {
    if (const int status = surely::run_model(model.str(), options).status; status != 0) return status;
  }
}
