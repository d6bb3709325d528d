# version_1/ is the header as it was frozen. Never edit it.
set(today ${PROJECT_SOURCE_DIR}/framework/abi)
set(frozen ${CMAKE_CURRENT_SOURCE_DIR}/version_1)

# A header of the future, in which every struct has grown.
set(grown ${CMAKE_CURRENT_BINARY_DIR}/grown)
file(GLOB_RECURSE headers RELATIVE ${today} CONFIGURE_DEPENDS ${today}/*.h)
foreach(header IN LISTS headers)
  file(READ ${today}/${header} text)
  string(REPLACE "\n} th_" "\n  uint64_t added_later;\n} th_" text "${text}")
  file(CONFIGURE OUTPUT ${grown}/${header} CONTENT "@text@" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${today}/${header})
endforeach()

find_program(CLANG clang REQUIRED)
find_program(RUSTC rustc HINTS /usr/bin REQUIRED)
set(plain_c ${PROJECT_SOURCE_DIR}/tests/fixtures/plain_c.c)
foreach(age frozen grown)
  add_custom_command(OUTPUT ${age}_c.so DEPENDS ${plain_c} ${${age}}/thetahat/abi.h VERBATIM
    COMMAND ${CLANG} -std=c99 -pedantic-errors -Wall -Werror -fPIC -shared -I${${age}} ${plain_c} -lm -o ${age}_c.so)
endforeach()
add_custom_command(OUTPUT rust.so DEPENDS plugin.rs VERBATIM
  COMMAND ${RUSTC} --edition 2021 --crate-type cdylib -C panic=abort -C strip=debuginfo
          ${CMAKE_CURRENT_SOURCE_DIR}/plugin.rs -o rust.so)

# The host's checks of a library, compiled as a later host would have them. Its tables differ from
# those of the loader on purpose, so they are kept from the link-time check of types.
add_executable(later_host later_host/main.cpp ${PROJECT_SOURCE_DIR}/framework/base/loader/plugin_checks.cpp)
target_include_directories(later_host BEFORE PRIVATE ${grown})
target_compile_options(later_host PRIVATE -O0 -fno-lto)
target_link_libraries(later_host PRIVATE thetahat_loader fmt::fmt)

add_custom_target(foreign_plugins DEPENDS frozen_c.so grown_c.so rust.so later_host)
add_test(NAME abi_later_host COMMAND later_host ${CMAKE_CURRENT_BINARY_DIR}/frozen_c.so)
add_test(NAME abi_unchanged COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare ${today} ${grown})
