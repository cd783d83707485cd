oth_sources(circuits.cpp differences.cpp dissection.cpp grid.cpp layers.cpp materials.cpp modes.cpp slabs.cpp
  KERNELS curl_curl.cpp direct_inverse.cpp layered_inverse.cpp slab_joins.cpp sparse_matrix.cpp stencil_rows.cpp
  CUDA kernels.cu)
