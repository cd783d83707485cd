# CPack's settings, for scripts/package.
set(CPACK_PACKAGE_NAME oth-cuda)
set(CPACK_PACKAGE_CONTACT "The oth_cuda authors" CACHE STRING "The maintainer of the Debian packages")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME oth_cuda-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL program library)
if(TARGET oth_cuda_mpi)
  list(APPEND CPACK_COMPONENTS_ALL mpi)
endif()

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME oth-cuda)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "Solves antennas, microwave circuits and photonic devices from short decks.")
if(OTH_WITH_CUDA)
  # NVIDIA's names. The program runs on the CPU without them.
  set(cuda_release ${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
  set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS "cuda-libraries-${cuda_release}")
endif()

set(CPACK_DEBIAN_MPI_PACKAGE_NAME oth-cuda-mpi)
set(CPACK_DEBIAN_MPI_DESCRIPTION "oth_cuda_mpi, which shares the work among many GPUs or nodes.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "oth-cuda (= ${PROJECT_VERSION}), openmpi-bin")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME oth-cuda-dev)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The C++ library, for find_package(oth).")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
  "libeigen3-dev, libhdf5-dev, liblapacke-dev, libopenblas-dev, libspdlog-dev, libyaml-cpp-dev, nlohmann-json3-dev")

include(CPack)
