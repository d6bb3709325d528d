cmake_minimum_required(VERSION 3.25)
project(thetahat VERSION 0.2.0 LANGUAGES C CXX)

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
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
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
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
# Eigen 5 would refuse a request for 3.4, so the version is checked afterwards.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Eigen 3.4 or later is needed, and ${Eigen3_DIR} has ${Eigen3_VERSION}")
endif()
find_package(EXPAT REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(pegtl REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
# Older versions of CMake have only the name that newer ones warn of.
if(NOT TARGET SQLite3::SQLite3)
  add_library(SQLite3::SQLite3 ALIAS SQLite::SQLite3)
endif()
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# For a library that has no CMake or pkg-config file on some systems. Without a third argument it is
# only headers.
function(import_library name header)
  add_library(${name} INTERFACE)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  target_include_directories(${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
  if(ARGN)
    find_library(${name}_LIBRARY ${ARGN} REQUIRED)
    target_link_libraries(${name} INTERFACE ${${name}_LIBRARY})
  endif()
endfunction()

import_library(libcsv csv.h csv)
import_library(libreadstat readstat.h readstat)
import_library(mustache kainjow/mustache.hpp)
import_library(nanoflann nanoflann.hpp)
# Machine code is made only for x86-64.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  import_library(xbyak xbyak/xbyak.h)
else()
  add_library(xbyak INTERFACE)
endif()

# minizip rather than libzip, which loads OpenSSL and so adds a millisecond to every start.
add_library(data_file_libraries INTERFACE)
target_link_libraries(data_file_libraries INTERFACE
  libcsv libreadstat EXPAT::EXPAT PkgConfig::minizip ZLIB::ZLIB)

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

# For files with plain loops over long columns. No bits change.
function(vectorise_loops_of)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3;-fno-trapping-math>")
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
