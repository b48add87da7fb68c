# Install rules, the CMake package and the pkg-config file. An installed tree can be moved.
include(CMakePackageConfigHelpers)

get_filename_component(PRIVATE_LIBDIR ${CMAKE_INSTALL_BINDIR} DIRECTORY)
string(JOIN / PRIVATE_LIBDIR ${PRIVATE_LIBDIR} lib/warpwatch)

# Debian's notices name the licences of the very builds that are copied.
function(bundle_library name soname package notices)
    get_filename_component(file ${${name}_LIBRARY} REALPATH)
    install(FILES ${file} DESTINATION ${PRIVATE_LIBDIR} RENAME ${soname})
    find_file(${name}_NOTICE NAMES copyright LICENSE NO_DEFAULT_PATH
              PATHS ${PROJECT_BINARY_DIR}/unpacked/${name}/usr/share/doc/${package}
                    /usr/share/doc/${package} /usr/share/licenses/${name})
    if(${name}_NOTICE)
        get_filename_component(notice ${${name}_NOTICE} REALPATH)
        install(FILES ${notice} DESTINATION ${notices} RENAME ${name}.txt)
    else()
        message(WARNING "No notice was found for ${name}: add it before passing this build on")
    endif()
endfunction()

install(TARGETS warpwatch_command)
install(TARGETS cudart LIBRARY DESTINATION ${PRIVATE_LIBDIR}/cuda/lib64)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpwatch/cuda DESTINATION ${PRIVATE_LIBDIR}
        USE_SOURCE_PERMISSIONS PATTERN libwarpwatch_cudart.so EXCLUDE)
if(HAS_AGENT)
    install(TARGETS agent DESTINATION ${PRIVATE_LIBDIR})
endif()
# A wheel's prefix is the Python package's folder.
if(SKBUILD)
    set_target_properties(warpwatch_command PROPERTIES INSTALL_RPATH $ORIGIN/../lib/warpwatch)
    set_target_properties(warpwatch PROPERTIES INSTALL_RPATH $ORIGIN/warpwatch)
    install(TARGETS warpwatch LIBRARY NAMELINK_SKIP)
    install(TARGETS wheel_launcher DESTINATION ${SKBUILD_SCRIPTS_DIR})
    bundle_library(jansson libjansson.so.4 libjansson4 licenses)
    bundle_library(sqlite3 libsqlite3.so.0 libsqlite3-0 licenses)
    return()
endif()

# A library that had to be unpacked is one that the system lacks, so it comes along.
function(bundle_if_unpacked name soname package)
    string(FIND ${${name}_LIBRARY} ${PROJECT_BINARY_DIR}/unpacked/ position)
    if(position EQUAL 0)
        bundle_library(${name} ${soname} ${package} ${CMAKE_INSTALL_DOCDIR}/licenses)
        file(RELATIVE_PATH from_library ${CMAKE_INSTALL_FULL_LIBDIR}
             ${CMAKE_INSTALL_FULL_BINDIR}/../lib/warpwatch)
        set_target_properties(warpwatch PROPERTIES INSTALL_RPATH $ORIGIN/${from_library})
        set_target_properties(warpwatch_command PROPERTIES INSTALL_RPATH $ORIGIN/../lib/warpwatch)
    endif()
endfunction()

bundle_if_unpacked(jansson libjansson.so.4 libjansson4)
bundle_if_unpacked(sqlite3 libsqlite3.so.0 libsqlite3-0)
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
