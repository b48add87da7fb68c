/* Reading nvcc's command line. */
#include "program/build/nvcc_options.h"

#include "source/source.h"

#include <ctype.h>
#include <sys/stat.h>

enum { DEEPEST_OPTIONS_FILE = 8 };

typedef enum action {
    IGNORE,
    REFUSE,
    SET_GOAL,
    ASK,
    PREPROCESSOR,
    INCLUDE_FOLDER,
    HOST,
    HOST_WORDS,
    DEPENDENCY,
    LIST_DEPENDENCIES,
    LINK,
    LINKER_WORDS,
    LIBRARY,
    LIBRARY_FOLDER,
    OUTPUT,
    OUTPUT_FOLDER,
    LANGUAGE,
    STANDARD,
    ARCHITECTURE,
    COMPILER,
    RELOCATABLE,
    COMPILE_RELOCATABLE,
    FUSE,
    DEFAULT_STREAM,
    WARNINGS_AS_ERRORS,
    OPTIONS_FILE,
    CHECK,
    RUN,
    RUN_ARGUMENTS,
    VERBOSE
} action;

/* A list's values are separated by commas. */
typedef enum value_kind { FLAG, VALUE, VALUES } value_kind;

typedef struct option {
    const char *names;
    value_kind takes;
    action does;
    const char *word; /* for the host compiler */
    int choice;
} option;

