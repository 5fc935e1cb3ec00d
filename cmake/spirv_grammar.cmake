# Generates the SPIR-V tables from the newest copy of Khronos's grammar that can be found, and adds
# them to layer-spirv.
set(WEFT_SPIRV_HEADERS "" CACHE PATH "The include folder of SPIRV-Headers; by default the newest found")

set(includes ${WEFT_SPIRV_HEADERS})
if(NOT includes)
    set(includes ${PROJECT_SOURCE_DIR}/.tools-spirv-headers ${CMAKE_PREFIX_PATH} $ENV{CONDA_PREFIX}
                 ${CMAKE_SYSTEM_PREFIX_PATH})
    list(TRANSFORM includes APPEND /include)
endif()
list(TRANSFORM includes APPEND /spirv/unified1/spirv.core.grammar.json OUTPUT_VARIABLE candidates)
file(GLOB grammars CONFIGURE_DEPENDS ${candidates})

set(generator ${PROJECT_SOURCE_DIR}/src/spirv/grammar)
set(generated ${PROJECT_BINARY_DIR}/generated/spirv-grammar)
add_custom_command(OUTPUT ${generated}/names.h ${generated}/tables.c
                   COMMAND python3 ${generator}/generate.py ${generated} ${includes}
                   DEPENDS ${generator}/generate.py ${generator}/supplement.json ${generator}/newer.txt ${grammars})
target_sources(layer-spirv PRIVATE ${generated}/names.h ${generated}/tables.c)
target_include_directories(layer-spirv PUBLIC ${PROJECT_BINARY_DIR}/generated)
