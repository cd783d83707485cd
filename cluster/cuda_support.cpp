#include "cluster/cuda_support.hpp"

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <cstdint>

namespace oth::mpi {
namespace {

/// One of the library's settings, wherever it was made: in a file, the environment or mpirun's flags.
[[maybe_unused]] bool is_switched_on(const char* setting) {
  int level = 0, index = 0, count = 0;
  // Open MPI takes this level for that of all its calls.
  if (MPI_T_init_thread(MPI_THREAD_MULTIPLE, &level) != MPI_SUCCESS) return false;
  std::uint64_t value = 0;  // Room for a bool or an int.
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  if (MPI_T_cvar_get_index(setting, &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS) {
    MPI_T_cvar_read(handle, &value);
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return value != 0;
}

}  // namespace

bool cuda_aware() {
#if defined(OPEN_MPI) && defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  // Before Open MPI 5 the query tells only how the library was built. conda-forge's has support, switched
  // off.
  return MPIX_Query_cuda_support() == 1 && (OMPI_MAJOR_VERSION >= 5 || is_switched_on("opal_cuda_support"));
#elif (defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

}  // namespace oth::mpi
