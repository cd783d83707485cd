oth_sources(differences.cpp dissection.cpp grid.cpp layers.cpp materials.cpp modes.cpp slabs.cpp
  KERNELS curl_curl.cpp direct_inverse.cpp layered_inverse.cpp rank_one.cpp slab_joins.cpp
  CUDA kernels.cu)
