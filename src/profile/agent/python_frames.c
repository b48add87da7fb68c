/* Reading CPython's frames. Those of this thread cannot change while it is in a call of CUDA's. */
#include "profile/agent/python_frames.h"

#include "profile/agent/libraries.h"
#include "profile/record/site_format.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_MINOR = 11, DEEPEST_FRAME = 1000, NO_FIELD = -1 };

/* These are at the same offsets in every version that is known. */
enum {
    OBJECT_TYPE = 8,
    OBJECT_SIZE = 16,
    FRAME_INSTRUCTION = 56,
    UNIT_BYTES = 2,
    REFERENCE_TAGS = 3
};
enum { CODE_FILE = 112, CODE_NAME = 128, CODE_LINE_TABLE = 136 };

typedef struct layout {
    int thread_link; /* to what holds the current frame, if the thread's state does not */
    int current_frame;
    int frame_code;
    int previous_frame;
    int first_line;
    int instructions;
} layout;

static const layout layouts[] = {{56, 8, 32, 48, 72, 184},
                                 {56, 0, 0, 8, 68, 192},
                                 {NO_FIELD, 72, 0, 8, 68, 200},
                                 {NO_FIELD, 72, 0, 8, 68, 208}};

static struct {
    interpreter kind;
    const layout *offsets;
    const void *code_type;
    int (*is_finalising)(void);
    const char *(*thread_state)(void);
    int (*line_at)(const void *code, int offset_bytes);
    ssize_t (*string_length)(const void *string);
    uint32_t *(*copy_string)(const void *string, uint32_t *buffer, ssize_t length, int adds_null);
    const char *(*bytes_data)(const void *bytes);
} python;

static const char *pointer_at(const char *object, int offset_bytes)
{
    const char *pointer;
    memcpy(&pointer, object + offset_bytes, sizeof pointer);
    return pointer;
}

static bool bind_function(const char *name, void *function)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static void look_for_interpreter(void)
{
    enum { FINAL_RELEASE = 0xf0 };
    if (!dlsym(RTLD_DEFAULT, "Py_IsInitialized") && !dlsym(RTLD_DEFAULT, "PyPy_IsInitialized"))
        return;
    python.kind = INTERPRETER_UNKNOWN;
    const unsigned long *version = dlsym(RTLD_DEFAULT, "Py_Version");
    size_t place =
        version && *version >> 24 == 3 ? (*version >> 16 & 0xff) - FIRST_MINOR : SIZE_MAX;
    python.code_type = dlsym(RTLD_DEFAULT, "PyCode_Type");
    if (place >= COUNT_OF(layouts) || (*version & 0xff) != FINAL_RELEASE || sizeof(void *) != 8 ||
        !python.code_type)
        return;
    /* Builds without the GIL have other objects, and those for debugging insist on it. */
    if (pointer_at(python.code_type, OBJECT_TYPE) != dlsym(RTLD_DEFAULT, "PyType_Type") ||
        dlsym(RTLD_DEFAULT, "_Py_NegativeRefcount"))
        return;
    python.offsets = &layouts[place];
    if ((bind_function("Py_IsFinalizing", &python.is_finalising) ||
         bind_function("_Py_IsFinalizing", &python.is_finalising)) &&
        bind_function("PyGILState_GetThisThreadState", &python.thread_state) &&
        bind_function("PyCode_Addr2Line", &python.line_at) &&
        bind_function("PyUnicode_GetLength", &python.string_length) &&
        bind_function("PyUnicode_AsUCS4", &python.copy_string) &&
        bind_function("PyBytes_AsString", &python.bytes_data))
        python.kind = INTERPRETER_KNOWN;
}

interpreter python_find_interpreter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_for_interpreter);
    return python.kind;
}

static size_t size_of(const char *object)
{
    size_t size;
    memcpy(&size, object + OBJECT_SIZE, sizeof size);
    return size;
}

/* As a file's name is stored: UTF-8, where a lone surrogate stands for the byte that was none. */
static void read_string(const char *string, char bytes[PATH_MAX])
{
    uint32_t characters[PATH_MAX / 4];
    ssize_t length = python.string_length(string);
    if (length >= (ssize_t)COUNT_OF(characters) ||
        !python.copy_string(string, characters, length, false))
        length = 0;
    for (ssize_t i = 0; i < length; i++) {
        uint32_t character = characters[i];
        if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
            *bytes++ = (char)character;
            continue;
        }
        int extra = 1 + (character >= 0x800) + (character >= 0x10000);
        *bytes++ = (char)(0xff80 >> extra | character >> 6 * extra);
        while (extra-- > 0)
            *bytes++ = (char)(0x80 | (character >> 6 * extra & 0x3f));
    }
    *bytes = '\0';
}

