/// The only code that calls MPI. The program loads it when it finds itself under mpirun.

#include <mpi.h>

#include <numeric>

#include "sample/cluster.hpp"

namespace {

std::vector<std::string> gather_all(const std::string& message) {
  int processes = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &processes);
  const int length = static_cast<int>(message.size());
  std::vector<int> lengths(processes), starts(processes + 1);
  MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  std::string all(starts.back(), '\0');
  MPI_Allgatherv(message.data(), length, MPI_BYTE, all.data(), lengths.data(), starts.data(), MPI_BYTE,
                 MPI_COMM_WORLD);
  std::vector<std::string> messages;
  for (int rank = 0; rank < processes; ++rank) messages.push_back(all.substr(starts[rank], lengths[rank]));
  return messages;
}

}  // namespace

extern "C" void surely_mpi_join(surely::sample::Cluster* cluster) {
  int support = 0, rank = 0, size = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  *cluster = {static_cast<unsigned>(rank), static_cast<unsigned>(size), gather_all};
}

extern "C" void surely_mpi_leave() { MPI_Finalize(); }
