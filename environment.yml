# Everything that the build and the tests need, for users without root. docs/install.md has the commands.
name: oth_cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64=13
  - gxx_linux-64=13
  - cmake>=3.24
  - ninja
  - eigen=3.4
  - hdf5=*=nompi*
  - libboost-headers
  - liblapacke
  - nlohmann_json
  - openblas
  - plotly
  - spdlog
  - yaml-cpp
  # For the tests and the benchmarks.
  - benchmark
  - gtest
  # For the GPU. CUDA 12.9 covers Volta to Blackwell. Delete these lines to build for the CPU alone, or with the
  # machine's own toolkit.
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - libcusolver-dev
  - libcusparse-dev
