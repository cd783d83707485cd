oth_sources(differences.cpp grid.cpp layers.cpp materials.cpp modes.cpp slabs.cpp
  KERNELS curl_curl.cpp layered_inverse.cpp slab_joins.cpp
  CUDA kernels.cu)
