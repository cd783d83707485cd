#include "cluster/protocol.hpp"

#include "cluster/machine.hpp"
#include "text/error.hpp"

namespace oth::mpi {

Job read_job_again(const JobOrder& order, const Options& options, int rank) {
  try {
    return read_job(order, options);
  } catch (const deck::DeckError& error) {
    throw UsageError(rank_name(rank) + ": " + error.what() + " Every rank must see the same files");
  }
}

}  // namespace oth::mpi
