oth_test(solver_tests field_solver_test.cpp local_rows_test.cpp memory_need_test.cpp recovery_test.cpp reduced_test.cpp
  slabs_test.cpp)
target_link_libraries(solver_tests PRIVATE oth_reference)
set_target_properties(solver_tests PROPERTIES UNITY_BUILD ON)
