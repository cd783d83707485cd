# Run while installing. Copies the shared libraries of `program` to lib/oth_cuda/, each with its Debian copyright
# file. The C and C++ run-time libraries stay the machine's own, which the GPU's driver needs too.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so" "^libcu(blas|solver)")

foreach(library ${libraries})
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} real)
  file(INSTALL ${real} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/oth_cuda RENAME ${name})

  # dpkg may know a file under /usr/lib by its path under /lib.
  string(REGEX REPLACE "^/usr" "*" pattern ${real})
  execute_process(COMMAND dpkg-query --search ${pattern} OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[^:]+" package ${owner})
  file(REAL_PATH /usr/share/doc/${package}/copyright copyright)
  file(INSTALL ${copyright} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/oth_cuda/licences RENAME ${package})
endforeach()