/* The best first. */
typedef enum ownership {
    OWNED_BY_USER,
    OWNED_BY_PACKAGE, /* one that is installed, and may be the user's if nothing else is */
    OWNED_BY_TEXT,    /* as with `python -c`; libraries make such code too */
    OWNED_BY_LIBRARY
} ownership;

static ownership owner_of(const char *file, const char **library)
{
    if (string_starts(file, "<ipython-input-") || string_starts(file, "<python-input-") ||
        string_starts(file, "<stdin"))
        return OWNED_BY_USER;
    if (*file == '<')
        return string_starts(file, "<frozen") || string_equal(file, "<shim>") ? OWNED_BY_LIBRARY
                                                                              : OWNED_BY_TEXT;
    const char *known = library_of_path(file);
    if (known) {
        *library = known;
        return OWNED_BY_LIBRARY;
    }
    if (path_is_in_packages(file))
        return OWNED_BY_PACKAGE;
    const char *folder_end = strrchr(file, '/');
    bool is_launcher = folder_end && folder_end - file >= 4 &&
                       string_starts(folder_end - 4, "/bin/") && !strchr(folder_end, '.');
    if (strstr(file, "/lib/python3") || strstr(file, "/lib64/python3") ||
        strstr(file, "/torchinductor_") || !*file)
        return OWNED_BY_LIBRARY;
    return is_launcher ? OWNED_BY_TEXT : OWNED_BY_USER;
}

/* Code objects are freed and their addresses used again, so the key is made of their contents. */
static uint64_t key_of(const python_frame *frame)
{
    const char *table = pointer_at(frame->code, CODE_LINE_TABLE);
    int32_t first_line;
    memcpy(&first_line, frame->code + python.offsets->first_line, sizeof first_line);
    char name[PATH_MAX];
    read_string(pointer_at(frame->code, CODE_NAME), name);
    uint64_t numbers[] = {frame->key,
                          (uint64_t)first_line,
                          (uint64_t)frame->offset_bytes,
                          (uintptr_t)frame->library,
                          XXH3_64bits(python.bytes_data(table), size_of(table)),
                          XXH3_64bits(name, strlen(name))};
    return XXH3_64bits(numbers, sizeof numbers);
}

/* False for a frame that only marks where C called Python, or that has not started. */
static bool read_frame(const char *frame, python_frame *read)
{
    const char *tagged = pointer_at(frame, python.offsets->frame_code);
    read->code = tagged ? tagged - ((uintptr_t)tagged & REFERENCE_TAGS) : NULL;
    if (!read->code || pointer_at(read->code, OBJECT_TYPE) != python.code_type)
        return false;
    uintptr_t offset_bytes = (uintptr_t)pointer_at(frame, FRAME_INSTRUCTION) -
                             (uintptr_t)(read->code + python.offsets->instructions);
    read->offset_bytes = (int)offset_bytes;
    return offset_bytes < size_of(read->code) * UNIT_BYTES;
}

bool python_find_frame(python_frame *found)
{
    bool can_read = python_find_interpreter() == INTERPRETER_KNOWN && !python.is_finalising();
    const char *holder = can_read ? python.thread_state() : NULL;
    if (holder && python.offsets->thread_link != NO_FIELD)
        holder = pointer_at(holder, python.offsets->thread_link);
    const char *frame = holder ? pointer_at(holder, python.offsets->current_frame) : NULL;
    ownership best = OWNED_BY_LIBRARY;
    python_frame each = {0};
    for (int depth = 0; frame && best != OWNED_BY_USER && depth < DEEPEST_FRAME;
         depth++, frame = pointer_at(frame, python.offsets->previous_frame)) {
        if (!read_frame(frame, &each))
            continue;
        char file[PATH_MAX];
        read_string(pointer_at(each.code, CODE_FILE), file);
        ownership owner = owner_of(file, &each.library);
        /* Of code from text, the outermost is the program. */
        if (owner < best || (owner == best && owner == OWNED_BY_TEXT)) {
            best = owner;
            *found = each;
            found->key = XXH3_64bits(file, strlen(file));
        }
    }
    if (best == OWNED_BY_LIBRARY)
        return false;
    found->key = key_of(found);
    return true;
}

void python_describe_frame(const python_frame *frame, text *site)
{
    char file[PATH_MAX];
    char function[PATH_MAX];
    read_string(pointer_at(frame->code, CODE_FILE), file);
    read_string(pointer_at(frame->code, CODE_NAME), function);
    text_printf(
        site, SITE_PART SITE_PYTHON SITE_FIELD "%s" SITE_FIELD "%s" SITE_FIELD "%d" SITE_FIELD "%d",
        file, function, python.line_at(frame->code, frame->offset_bytes), frame->offset_bytes);
}
