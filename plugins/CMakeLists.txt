# The program looks for its own plugins in ../lib/thetahat/plugins.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/thetahat/plugins)

add_precompiled_headers(plugin_headers)
set_target_properties(plugin_headers PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_custom_target(bundled_plugins)
add_dependencies(thetahat bundled_plugins)

function(add_bundled_plugin name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  thetahat_add_plugin(${name} ${sources})
  add_dependencies(bundled_plugins ${name})
  target_precompile_headers(${name} REUSE_FROM plugin_headers)
  install(TARGETS ${name} DESTINATION lib/thetahat/plugins)
endfunction()

add_bundled_plugin(optimizers optimizers)
add_bundled_plugin(distributions distributions)
add_bundled_plugin(estimators estimators)
add_bundled_plugin(nlopt_optimizers optimizers/nlopt)
add_bundled_plugin(classical_tests estimators/tests)
add_bundled_plugin(cox estimators/cox)
target_link_libraries(cox PRIVATE Boost::headers)

unroll_loops_of(optimizers/newton.cpp optimizers/quadratic_model.cpp estimators/cox/partial_likelihood.cpp)

file(GLOB special_functions CONFIGURE_DEPENDS distributions/special/*.cpp)
target_sources(distributions PRIVATE ${special_functions})
target_link_libraries(distributions PRIVATE boost_math)
target_link_libraries(estimators PRIVATE nanoflann)
target_link_libraries(nlopt_optimizers PRIVATE PkgConfig::nlopt)

add_bundled_plugin(bayes estimators/bayes)
target_link_libraries(bayes PRIVATE boost_math Eigen3::Eigen)

add_bundled_plugin(command estimators/command)
target_link_libraries(command PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# A command's script finds these without installing anything.
function(add_helpers folder)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${PROJECT_BINARY_DIR}/lib/thetahat/${folder}/${name} COPYONLY)
  endforeach()
  install(FILES ${ARGN} DESTINATION lib/thetahat/${folder})
endfunction()
set(bindings ${PROJECT_SOURCE_DIR}/framework/bindings)
file(GLOB python_package CONFIGURE_DEPENDS ${bindings}/python/thetahat/*.py)
add_helpers(helpers/thetahat ${python_package})
add_helpers(helpers estimators/command/helpers/thetahat.R estimators/command/helpers/serve.R ${bindings}/r/R/answers.R)
