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

void nvcc_show_help(void)
{
    fputs("usage: warpwatch nvcc [OPTION...] FILE... [-- ARGUMENT...]\n\n"
          "Builds a whole CUDA program for the CPU, with g++ or clang++ and no toolkit, from CUDA, "
          "C++\n"
          "and C sources, objects and archives. It takes nvcc's options, of which these are the\n"
          "commonest. Those that only concern a GPU are accepted, and do nothing.\n\n"
          "Options:\n"
          "  -o FILE             the output (default a.out)\n"
          "  --run               run the program, with the words after --\n"
          "  --check             build in the checks of `warpwatch check`\n"
          "  -c                  compile to objects, and do not link\n"
          "  -dc                 the same, and let device code call across files\n"
          "  -I FOLDER           look for headers there\n"
          "  -D NAME[=VALUE]     define a macro\n"
          "  -Xcompiler OPTIONS  pass options to the host compiler\n"
          "  -ccbin COMPILER     choose the host compiler\n"
          "  --toolkit           print the folder that has bin/nvcc and toolchain.cmake\n"
          "  --version           show the version\n"
          "  --help              show this\n\n"
          "Examples:\n"
          "  warpwatch nvcc add.cu --run\n"
          "  warpwatch nvcc --check -O2 -arch=sm_80 -o tests tests.cu kernels.cu\n",
          stdout);
}

static void answer(const nvcc_request *request)
{
    if (request->question == NVCC_ASKS_HELP)
        nvcc_show_help();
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
