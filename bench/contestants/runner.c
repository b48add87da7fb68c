/* Runs one workload of a compiled contestant. runner.py describes the arguments and the protocol.
 */
#define _POSIX_C_SOURCE 200809L
#include "runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void require(bool holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool again(void)
{
    static long calls_left;
    static double start;
    if (calls_left > 1) {
        calls_left--;
        return true;
    }
    wait_for_device();
    if (calls_left == 1) {
        printf("%.9f\n", seconds_now() - start);
        fflush(stdout);
    }
    char line[32];
    calls_left = fgets(line, sizeof line, stdin) ? strtol(line, NULL, 10) : 0;
    start = seconds_now();
    return calls_left > 0;
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 6) {
        fprintf(stderr, "usage: %s WORKLOAD COUNT STEPS INPUTS OUTPUT\n", arguments[0]);
        return 2;
    }
    const char *workload = arguments[1];
    size_t count = strtoul(arguments[2], NULL, 10);
    int steps = (int)strtol(arguments[3], NULL, 10);
    bool is_sum = strcmp(workload, "sum") == 0;
    size_t input_count = is_sum ? count : 2 * count;
    size_t output_count = is_sum ? 1 : count;

    float *inputs = calloc(input_count + output_count, sizeof *inputs);
    require(inputs != NULL, "allocating the arrays");
    float *output = inputs + input_count;
    FILE *file = fopen(arguments[4], "rb");
    require(file && fread(inputs, sizeof *inputs, input_count, file) == input_count, arguments[4]);
    fclose(file);

    if (is_sum)
        *output = run_sum((int)count, inputs);
    else if (strcmp(workload, "add") == 0)
        run_add((int)count, inputs, inputs + count, output);
    else
        run_lyapunov((int)count, steps, inputs, inputs + count, output);

    file = fopen(arguments[5], "wb");
    require(file && fwrite(output, sizeof *output, output_count, file) == output_count &&
                fclose(file) == 0,
            arguments[5]);
    free(inputs);
    return 0;
}
