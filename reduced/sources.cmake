oth_sources(KERNELS block_rows.cpp dense_block.cpp local_term.cpp reduced_system.cpp resonance.cpp rows.cpp
  slab_circuits.cpp slab_term.cpp structure.cpp
  CUDA kernels.cu)
oth_joined_sources(padding padding.cpp padding_fit.cpp)
