cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 LANGUAGES C ASM)

option(WEFT_TESTS "Build the tests" OFF)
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
                    -ffp-contract=off -fno-semantic-interposition)
if(WEFT_WERROR)
    add_compile_options(-Werror)
endif()
if(WEFT_SANITIZE)
    add_compile_options(-fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${WEFT_SANITIZE})
endif()

include(cmake/layers.cmake)

weft_layer(base)
weft_layer(graph SEES base)
weft_layer(fuzz SEES base)
weft_layer(ir SEES base graph)
weft_layer(codegen SEES base graph ir)
weft_layer(runtime SEES base graph ir opt codegen)
target_compile_definitions(layer-runtime PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
weft_library(weft LAYERS base graph ir codegen runtime)

weft_layer(wasm SEES base)
weft_library(weft-wasm LAYERS base wasm NEEDS weft)

weft_layer(js SEES base graph)

weft_layer(spirv SEES base graph fuzz)
include(cmake/spirv_grammar.cmake)
weft_library(weft-spirv LAYERS base graph fuzz spirv NEEDS weft SYSTEM m)

# The command links its libraries statically, which keeps its start-up short.
weft_layer(cli SEES base)
target_compile_definitions(layer-cli PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_compile_options(layer-cli PRIVATE -ffunction-sections)
add_executable(weft-command $<TARGET_OBJECTS:layer-cli>)
set_target_properties(weft-command PROPERTIES OUTPUT_NAME weft)
target_link_options(weft-command PRIVATE -Wl,--gc-sections)
target_link_libraries(weft-command PRIVATE weft)

if(WEFT_TESTS)
    add_subdirectory(tests)
endif()
