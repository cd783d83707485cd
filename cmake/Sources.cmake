# oth_sources(FILE... [KERNELS FILE...] [CUDA FILE...]) adds files of the calling folder to the library.
# KERNELS launch kernels, so their CPU loops are vectorised. CUDA files are left out of a CPU build.
function(oth_sources)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "KERNELS;CUDA")
  foreach(group UNPARSED_ARGUMENTS KERNELS CUDA)
    list(TRANSFORM arg_${group} PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
  endforeach()
  target_sources(oth PRIVATE ${arg_UNPARSED_ARGUMENTS} ${arg_KERNELS})
  if(arg_KERNELS)
    set_source_files_properties(${arg_KERNELS} PROPERTIES
      COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O3>;-ffp-contract=fast;-fno-math-errno;-fno-trapping-math")
  endif()
  if(OTH_WITH_CUDA)
    target_sources(oth PRIVATE ${arg_CUDA})
  endif()
endfunction()

# oth_joined_sources(UNIT FILE...) adds files that compile as one unit, which parses their library headers once.
function(oth_joined_sources unit)
  oth_sources(${ARGN})
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
  set_target_properties(oth PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${unit})
endfunction()
