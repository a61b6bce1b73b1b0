#pragma once
/// The other processes of a run under mpirun. MPI is in a module of its own, so a plain run never loads it.

#include "request.hpp"
#include "sample/cluster.hpp"

namespace surely::app {

class Processes {
 public:
  /// Does nothing outside mpirun. Under it, lets `run` share its trials, and silences all processes but the
  /// first. Throws UsageError if the module is missing.
  explicit Processes(Request& request);
  Processes(const Processes&) = delete;
  Processes& operator=(const Processes&) = delete;
  /// Waits for the others to finish.
  ~Processes();

  bool is_first() const { return cluster_.rank == 0; }

 private:
  sample::Cluster cluster_;
  void (*leave_)() = nullptr;
};

}  // namespace surely::app
