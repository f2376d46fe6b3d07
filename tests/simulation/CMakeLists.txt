# Unlike the tests it is optimised, since it runs seeds by the thousand.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "(/main|_test)\\.cc$")
add_library(terse_simulation STATIC ${sources})
target_include_directories(terse_simulation PUBLIC .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(terse_simulation PUBLIC terse_clicks)
target_compile_options(terse_simulation PRIVATE $<$<CONFIG:Release>:-O2>)
target_precompile_headers(terse_simulation REUSE_FROM terse_base)

add_library(terse_simulation_main OBJECT main.cc)
target_link_libraries(terse_simulation_main PUBLIC terse_simulation)
if(NOT TERSE_SANITIZE)
  target_link_libraries(terse_simulation_main
                        INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${LIB_jemalloc}>")
endif()

add_executable(terse-simulate)
target_link_libraries(terse-simulate PRIVATE terse_simulation_main)

# Each planted bug patches one source file. The linker takes the patched copy, and so has no need
# of the one in the library.
add_custom_target(planted-bugs)
file(GLOB patches CONFIGURE_DEPENDS bugs/*.patch)
foreach(patch IN LISTS patches)
  cmake_path(GET patch STEM bug)
  file(STRINGS ${patch} header REGEX "^--- a/")
  string(REPLACE "--- a" ${PROJECT_SOURCE_DIR} source ${header})
  add_custom_command(OUTPUT ${bug}.cc DEPENDS ${source} ${patch}
                     COMMAND patch --silent --output=${bug}.cc ${source} ${patch})
  add_executable(bug-${bug} ${bug}.cc)
  target_link_libraries(bug-${bug} PRIVATE terse_simulation_main)
  target_precompile_headers(bug-${bug} REUSE_FROM terse_base)
  add_dependencies(planted-bugs bug-${bug})
endforeach()
