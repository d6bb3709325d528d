find_package(GTest REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_precompiled_headers(test_headers <gmock/gmock.h>)
target_compile_options(test_headers PRIVATE -O0)
target_link_libraries(test_headers PRIVATE GTest::gmock)

# One program a folder. The folders mirror those of the source, but for end_to_end. The tests' own
# code needs no optimising, which halves their build.
function(add_suite folder)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" NEEDS)
  string(REPLACE / _ program ${folder}_tests)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${program} ${sources})
  target_compile_options(${program} PRIVATE -O0)
  target_include_directories(${program} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${program} PRIVATE
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
  target_link_libraries(${program} PRIVATE GTest::gtest_main GTest::gmock fmt::fmt ${suite_UNPARSED_ARGUMENTS})
  target_precompile_headers(${program} REUSE_FROM test_headers)
  if(suite_NEEDS)
    add_dependencies(${program} ${suite_NEEDS})
  endif()
  add_test(NAME ${folder} COMMAND ${program} --gtest_brief=1)
endfunction()

add_subdirectory(fixtures)
add_subdirectory(fuzz)
add_subdirectory(benchmarks)

# For suites that run the program itself.
add_library(program_under_test STATIC support/program.cpp)
target_include_directories(program_under_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(program_under_test PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(program_under_test thetahat)

add_suite(abi thetahat_loader program_under_test NEEDS foreign_plugins)
add_subdirectory(abi)
add_suite(sdk thetahat_sdk)

add_suite(base/text thetahat_text)
add_suite(base/errors thetahat_errors)
add_suite(base/os thetahat_os)
add_suite(base/numerics thetahat_numerics thetahat_sdk)
add_suite(base/loader thetahat_loader NEEDS fixtures)

add_suite(input/data thetahat_data ZLIB::ZLIB)
add_suite(input/language thetahat_language)
add_suite(input/experiment thetahat_experiment nlohmann_json::nlohmann_json)

add_suite(modelling/graph thetahat_graph)
add_suite(modelling/distributions thetahat_model program_under_test)
add_suite(modelling/model thetahat_model)

add_suite(inference/solve thetahat_solve NEEDS bundled_plugins)
add_suite(inference/intervals thetahat_intervals NEEDS bundled_plugins)
add_suite(inference/posterior thetahat_posterior)
add_suite(inference/procedures thetahat_procedures)

add_suite(study/store thetahat_store SQLite3::SQLite3 PkgConfig::xxhash)
add_suite(study/measures thetahat_measures)
add_suite(study/scenario thetahat_scenario NEEDS bundled_plugins)
add_suite(study/truth thetahat_truth NEEDS bundled_plugins)
add_suite(study/plan thetahat_plan NEEDS bundled_plugins)
add_suite(study/plot_data thetahat_store program_under_test)

add_suite(report thetahat_report program_under_test)

add_suite(app/services thetahat_services NEEDS thetahat)
add_suite(app/plugin_check program_under_test NEEDS fixtures)
add_suite(app/cli program_under_test NEEDS fixtures)

add_suite(plugins/distributions thetahat_compiler program_under_test)
add_suite(plugins/optimizers thetahat_loader NEEDS optimizers nlopt_optimizers)
add_suite(plugins/estimators program_under_test)
add_suite(plugins/bayes program_under_test NEEDS fixtures)
add_suite(plugins/command program_under_test)

add_suite(end_to_end/planning program_under_test)
add_suite(end_to_end/intervals program_under_test)
add_suite(end_to_end/weights program_under_test NEEDS fixtures)
add_suite(end_to_end/hard program_under_test)
add_suite(end_to_end/fast_paths program_under_test NEEDS fixtures)
add_suite(end_to_end/mixed program_under_test)
add_suite(end_to_end/power program_under_test NEEDS fixtures)
add_suite(end_to_end/regression program_under_test)
add_suite(end_to_end/series program_under_test)
add_suite(end_to_end/stages program_under_test NEEDS fixtures)
add_suite(end_to_end/prediction program_under_test)
add_suite(end_to_end/properties thetahat_experiment program_under_test)
add_suite(end_to_end/studies program_under_test NEEDS fixtures)
add_suite(end_to_end/batches program_under_test SQLite3::SQLite3 nlohmann_json::nlohmann_json NEEDS fixtures)
add_suite(end_to_end/browser program_under_test)

find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME end_to_end/manual
         COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end/manual/test_manual.py $<TARGET_FILE:thetahat>)
add_test(NAME end_to_end/search
         COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end/search/test_differential.py $<TARGET_FILE:thetahat>)
add_test(NAME end_to_end/installation
         COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end/installation/test_installation.py ${PROJECT_BINARY_DIR})

find_program(RSCRIPT Rscript HINTS /usr/bin REQUIRED)
add_test(NAME bindings/python COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/bindings/test_python.py $<TARGET_FILE:thetahat>)
add_test(NAME bindings/r COMMAND ${RSCRIPT} ${CMAKE_CURRENT_SOURCE_DIR}/bindings/test_r.R $<TARGET_FILE:thetahat>
                                 ${PROJECT_SOURCE_DIR}/framework/bindings/r)
