# These run the program, so they join its tests and share their start-up.
target_sources(app_test PRIVATE ${CMAKE_CURRENT_LIST_DIR}/pitfalls_test.cpp)
