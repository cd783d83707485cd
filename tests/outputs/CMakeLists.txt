oth_test(outputs_tests antenna_figures_test.cpp circuit_values_test.cpp currents_test.cpp drives_test.cpp sar_test.cpp
  ../physics/physics_test.cpp ../physics/theory.cpp)
set_target_properties(outputs_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
