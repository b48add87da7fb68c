/* Writing a process's records to its spool. */
#include "profile/agent/spool.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { PENDING_BYTES = 256 << 10, NUMBER_BYTES = 10, FLUSH_PERIOD_NS = 20000000 };

/* It checks for errors, because exit() in a signal handler may come back to it on one thread. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static struct {
    char path[PATH_MAX]; /* empty if there is no spool */
    spool_header header;
    _Atomic int64_t next_flush_ns;
    size_t file_bytes;
    unsigned char pending[PENDING_BYTES];
    size_t pending_bytes;
    size_t pending_records;
    uint64_t name_hashes[NAME_SLOTS];
} spool;

void spool_forget(void)
{
    lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    spool.path[0] = '\0';
}

bool spool_create(const char *folder)
{
    memset(&spool, 0, sizeof spool);
    FORMAT(spool.path, "%s/%d-XXXXXX", folder, getpid());
    int descriptor = mkostemp(spool.path, O_CLOEXEC);
    if (descriptor < 0) {
        /* The command will never hear of this process. A missing folder means that it has gone. */
        if (errno != ENOENT)
            dprintf(STDERR_FILENO,
                    "warpwatch: process %d is not recorded: cannot write in %s: %s\n", getpid(),
                    folder, strerror(errno));
        spool.path[0] = '\0';
        return false;
    }
    close(descriptor);
    spool.file_bytes = sizeof spool.header;
    return true;
}

/* A write past the limit on a file's size would end the program with SIGXFSZ. */
static bool write_at(int descriptor, size_t position, const void *bytes, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && position + size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    return lseek(descriptor, (off_t)position, SEEK_SET) >= 0 &&
           file_write_descriptor(descriptor, bytes, size);
}

/* The file is opened each time: a program may close every descriptor, and reuse the number. */
static void append_to_file(void)
{
    spool_header *header = &spool.header;
    int descriptor = open(spool.path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0 && spool.pending_bytes < PENDING_BYTES / 2)
        return;
    if (!header->write_error && (descriptor < 0 || !write_at(descriptor, spool.file_bytes,
                                                             spool.pending, spool.pending_bytes)))
        header->write_error = errno;
    if (header->write_error)
        header->lost_records += (int64_t)spool.pending_records;
    else
        spool.file_bytes += spool.pending_bytes;
    spool.pending_bytes = 0;
    spool.pending_records = 0;
    if (descriptor >= 0) {
        if (header->write_error && (size_t)lseek(descriptor, 0, SEEK_END) > spool.file_bytes)
            TEMP_FAILURE_RETRY(ftruncate(descriptor, (off_t)spool.file_bytes));
        write_at(descriptor, 0, header, sizeof *header);
        close(descriptor);
    }
}

/* This may run on one of the program's threads, which must not be cancelled with the lock held. */
static void write_pending(void)
{
    int saved_errno = errno;
    int cancelling;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    append_to_file();
    pthread_setcancelstate(cancelling, NULL);
    errno = saved_errno;
}

static void add_number(uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        spool.pending[spool.pending_bytes++] = (unsigned char)(value | 0x80);
    spool.pending[spool.pending_bytes++] = (unsigned char)value;
}

static void add_record(record_kind kind, const int64_t *values, size_t count, const char *string)
{
    size_t text_bytes = string ? strnlen(string, MOST_TEXT_BYTES) : 0;
    if (spool.pending_bytes + (count + 3) * NUMBER_BYTES + text_bytes > PENDING_BYTES)
        write_pending();
    add_number(kind);
    add_number(count);
    add_number(text_bytes);
    for (size_t i = 0; i < count; i++)
        add_number((uint64_t)values[i]);
    if (string)
        memcpy(spool.pending + spool.pending_bytes, string, text_bytes);
    spool.pending_bytes += text_bytes;
    /* A site only says more of a call, which has its own record. */
    spool.pending_records += kind != RECORD_CALL_SITE;
}

static bool enter(void)
{
    return spool.path[0] && pthread_mutex_lock(&lock) == 0;
}

void spool_put(record_kind kind, const int64_t *values, size_t count, const char *string)
{
    if (!enter())
        return;
    add_record(kind, values, count, string);
    pthread_mutex_unlock(&lock);
}

/* A name is spelled out when its slot last held another, so that memory stays fixed. */
void spool_put_named(record_kind kind, int64_t *values, size_t count, size_t name_position,
                     const char *name, const char *string)
{
    uint64_t hash = XXH3_64bits(name, strlen(name));
    int64_t slot = (int64_t)(hash % NAME_SLOTS);
    values[name_position] = slot;
    if (!enter())
        return;
    if (spool.name_hashes[slot] != hash)
        add_record(RECORD_NAME, &slot, 1, name);
    spool.name_hashes[slot] = hash;
    add_record(kind, values, count, string);
    pthread_mutex_unlock(&lock);
}

void spool_put_span(span_kind kind, int64_t start_ns, int64_t end_ns)
{
    SPOOL_PUT(RECORD_SPAN, NULL, start_ns, end_ns, kind);
}

void spool_note(bool is_loss, const char *format, ...)
{
    text sentence = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&sentence, format, arguments);
    va_end(arguments);
    SPOOL_PUT(RECORD_NOTE, text_string(&sentence), is_loss);
    text_free(&sentence);
}

void spool_count_lost(size_t count)
{
    if (!enter())
        return;
    spool.header.lost_records += (int64_t)count;
    pthread_mutex_unlock(&lock);
}

void spool_flush(spool_ending ending)
{
    if (!enter())
        return;
    spool.header.ending = ending;
    if (spool.pending_records > 0 || ending != SPOOL_OPEN)
        write_pending();
    pthread_mutex_unlock(&lock);
}

void spool_flush_if_due(void)
{
    if (spool.next_flush_ns == INT64_MAX || agent_time_ns() < spool.next_flush_ns)
        return;
    spool.next_flush_ns = agent_time_ns() + FLUSH_PERIOD_NS;
    spool_flush((spool_ending)spool.header.ending);
}

void spool_mark_cuda(void)
{
    spool.header.has_cuda = true;
    spool.next_flush_ns = INT64_MAX;
}
