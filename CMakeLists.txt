# Builds the library, the unit tests and compile_commands.json. Installing is the Makefile's job.
cmake_minimum_required(VERSION 3.20)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_BINARY_DIR)
  message(FATAL_ERROR "Building here would overwrite the Makefile. "
                      "Remove CMakeCache.txt and CMakeFiles, and run: cmake -B build/cmake")
endif()

project(senzing_tune LANGUAGES C CXX)

option(BUILD_LIBRARY "Build the library, which needs PostgreSQL's server headers" ON)
option(BUILD_CLIENT "Build the command, which needs libpq, CLI11 and nlohmann-json" OFF)
option(BUILD_TESTING "Build the unit tests, which need GoogleTest" ON)
option(WERROR "Treat warnings as errors" OFF)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
file(STRINGS mk/flags.mk flag_lines REGEX " := -")
foreach(line ${flag_lines})
  string(REGEX MATCH "^(.*) := (.*)$" line "${line}")
  set(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
endforeach()
string(APPEND CMAKE_C_FLAGS " ${c_flags}")
string(APPEND CMAKE_CXX_FLAGS " ${cxx_flags} ${silenced_warnings}")
set(CMAKE_CXX_FLAGS_RELEASE "${release_flags}")
add_compile_options($<$<BOOL:${WERROR}>:-Werror>)
include_directories(src)

# Configure again when a file comes or goes, or the version changes.
file(GLOB_RECURSE watched CONFIGURE_DEPENDS src/*.c src/*.cpp test/unit/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS senzing_tune.control mk/flags.mk)

function(output_lines variable)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "${ARGV1}: ${output}")
  endif()
  string(REPLACE "\n" ";" output "${output}")
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

foreach(group shim core db server client unit)
  output_lines(${group}_sources tools/sources ${group})
endforeach()

set(standard_library $<$<COMPILE_LANGUAGE:CXX>:${PROJECT_SOURCE_DIR}/mk/standard_library.h>)

add_library(core OBJECT ${core_sources})
target_precompile_headers(core PRIVATE ${standard_library})

file(STRINGS senzing_tune.control version REGEX "^default_version")
string(REGEX REPLACE ".*'(.*)'.*" "\\1" version "${version}")

if(BUILD_CLIENT)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
  add_executable(senzing-tune ${client_sources} ${db_sources})
  target_compile_definitions(senzing-tune PRIVATE SENZING_TUNE_VERSION="${version}")
  target_link_libraries(senzing-tune PRIVATE core PkgConfig::libpq -pthread)
  target_precompile_headers(senzing-tune PRIVATE ${standard_library})
endif()

if(BUILD_LIBRARY)
  set(PG_CONFIG pg_config CACHE STRING "pg_config of the server to build for")
  output_lines(no_problem tools/check-pg-config ${PG_CONFIG})
  output_lines(server_headers ${PG_CONFIG} --includedir-server)
  output_lines(other_headers ${PG_CONFIG} --includedir)

  # What PGXS gives C code.
  add_library(postgres INTERFACE)
  target_include_directories(postgres SYSTEM INTERFACE ${server_headers} ${other_headers})
  target_compile_definitions(postgres INTERFACE _GNU_SOURCE SENZING_TUNE_VERSION="${version}")
  target_compile_options(postgres INTERFACE -fno-strict-aliasing -fwrapv
                                            -idirafter${PROJECT_SOURCE_DIR}/mk/include)

  add_library(shim OBJECT ${shim_sources})
  target_link_libraries(shim PRIVATE postgres)

  add_library(senzing_tune MODULE ${db_sources} ${server_sources} $<TARGET_OBJECTS:core> $<TARGET_OBJECTS:shim>)
  set_target_properties(senzing_tune PROPERTIES PREFIX "")
  target_precompile_headers(senzing_tune PRIVATE ${standard_library})
  target_link_options(senzing_tune PRIVATE
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/mk/exports.map)

  # The Makefile builds the test libraries. These targets put them in compile_commands.json.
  file(GLOB_RECURSE test_module_c CONFIGURE_DEPENDS test/module/*.c)
  file(GLOB_RECURSE test_module_cxx CONFIGURE_DEPENDS test/module/*.cpp)
  add_library(test_module_c OBJECT EXCLUDE_FROM_ALL ${test_module_c})
  target_link_libraries(test_module_c PRIVATE postgres)
  add_library(test_module_cxx OBJECT EXCLUDE_FROM_ALL ${test_module_cxx})
endif()

if(BUILD_TESTING AND unit_sources)
  find_package(GTest CONFIG REQUIRED)
  add_executable(unit_tests ${unit_sources})
  target_include_directories(unit_tests PRIVATE test/unit)
  target_link_libraries(unit_tests PRIVATE core GTest::gmock_main)
  target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h> ${standard_library})

  enable_testing()
  add_test(NAME unit COMMAND unit_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()

option(SANITIZE "Build with ASan and UBSan, for make sanitize" OFF)
option(FUZZ "Build for libFuzzer, which needs clang, for make fuzz" OFF)

set(checks "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all")
string(APPEND checks " -D_GLIBCXX_ASSERTIONS -fno-omit-frame-pointer -g1")

if(SANITIZE)
  # Only an optimizer turns a missing volatile around PG_TRY into a bug. C++ builds faster without.
  string(APPEND CMAKE_C_FLAGS " ${checks} -O2")
  string(APPEND CMAKE_CXX_FLAGS " ${checks}")
endif()

# Without FUZZ these targets only put the fuzzers in compile_commands.json.
file(GLOB fuzz_sources CONFIGURE_DEPENDS test/fuzz/*.cpp)
foreach(source ${fuzz_sources})
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(fuzz_${name} PRIVATE test/unit)
  if(FUZZ)
    target_link_libraries(fuzz_${name} PRIVATE parsers -fsanitize=fuzzer)
  endif()
endforeach()

if(FUZZ)
  string(APPEND CMAKE_CXX_FLAGS " ${checks} -fsanitize=fuzzer-no-link -O1")
  set(parser_sources ${core_sources})
  list(FILTER parser_sources INCLUDE REGEX
       "core/([^/]*$|host/|settings/|monitor/|preflight/[^f]|schema/(saved|option_value)|report/html)")
  add_library(parsers STATIC ${parser_sources} src/client/url.cpp src/client/engine_config.cpp)
endif()
