# Installation and packages. Every installed file finds the others relative to itself, so the tree
# may be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

function(weft_install_library name needs system)
    install(TARGETS ${name}-static ${name}-shared EXPORT weft INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

    file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    list(TRANSFORM system PREPEND -l REGEX "^[^-]")
    list(JOIN system " " system)
    list(JOIN needs " " needs)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/library.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

function(weft_install_project)
    install(TARGETS weft-command)
    install(DIRECTORY include/weft TYPE INCLUDE)
    install(DIRECTORY docs examples TYPE DOC)
    install(FILES README.md CHANGELOG.md LICENSE NOTICES TYPE DOC)

    # Debian looks for all terms in one file of this name.
    file(READ LICENSE licence)
    file(READ NOTICES notices)
    file(WRITE ${PROJECT_BINARY_DIR}/copyright "${licence}\n\n${notices}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS LICENSE NOTICES)
    install(FILES ${PROJECT_BINARY_DIR}/copyright TYPE DOC)

    install(FILES scripts/completion.bash RENAME weft
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

    add_custom_command(OUTPUT weft.1 DEPENDS weft-command scripts/man-page.py
        COMMAND ${PROJECT_SOURCE_DIR}/scripts/man-page.py ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:weft-command> weft.1)
    add_custom_target(man-page ALL DEPENDS weft.1)
    install(FILES ${PROJECT_BINARY_DIR}/weft.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

    set(package ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
    install(EXPORT weft NAMESPACE weft:: FILE weft-config.cmake DESTINATION ${package})
    write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY AnyNewerVersion)
    install(FILES ${PROJECT_BINARY_DIR}/weft-config-version.cmake DESTINATION ${package})

    set(CPACK_GENERATOR DEB TGZ)
    set(CPACK_STRIP_FILES ON)
    set(CPACK_PACKAGE_CONTACT "The weft project")
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    if(CMAKE_CROSSCOMPILING) # where dpkg cannot tell what the other CPU's libraries belong to
        set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libtommath1")
        set(CPACK_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION}-Linux-${CMAKE_SYSTEM_PROCESSOR})
    else()
        set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    endif()
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    string(REGEX REPLACE "\\.so\\.?" "" decoder_package ${decoder_soname})
    string(TOLOWER ${decoder_package} decoder_package)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "${decoder_package}, graphviz")
    include(CPack)
endfunction()
