oth_joined_sources(report assets.cpp key_figures.cpp page.cpp plot_data.cpp quantities.cpp report.cpp result_tables.cpp
  port_modes.cpp study_report.cpp thinning.cpp)

# Plotly.js comes from an installed package: the active Python's (PyPI or conda-forge), or else Debian's.
if(NOT OTH_PLOTLY_JS AND NOT OTH_PLOTLY_JS STREQUAL "OFF")
  execute_process(
    COMMAND python3 -c "import importlib.util as u; print(u.find_spec('plotly').submodule_search_locations[0])"
    OUTPUT_VARIABLE plotly_package OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_file(OTH_PLOTLY_JS NAMES plotly.min.js plotly.js HINTS ${plotly_package}/package_data
    PATHS /usr/share/python3-plotly NO_DEFAULT_PATH DOC "Plotly.js for the report's plots, or OFF")
endif()

file(GLOB report_assets CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/web/*)
set(report_definitions OTH_WEB_DIR="${CMAKE_CURRENT_LIST_DIR}/web")
if(OTH_PLOTLY_JS)
  message(STATUS "Reports draw with ${OTH_PLOTLY_JS}")
  list(APPEND report_assets ${OTH_PLOTLY_JS})
  list(APPEND report_definitions OTH_PLOTLY_JS="${OTH_PLOTLY_JS}")
else()
  message(STATUS "Without Plotly.js, reports will hold tables only")
endif()
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/assets.cpp PROPERTIES
  COMPILE_DEFINITIONS "${report_definitions}" OBJECT_DEPENDS "${report_assets}")
