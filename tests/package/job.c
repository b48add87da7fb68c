/* A program that runs a job in the user's locale, for the tests of the installed library. */
#include <locale.h>
#include <stdio.h>
#include <warpwatch/warpwatch.h>

int main(void)
{
    setlocale(LC_ALL, "");
    const char *words[] = {"x=1.5,2.5", "--print", "x", "--block", "2", "--samples", "2", NULL};
    const char *screen = NULL;
    ww_job *job = NULL;
    ww_result *result = NULL;
    if (ww_job_create("__global__ void halve(float *x) { x[threadIdx.x] /= 2; }", &job) == WW_OK &&
        ww_job_run(job, "run", words, NULL, &result) == WW_OK)
        ww_result_view(result, WW_VIEW_TEXT, &screen);
    printf("%s\nthe program's own half: %.1f\n", screen ? screen : ww_last_error(), 0.5);
    ww_result_free(result);
    ww_job_free(job);
    return 0;
}
