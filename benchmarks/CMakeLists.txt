find_package(benchmark REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(scene_benchmark scene_benchmark.cpp slab_rates.cpp textbook.cpp)
target_link_libraries(scene_benchmark PRIVATE oth nlohmann_json::nlohmann_json)

add_executable(kernel_benchmark kernel_benchmark.cpp compressed_rows.cpp eigen_cocg.cpp)
target_link_libraries(kernel_benchmark PRIVATE oth benchmark::benchmark Eigen3::Eigen)
# The rival gets every instruction that this processor has.
set_source_files_properties(eigen_cocg.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-Wno-maybe-uninitialized;-Wno-unknown-warning-option")
if(OTH_WITH_CUDA)
  target_sources(kernel_benchmark PRIVATE vendor.cu)
  target_link_libraries(kernel_benchmark PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cusparse)
endif()
