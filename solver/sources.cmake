oth_sources(KERNELS krylov.cpp reduced.cpp residual_norm.cpp whole_system.cpp
  CUDA kernels.cu)
oth_joined_sources(solver costs.cpp current_history.cpp field_solver.cpp iteration_forecast.cpp memory_need.cpp
  planner.cpp reduced_plan.cpp rounding.cpp selector.cpp smoothing.cpp term_plans.cpp)
