oth_sources(differences.cpp grid.cpp slabs.cpp layers.cpp materials.cpp modes.cpp
  KERNELS curl_curl.cpp layered_inverse.cpp
  CUDA kernels.cu)
