oth_sources(dense_solver.cpp KERNELS fronts.cpp multifrontal.cpp CUDA dense_solver.cu kernels.cu)
