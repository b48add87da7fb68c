/* What a command found and what it remarks on. Both become JSON once, when the command ends. */
#pragma once

#include "base/result.h"

/* Worst first. An error fails the command. */
typedef enum finding_severity {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_ADVICE
} finding_severity;

typedef struct finding {
    const char *rule;
    finding_severity severity;
    const char *file; /* NULL if unknown */
    int line;         /* 0 if unknown */
    int other_line;   /* of a race's other access, say; 0 for none */
    const char *message;
    const char *array; /* NULL for none */
    bool has_index;
    int64_t index; /* into that array */
    bool is_length_guessed;
    double stake_share; /* of the kernel's time, for advice; 0 if unknown */
    const char *entry;  /* of a comparison; NULL for none */
    json_t *details;    /* further keys, which are only shown; never NULL in a list */
} finding;

/* Zeroed is empty. It owns its findings' strings, and a failed allocation sticks, as for text. */
typedef struct finding_list {
    finding *items;
    size_t count;
    size_t capacity;
    string_list notes;
    string_list strings;
    bool failed;
} finding_list;

static inline finding finding_at(const char *rule, finding_severity level, const char *file,
                                 int line)
{
    return (finding){.rule = rule, .severity = level, .file = file, .line = line};
}

/* Adds a copy of `found` with this message. The caller keeps its `details`. */
void findings_add(finding_list *list, finding found, const char *format, ...) PRINTF_LIKE(3);
void findings_reword(finding_list *list, finding *found, const char *format, ...) PRINTF_LIKE(3);
void findings_remove(finding_list *list, size_t place);
/* The worst first, and advice by what is at stake. Equals keep their order. */
void findings_sort(finding_list *list);

/* Adds a note once, however often it is made. */
void findings_note(finding_list *list, const char *format, ...) PRINTF_LIKE(2);
/* Adds each line of `lines` as a note. */
void findings_note_lines(finding_list *list, const char *lines);
void findings_add_notes(finding_list *list, const finding_list *other);

/* Copies the other's findings and notes. */
void findings_extend(finding_list *list, const finding_list *other);
void findings_free(finding_list *list);

/* The first that has it, or NULL. */
finding *findings_of_severity(const finding_list *list, finding_severity level);

static inline bool findings_have_error(const finding_list *list)
{
    return findings_of_severity(list, SEVERITY_ERROR) != NULL;
}

/* Sets a document's `findings` and `notes`. It fails if any was lost for want of memory. */
ww_status findings_describe(const finding_list *list, json_t *document);

/* Adds those of a stored document. */
void findings_read(finding_list *list, const json_t *document);
