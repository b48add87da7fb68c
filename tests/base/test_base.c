/* Elements, units, strings, the cache and the thread pool. */
#include "base/cache.h"
#include "base/element.h"
#include "base/streaming.h"
#include "base/thread_pool.h"
#include "base/units.h"
#include "support.h"

#include <glob.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(every_half_value_survives_a_round_trip)
{
    const ww_type types[] = {WW_TYPE_FLOAT16, WW_TYPE_BFLOAT16};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
            uint16_t original = (uint16_t)bits;
            uint16_t again;
            number value = element_get(types[i], &original, 0);
            element_set(types[i], &again, 0, value);
            assert_true(isnan(value) ? isnan(element_get(types[i], &again, 0)) : again == original);
        }
    }
}

TEST(halves_round_to_the_even_neighbour)
{
    const struct {
        double value;
        uint16_t bits;
    } cases[] = {{1, 0x3c00},     {2049, 0x6800},    {2051, 0x6802},
                 {65520, 0x7c00}, {0x1p-24, 0x0001}, {-0x1p-25, 0x8000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint16_t bits;
        element_set(WW_TYPE_FLOAT16, &bits, 0, cases[i].value);
        assert_int_equal(bits, cases[i].bits);
    }
}

TEST(integers_fit_up_to_their_limits_and_no_further)
{
    for (ww_type type = WW_TYPE_BOOL; type <= WW_TYPE_UINT64; type++) {
        const element_type *info = element_info(type);
        assert_false(element_fits(type, info->highest + 1));
        assert_false(element_fits(type, info->lowest - 1));
        assert_false(element_fits(type, 0.5));
        assert_false(element_fits(type, NAN));
        any_element stored;
        element_set(type, &stored, 0, info->lowest);
        assert_true(element_get(type, &stored, 0) == info->lowest);
        element_set(type, &stored, 0, info->highest);
        assert_true(element_get(type, &stored, 0) == info->highest);
    }
}

TEST(floats_are_shown_as_briefly_as_reads_back)
{
    char shown[ELEMENT_TEXT_BYTES];
    element_format(WW_TYPE_FLOAT32, 0.1F, shown);
    assert_string_equal(shown, "0.1");
    element_format(WW_TYPE_FLOAT32, nextafterf(1, 2), shown);
    assert_string_equal(shown, "1.0000001");
    element_format(WW_TYPE_FLOAT64, -INFINITY, shown);
    assert_string_equal(shown, "-inf");
}

TEST(units_change_where_rounding_would_show_a_thousand)
{
    assert_string_equal(units_time(999).text, "999 ns");
    assert_string_equal(units_time(999600).text, "1.00 ms");
    assert_string_equal(units_fine_time(106.66e6).text, "106.7 ms");
    assert_string_equal(units_bytes(3 << 20).text, "3.00 MiB");
    assert_string_equal(units_rate(3.067e12, "B/s").text, "3.07 TB/s");
    assert_string_equal(units_share(0.9999).text, "over 99%");
    assert_string_equal(units_time(NAN).text, "unknown");
}

TEST(only_a_near_name_is_suggested)
{
    string_list names = {0};
    string_list_extend(&names, (const char *[]){"steps", "sum", "x", NULL});
    assert_string_equal(string_nearest("setps", &names), "steps");
    assert_string_equal(string_nearest("X", &names), "x");
    assert_null(string_nearest("temperature", &names));
    string_list_free(&names);
}

TEST(a_damaged_cache_entry_is_a_miss)
{
    char folder[PATH_MAX];
    assert_ok(file_make_scratch(folder));
    setenv("WARPWATCH_CACHE_DIR", folder, 1);
    cache_key key = {0};
    cache_key_add_string(&key, "key");
    text stored = {0};
    text found = {0};
    text_add(&stored, "contents");
    cache_write(&key, (text *[]){&stored}, 1);
    assert_true(cache_read(&key, (text *[]){&found}, 1));
    assert_string_equal(found.data, "contents");

    char pattern[PATH_MAX];
    glob_t entries;
    FORMAT(pattern, "%s/*/*", folder);
    assert_int_equal(glob(pattern, 0, NULL, &entries), 0);
    text_clear(&stored);
    assert_ok(file_read(entries.gl_pathv[0], 1024, &stored));
    stored.data[stored.size - 1] ^= 1;
    assert_ok(file_write_text(entries.gl_pathv[0], &stored));
    assert_false(cache_read(&key, (text *[]){&found}, 1));
    assert_int_equal(truncate(entries.gl_pathv[0], 20), 0);
    assert_false(cache_read(&key, (text *[]){&found}, 1));

    globfree(&entries);
    text_free(&stored);
    text_free(&found);
    file_remove_tree(folder);
}

TEST(a_write_that_fails_halfway_leaves_the_old_file_and_no_other)
{
    char folder[PATH_MAX];
    char path[PATH_MAX];
    assert_ok(file_make_scratch(folder));
    put_file(folder, "result", "old", path);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){8, usual.rlim_max});
    byte_span longer = string_span("longer than the limit");
    ww_status status = file_write(path, &longer, 1);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, WW_ERROR_FILE);

    text contents = {0};
    assert_ok(file_read(path, 1024, &contents));
    assert_string_equal(contents.data, "old");
    text_free(&contents);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(folder), 0);
}

static bool add_task(void *total, size_t task, size_t thread)
{
    atomic_fetch_add((atomic_size_t *)total, task + 1);
    return thread < host_thread_count();
}

TEST(the_pool_runs_each_task_once_also_after_a_fork)
{
    thread_pool *pool;
    atomic_size_t total = 0;
    assert_ok(thread_pool_create(&pool));
    assert_int_equal(thread_pool_run(pool, 1000, add_task, &total), 1000);
    assert_int_equal(total, 500500);
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        thread_pool_run(pool, 1000, add_task, &total);
        _exit(total != 1001000);
    }
    int ending = -1;
    waitpid(child, &ending, 0);
    assert_int_equal(ending, 0);
    thread_pool_free(pool);
}

TEST(a_streaming_copy_moves_just_its_bytes_at_every_alignment)
{
    enum { ROOM = 320 };
    unsigned char source[ROOM];
    for (size_t i = 0; i < ROOM; i++)
        source[i] = (unsigned char)(1 + i % 251);
    for (size_t offset = 0; offset <= 64; offset++) {
        for (size_t size_bytes = 0; size_bytes <= 200; size_bytes++) {
            _Alignas(64) unsigned char got[ROOM] = {0};
            unsigned char wanted[ROOM] = {0};
            streaming_copy(got + offset, source + 3, size_bytes);
            memcpy(wanted + offset, source + 3, size_bytes);
            assert_memory_equal(got, wanted, ROOM);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_value_survives_a_round_trip),
        cmocka_unit_test(halves_round_to_the_even_neighbour),
        cmocka_unit_test(integers_fit_up_to_their_limits_and_no_further),
        cmocka_unit_test(floats_are_shown_as_briefly_as_reads_back),
        cmocka_unit_test(units_change_where_rounding_would_show_a_thousand),
        cmocka_unit_test(only_a_near_name_is_suggested),
        cmocka_unit_test(a_damaged_cache_entry_is_a_miss),
        cmocka_unit_test(a_write_that_fails_halfway_leaves_the_old_file_and_no_other),
        cmocka_unit_test(the_pool_runs_each_task_once_also_after_a_fork),
        cmocka_unit_test(a_streaming_copy_moves_just_its_bytes_at_every_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
