# A script: links the objects CORE into CORE_OUTPUT, and WORKFLOWS into WORKFLOWS_OUTPUT, with their
# internal symbols made local, so that they cannot clash with a program's. They stay two members of
# the static library, so that only a program with jobs needs Jansson. What the second takes from the
# first moves into the library's own name space.

function(list_symbols result)
    execute_process(COMMAND ${NM} --portability ${ARGN} OUTPUT_VARIABLE listed)
    string(REGEX REPLACE " [^\n]*\n" ";" listed "${listed}")
    set(${result} ${listed} PARENT_SCOPE)
endfunction()

function(run)
    execute_process(COMMAND ${ARGN} RESULT_VARIABLE failed)
    if(failed)
        message(FATAL_ERROR "${ARGV0} failed: ${failed}")
    endif()
endfunction()

cmake_minimum_required(VERSION 3.18)
run(${LINKER} -r -o ${CORE_OUTPUT} ${CORE})
run(${LINKER} -r -o ${WORKFLOWS_OUTPUT} ${WORKFLOWS})
list_symbols(offered --extern-only --defined-only ${CORE_OUTPUT})
list_symbols(needed --undefined-only ${WORKFLOWS_OUTPUT})
foreach(symbol ${needed})
    if(symbol IN_LIST offered AND NOT symbol MATCHES ^ww_)
        list(APPEND renamings --redefine-sym ${symbol}=ww_private_${symbol})
    endif()
endforeach()
foreach(object ${CORE_OUTPUT} ${WORKFLOWS_OUTPUT})
    run(${OBJCOPY} ${renamings} --wildcard --keep-global-symbol=ww_* ${object})
endforeach()
