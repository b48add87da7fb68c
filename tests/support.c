/* Shared by the C tests. */
#include "support.h"

#include <dirent.h>
#include <stdio.h>

enum { EXIT_SKIPPED = 77 };

ww_device *open_test_device(int argument_count, char **arguments)
{
    ww_device *device;
    const char *name = argument_count > 1 ? arguments[1] : "cpu";
    if (ww_device_open(name, &device) == WW_OK)
        return device;
    fprintf(stderr, "%s\n", ww_last_error());
    bool may_skip = string_equal(name, "cuda") && !getenv("WARPWATCH_REQUIRE_GPU");
    exit(may_skip ? EXIT_SKIPPED : EXIT_FAILURE);
}

ww_kernel *compile_kernel(ww_device *device, const char *source)
{
    ww_kernel *kernel;
    assert_ok(ww_kernel_compile(device, source, NULL, NULL, &kernel));
    return kernel;
}

ww_array *array_with(ww_device *device, ww_type type, const void *values, size_t count)
{
    ww_array *array;
    assert_ok(ww_array_create(device, type, count, &array));
    assert_ok(ww_array_write(array, values, count));
    return array;
}

void put_file(const char *folder, const char *name, const char *contents, char path[PATH_MAX])
{
    string_format(path, PATH_MAX, "%s/%s", folder, name);
    byte_span bytes = string_span(contents);
    assert_ok(file_write(path, &bytes, 1));
}

int descriptor_count(void)
{
    DIR *listing = opendir("/proc/self/fd");
    EXPECT(listing, "cannot list the descriptors");
    int count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}
