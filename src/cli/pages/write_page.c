/* `write_page TEMPLATE OUTPUT`, a tool of the build. It copies the template, and replaces each line
 * such as @OPTIONS@ with what the tables of commands and options say. */
#include "cli/cmd_nvcc.h"
#include "cli/commands.h"
#include "profile/nvprof/options.h"

#include <string.h>

/* Each line starts with \&, so that none is taken for a request. */
static void write_roff_line(const char *line, size_t size)
{
    fputs("\\&", stdout);
    for (size_t i = 0; i < size; i++) {
        if (line[i] == '\\')
            fputs("\\e", stdout);
        else
            putchar(line[i]);
    }
    putchar('\n');
}

/* Indented lines keep their layout, and the others are filled. */
static void write_roff(const char *lines)
{
    while (*lines) {
        size_t size = strcspn(lines, "\n");
        if (size == 0) {
            puts(".PP");
        } else if (*lines == ' ') {
            puts(".nf");
            write_roff_line(lines, size);
            puts(".fi");
        } else {
            write_roff_line(lines, size);
        }
        lines += size + (lines[size] == '\n');
    }
}

static void write_title(void)
{
    printf(".TH WARPWATCH 1 \"\" \"warpwatch %s\" \"User Commands\"\n", ww_version());
}

static void write_synopsis(void)
{
    for (const command *const *each = commands; *each; each++) {
        printf("warpwatch %s ", (*each)->name);
        /* A further form is indented to stand under the first in --help. */
        for (const char *form = (*each)->operands; *form; form += strspn(form, "\n ")) {
            size_t size = strcspn(form, "\n");
            write_roff_line(form, size);
            form += size;
        }
    }
}

static void write_commands(void)
{
    for (const command *const *each = commands; *each; each++) {
        printf(".SS %s: %s\n", (*each)->name, (*each)->summary);
        write_roff((*each)->details);
        puts(".PP");
        write_roff((*each)->examples);
    }
}

static void write_options(void)
{
    for (const option_info *info = option_table; info < option_table + OPTION_ARGUMENT; info++) {
        printf(".TP\n\\fB%s\\fR \\fI%s\\fR\n", info->spelling,
               info->value_name ? info->value_name : "");
        write_roff(info->help);
        const char *separator = ".br\nFor ";
        for (const command *const *each = commands; *each; each++) {
            if (info->places & (*each)->place) {
                printf("%s%s", separator, (*each)->name);
                separator = ", ";
            }
        }
        puts(".");
    }
}

static void write_examples(void)
{
    write_roff(overall_examples);
}

static void write_bash_options(void)
{
    for (const command *const *each = commands; *each; each++) {
        printf("        [%s]='", (*each)->name);
        for (size_t i = 0; i < COUNT_OF(option_table); i++)
            if (option_table[i].places & (*each)->place)
                printf(" %s", option_table[i].spelling);
        puts("'");
    }
}

static void write_bash_values(void)
{
    for (const option_info *info = option_table; info < option_table + OPTION_ARGUMENT; info++)
        if (info->value_name)
            printf("        [%s]=\"%s\"\n", info->spelling, info->value_name);
}

static const struct {
    const char *line;
    void (*write)(void);
} parts[] = {
    {"@TITLE@\n", write_title},
    {"@SYNOPSIS@\n", write_synopsis},
    {"@COMMANDS@\n", write_commands},
    {"@NVCC@\n", nvcc_show_help},
    {"@NVPROF@\n", nvprof_show_help},
    {"@OPTIONS@\n", write_options},
    {"@EXAMPLES@\n", write_examples},
    {"@BASH_OPTIONS@\n", write_bash_options},
    {"@BASH_VALUES@\n", write_bash_values},
};

static void expand(const char *line)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (string_equal(line, parts[i].line)) {
            parts[i].write();
            return;
        }
    }
    fputs(line, stdout);
}

static int fail_on(const char *path)
{
    perror(path);
    return 1;
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 3)
        return 2;
    if (!freopen(arguments[1], "r", stdin))
        return fail_on(arguments[1]);
    if (!freopen(arguments[2], "w", stdout))
        return fail_on(arguments[2]);
    char line[256];
    while (fgets(line, sizeof line, stdin))
        expand(line);
    return fflush(stdout) != 0 || ferror(stdout) ? fail_on(arguments[2]) : 0;
}
