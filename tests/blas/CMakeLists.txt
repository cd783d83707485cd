oth_test(blas_tests dense_test.cpp host_limits_test.cpp level1_test.cpp openblas_threads_test.cpp)
target_link_libraries(blas_tests PRIVATE oth_reference)
set_target_properties(blas_tests PROPERTIES UNITY_BUILD ON)
