#include "processes.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "usage_error.hpp"

namespace surely::app {
namespace {

bool is_under_mpirun() {
  const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
  return size != nullptr && std::string_view(size) != "1";
}

}  // namespace

Processes::Processes(Request& request) {
  if (!is_under_mpirun()) return;
  void* module = dlopen("libsurely_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr)
    throw UsageError(std::string("cannot run under mpirun without the MPI module: ") + dlerror());
  reinterpret_cast<void (*)(sample::Cluster*)>(dlsym(module, "surely_mpi_join"))(&cluster_);
  leave_ = reinterpret_cast<void (*)()>(dlsym(module, "surely_mpi_leave"));

  sample::Options& sampling = request.options.sampling;
  sampling.seed = std::stoull(cluster_.exchange(std::to_string(sampling.seed))[0]);
  if (request.command == "run") sampling.cluster = &cluster_;
  if (is_first()) return;
  request.plot.reset();
  request.junit.reset();
  for (std::FILE* stream : {stdout, stderr}) {
    if (std::freopen("/dev/null", "w", stream) == nullptr) throw UsageError("cannot open /dev/null");
  }
}

Processes::~Processes() {
  if (leave_ == nullptr) return;
  // An empty message says that a process has finished.
  for (bool is_over = false; !is_over;) {
    const std::vector<std::string> messages = cluster_.exchange("");
    is_over = std::all_of(messages.begin(), messages.end(),
                          [](const std::string& message) { return message.empty(); });
  }
  leave_();
}

}  // namespace surely::app
