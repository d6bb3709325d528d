# With THETAHAT_FUZZ a target is a fuzzer. Without, it is a test that replays the target's corpus.
# add_fuzz_target(NAME LAYER LIBRARIES_OF_THE_LAYER...)
function(add_fuzz_target name layer)
  add_executable(fuzz_${name} ${name}.cpp)
  if(THETAHAT_FUZZ)
    # The layer's sources rather than its library, which would build every layer that it may use.
    target_sources(fuzz_${name} PRIVATE $<TARGET_PROPERTY:thetahat_${layer},SOURCES>)
    target_link_libraries(fuzz_${name} PRIVATE
      thetahat_diagnostics fmt::fmt ${ARGN} -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE replay.cpp)
    target_compile_options(fuzz_${name} PRIVATE -O0)
    target_link_libraries(fuzz_${name} PRIVATE thetahat_${layer})
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  endif()
endfunction()

add_fuzz_target(language language taocpp::pegtl)
foreach(name table workbook statistical)
  add_fuzz_target(${name} data data_file_libraries thetahat_numerics)
endforeach()
target_include_directories(fuzz_workbook PRIVATE ..)
target_link_libraries(fuzz_workbook PRIVATE ZLIB::ZLIB)
