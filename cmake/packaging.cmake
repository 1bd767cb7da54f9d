# What is installed beside the programs and libraries; the Debian package; the source archive.
install(DIRECTORY ${TICKSCOPE_DIST}/ DESTINATION ${TICKSCOPE_DROP_IN_DIR})
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The tickscope authors")
set(CPACK_PACKAGE_DESCRIPTION
    "A small recorder runs in firmware or a Linux program. The tool shows what ran\n"
    "when, explains why a deadline or frame was missed, and gates timing in CI.")
string(JOIN "" CPACK_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

# The archive holds what git would: the patterns are those of .gitignore, but for *.tks.
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME tickscope-${PROJECT_VERSION})
string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" root ${PROJECT_SOURCE_DIR})
set(CPACK_SOURCE_IGNORE_FILES "^${root}/(\\.git|build[^/]*|node_modules|[^/]*\\.tks)(/|$)")
include(CPack)
