/* Shared by the C tests. */
#pragma once

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/file.h"

#include <cmocka.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <warpwatch/warpwatch.h>

/* fail_msg() does not return, which static analysis cannot tell. */
#define EXPECT(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_ok(call) EXPECT((call) == WW_OK, "%s: %s", #call, ww_last_error())

#define assert_contains(string, part)                                                              \
    EXPECT(strstr(string, part), "`%s` is not in: %s", part, string)

#define assert_lacks(string, part) EXPECT(!strstr(string, part), "`%s` is in: %s", part, string)

#define assert_fails(call, status, part)                                                           \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        assert_contains(ww_last_error(), part);                                                    \
    } while (0)

/* Written so that NaN fails. */
#define assert_near(got, wanted, allowed)                                                          \
    EXPECT(fabsl((long double)(got) - (wanted)) <= (allowed), "%Lg is not within %g of %Lg",       \
           (long double)(got), (double)(allowed), (long double)(wanted))

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Opens the device that the program's first argument names. With no GPU the program exits as
 * skipped, or as failed if WARPWATCH_REQUIRE_GPU is set. */
ww_device *open_test_device(int argument_count, char **arguments);

/* The caller frees what these return. */
ww_kernel *compile_kernel(ww_device *device, const char *source);
ww_array *array_with(ww_device *device, ww_type type, const void *values, size_t count);

void put_file(const char *folder, const char *name, const char *contents, char path[PATH_MAX]);

/* How many this process has open. */
int descriptor_count(void);
