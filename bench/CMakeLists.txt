# terse-bench: starts Terse and its peers, loads them, and prints a table of ratios.
# docs/performance.md gives the method. Each folder uses only those above it:
#   host/     processes, files, sockets and clocks of this machine
#   load/     made-up links and visitors, and the HTTP load generator
#   servers/  Terse and each peer, configured and filled
#   rows/     the measurements and their table

find_package(PkgConfig REQUIRED)
pkg_check_modules(bench_libraries REQUIRED IMPORTED_TARGET libpq liburing)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(terse-bench ${sources})
target_include_directories(terse-bench PRIVATE .)
target_link_libraries(terse-bench PRIVATE terse_clicks lib::json PkgConfig::bench_libraries)
# The server's allocator, since some rows run its code in this process.
if(NOT TERSE_SANITIZE)
  target_link_libraries(terse-bench PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${LIB_jemalloc}>")
endif()
