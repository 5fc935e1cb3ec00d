# Folders named after the other CPU are left out of every layer.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)")
    set(weft_cpu arm64)
    set(weft_other_cpu x64)
else()
    set(weft_cpu x64)
    set(weft_other_cpu arm64)
endif()

# weft_layer(NAME [SEES LAYER...]) compiles src/NAME as the object library layer-NAME. Its include path
# holds links to its own folder and to those that it may see, so any other #include fails to compile.
# A folder within another, such as js/parse, gives layer-js-parse.
function(weft_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 layer "" "" SEES)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS
         ${PROJECT_SOURCE_DIR}/src/${name}/*.c ${PROJECT_SOURCE_DIR}/src/${name}/*.S)
    list(FILTER sources EXCLUDE REGEX "/${weft_other_cpu}/[^/]*$")
    string(REPLACE / - target ${name})
    set(view ${PROJECT_BINARY_DIR}/layers/${target})
    file(REMOVE_RECURSE ${view})
    file(MAKE_DIRECTORY ${view})
    foreach(seen ${name} ${layer_SEES})
        get_filename_component(parent ${view}/${seen} DIRECTORY)
        file(MAKE_DIRECTORY ${parent})
        file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${seen} ${view}/${seen} SYMBOLIC)
    endforeach()
    add_library(layer-${target} OBJECT ${sources})
    target_include_directories(layer-${target} PRIVATE ${view} ${PROJECT_SOURCE_DIR}/include)
endfunction()

# weft_embed(LAYER FILE HEADER) gives a layer a header that lists the bytes of a file.
function(weft_embed layer file header)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
    file(CONFIGURE OUTPUT generated/${header} CONTENT ${bytes})
    target_include_directories(layer-${layer} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()

# weft_library(NAME LAYERS LAYER... [NEEDS LIBRARY...] [SYSTEM LIBRARY...] [EXPORTS PATTERN]) makes three targets:
#   NAME          an archive with every symbol, for the command and the tests
#   NAME-static   libNAME.a, known to users as weft::NAME
#   NAME-shared   libNAME.so, known as weft::NAME-shared
# NEEDS names other libraries of weft. Only the public API leaves the last two, so that no name of
# ours collides with an embedder's. A front end therefore lists base and graph among its own layers,
# and keeps to itself the functions on errors that come with base. With EXPORTS, only such names leave.
function(weft_library name)
    cmake_parse_arguments(PARSE_ARGV 1 library "" EXPORTS "LAYERS;NEEDS;SYSTEM")
    list(TRANSFORM library_LAYERS REPLACE "(.+)" "$<TARGET_OBJECTS:layer-\\1>" OUTPUT_VARIABLE objects)
    list(TRANSFORM library_NEEDS APPEND -static OUTPUT_VARIABLE static_needs)
    list(TRANSFORM library_NEEDS APPEND -shared OUTPUT_VARIABLE shared_needs)

    add_library(${name} STATIC ${objects})
    target_link_libraries(${name} PUBLIC ${library_NEEDS} ${library_SYSTEM})
    set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/layers)

    set(private "{ local: weft_error_*; };")
    set(public --keep-global-symbol=weft_* --keep-global-symbol=__jit_debug_*)
    if(library_EXPORTS)
        set(private "{ global: ${library_EXPORTS}; local: *; };")
        set(public --keep-global-symbol=${library_EXPORTS})
    endif()
    if(library_NEEDS)
        set(private_in_archive --localize-symbol=weft_error_*)
        file(CONFIGURE OUTPUT layers/${name}.map CONTENT "${private}")
        set(private_in_shared -Wl,--version-script=${PROJECT_BINARY_DIR}/layers/${name}.map)
    endif()

    set(sealed ${PROJECT_BINARY_DIR}/layers/${name}.o)
    add_custom_command(OUTPUT ${sealed} DEPENDS ${name}
        COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:${name}> -o ${sealed}
        COMMAND ${CMAKE_OBJCOPY} --wildcard ${public}
                ${private_in_archive} ${sealed} VERBATIM)
    add_library(${name}-static STATIC ${sealed})
    target_link_libraries(${name}-static PUBLIC ${static_needs} ${library_SYSTEM})
    set_target_properties(${name}-static PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${name})
    add_library(weft::${name} ALIAS ${name}-static)

    add_library(${name}-shared SHARED ${objects})
    target_link_libraries(${name}-shared PUBLIC ${shared_needs} PRIVATE ${library_SYSTEM} pthread)
    target_link_options(${name}-shared PRIVATE ${private_in_shared})
    set_target_properties(${name}-shared PROPERTIES OUTPUT_NAME ${name} INSTALL_RPATH $ORIGIN
                          VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    add_library(weft::${name}-shared ALIAS ${name}-shared)

    foreach(target ${name} ${name}-static ${name}-shared)
        target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
        set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
    endforeach()
    if(PROJECT_IS_TOP_LEVEL)
        weft_install_library(${name} "${library_NEEDS}" "${library_SYSTEM}")
    endif()
endfunction()
