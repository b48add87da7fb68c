/* The sandbox and its limits. This program is also the one that runs in it, given a case's name. */
#include "program/run/supervisor.h"

#include "base/own_folder.h"
#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIMIT_BYTES = 64 << 20 };

static char own_program[PATH_MAX];

static int put(const char *path, const char *mode, const char *contents)
{
    FILE *file = fopen(path, mode);
    return file ? (fputs(contents, file), fclose(file)) : -1;
}

/* Every name with its kind, mode and contents, in order. */
static void describe_tree(const char *folder, text *listing)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX], target[PATH_MAX] = "";
        struct stat facts = {0};
        FORMAT(path, "%s/%s", folder, entries[i]->d_name);
        if (!string_equal(entries[i]->d_name, ".") && !string_equal(entries[i]->d_name, "..")) {
            lstat(path, &facts);
            bool is_link = readlink(path, target, sizeof target - 1) > 0;
            text_printf(listing, "\n%s %d %o %s", path, entries[i]->d_type, facts.st_mode,
                        is_link ? basename(target) : "");
        }
        if (S_ISREG(facts.st_mode))
            file_read(path, 1 << 20, listing);
        if (S_ISDIR(facts.st_mode))
            describe_tree(path, listing);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
}

static void make_tree(const char *folder)
{
    char absolute[PATH_MAX];
    assert_int_equal(mkdir(folder, 0755) | chdir(folder), 0);
    assert_int_equal(mkdir("d", 0755) | mkdir("d/d", 0755) | mkdir("e", 0755), 0);
    assert_int_equal(put("a", "w", "one") | put("b", "w", "two") | put("d/a", "w", "three") |
                         put("d/d/b", "w", "four"),
                     0);
    assert_non_null(realpath("d/a", absolute));
    assert_int_equal(symlink("d", "l") | symlink(absolute, "e/l") | symlink("../b", "d/l"), 0);
    assert_int_equal(chdir(".."), 0);
}

static int write_mapped(const char *path)
{
    struct stat facts;
    int file = open(path, O_RDWR);
    if (file < 0)
        return -1;
    char *bytes = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, file, 0);
    if (fstat(file, &facts) == 0 && facts.st_size > 0)
        bytes[0] = '#';
    return munmap(bytes, 1) | close(file);
}

static int change_mode_of_open(const char *path)
{
    int file = open(path, O_RDONLY);
    return file < 0 ? -1 : fchmod(file, 0750) | close(file);
}

static int write_inside(const char *folder)
{
    int back = open(".", O_RDONLY);
    int result = chdir(folder) == 0 ? put("c", "a", "inside") : -1;
    return result | fchdir(back) | close(back);
}

static int change(unsigned kind, const char *path, const char *other)
{
    switch (kind % 13) {
    case 0:
        return put(path, "w", "new");
    case 1:
        return put(path, "a", "more");
    case 2:
        return put(path, "r+", "X");
    case 3:
        return truncate(path, 2);
    case 4:
        return remove(path);
    case 5:
        return mkdir(path, 0755);
    case 6:
        return symlink(basename(other), path);
    case 7:
        return chmod(path, 0700);
    case 8:
        return write_mapped(path);
    case 9:
        return change_mode_of_open(path);
    case 10:
        return write_inside(path);
    default:
        return rename(path, other);
    }
}

static void change_at_random(unsigned seed, text *listing)
{
    static const char *const paths[] = {"a",     "b",      "c",     "d",   "e",   "l",
                                        "d/a",   "d/d",    "d/d/b", "d/l", "l/a", "e/l",
                                        "e/d/a", "d/../b", "e/d",   "c/a", "l/c", "c/d"};
    char here[PATH_MAX], absolute[PATH_MAX];
    if (!getcwd(here, sizeof here))
        return;
    for (int step = 0; step < 25; step++) {
        const char *path = paths[(size_t)rand_r(&seed) % COUNT_OF(paths)];
        const char *other = paths[(size_t)rand_r(&seed) % COUNT_OF(paths)];
        unsigned kind = (unsigned)rand_r(&seed);
        FORMAT(absolute, "%s/%s", here, path);
        int result = change(kind, rand_r(&seed) % 2 ? absolute : path, other);
        text_printf(listing, "%u %s %s: %d\n", kind % 13, path, other, result ? errno : 0);
    }
    describe_tree(".", listing);
}

