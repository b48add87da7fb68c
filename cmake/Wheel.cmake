# What a wheel holds beyond an installed tree, whose prefix is then the Python package's folder.

# Debian's notices name the licences of the very builds that are copied.
function(bundle_library name soname package)
    get_filename_component(file ${${name}_LIBRARY} REALPATH)
    install(FILES ${file} DESTINATION ${PRIVATE_LIBDIR} RENAME ${soname})
    find_file(${name}_NOTICE NAMES copyright LICENSE NO_DEFAULT_PATH
              PATHS ${PROJECT_BINARY_DIR}/unpacked/${name}/usr/share/doc/${package}
                    /usr/share/doc/${package} /usr/share/licenses/${name})
    if(${name}_NOTICE)
        get_filename_component(notice ${${name}_NOTICE} REALPATH)
        install(FILES ${notice} DESTINATION licenses RENAME ${name}.txt)
    else()
        message(WARNING "No notice was found for ${name}: add it before passing this wheel on")
    endif()
endfunction()

bundle_library(jansson libjansson.so.4 libjansson4)
bundle_library(sqlite3 libsqlite3.so.0 libsqlite3-0)
install(TARGETS wheel_launcher DESTINATION ${SKBUILD_SCRIPTS_DIR})
