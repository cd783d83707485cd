# Components: program, mpi, library, and for the tarball alone, bundled.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(data_dir ${CMAKE_INSTALL_DATADIR}/oth_cuda)
install(TARGETS oth_cuda COMPONENT program)
install(DIRECTORY inputs DESTINATION ${data_dir} COMPONENT program PATTERN *.results EXCLUDE)
install(FILES deck/deck.schema.json DESTINATION ${data_dir} COMPONENT program)
install(DIRECTORY scripts/slurm DESTINATION ${data_dir} USE_SOURCE_PERMISSIONS COMPONENT program)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)

if(TARGET oth_cuda_mpi)
  install(TARGETS oth_cuda_mpi COMPONENT mpi)
endif()

# All headers lie under include/oth/, and include each other by their paths from there.
set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/oth)
set(inner_folders ${OTH_FOLDERS})
list(REMOVE_ITEM inner_folders oth)
install(TARGETS oth EXPORT oth COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${header_dir})
install(DIRECTORY oth/ ${inner_folders} DESTINATION ${header_dir} COMPONENT library
  FILES_MATCHING PATTERN *.hpp PATTERN *.cuh PATTERN web EXCLUDE)
install(DIRECTORY examples DESTINATION ${data_dir} COMPONENT library PATTERN build EXCLUDE)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/oth)
configure_file(cmake/othConfig.cmake.in othConfig.cmake @ONLY)
write_basic_package_version_file(othConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT oth NAMESPACE oth:: FILE othTargets.cmake DESTINATION ${config_dir} COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/othConfig.cmake ${PROJECT_BINARY_DIR}/othConfigVersion.cmake
  DESTINATION ${config_dir} COMPONENT library)

install(CODE "set(program \"$<TARGET_FILE:oth_cuda>\")" SCRIPT cmake/BundleLibraries.cmake
  COMPONENT bundled EXCLUDE_FROM_ALL)
