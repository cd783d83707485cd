cmake_minimum_required(VERSION 3.24)

# Inside another project, these choices are that project's.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  find_program(CCACHE ccache)
  if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE} CACHE STRING "")
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE} CACHE STRING "")
  endif()
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug")
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Files with kernels add -O3")
endif()

project(oth_cuda VERSION 0.1.0 DESCRIPTION "Frequency-domain Maxwell solver" LANGUAGES C CXX)

option(OTH_CUDA "Build the GPU code if nvcc is found" ON)
option(OTH_ALL_GPUS "Build machine code for every generation of GPU" OFF)
option(OTH_MPI "Build oth_cuda_mpi if MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(OTH_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(OTH_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(OTH_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(OTH_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # A solver without optimisation is of no use, even to a project that names no build type.
  add_compile_options(-O2 -DNDEBUG)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${OTH_WARNINGS_AS_ERRORS})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
  # An installed program finds libraries from modules or conda without their environment.
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-sign-compare;-Wno-missing-field-initializers>")

include(cmake/Cuda.cmake)
include(cmake/Sources.cmake)

add_library(oth STATIC)
add_library(oth::oth ALIAS oth)
target_include_directories(oth PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(oth INTERFACE cxx_std_20)
target_compile_definitions(oth PUBLIC OTH_WITH_CUDA=$<BOOL:${OTH_WITH_CUDA}>)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(spdlog REQUIRED)
target_link_libraries(oth PUBLIC OpenMP::OpenMP_CXX spdlog::spdlog)

# A folder may use those before it, and finds the packages that it alone needs.
set(OTH_FOLDERS blas operators solver text materials deck mesh raster physics results session io oth app)
foreach(folder ${OTH_FOLDERS})
  include(${folder}/sources.cmake)
endforeach()

# MPI libraries keep memory until the process ends, in plug-ins that a suppression cannot name once unloaded.
foreach(mpi MPI::MPI_C MPI::MPI_CXX)
  if(TARGET ${mpi} AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
    target_sources(${mpi} INTERFACE ${PROJECT_SOURCE_DIR}/cmake/no_leak_check.cpp)
  endif()
endforeach()

if(OTH_INSTALL)
  include(cmake/Install.cmake)
  include(cmake/Package.cmake)
endif()
if(OTH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(OTH_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
