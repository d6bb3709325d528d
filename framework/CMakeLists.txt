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

# The host: one library a folder, each using only layers above it and keeping its libraries private.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM layer_USES PREPEND thetahat_)
  add_library(thetahat_${name} STATIC ${sources})
  target_include_directories(thetahat_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(thetahat_${name} PUBLIC ${layer_USES} PRIVATE fmt::fmt ${layer_LIBRARIES})
  target_precompile_headers(thetahat_${name} REUSE_FROM host_headers)
endfunction()

add_layer(diagnostics LIBRARIES spdlog::spdlog ICU::uc)
add_layer(os USES diagnostics)
add_layer(numerics LIBRARIES thetahat_sdk hwy::hwy boost_math Eigen3::Eigen PkgConfig::xxhash)
add_layer(host USES abi diagnostics numerics LIBRARIES Boost::headers ${CMAKE_DL_LIBS})
add_layer(data USES diagnostics numerics LIBRARIES data_file_libraries)
add_layer(language USES diagnostics LIBRARIES taocpp::pegtl)
add_layer(experiment USES data language LIBRARIES tomlplusplus::tomlplusplus)
add_layer(graph USES sdk numerics)
add_layer(distributions USES graph host LIBRARIES boost_math)
add_layer(compiler USES distributions language data)
add_layer(model USES compiler experiment)
add_layer(inference USES model sdk)
add_layer(store USES os numerics LIBRARIES SQLite::SQLite3 nlohmann_json::nlohmann_json PkgConfig::xxhash)
add_layer(plan USES inference store)
add_layer(portrait USES plan)
add_layer(runner USES portrait)
add_layer(audit USES runner LIBRARIES boost_math)
add_layer(measures USES store numerics)
add_layer(plots USES diagnostics)
add_layer(report USES measures plots LIBRARIES nlohmann_json::nlohmann_json)
add_layer(cli USES audit report LIBRARIES Boost::program_options nlohmann_json::nlohmann_json)

unroll_loops_of(inference/search.cpp numerics/matrix.cpp)

# Highway includes each of these again for each vector width.
set_source_files_properties(numerics/elementwise_kernels.cpp numerics/product_kernels.cpp
  numerics/random.cpp numerics/ranking.cpp numerics/sum_kernels.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# A test links its own build of this one in its place.
set_source_files_properties(host/plugin_checks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_compile_definitions(thetahat_host PRIVATE BOOST_DLL_USE_STD_FS)
target_compile_definitions(thetahat_cli PRIVATE THETAHAT_VERSION="${PROJECT_VERSION}")

# The report's template is compiled in, as a string.
file(READ report/page.html page)
file(CONFIGURE OUTPUT generated/page_template.inc CONTENT "R\"html(@page@)html\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html)
target_include_directories(thetahat_report SYSTEM PRIVATE ${MUSTACHE} ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(thetahat cli/main.cpp)
target_link_libraries(thetahat PRIVATE thetahat_cli)
