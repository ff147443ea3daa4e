/* Records go to the file first, and then the header that counts them. */
#include "sampler/journal.h"

#include "support/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    DEFAULT_LIMIT_MIB = 256,
    HIGHEST_LIMIT_MIB = 4095, /* a moment has 32 bits for an offset */
};

/* Writing past the process's own limit would kill it. */
static uint64_t choose_limit(void)
{
    const char *text = getenv(LW_LOG_LIMIT_VARIABLE);
    uint64_t asked = text ? strtoull(text, NULL, 10) : 0;
    struct rlimit allowed = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &allowed);
    return LW_MIN(allowed.rlim_cur, (asked ? LW_MIN(asked, HIGHEST_LIMIT_MIB) : DEFAULT_LIMIT_MIB)
                                        << 20);
}

static bool write_at(const lw_journal *journal, uint64_t offset, const void *bytes, size_t size)
{
    return offset + size <= journal->limit &&
           pwrite(journal->file, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool lw_journal_open(lw_journal *journal, const char *path, lw_error *error)
{
    *journal = (lw_journal){
        open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600),
        {.version = LW_LOG_VERSION, .process = (uint32_t)getpid(), .end = sizeof journal->header},
        .limit = choose_limit()};
    memcpy(journal->header.magic, LW_LOG_MAGIC, sizeof journal->header.magic);
    errno = journal->file < 0 ? errno : EFBIG; /* unless the write has another cause */
    if (journal->file >= 0 && write_at(journal, 0, &journal->header, sizeof journal->header))
        return true;
    lw_error_set(error, "cannot write %s: %m", path);
    if (journal->file >= 0) {
        unlink(path);
        close(journal->file);
    }
    return false;
}

uint64_t lw_journal_add(lw_journal *journal, lw_log_type type, const void *payload, size_t size)
{
    lw_log_frame frame = {(uint32_t)lw_align_up(size, LW_LOG_ALIGNMENT), type};
    size_t start = journal->pending.count + sizeof frame;
    LW_EXTEND(journal->pending, start + frame.size);
    memcpy(journal->pending.items + start - sizeof frame, &frame, sizeof frame);
    memcpy(journal->pending.items + start, payload, size);
    return journal->header.end + start;
}

void lw_journal_flush(lw_journal *journal)
{
    lw_log_header *header = &journal->header;
    if (!journal->pending.count)
        return;
    if (!header->refused &&
        write_at(journal, header->end, journal->pending.items, journal->pending.count))
        header->end += journal->pending.count;
    else
        header->refused++;
    journal->pending.count = 0;
    write_at(journal, 0, header, sizeof *header);
}

void lw_journal_close(lw_journal *journal)
{
    lw_journal_flush(journal);
    close(journal->file);
    free(journal->pending.items);
}
