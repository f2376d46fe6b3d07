# The system's libraries, as targets named lib::NAME. A release build takes the static archives.

find_package(Threads REQUIRED)

# terse_library(NAME FILE...) links the files in the order given.
function(terse_library name)
  add_library(lib::${name} INTERFACE IMPORTED)
  foreach(file IN LISTS ARGN)
    if(TERSE_SANITIZE)
      find_library(LIB_${file} NAMES ${file} REQUIRED)
    else()
      find_library(LIB_${file} NAMES lib${file}.a REQUIRED)
    endif()
    target_link_libraries(lib::${name} INTERFACE ${LIB_${file}})
  endforeach()
endfunction()

# Abseil's CMake package names only its shared libraries. The linker takes from these archives
# just what is used, in any order.
find_library(LIB_absl_base NAMES libabsl_base.a REQUIRED)
cmake_path(GET LIB_absl_base PARENT_PATH absl_directory)
file(GLOB absl_archives ${absl_directory}/libabsl_*.a)
list(FILTER absl_archives EXCLUDE REGEX "test|mock|matchers|flags")
add_library(lib::absl INTERFACE IMPORTED)
target_link_libraries(lib::absl INTERFACE ${absl_archives} Threads::Threads)

terse_library(idn2 idn2 unistring)
terse_library(jemalloc jemalloc)
terse_library(json boost_json boost_container)
terse_library(maxminddb maxminddb)
terse_library(openssl ssl crypto)
terse_library(re2 re2)
terse_library(rocksdb rocksdb snappy lz4 zstd bz2 z gflags)
terse_library(sodium sodium)
terse_library(utf8proc utf8proc)
terse_library(zlib z)
terse_library(zstd zstd)
