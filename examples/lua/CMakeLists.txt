# weft-lua: Debian's Lua, which prepare.py fetches into the binary folder, and the compiler in this one.
set(lua_folder ${CMAKE_CURRENT_BINARY_DIR}/lua)
execute_process(COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prepare.py ${lua_folder} COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prepare.py)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
set(lua_sources ${lua_folder}/src/whole.c ${lua_folder}/src/lua.c)
# Lua's own files are not held to our warnings or to UBSan, and one of them negates the least integer.
set_source_files_properties(${lua_sources} PROPERTIES COMPILE_OPTIONS "-w;-fno-sanitize=undefined;-fwrapv;-fvisibility=default")
# These passes of gcc merge the ends of the interpreter's instructions, and move work into all of them.
set_property(SOURCE ${lua_sources} APPEND PROPERTY COMPILE_OPTIONS
    "$<$<C_COMPILER_ID:GNU>:-fno-gcse;-fno-crossjumping;-fno-code-hoisting>")

add_executable(weft-lua ${sources} ${lua_sources})
target_include_directories(weft-lua PRIVATE .)
target_include_directories(weft-lua SYSTEM PRIVATE ${lua_folder}/src)
target_compile_definitions(weft-lua PRIVATE LUA_USE_LINUX LUA_COMPAT_5_3 $<$<CONFIG:Debug>:LUAI_ASSERT>)
target_link_libraries(weft-lua PRIVATE weft::weft m dl)

# C modules find Lua's API in the program.
target_link_options(weft-lua PRIVATE -Wl,--export-dynamic,--version-script=${lua_folder}/src/version-script)

# Debian's lua5.4 loads this module too, so it goes without sanitizers.
if(WEFT_TESTS)
    add_library(lua-probe MODULE ${PROJECT_SOURCE_DIR}/tests/lua/probe.c)
    set_target_properties(lua-probe PROPERTIES PREFIX "" OUTPUT_NAME probe LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_include_directories(lua-probe SYSTEM PRIVATE ${lua_folder}/src)
    target_compile_options(lua-probe PRIVATE -fno-sanitize=all)
    target_link_options(lua-probe PRIVATE -fno-sanitize=all)
endif()
