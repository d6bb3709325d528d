# What a plugin sees.
add_library(thetahat_abi INTERFACE)
target_include_directories(thetahat_abi INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/abi>)
add_library(thetahat_sdk INTERFACE)
target_include_directories(thetahat_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/sdk>)
target_link_libraries(thetahat_sdk INTERFACE thetahat_abi)
set_target_properties(thetahat_abi PROPERTIES EXPORT_NAME abi)
set_target_properties(thetahat_sdk PROPERTIES EXPORT_NAME sdk)
add_library(thetahat::sdk ALIAS thetahat_sdk)
include(sdk/thetahat_add_plugin.cmake)

add_precompiled_headers(host_headers <fmt/core.h>)
target_link_libraries(host_headers PRIVATE fmt::fmt)

# A layer may use only those added before it, and include only what it uses, directly or not. So
# there can be no cycle.
function(check_includes folder uses)
  set(allowed ${folder})
  foreach(used IN LISTS uses)
    if(NOT TARGET ${used})
      message(FATAL_ERROR "${folder} cannot use ${used}, which is not above it")
    endif()
    list(APPEND allowed ${folders_within_${used}})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  list(JOIN allowed "|" pattern)
  foreach(file IN LISTS ARGN)
    file(STRINGS ${file} includes REGEX "^#include \"[a-z_]+/")
    list(FILTER includes EXCLUDE REGEX "\"(${pattern})/")
    if(includes)
      message(FATAL_ERROR "${file} reaches beyond the layers that it uses: ${includes}")
    endif()
  endforeach()
  set(folders_within ${allowed} PARENT_SCOPE)
endfunction()

# The host: one library and one namespace a folder, with its subfolders. Each keeps its own
# libraries private.
function(add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "EXCEPT" "USES;LIBRARIES")
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
  if(layer_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/${folder}/${layer_EXCEPT}/")
  endif()
  list(TRANSFORM layer_USES PREPEND thetahat_)
  check_includes(${folder} "${layer_USES}" ${sources})
  set(folders_within_thetahat_${name} ${folders_within} PARENT_SCOPE)
  list(FILTER sources EXCLUDE REGEX "(/main\\.cpp|\\.hpp)$")
  add_library(thetahat_${name} STATIC ${sources})
  target_include_directories(thetahat_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(thetahat_${name} PUBLIC ${layer_USES} PRIVATE fmt::fmt ${layer_LIBRARIES})
  target_precompile_headers(thetahat_${name} REUSE_FROM host_headers)
endfunction()

add_layer(base/text LIBRARIES ICU::uc)
add_layer(base/errors USES text LIBRARIES spdlog::spdlog)
add_layer(base/os USES errors)
add_layer(base/numerics USES os LIBRARIES thetahat_sdk hwy::hwy boost_math Eigen3::Eigen PkgConfig::xxhash)
add_layer(base/loader USES abi os numerics LIBRARIES Boost::headers ${CMAKE_DL_LIBS})

add_layer(input/data USES os numerics LIBRARIES data_file_libraries)
add_layer(input/language USES errors LIBRARIES taocpp::pegtl)
add_layer(input/experiment USES data language LIBRARIES tomlplusplus::tomlplusplus)

add_layer(modelling/graph USES sdk errors numerics LIBRARIES xbyak Boost::headers)
add_layer(modelling/distributions USES graph loader LIBRARIES boost_math)
add_layer(modelling/compiler USES distributions language data)
add_layer(modelling/model USES compiler experiment)

add_layer(inference/solve USES model)
add_layer(inference/marginal USES solve LIBRARIES Boost::headers)
add_layer(inference/intervals USES solve)
add_layer(inference/posterior USES intervals LIBRARIES boost_math)
add_layer(inference/predict USES posterior marginal)
add_layer(inference/fit USES predict)
add_layer(inference/procedures USES fit)

add_layer(study/store USES os numerics LIBRARIES SQLite3::SQLite3 nlohmann_json::nlohmann_json PkgConfig::xxhash)
add_layer(study/measures USES store)
vectorise_loops_of(base/numerics/dense.cpp inference/marginal/effect_system.cpp
                   study/store/block.cpp study/store/packed_block.cpp study/measures/columns.cpp
                   study/measures/moments.cpp study/measures/window.cpp)
add_layer(study/scenario USES model)
add_layer(study/truth USES scenario)
add_layer(study/plan USES truth procedures store)
add_layer(study/plot_data USES plan)
add_layer(study/runner USES plot_data)

add_layer(report/plots USES errors)
add_layer(report EXCEPT plots USES measures plots intervals LIBRARIES nlohmann_json::nlohmann_json mustache)

add_layer(app/services USES runner report LIBRARIES nlohmann_json::nlohmann_json)
add_layer(app/plugin_check USES runner LIBRARIES boost_math)
add_layer(app/cli USES services plugin_check LIBRARIES Boost::program_options)

unroll_loops_of(inference/solve/search.cpp inference/solve/scaled_problem.cpp base/numerics/matrix.cpp)

# Highway includes each of these again for each vector width.
set(kernels dense_kernels.cpp elementwise_kernels.cpp product_kernels.cpp random.cpp ranking.cpp sum_kernels.cpp)
list(TRANSFORM kernels PREPEND base/numerics/)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# GCC cannot construct a std::array of NEON vectors unless the whole file is compiled for Highway's
# target, which has AES. Only the NEON kernels use AES, and they run only on a processor that has it.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set_source_files_properties(${kernels} PROPERTIES
    COMPILE_OPTIONS -march=armv8-a+crypto SKIP_PRECOMPILE_HEADERS ON)
endif()
# A test links its own build of this one in its place.
set_source_files_properties(base/loader/plugin_checks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_compile_definitions(thetahat_loader PRIVATE BOOST_DLL_USE_STD_FS)
target_compile_definitions(thetahat_services PUBLIC THETAHAT_VERSION="${PROJECT_VERSION}")

# The report's template is compiled in, as a string.
file(READ report/page/page.html page)
file(CONFIGURE OUTPUT generated/page_template.inc CONTENT "R\"html(@page@)html\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/page.html)
target_include_directories(thetahat_report SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(thetahat app/cli/main.cpp)
target_link_libraries(thetahat PRIVATE thetahat_cli)
