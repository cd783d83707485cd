cmake_minimum_required(VERSION 3.24)
project(oth_examples LANGUAGES CXX)

set(OTH_GIT_URL "" CACHE STRING "Fetch and build the library from here, in place of an installed one")
set(OTH_GIT_TAG main CACHE STRING "The commit to fetch")
if(OTH_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(oth GIT_REPOSITORY ${OTH_GIT_URL} GIT_TAG ${OTH_GIT_TAG})
  FetchContent_MakeAvailable(oth)
else()
  find_package(oth 0.1 REQUIRED)
endif()

add_executable(solve_deck solve_deck.cpp)
target_link_libraries(solve_deck PRIVATE oth::oth)

add_executable(own_operator own_operator.cpp)
target_link_libraries(own_operator PRIVATE oth::oth)
