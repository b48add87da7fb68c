# The man page and the bash completion, written at build time from the command's own tables.
add_executable(write_page write_page.c)
target_link_libraries(write_page PRIVATE command_objects)
set_target_properties(write_page PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

function(add_page template folder name)
    set(page ${PROJECT_BINARY_DIR}/share/${folder}/${name})
    add_custom_command(OUTPUT ${page} DEPENDS write_page ${template} VERBATIM
        COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/share/${folder}
        COMMAND write_page ${CMAKE_CURRENT_SOURCE_DIR}/${template} ${page})
    add_custom_target(${template}_page ALL DEPENDS ${page})
    # pip puts a wheel's data beside bin/, which is where man and bash-completion look.
    if(SKBUILD)
        install(FILES ${page} DESTINATION ${SKBUILD_DATA_DIR}/share/${folder})
    else()
        install(FILES ${page} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${folder})
    endif()
endfunction()

add_page(manual.roff man/man1 warpwatch.1)
add_page(completion.bash bash-completion/completions warpwatch)