static const option options[] = {
    {"-o --output-file", VALUE, .does = OUTPUT},
    {"-odir --output-directory", VALUE, .does = OUTPUT_FOLDER},
    {"-c --compile -dw --device-w", FLAG, SET_GOAL, .choice = GOAL_OBJECTS},
    {"-dc --device-c", FLAG, .does = COMPILE_RELOCATABLE},
    {"-dlink --device-link", FLAG, SET_GOAL, .choice = GOAL_DEVICE_LINK},
    {"-lib --lib", FLAG, SET_GOAL, .choice = GOAL_ARCHIVE},
    {"-link --link", FLAG, SET_GOAL, .choice = GOAL_PROGRAM},
    {"-E --preprocess", FLAG, SET_GOAL, .choice = GOAL_PREPROCESSED},
    {"-M --generate-dependencies", FLAG, LIST_DEPENDENCIES, .word = "-M"},
    {"-MM --generate-nonsystem-dependencies", FLAG, LIST_DEPENDENCIES, .word = "-MM"},
    {"-MD --generate-dependencies-with-compile", FLAG, DEPENDENCY, .word = "-MD"},
    {"-MMD --generate-nonsystem-dependencies-with-compile", FLAG, DEPENDENCY, .word = "-MMD"},
    {"-MP --generate-dependency-targets", FLAG, DEPENDENCY, .word = "-MP"},
    {"-MF --dependency-output", VALUE, DEPENDENCY, .word = "-MF"},
    {"-MT --dependency-target-name", VALUE, DEPENDENCY, .word = "-MT"},
    {"-D --define-macro", VALUES, PREPROCESSOR, .word = "-D"},
    {"-U --undefine-macro", VALUES, PREPROCESSOR, .word = "-U"},
    {"-include --pre-include", VALUES, PREPROCESSOR, .word = "-include"},
    {"-I --include-path", VALUES, INCLUDE_FOLDER, .choice = false},
    {"-isystem --system-include", VALUES, INCLUDE_FOLDER, .choice = true},
    {"-l --library", VALUES, .does = LIBRARY},
    {"-L --library-path", VALUES, .does = LIBRARY_FOLDER},
    {"-shared --shared", FLAG, LINK, .word = "-shared"},
    {"-Xlinker --linker-options", VALUES, .does = LINKER_WORDS},
    {"-Xcompiler --compiler-options", VALUES, .does = HOST_WORDS},
    {"-O --optimize", VALUE, HOST, .word = "-O"},
    {"-g --debug", FLAG, HOST, .word = "-g"},
    {"-pg --profile", FLAG, HOST, .word = "-pg"},
    {"-w --disable-warnings", FLAG, HOST, .word = "-w"},
    {"-Werror --Werror", VALUES, .does = WARNINGS_AS_ERRORS},
    {"-x --x", VALUE, .does = LANGUAGE},
    {"-std --std", VALUE, .does = STANDARD},
    {"-arch --gpu-architecture -gencode --generate-code", VALUE, .does = ARCHITECTURE},
    {"-ccbin --compiler-bindir", VALUE, .does = COMPILER},
    {"-rdc --relocatable-device-code", VALUE, .does = RELOCATABLE},
    {"-fmad --fmad", VALUE, .does = FUSE},
    {"-default-stream --default-stream", VALUE, .does = DEFAULT_STREAM},
    {"-extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda", FLAG,
     PREPROCESSOR, .word = "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"-expt-relaxed-constexpr --expt-relaxed-constexpr", FLAG, PREPROCESSOR,
     .word = "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"-optf --options-file", VALUES, .does = OPTIONS_FILE},
    {"-check --check", FLAG, .does = CHECK},
    {"-run --run", FLAG, .does = RUN},
    {"-run-args --run-args", VALUES, .does = RUN_ARGUMENTS},
    {"-v --verbose", FLAG, .does = VERBOSE},
    {"-h --help", FLAG, ASK, .choice = NVCC_ASKS_HELP},
    {"-V --version", FLAG, ASK, .choice = NVCC_ASKS_VERSION},
    {"--toolkit", FLAG, ASK, .choice = NVCC_ASKS_TOOLKIT},
    {"-ptx --ptx -cubin --cubin -fatbin --fatbin -optix-ir --optix-ir -ltoir --ltoir -cuda --cuda "
     "-m32 -dryrun --dryrun",
     FLAG, .does = REFUSE},
    {"-code --gpu-code -m --machine -t --threads "
     "-Xptxas --ptxas-options -Xnvlink --nvlink-options -Xcudafe -Xcicc -Xfatbin -Xarchive "
     "--archive-options -maxrregcount --maxrregcount -ftz --ftz -prec-div --prec-div -prec-sqrt "
     "--prec-sqrt -cudart --cudart -cudadevrt --cudadevrt -keep-dir --keep-dir -diag-suppress "
     "--diag-suppress -diag-warn --diag-warn -diag-error --diag-error -dopt --dopt -split-compile "
     "--split-compile -target-dir --target-directory -time --time -compress-mode --compress-mode "
     "-ldir --libdevice-directory -static-global-template-stub --static-global-template-stub "
     "-device-entity-has-hidden-visibility --device-entity-has-hidden-visibility -Ofc "
     "--Ofast-compile -ftemplate-backtrace-limit --ftemplate-backtrace-limit",
     VALUE, .does = IGNORE},
    {"-G --device-debug -lineinfo --generate-line-info -m64 --m64 -use_fast_math --use_fast_math "
     "-keep --keep -save-temps --save-temps -res-usage --resource-usage -src-in-ptx "
     "--source-in-ptx -dlto --dlink-time-opt -lto --lto -restrict --restrict "
     "-extra-device-vectorization --extra-device-vectorization -allow-unsupported-compiler "
     "--allow-unsupported-compiler -forward-unknown-to-host-compiler "
     "--forward-unknown-to-host-compiler -forward-unknown-to-host-linker "
     "--forward-unknown-to-host-linker -forward-unknown-opts --forward-unknown-opts "
     "-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -Wno-deprecated-declarations "
     "--Wno-deprecated-declarations -Wreorder --Wreorder -Wext-lambda-captures-this "
     "--Wext-lambda-captures-this -Wdefault-stream-launch --Wdefault-stream-launch "
     "-Wmissing-launch-bounds --Wmissing-launch-bounds -err-no --display-error-number "
     "-no-compress --no-compress -objtemp --objdir-as-tempdir -nodlink --no-device-link",
     FLAG, .does = IGNORE},
};

typedef struct parser {
    nvcc_request *request;
    bool is_all_cuda;
    bool forwards_unknown;
    int depth;
} parser;

static ww_status parse_words(parser *state, const char *const *words);

/* Splits at the separators, but not within quotes or after a backslash. `strips` takes the quotes
 * and backslashes out, as a shell would. */
static void split(const char *value, const char *separators, bool strips, string_list *parts)
{
    text part = {0};
    for (char quote = 0;; value++) {
        if (!*value || (!quote && strchr(separators, *value))) {
            if (part.size > 0)
                string_list_add(parts, "%s", part.data);
            text_clear(&part);
            if (!*value)
                break;
        } else if (*value == '\\' && value[1] && (strips || strchr(separators, value[1]))) {
            text_append(&part, ++value, 1);
        } else {
            bool is_quote = quote ? *value == quote : *value == '"' || (strips && *value == '\'');
            quote = (char)(is_quote ? quote ^ *value : quote);
            text_append(&part, value, is_quote && strips ? 0 : 1);
        }
    }
    text_free(&part);
}

static ww_status read_options_file(parser *state, const char *path)
{
    if (state->depth == DEEPEST_OPTIONS_FILE)
        return FAIL(WW_ERROR_ARGUMENT, "%s: files of options name each other in a circle", path);
    text contents = {0};
    string_list words = {0};
    ww_status status = file_read(path, SOURCE_LIMIT_BYTES, &contents);
    split(text_string(&contents) + utf8_mark_size(contents.data, contents.size), " \t\r\n", true,
          &words);
    state->depth++;
    if (status == WW_OK && words.count > 0)
        status = parse_words(state, string_list_view(&words));
    state->depth--;
    string_list_free(&words);
    text_free(&contents);
    return status;
}

/* Folders and libraries may be NVIDIA's here too. Both passes need plain objects. */
static void add_host_word(build_settings *settings, const char *word)
{
    if (string_starts(word, "-I") && word[2])
        settings_add_include_folder(settings, word + 2, false);
    else if (string_starts(word, "-L") && word[2])
        settings_add_library_folder(settings, word + 2);
    else if (string_starts(word, "-l") && word[2])
        settings_add_library(settings, word + 2);
    else if (string_is_any(word, "-Wl,* -shared -rdynamic -static-lib*"))
        string_list_add(&settings->link_options, "%s", word);
    else if (!string_is_any(word, "-flto* -fno-rtti"))
        string_list_add(&settings->host_options, "%s", word);
}

static void add_words(build_settings *settings, const char *value, bool is_for_linker)
{
    string_list words = {0};
    split(value, " ,", true, &words);
    for (size_t i = 0; i < words.count; i++) {
        if (!is_for_linker || string_is_any(words.items[i], "-l* -L*"))
            add_host_word(settings, words.items[i]);
        else
            string_list_extend(&settings->link_options,
                               (const char *[]){"-Xlinker", words.items[i], NULL});
    }
    string_list_free(&words);
}

static ww_status check_choice(const char *name, const char *value, const char *choices)
{
    if (string_is_any(value, choices))
        return WW_OK;
    return FAIL(WW_ERROR_ARGUMENT, "%s is `%s`, and must be one of: %s", name, value, choices);
}

/* nvcc takes a folder, or a compiler for C too. */
static ww_status choose_compiler(const char *value, host_compiler *compiler)
{
    static const char *const drivers[][2] = {{"gcc", "g++"}, {"clang", "clang++"}, {"cc", "c++"}};
    char name[PATH_MAX];
    struct stat facts;
    bool is_folder = stat(value, &facts) == 0 && S_ISDIR(facts.st_mode);
    FORMAT(name, "%s%s", value, is_folder ? "/g++" : "");
    for (size_t i = 0; !is_folder && !strstr(basename(name), "++") && i < COUNT_OF(drivers); i++) {
        const char *place = strstr(basename(value), drivers[i][0]);
        if (place)
            FORMAT(name, "%.*s%s%s", (int)(place - value), value, drivers[i][1],
                   place + strlen(drivers[i][0]));
    }
    if (!host_compiler_named(name, compiler))
        return FAIL(WW_ERROR_ARGUMENT, "-ccbin needs `%s`, which is not a program", name);
    return WW_OK;
}

/* It only sets __CUDA_ARCH__, to the newest that the CPU's card can run. `native` has no number. */
static size_t read_architecture(const char *value)
{
    const char *digits = strpbrk(value, "0123456789");
    return digits ? smaller(strtoul(digits, NULL, 10), NOMINAL_ARCHITECTURE) : NOMINAL_ARCHITECTURE;
}

/* Those that change only the settings. */
static ww_status apply_setting(build_settings *settings, const option *row, const char *name,
                               const char *value)
{
    switch (row->does) {
    case PREPROCESSOR:
        string_list_add(&settings->preprocessor_options, "%s%s", row->word, value);
        return WW_OK;
    case INCLUDE_FOLDER:
        settings_add_include_folder(settings, value, row->choice);
        return WW_OK;
    case HOST:
        string_list_add(&settings->host_options, "%s%s", row->word, value);
        return WW_OK;
    case HOST_WORDS:
    case LINKER_WORDS:
        add_words(settings, value, row->does == LINKER_WORDS);
        return WW_OK;
    case LIST_DEPENDENCIES:
    case DEPENDENCY:
        string_list_extend(&settings->dependency_options,
                           (const char *[]){row->word, *value ? value : NULL, NULL});
        return WW_OK;
    case LINK:
        string_list_add(&settings->link_options, "%s", row->word);
        return WW_OK;
    case LIBRARY:
        settings_add_library(settings, value);
        return WW_OK;
    case LIBRARY_FOLDER:
        settings_add_library_folder(settings, value);
        return WW_OK;
    case STANDARD:
        settings->standard = (int)strtol(value + strcspn(value, "0123456789"), NULL, 10);
        settings->standard = settings->standard == 3 ? 11 : settings->standard;
        return check_choice(name, value, "c++03 c++11 c++14 c++17 c++20 c++23");
    case ARCHITECTURE:
        settings->architecture = (int)larger(settings->architecture, read_architecture(value));
        return WW_OK;
    case COMPILER:
        return choose_compiler(value, &settings->compiler);
    case COMPILE_RELOCATABLE:
        settings->is_relocatable = true;
        return WW_OK;
    case RELOCATABLE:
        settings->is_relocatable = string_equal(value, "true");
        return check_choice(name, value, "true false");
    case FUSE:
        settings->is_unfused = string_equal(value, "false");
        return check_choice(name, value, "true false");
    case DEFAULT_STREAM:
        if (string_equal(value, "per-thread"))
            string_list_add(&settings->preprocessor_options,
                            "-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
        return check_choice(name, value, "legacy null per-thread");
    case WARNINGS_AS_ERRORS:
        if (string_equal(value, "all-warnings"))
            string_list_add(&settings->host_options, "-Werror");
        return WW_OK;
    case CHECK:
        settings->is_checked = true;
        return WW_OK;
    default:
        return WW_OK;
    }
}

static ww_status apply(parser *state, const option *row, const char *name, const char *value)
{
    nvcc_request *request = state->request;
    build_plan *plan = &request->plan;
    switch (row->does) {
    case REFUSE:
        return FAIL(WW_ERROR_UNSUPPORTED, "%s is not supported: only code for this CPU is built",
                    name);
    case SET_GOAL:
        plan->goal = (build_goal)row->choice;
        break;
    case COMPILE_RELOCATABLE:
        plan->goal = GOAL_OBJECTS;
        break;
    case LIST_DEPENDENCIES:
        plan->goal = GOAL_DEPENDENCIES;
        break;
    case ASK:
        request->question = (nvcc_question)row->choice;
        break;
    case OUTPUT:
        plan->output = string_list_add(&request->kept, "%s", value);
        break;
    case OUTPUT_FOLDER:
        plan->output_folder = string_list_add(&request->kept, "%s", value);
        break;
    case LANGUAGE:
        state->is_all_cuda = string_equal(value, "cu");
        return check_choice(name, value, "cu c c++");
    case OPTIONS_FILE:
        return read_options_file(state, value);
    case RUN:
        request->runs = true;
        break;
    case RUN_ARGUMENTS:
        split(value, " ", true, &request->run_arguments);
        break;
    case VERBOSE:
        plan->shows_commands = true;
        break;
    default:
        break;
    }
    return apply_setting(&plan->settings, row, name, value);
}

static const option *find_option(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (string_is_any(name, options[i].names))
            return &options[i];
    return NULL;
}

static ww_status refuse_unknown(const char *word, const char *name)
{
    string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        split(options[i].names, " ", false, &names);
    const char *nearest = string_nearest(name, &names);
    if (string_is_any(word, "-W* -f* -m* -pthread -pedantic*"))
        set_error("unknown option `%s`\n  for the host compiler, write -Xcompiler %s", word, word);
    else if (nearest)
        set_error("unknown option `%s`; did you mean `%s`?", word, nearest);
    else
        set_error("unknown option `%s`", word);
    string_list_free(&names);
    return WW_ERROR_ARGUMENT;
}

static ww_status apply_values(parser *state, const option *row, const char *name, const char *value)
{
    if (row->takes != VALUES || row->does == HOST_WORDS || row->does == LINKER_WORDS)
        return apply(state, row, name, value);
    string_list values = {0};
    split(value, ",", false, &values);
    ww_status status = WW_OK;
    for (size_t i = 0; status == WW_OK && i < values.count; i++)
        status = apply(state, row, name, values.items[i]);
    string_list_free(&values);
    return status;
}

/* A value follows `=`, or is the next word, or follows a name of one letter at once. */
static ww_status parse_option(parser *state, const char *const **words)
{
    const char *word = **words;
    char name[64];
    FORMAT(name, "%.*s", (int)strcspn(word, "="), word);
    const option *row = find_option(name);
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
    if (!row && (strchr("DUILlO", word[1]) || (word[1] == 't' && isdigit((unsigned char)word[2])) ||
                 string_starts(word, "-isystem"))) {
        FORMAT(name, "%.*s", word[1] == 'i' ? (int)strlen("-isystem") : 2, word);
        row = find_option(name);
        value = word + strlen(name);
    }
    if (!row && state->forwards_unknown) {
        add_host_word(&state->request->plan.settings, word);
        return WW_OK;
    }
    if (!row || (row->takes == FLAG && value))
        return refuse_unknown(word, name);
    if (row->takes != FLAG && !value) {
        const char *next = (*words)[1];
        if (string_equal(name, "-O") && !(next && isdigit((unsigned char)*next) && !next[1]))
            return apply(state, row, name, "");
        if (!next)
            return FAIL(WW_ERROR_ARGUMENT, "%s needs a value", name);
        value = *++*words;
    }
    return apply_values(state, row, name, value ? value : "");
}

static ww_status parse_words(parser *state, const char *const *words)
{
    nvcc_request *request = state->request;
    for (const char *const *word = words; *word; word++)
        state->forwards_unknown |= strstr(*word, "-forward-unknown") != NULL;
    for (; *words; words++) {
        if (string_equal(*words, "--")) {
            string_list_extend(&request->run_arguments, words + 1);
            break;
        }
        if (**words == '-' && (*words)[1]) {
            WW_TRY(parse_option(state, &words));
        } else if (**words == '@') {
            WW_TRY(read_options_file(state, *words + 1));
        } else if (**words && !string_is_any(basename(*words), "libcudart* libcudadevrt*")) {
            source_file file = {.path = string_list_add(&request->kept, "%s", *words)};
            WW_TRY(LIST_PUSH(&request->plan.files, file));
        }
    }
    return string_list_status(&request->kept);
}

ww_status nvcc_parse(const char *const *words, nvcc_request *request)
{
    *request = (nvcc_request){0};
    parser state = {.request = request};
    WW_TRY(parse_words(&state, words));
    FOR_EACH (source_file, file, request->plan.files)
        file->is_cuda = state.is_all_cuda && !string_ends(file->path, ".o") &&
                        !string_ends(file->path, ".a") && !string_ends(file->path, ".so");
    if (request->runs && request->plan.goal != GOAL_PROGRAM)
        return FAIL(WW_ERROR_ARGUMENT, "--run needs a whole program, but another option stops the "
                                       "build before that");
    return WW_OK;
}

void nvcc_request_free(nvcc_request *request)
{
    plan_free(&request->plan);
    string_list_free(&request->run_arguments);
    string_list_free(&request->kept);
}
