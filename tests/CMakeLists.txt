find_library(CMOCKA cmocka REQUIRED)

# weft_tests(FOLDER LIBRARY...) builds every *.c file of tests/FOLDER whose name ends in _test as the cmocka
# program tests/FOLDER-NAME of the binary folder. The folder's other C files are linked into each.
function(weft_tests folder)
    file(GLOB programs CONFIGURE_DEPENDS ${folder}/*_test.c)
    file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER helpers EXCLUDE REGEX "_test\\.c$")

    set(common tests-${folder}-common)
    set(scope INTERFACE)
    if(helpers)
        set(scope PUBLIC)
        add_library(${common} STATIC ${helpers})
        set_target_properties(${common} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    else()
        add_library(${common} INTERFACE)
    endif()
    target_include_directories(${common} ${scope} ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_definitions(${common} ${scope} TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(${common} ${scope} ${ARGN} ${CMOCKA})

    foreach(program ${programs})
        get_filename_component(name ${program} NAME_WE)
        add_executable(${folder}-${name} ${program})
        target_link_libraries(${folder}-${name} PRIVATE ${common})
        set_target_properties(${folder}-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    endforeach()
endfunction()

weft_tests(base weft)
weft_tests(graph weft)
weft_tests(text weft)
weft_tests(codegen weft)
weft_tests(encoder weft Zydis)
weft_tests(wasm weft-wasm)

# Plays the scripts of the WebAssembly specification, for tests/spec/wast.py.
find_library(JANSSON jansson REQUIRED)
add_executable(spec-player spec/player.c spec/host.c spec/values.c)
target_include_directories(spec-player PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(spec-player PRIVATE weft-wasm ${JANSSON})
set_target_properties(spec-player PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
weft_tests(interpreter weft m)
weft_tests(generated weft)
weft_tests(ir tests-generated-common)
weft_tests(compute weft-spirv)
weft_tests(exhaustion weft-wasm weft-spirv weft-js tests-generated-common)
foreach(name malloc aligned_alloc calloc realloc reallocarray strdup asprintf vasprintf free mmap munmap mprotect ftruncate)
    target_link_options(tests-exhaustion-common INTERFACE -Wl,--wrap=${name})
endforeach()
weft_tests(speculation weft)
weft_tests(tools weft-tools)
weft_tests(spirv_transform weft-spirv)
weft_tests(js_api weft-js)
weft_tests(policies weft-js tests-speculation-common)
weft_tests(hosts weft-wasm weft-spirv weft-js tests-speculation-common m)
add_subdirectory(fuzzers)

# Programs that are linked elsewhere are compiled here too, for the warnings and for clang-tidy.
file(GLOB embeddings CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/embedding/*.c)
add_library(outside-programs OBJECT ${embeddings} ${PROJECT_SOURCE_DIR}/bench/plugin/host.c
            ${PROJECT_SOURCE_DIR}/bench/run-compute.c)
target_link_libraries(outside-programs PRIVATE weft)

# The tutorial's language sees the public API alone.
file(GLOB objects_sources ${PROJECT_SOURCE_DIR}/examples/objects/*.c)
add_executable(objects ${objects_sources})
target_link_libraries(objects PRIVATE weft::weft)
