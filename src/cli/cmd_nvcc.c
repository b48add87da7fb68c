/* `warpwatch nvcc`: builds whole CUDA programs for the CPU, with nvcc's options. */
#include "cli/cmd_nvcc.h"

#include "cli/terminal.h"
#include "program/build/nvcc_options.h"
#include "source/source.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <warpwatch/warpwatch.h>

static const char help[] =
    "usage: warpwatch nvcc [OPTION...] FILE... [-- ARGUMENT...]\n\n"
    "Builds a CUDA program for the CPU, with g++ or clang++ and no toolkit. The files are .cu,\n"
    ".cpp and .c sources, objects and archives. It takes nvcc's options:\n\n"
    "  -o FILE           the output (default a.out)\n"
    "  --run             run the program, with the words after -- or of --run-args\n"
    "  --check           build in the checks of `warpwatch check`; an error makes it exit with 1\n"
    "  -c, -dc           compile only; -dc and -rdc=true let device code call across files\n"
    "  -I -D -U -include -isystem -l -L -O -g -std -x -shared -lib -dlink -E -M -MD -MF -MT\n"
    "  -Xcompiler -Xlinker -ccbin -fmad --default-stream --options-file\n"
    "  --toolkit         print the folder with bin/nvcc, include, lib64 and toolchain.cmake\n\n"
    "Options that only concern a GPU, such as -arch and -gencode, are accepted.\n\n"
    "Examples:\n"
    "  warpwatch nvcc add.cu --run\n"
    "  make NVCC='warpwatch nvcc --check'\n";

static void answer(const nvcc_request *request)
{
    if (request->question == NVCC_ASKS_HELP)
        fputs(help, stdout);
    else if (request->question == NVCC_ASKS_TOOLKIT)
        puts(request->plan.settings.toolkit);
    else
        printf("nvcc: warpwatch %s, which builds CUDA programs for the CPU\n"
               "Cuda compilation tools, release 12.9, V12.9.0\n",
               ww_version());
}

/* Build systems read these lines. */
static void show_toolkit(const char *toolkit)
{
    fprintf(stderr, "#$ NVVMIR_LIBRARY_DIR=%s/nvvm/libdevice\n#$ device pass -arch compute_%d\n",
            toolkit, CPU_ARCHITECTURE);
    fprintf(stderr,
            "#$ TOP=%s\n#$ PATH=%s/bin\n#$ INCLUDES=\"-I%s/include\"\n#$ LIBRARIES=-L%s/lib64\n",
            toolkit, toolkit, toolkit, toolkit);
}

static ww_status become_program(const nvcc_request *request)
{
    const char *output = request->plan.output ? request->plan.output : "a.out";
    string_list arguments = {0};
    string_list_add(&arguments, "%s%s", strchr(output, '/') ? "" : "./", output);
    string_list_extend(&arguments, string_list_view(&request->run_arguments));
    signal(SIGXFSZ, SIG_DFL);
    if (string_list_status(&arguments) == WW_OK)
        execv(arguments.items[0], arguments.items);
    set_error("cannot run %s: %s", output, strerror(errno));
    string_list_free(&arguments);
    return WW_ERROR_FILE;
}

static ww_status serve(nvcc_request *request)
{
    build_plan *plan = &request->plan;
    if (request->question == NVCC_BUILDS || request->question == NVCC_ASKS_TOOLKIT)
        WW_TRY(settings_find_tools(&plan->settings));
    if (request->question != NVCC_BUILDS) {
        answer(request);
        return WW_OK;
    }
    if (plan->shows_commands)
        show_toolkit(plan->settings.toolkit);
    ww_status status = plan_carry_out(plan);
    fprintf(stderr, "%s%s", text_string(&plan->notes), text_string(&plan->warnings));
    WW_TRY(status);
    WW_TRY(terminal_write(&plan->printed));
    return request->runs ? become_program(request) : WW_OK;
}

int nvcc_execute(const char *const *words)
{
    terminal_handle_signals();
    nvcc_request request;
    ww_status status = nvcc_parse(words, &request);
    if (status == WW_OK)
        status = serve(&request);
    int exit_status = status == WW_OK ? 0 : terminal_fail(status);
    nvcc_request_free(&request);
    return exit_status;
}
