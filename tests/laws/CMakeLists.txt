oth_test(laws_tests frame.cpp laws_test.cpp readings.cpp sketch.cpp ../physics/physics_test.cpp)
set_target_properties(laws_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
