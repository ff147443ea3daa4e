# Each FOLDER/NAME.c with a name that ends in _test is a cmocka program that uses the folder's
# library. The other sources beside it are its helpers.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# The tables of sample types leave out what is zero.
add_compile_options(-Wno-missing-field-initializers)

add_library(unit_common OBJECT random.c generate.c)
target_include_directories(unit_common PUBLIC .)
target_link_libraries(unit_common PUBLIC lw_term PkgConfig::cmocka)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.c)
foreach(test IN LISTS tests)
  cmake_path(GET test PARENT_PATH folder)
  cmake_path(GET test STEM stem)
  if(NOT TARGET unit_${folder})
    file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.S)
    list(FILTER helpers EXCLUDE REGEX "_test\\.c$")
    add_library(unit_${folder} STATIC $<TARGET_OBJECTS:unit_common> ${helpers})
    target_link_libraries(unit_${folder} PUBLIC lw_${folder} unit_common)
  endif()
  add_executable(${folder}_${stem} ${test})
  set_target_properties(${folder}_${stem} PROPERTIES ENABLE_EXPORTS ON
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/unit")
  target_link_libraries(${folder}_${stem} PRIVATE unit_${folder})
  add_dependencies(unit_tests ${folder}_${stem})
  add_test(NAME unit.${folder}.${stem} COMMAND ${folder}_${stem})
  set_tests_properties(unit.${folder}.${stem} PROPERTIES LABELS unit)
endforeach()
