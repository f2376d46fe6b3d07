# Tests may use a module's private headers.
add_library(terse_testing INTERFACE)
target_include_directories(terse_testing INTERFACE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(terse_testing INTERFACE terse_node)

add_subdirectory(simulation)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cc support/*.cc)
add_executable(terse-tests ${sources})
add_dependencies(terse-tests terse terse-simulate)
target_link_libraries(terse-tests PRIVATE terse_testing terse_simulation)
target_compile_definitions(terse-tests PRIVATE TERSE_BINARY="$<TARGET_FILE:terse>"
                                               TERSE_SIMULATE="$<TARGET_FILE:terse-simulate>"
                                               TERSE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Test code spends far longer in the optimiser than it does running.
target_compile_options(terse-tests PRIVATE -O0)
target_precompile_headers(terse-tests PRIVATE ${PROJECT_SOURCE_DIR}/src/common_headers.h
                                              <catch2/catch.hpp> <boost/json.hpp>)
set_source_files_properties(support/main.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

if(TERSE_SANITIZE MATCHES thread)
  set(unref _ZN4absl7debian36Status15UnrefNonInlinedEm)
  set_source_files_properties(support/tsan_status.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                              COMPILE_DEFINITIONS TERSE_STATUS_UNREF="${unref}")
  target_link_options(terse-tests PRIVATE -Wl,--wrap=${unref})
endif()

if(TERSE_SANITIZE MATCHES address)
  add_custom_target(fuzzers)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*_fuzz.cc)
  foreach(source IN LISTS fuzz_sources)
    cmake_path(GET source STEM fuzzer)
    add_executable(${fuzzer} ${source})
    target_link_libraries(${fuzzer} PRIVATE terse_testing)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${fuzzer})
  endforeach()
endif()
