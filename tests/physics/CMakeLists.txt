oth_test(physics_tests antenna_test.cpp board_test.cpp circuit_test.cpp element_test.cpp meshing_test.cpp periodic_test.cpp physics_test.cpp
  layered_far_field_test.cpp reference_test.cpp scattering_test.cpp slab_test.cpp theory.cpp wave_port_test.cpp)
target_sources(physics_tests PRIVATE metal_test.cpp plating_test.cpp port_checks_test.cpp port_mode_test.cpp tensor_test.cpp wire_test.cpp)
set_target_properties(physics_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
