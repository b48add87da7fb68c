# The Python package, importable from python/ in the build folder.
if(SKBUILD)
    set(python_need REQUIRED)
endif()
find_package(Python 3.11 ${python_need} COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
    message(STATUS "No headers of Python 3.11 or later: the Python package is left out")
    return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/warpwatch)
file(GLOB extension_sources CONFIGURE_DEPENDS extension/*.c)
file(GLOB package_files CONFIGURE_DEPENDS warpwatch/*.py warpwatch/*.pyi warpwatch/py.typed)

foreach(name operations looping_operations)
    set(input ${CMAKE_CURRENT_SOURCE_DIR}/extension/${name}.cuh)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.c)
    add_custom_command(OUTPUT ${output} DEPENDS ${input} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DNAME=${name} -DOUTPUT=${output}
                -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
    list(APPEND extension_sources ${output})
endforeach()

add_library(python_core MODULE ${extension_sources})
target_compile_definitions(python_core PRIVATE Py_LIMITED_API=0x030B0000 PY_SSIZE_T_CLEAN)
# Python's tables of slots hold functions as void *, which POSIX allows and ISO C does not.
target_compile_options(python_core PRIVATE -Wno-pedantic)
target_link_libraries(python_core PRIVATE Python::Module warpwatch dependency::xxhash pthread)
set_target_properties(python_core PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package})

file(MAKE_DIRECTORY ${package})
foreach(file ${package_files})
    get_filename_component(name ${file} NAME)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

# In a wheel, the package's folder is the install prefix.
if(SKBUILD)
    set_target_properties(python_core PROPERTIES INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})
    install(TARGETS python_core DESTINATION .)
    install(FILES ${package_files} DESTINATION .)
endif()
