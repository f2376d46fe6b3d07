# terse-bench: starts Terse and its peers, loads them, and prints a table of ratios.
# docs/performance.md gives the method. Each folder uses only those above it:
#   host/     processes, files and clocks of this machine
#   load/     made-up links and visitors, and the HTTP load generator
#   servers/  Terse and each peer, configured and filled
#   rows/     the measurements and their table

find_package(absl REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(PkgConfig REQUIRED)
pkg_check_modules(bench_libraries REQUIRED IMPORTED_TARGET libpq liburing)

add_executable(terse-bench
  host/files.cc
  host/machine.cc
  host/process.cc
  host/sockets.cc
  host/usage.cc
  host/waiting.cc
  load/connection.cc
  load/http_load.cc
  load/links.cc
  load/reply.cc
  load/urls.cc
  load/visitors.cc
  load/visits.cc
  main.cc
  rows/lab.cc
  rows/redirect_rows.cc
  rows/rounds.cc
  rows/rows.cc
  rows/size_rows.cc
  rows/table.cc
  rows/write_rows.cc
  servers/floor.cc
  servers/floor_loops.cc
  servers/nginx.cc
  servers/postgres.cc
  servers/postgres_inserts.cc
  servers/server.cc
  servers/terse_api.cc
  servers/terse_server.cc)
target_compile_features(terse-bench PRIVATE cxx_std_20)
target_include_directories(terse-bench PRIVATE .)
target_link_libraries(terse-bench PRIVATE
  terse_base absl::flat_hash_set absl::statusor absl::str_format Boost::json
  PkgConfig::bench_libraries)
