# Install rules, the CMake package and the pkg-config file. An installed tree can be moved.
include(CMakePackageConfigHelpers)

get_filename_component(PRIVATE_LIBDIR ${CMAKE_INSTALL_BINDIR} DIRECTORY)
string(JOIN / PRIVATE_LIBDIR ${PRIVATE_LIBDIR} lib/warpwatch)
install(TARGETS warpwatch_command)
if(HAS_AGENT)
    install(TARGETS agent DESTINATION ${PRIVATE_LIBDIR})
endif()
if(SKBUILD)
    set_target_properties(warpwatch_command PROPERTIES INSTALL_RPATH $ORIGIN/../lib/warpwatch)
    set_target_properties(warpwatch PROPERTIES INSTALL_RPATH $ORIGIN/warpwatch)
    install(TARGETS warpwatch LIBRARY NAMELINK_SKIP)
    include(Wheel)
    return()
endif()

install(TARGETS warpwatch warpwatch_static EXPORT warpwatch)
install(DIRECTORY include/warpwatch TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/warpwatch)
install(EXPORT warpwatch NAMESPACE warpwatch:: FILE warpwatchConfig.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(warpwatchConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/warpwatchConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH HEADERS_FROM_PKGCONFIG ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/warpwatch.pc.in warpwatch.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/warpwatch.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
