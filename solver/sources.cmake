oth_sources(KERNELS dense_block.cpp krylov.cpp local_term.cpp reduced.cpp reduced_system.cpp residual_norm.cpp
  resonance.cpp slab_elements.cpp slab_term.cpp structure.cpp whole_system.cpp
  CUDA kernels.cu)
oth_joined_sources(solver costs.cpp current_history.cpp field_solver.cpp iteration_forecast.cpp memory_need.cpp
  padding.cpp padding_fit.cpp planner.cpp reduced_plan.cpp rounding.cpp selector.cpp smoothing.cpp term_plans.cpp)
