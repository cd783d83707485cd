#include "blas/cuda/vendor_libraries.hpp"

#include <dlfcn.h>

#include <string>

#include "blas/errors.hpp"

namespace oth::cuda {
namespace {

class SharedLibrary {
 public:
  /// Looks on the loader's path, and then in the toolkit of the build. The library is never closed.
  SharedLibrary(const std::string& stem, int version) : file_(stem + ".so." + std::to_string(version)) {
    handle_ = dlopen(file_.c_str(), RTLD_LAZY);
    if (handle_ != nullptr) return;
    const std::string cause = dlerror();
    handle_ = dlopen((OTH_CUBLAS_DIR "/" + file_).c_str(), RTLD_LAZY);
    if (handle_ != nullptr) return;
    throw ResourceError("the libraries of CUDA " + std::to_string(CUBLAS_VER_MAJOR) +
                        " must be installed or on LD_LIBRARY_PATH (" + cause + ")");
  }

  template <class Function>
  void find(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(dlsym(handle_, name));
    if (function == nullptr) throw ResourceError(file_ + " has no " + name);
  }

 private:
  std::string file_;
  void* handle_ = nullptr;
};

VendorLibraries load() {
  const SharedLibrary blas("libcublas", CUBLAS_VER_MAJOR);
  const SharedLibrary solver("libcusolver", CUSOLVER_VER_MAJOR);
  VendorLibraries all{};
  blas.find("cublasCreate_v2", all.blas_create);
  blas.find("cublasDestroy_v2", all.blas_destroy);
  blas.find("cublasSetStream_v2", all.blas_set_stream);
  blas.find("cublasGetStatusString", all.blas_status_text);
  blas.find("cublasZgemmStridedBatched_64", all.zgemm);
  solver.find("cusolverDnCreate", all.solver_create);
  solver.find("cusolverDnDestroy", all.solver_destroy);
  solver.find("cusolverDnSetStream", all.solver_set_stream);
  solver.find("cusolverDnZgetrf_bufferSize", all.zgetrf_work_size);
  solver.find("cusolverDnZgetrf", all.zgetrf);
  solver.find("cusolverDnZgetrs", all.zgetrs);
  return all;
}

}  // namespace

const VendorLibraries& vendor() {
  static const VendorLibraries libraries = load();
  return libraries;
}

}  // namespace oth::cuda
