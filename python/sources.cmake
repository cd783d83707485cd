find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

if(NOT CMAKE_POSITION_INDEPENDENT_CODE)
  set_target_properties(oth PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # So that the program is inlined as it is without the module.
  target_compile_options(oth PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
endif()

nanobind_add_module(oth_python NB_SUPPRESS_WARNINGS ${CMAKE_CURRENT_LIST_DIR}/module.cpp)
set(package_dir ${PROJECT_BINARY_DIR}/python/oth)
set_target_properties(oth_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package_dir})
target_link_libraries(oth_python PRIVATE oth)
# Python's other modules bring their own CUDA runtime and fmt.
target_link_options(oth_python PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS oth_python DESTINATION oth)
  install(TARGETS oth_cuda DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # With these links, PYTHONPATH=build/python gives the whole package.
  file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR}/oth ${CMAKE_CURRENT_LIST_DIR}/oth/*)
  list(REMOVE_ITEM package_files __pycache__)
  file(MAKE_DIRECTORY ${package_dir})
  foreach(name ${package_files})
    file(CREATE_LINK ${CMAKE_CURRENT_LIST_DIR}/oth/${name} ${package_dir}/${name} SYMBOLIC)
  endforeach()
endif()
