oth_test(modes_tests beam_test.cpp eigenmodes_test.cpp guide_test.cpp ../physics/physics_test.cpp)
set_target_properties(modes_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
