cmake_minimum_required(VERSION 3.25)
project(thetahat VERSION 0.1.0 LANGUAGES C CXX)

option(THETAHAT_TESTS "Build the test suite" ON)
option(THETAHAT_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(THETAHAT_FUZZ "Build for libFuzzer, with clang, in place of the test suite" OFF)
option(THETAHAT_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Compiling a target's files in batches parses each header, and builds each template, once a batch.
# Two files of one target must therefore not define the same private name.
option(CMAKE_UNITY_BUILD "Compile several files as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 8 CACHE STRING "How many files to compile as one; 0 for all")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_C_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

# Without contraction, a result's bits do not depend on where the compiler finds a multiply-add.
add_compile_options(-ffp-contract=off -fno-math-errno
                    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(THETAHAT_WERROR)
  add_compile_options(-Werror)
endif()
if(THETAHAT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(THETAHAT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(EXPAT REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(pegtl REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_library(LIBCSV csv REQUIRED)
find_library(READSTAT readstat REQUIRED)
find_path(MUSTACHE kainjow/mustache.hpp REQUIRED)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# minizip rather than libzip, which loads OpenSSL and so adds a millisecond to every start.
add_library(data_file_libraries INTERFACE)
target_link_libraries(data_file_libraries INTERFACE
  ${LIBCSV} ${READSTAT} EXPAT::EXPAT PkgConfig::minizip ZLIB::ZLIB)

add_library(boost_math INTERFACE)
target_link_libraries(boost_math INTERFACE Boost::headers)
target_compile_definitions(boost_math INTERFACE BOOST_MATH_PROMOTE_DOUBLE_POLICY=false)

# Parsing the standard headers takes half of a typical file's time, so they are precompiled: once
# each for the host, the plugins and the tests, whose options differ.
function(add_precompiled_headers name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE <algorithm> <array> <cmath> <deque> <filesystem>
    <functional> <map> <memory> <numeric> <optional> <set> <span> <stdexcept> <string>
    <unordered_map> <vector> ${ARGN})
endfunction()

# For files that use `with_size`. Vectors would stall there, on numbers just written one by one.
function(unroll_loops_of)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3;-fno-tree-vectorize>")
endfunction()

add_subdirectory(framework)
add_subdirectory(plugins)
add_subdirectory(packaging)
if(THETAHAT_FUZZ)
  add_subdirectory(tests/fuzz)
elseif(THETAHAT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
