oth_sources(KERNELS dense_block.cpp krylov.cpp reduced.cpp residual_norm.cpp structure.cpp whole_system.cpp
  CUDA kernels.cu)
oth_joined_sources(solver costs.cpp field_solver.cpp memory_need.cpp options.cpp planner.cpp
  reduced_plan.cpp rounding.cpp selector.cpp)
