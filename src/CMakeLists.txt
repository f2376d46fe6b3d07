# A module is a folder of src/, with its public headers in include/terse/. It links only to the
# modules before it in this file.
function(terse_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  add_library(terse_${name} STATIC ${sources})
  target_include_directories(terse_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                             PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(terse_${name} PUBLIC ${ARGN})
  if(name STREQUAL base)
    target_precompile_headers(terse_base PRIVATE common_headers.h)
  else()
    target_precompile_headers(terse_${name} REUSE_FROM terse_base)
  endif()
endfunction()

terse_module(base lib::absl lib::json lib::sodium lib::utf8proc)
terse_module(http terse_base lib::openssl)
terse_module(store terse_base lib::rocksdb)
terse_module(visitors terse_base lib::maxminddb lib::re2)
terse_module(cluster terse_store lib::openssl lib::zstd)
terse_module(accounts terse_store)
terse_module(links terse_accounts terse_cluster lib::idn2)
terse_module(clicks terse_links terse_visitors lib::zlib)
terse_module(redirect terse_http terse_clicks)
terse_module(api terse_http terse_clicks)
terse_module(node terse_api terse_redirect)
terse_module(cli terse_node)

include(embedded.cmake)

# spdlog and fmt have no static libraries in Debian.
set_source_files_properties(base/log.cc PROPERTIES COMPILE_DEFINITIONS FMT_HEADER_ONLY
                            SKIP_PRECOMPILE_HEADERS ON)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS api/openapi.json)
file(READ api/openapi.json openapi_json)
file(CONFIGURE OUTPUT generated/openapi_json.h @ONLY CONTENT [[
#pragma once
#include <string_view>
inline constexpr std::string_view kOpenApiJson = R"json(@openapi_json@)json";
]])
target_include_directories(terse_api SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(terse main.cc)
target_include_directories(terse PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(terse PRIVATE terse_cli)
if(NOT TERSE_SANITIZE)
  target_link_libraries(terse PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${LIB_jemalloc}>")
  target_link_options(terse PRIVATE -static-pie)
endif()
