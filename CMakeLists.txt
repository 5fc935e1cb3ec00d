cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 DESCRIPTION "A small, embeddable optimizing JIT compiler" LANGUAGES C ASM)

option(WEFT_TESTS "Build the tests" OFF)
option(WEFT_LUA "Build weft-lua, for which Lua's source is downloaded" OFF)
option(WEFT_FUZZERS "With the tests and clang, build the libFuzzer targets" OFF)
option(WEFT_WERROR "Treat warnings as errors" OFF)
set(WEFT_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -ffp-contract=off -fno-semantic-interposition -ffunction-sections -fdata-sections)
# Rows of tables leave out their last fields, and name some; gcc lets that pass.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-missing-field-initializers>)
# From version 15, gcc's {0} clears only the first member of a union, and no padding, unless it is told.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 15)
    add_compile_options(-fzero-init-padding-bits=all)
endif()
add_link_options(-Wl,--gc-sections,--build-id)
if(WEFT_WERROR)
    add_compile_options(-Werror)
endif()
if(WEFT_SANITIZE)
    add_compile_options(-fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${WEFT_SANITIZE})
endif()
if(WEFT_FUZZERS)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Inside another project, only what that links is built, and nothing is installed.
if(PROJECT_IS_TOP_LEVEL)
    include(cmake/install.cmake)
else()
    set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
include(cmake/layers.cmake)

weft_layer(os)
weft_layer(base SEES os)
weft_layer(graph SEES os base)
weft_layer(fuzz SEES os base)
weft_layer(ir SEES os base graph)
weft_layer(opt SEES os base graph ir)
weft_layer(codegen SEES os base graph ir)
weft_layer(runtime SEES os base graph ir opt codegen)
target_compile_definitions(layer-runtime PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
weft_layer(heap SEES os base)
# The handler of faults stays installed, so its code must outlast a dlclose. Before glibc 2.34, threads
# and dlopen have libraries of their own.
weft_library(weft LAYERS os base graph ir opt codegen runtime heap SYSTEM -Wl,-z,nodelete pthread dl)

weft_layer(wasm SEES os base)
weft_library(weft-wasm LAYERS os base wasm NEEDS weft)

# These layers are where compile time goes, and -O3 takes 2% off it. Joining the halves of a small struct into
# a vector makes the processor wait for their stores, which costs as much again.
foreach(layer base graph ir opt codegen wasm)
    target_compile_options(layer-${layer} PRIVATE $<$<CONFIG:Release>:-O3 -fno-tree-slp-vectorize>)
endforeach()

# Each layer of JavaScript sees those before it.
foreach(layer text regexp values objects parse interpreter builtins modules jit api)
    weft_layer(js/${layer} SEES os base graph ${js_folders})
    list(APPEND js_folders js/${layer})
    list(APPEND js_layers js-${layer})
endforeach()
weft_library(weft-js LAYERS os base graph ${js_layers} NEEDS weft SYSTEM tommath m)

# A fuzzer gains from seeing the comparisons that a parser makes. In these layers they would take half its time.
if(WEFT_FUZZERS)
    foreach(layer os base graph ir opt codegen runtime heap js-values js-objects js-interpreter js-jit)
        target_compile_options(layer-${layer} PRIVATE -fno-sanitize-coverage=trace-cmp)
    endforeach()
endif()

weft_layer(spirv SEES os base graph fuzz)
include(cmake/spirv_grammar.cmake)
weft_library(weft-spirv LAYERS os base graph fuzz spirv NEEDS weft SYSTEM m)

# It has its own copy of the IR's printer, and reads the engine's records.
weft_layer(inspect SEES os base graph ir opt codegen runtime)
weft_embed(inspect src/inspect/explain/style.css explain-style.h)
include(cmake/decoder.cmake)
target_compile_definitions(layer-inspect PRIVATE WEFT_VERSION="${PROJECT_VERSION}" DECODER_SONAME="${decoder_soname}")
weft_library(weft-inspect LAYERS os base graph ir inspect NEEDS weft SYSTEM m dl EXPORTS weft_inspect*)

weft_layer(tools SEES os base graph fuzz ir opt codegen runtime inspect)
add_library(weft-tools STATIC $<TARGET_OBJECTS:layer-tools> $<TARGET_OBJECTS:layer-inspect> $<TARGET_OBJECTS:layer-fuzz>)
target_link_libraries(weft-tools PUBLIC weft-wasm)
set_target_properties(weft-tools PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/layers)

# The command links its libraries statically, which keeps its start-up short.
weft_layer(cli SEES os base fuzz wasm spirv inspect tools)
target_compile_definitions(layer-cli PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
add_executable(weft-command $<TARGET_OBJECTS:layer-cli>)
set_target_properties(weft-command PROPERTIES OUTPUT_NAME weft)
include(cmake/command_libraries.cmake)
target_link_libraries(weft-command PRIVATE -Wl,--as-needed weft-wasm weft-spirv weft-js weft-tools weft ${command_libraries})

if(PROJECT_IS_TOP_LEVEL)
    weft_install_project()
endif()
if(WEFT_LUA)
    add_subdirectory(examples/lua)
endif()
if(WEFT_TESTS)
    add_subdirectory(tests)
endif()
