# weft_layer(NAME [SEES LAYER...]) compiles src/NAME as the object library layer-NAME. Its include path
# holds links to its own folder and to those that it may see, so any other #include fails to compile.
function(weft_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 layer "" "" SEES)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS
         ${PROJECT_SOURCE_DIR}/src/${name}/*.c ${PROJECT_SOURCE_DIR}/src/${name}/*.S)
    set(view ${PROJECT_BINARY_DIR}/layers/${name})
    file(REMOVE_RECURSE ${view})
    file(MAKE_DIRECTORY ${view})
    foreach(seen ${name} ${layer_SEES})
        file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${seen} ${view}/${seen} SYMBOLIC)
    endforeach()
    add_library(layer-${name} OBJECT ${sources})
    target_include_directories(layer-${name} PRIVATE ${view} ${PROJECT_SOURCE_DIR}/include)
endfunction()

# weft_library(NAME LAYERS LAYER... [NEEDS LIBRARY...] [SYSTEM LIBRARY...]) makes libNAME.a (the target
# NAME) and libNAME.so (NAME-shared). NEEDS names other libraries of weft. Only the public API leaves a
# shared library, so a front end lists base and graph among its own layers too.
function(weft_library name)
    cmake_parse_arguments(PARSE_ARGV 1 library "" "" "LAYERS;NEEDS;SYSTEM")
    list(TRANSFORM library_LAYERS REPLACE "(.+)" "$<TARGET_OBJECTS:layer-\\1>" OUTPUT_VARIABLE objects)
    list(TRANSFORM library_NEEDS APPEND -shared OUTPUT_VARIABLE shared_needs)

    add_library(${name} STATIC ${objects})
    target_link_libraries(${name} PUBLIC ${library_NEEDS} ${library_SYSTEM})
    add_library(${name}-shared SHARED ${objects})
    target_link_libraries(${name}-shared PUBLIC ${shared_needs} PRIVATE ${library_SYSTEM})
    target_link_options(${name}-shared PRIVATE -Wl,--gc-sections)
    set_target_properties(${name}-shared PROPERTIES OUTPUT_NAME ${name})
    foreach(target ${name} ${name}-shared)
        target_include_directories(${target} INTERFACE ${PROJECT_SOURCE_DIR}/include)
        set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
    endforeach()
endfunction()
