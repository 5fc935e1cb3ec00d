# What the command takes from other libraries. Nothing here is required before the command is built,
# so a project that fetches only the core needs none of it. Each has its entry in NOTICES.

# SHA-256 names the entries of the code cache. The archive is preferred: it adds a few kilobytes,
# where loading the whole library would slow every start.
find_library(WEFT_CRYPTO NAMES libcrypto.a crypto)
if(WEFT_CRYPTO)
    set(command_libraries ${WEFT_CRYPTO})
else()
    set(command_libraries crypto)
endif()

# The same goes for the arithmetic of BigInt, which weft-js would otherwise bring as a shared library.
find_library(WEFT_TOMMATH libtommath.a)
if(WEFT_TOMMATH)
    list(APPEND command_libraries ${WEFT_TOMMATH})
endif()
