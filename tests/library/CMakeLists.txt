oth_test(library_tests accuracy_test.cpp library_test.cpp)

# Never built here: the target gives lint their compile commands.
add_library(examples OBJECT EXCLUDE_FROM_ALL ../../examples/own_operator.cpp ../../examples/solve_deck.cpp)
target_link_libraries(examples PRIVATE oth)

if(OTH_INSTALL)
  add_test(NAME Installed.TheProgramRunsAndTheExamplesMeetTheory
    COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/installed
      -P ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.cmake)
endif()