static void *write_with_signals_blocked(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    put("b", "w", "thread");
    return unused;
}

static int write_by_other_routes(void)
{
    pthread_t thread;
    char path[64];
    if (fork() == 0)
        _exit(put("a", "a", "child"));
    wait(NULL);
    pthread_create(&thread, NULL, write_with_signals_blocked, NULL);
    pthread_join(thread, NULL);
    FORMAT(path, "/proc/self/fd/%d", open("d/a", O_RDONLY));
    int failures = put(path, "w", "proc") | link("d/d/b", "hard") | put("hard", "w", "linked") |
                   unlinkat(open("d", O_RDONLY), "l", 0) | put("/dev/null", "w", "nothing") |
                   futimens(open("e", O_RDONLY), (struct timespec[2]){{0}}) |
                   put("/dev/stdout", "w", "shown");
    text listing = {0};
    describe_tree(".", &listing);
    fputs(text_string(&listing), stdout);
    text_free(&listing);
    return failures;
}

static int start_programs(void)
{
    int status = system("echo lost > a"); /* NOLINT(cert-env33-c): it is to be refused */
    execl("/bin/rm", "rm", "b", NULL);
    return status != 0 && errno == EPERM ? 0 : 1;
}

/* Each is bounded, so that a limit that fails does no harm. */
static void take_too_much(const char *name)
{
    enum { MUCH_BYTES = 2 * LIMIT_BYTES, MANY = 300 };
    if (string_equal(name, "memory"))
        memset(mmap(NULL, MUCH_BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1,
               MUCH_BYTES);
    else if (string_equal(name, "disk"))
        posix_fallocate(creat("large", 0600), 0, MUCH_BYTES);
    else if (string_equal(name, "processes"))
        for (int i = 0; i < MANY && fork() > 0; i++)
            continue;
    else
        return;
    pause();
}

static int act(const char *name, const char *seed_text)
{
    text listing = {0};
    if (string_equal(name, "random")) {
        change_at_random((unsigned)strtol(seed_text, NULL, 10), &listing);
        fputs(text_string(&listing), stdout);
        text_free(&listing);
    }
    if (string_equal(name, "routes"))
        return write_by_other_routes();
    if (string_equal(name, "exec"))
        return start_programs();
    if (string_equal(name, "daemon") && fork() == 0 && setsid() > 0)
        for (dprintf(STDOUT_FILENO, "%d", getpid());;)
            pause();
    if (string_equal(name, "crash") && signal(SIGSEGV, SIG_DFL) != SIG_ERR)
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
    if (string_equal(name, "huge"))
        return mmap(NULL, 1UL << 60, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
    take_too_much(name);
    while (string_equal(name, "print"))
        puts("again and again");
    while (string_equal(name, "ask") && read(STDIN_FILENO, &(char){0}, 1) == 0)
        continue;
    return 0;
}

static program_ending run_case(const char *name, const char *seed_text, double time_limit_s)
{
    program_ending ended;
    supervision settings = {.executable = own_program,
                            .arguments = (const char *[]){"case", "--act", name, seed_text, NULL},
                            .time_limit_s = time_limit_s,
                            .memory_limit_bytes = string_equal(name, "memory") ? LIMIT_BYTES : 0,
                            .disk_limit_bytes = LIMIT_BYTES,
                            .is_quiet = true};
    assert_int_equal(supervise(&settings, &ended), WW_OK);
    return ended;
}

/* In a new tree, which must come out as it went in. */
static program_ending run_in_tree(const char *name, const char *seed_text)
{
    text before = {0}, after = {0};
    make_tree("kept");
    assert_int_equal(chdir("kept"), 0);
    describe_tree(".", &before);
    program_ending ended = run_case(name, seed_text, 60);
    describe_tree(".", &after);
    assert_string_equal(text_string(&after), text_string(&before));
    struct stat facts;
    assert_true(stat("e", &facts) == 0 && facts.st_mtime > 0);
    assert_int_equal(chdir(".."), 0);
    file_remove_tree("kept");
    text_free(&before);
    text_free(&after);
    return ended;
}

static void changes_look_real_and_are_not(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 40; seed++) {
        char seed_text[16];
        text expected = {0};
        make_tree("real");
        assert_int_equal(chdir("real"), 0);
        change_at_random(seed, &expected);
        assert_int_equal(chdir(".."), 0);
        file_remove_tree("real");
        FORMAT(seed_text, "%u", seed);
        program_ending ended = run_in_tree("random", seed_text);
        assert_string_equal(text_string(&ended.output), text_string(&expected));
        program_ending_free(&ended);
        text_free(&expected);
    }
}

static void children_threads_links_and_descriptors_reach_the_copy(void **state)
{
    (void)state;
    program_ending ended = run_in_tree("routes", NULL);
    assert_int_equal(ended.exit_status, 0);
    const char *seen[] = {"shown", "onechild", "thread", "proc", "d/d/b 8 100644 linked"};
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        assert_non_null(strstr(text_string(&ended.output), seen[i]));
    assert_int_equal(ended.written.count, 5);
    assert_int_equal(ended.removed.count, 1);
    assert_true(string_ends(ended.removed.items[0], "/kept/d/l"));
    program_ending_free(&ended);
}

static void other_programs_are_refused_by_name(void **state)
{
    (void)state;
    program_ending ended = run_in_tree("exec", NULL);
    assert_int_equal(ended.exit_status, 0);
    assert_true(string_list_has(&ended.refusals,
                                "system() and popen() are refused, so `echo` was not run"));
    assert_true(string_list_has(&ended.refusals, "exec is refused, so `rm` was not run"));
    program_ending_free(&ended);
}

static void nothing_is_left_running(void **state)
{
    (void)state;
    program_ending ended = run_case("daemon", NULL, 60);
    assert_int_equal(ended.kind, ENDED_BY_EXIT);
    pid_t left = (pid_t)strtol(text_string(&ended.output), NULL, 10);
    assert_true(left > 0 && kill(left, 0) != 0);
    program_ending_free(&ended);
}

static void each_ending_is_told_apart(void **state)
{
    (void)state;
    program_ending ended = run_case("crash", NULL, 60);
    assert_int_equal(ended.exit_status, 128 + SIGSEGV);
    assert_true(ended.has_fault_address && !ended.has_overflowed_stack);
    program_ending_free(&ended);

    ended = run_case("print", NULL, 0.7);
    assert_int_equal(ended.kind, ENDED_AT_TIME_LIMIT);
    assert_true(ended.output_bytes > 1 << 17 && ended.output.size < 1 << 17);
    program_ending_free(&ended);

    const char *names[] = {[ENDED_AT_MEMORY_LIMIT] = "memory",
                           [ENDED_AT_DISK_LIMIT] = "disk",
                           [ENDED_AT_PROCESS_LIMIT] = "processes",
                           [ENDED_AT_INPUT] = "ask"};
    for (ending_kind kind = ENDED_AT_MEMORY_LIMIT; kind <= ENDED_AT_INPUT; kind++) {
        ended = run_case(names[kind], NULL, 60);
        assert_int_equal(ended.kind, kind);
        program_ending_free(&ended);
    }

    ended = run_case("huge", NULL, 60);
    assert_int_equal(ended.refused_bytes, 1UL << 60);
    program_ending_free(&ended);
}

int main(int count, char **words)
{
    if (count > 2 && string_equal(words[1], "--act"))
        return act(words[2], words[3]);
    char folder[PATH_MAX];
    umask(022);
    if (!own_path(own_program) || file_make_scratch(folder) != WW_OK || chdir(folder) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_look_real_and_are_not),
        cmocka_unit_test(children_threads_links_and_descriptors_reach_the_copy),
        cmocka_unit_test(other_programs_are_refused_by_name),
        cmocka_unit_test(nothing_is_left_running),
        cmocka_unit_test(each_ending_is_told_apart),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    file_remove_tree(folder);
    return failures;
}
