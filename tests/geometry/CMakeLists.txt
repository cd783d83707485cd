oth_test(geometry_tests drawings_test.cpp flaws_test.cpp solids_test.cpp ../physics/physics_test.cpp)
set_target_properties(geometry_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
