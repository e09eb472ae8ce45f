/* journal.c: the journal's file in the spool, and how its mapping grows and shrinks. */
#include "recorder/state/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/command_line.h"
#include "base/fixed_text.h"
#include "base/sys.h"
#include "spool/policy.h"
#include "spool/room.h"
#include "spool/warning.h"

enum {
    POPULATE_WRITE = 23, /* MADV_POPULATE_WRITE, of Linux 5.14 */
    FIRST_BYTES = 4096,  /* all that a process without I/O needs */
    SMALLEST_STEP = 12 * 1024,
    SMALLEST_CAPACITY = 24 * 1024,
    LARGEST_STEP = 512 * 1024,
    HEADROOM = 8 * 1024, /* kept for the catch-all record, should the spool give no more */
    RETRY_EVERY = 256,
    PATH_SIZE = IOTIDE_SPOOL_PATH_SIZE + 96,
};

_Static_assert(sizeof(struct iotide_journal) <= FIRST_BYTES, "the header is reserved at once");

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t whole_pages(size_t bytes)
{
    size_t page = getauxval(AT_PAGESZ);
    return (bytes + page - 1) / page * page;
}

static int open_file(const struct iotide_recording *recording, const char *name, int flags)
{
    char path[PATH_SIZE];
    iotide_join(path, sizeof path, recording->path, "/", name);
    return iotide_sys_open(path, O_RDWR | O_NOFOLLOW | flags);
}

/* Touching a page that a full file system cannot supply raises SIGBUS, so each page is allocated
 * before it is used. */
static int reserve(struct iotide_recording *recording, const char *name, char *base, size_t from,
                   size_t to)
{
    if (iotide_recording_is_private(recording))
        return 0;
    long result = iotide_recording_reserve(recording, to - from);
    if (result < 0)
        return (int)result;
    result = iotide_sys(SYS_madvise, base + from, to - from, POPULATE_WRITE);
    bool is_unsupported = result == -EINVAL || result == -ENOSYS || result == -EPERM;
    if (is_unsupported && (result = open_file(recording, name, 0)) >= 0) {
        int fd = (int)result;
        result = iotide_sys(SYS_fallocate, fd, 0, from, to - from);
        iotide_sys_close(fd);
    }
    if (result < 0)
        recording->spool_bytes -= to - from;
    return result == -EFAULT ? -ENOSPC : (int)result;
}

static bool grow(struct iotide_recorder *recorder, size_t needed)
{
    struct iotide_journal *journal = recorder->journal;
    if (recorder->refusals && recorder->refusals++ % RETRY_EVERY)
        return false;
    uint32_t from = journal->reserved;
    if (needed <= from)
        return true;
    size_t to = least(whole_pages(needed + least(SMALLEST_STEP + from / 2, LARGEST_STEP)),
                      journal->capacity);
    int result = reserve(recorder->recording, recorder->journal_name, (char *)journal, from, to);
    recorder->refusals = result < 0;
    if (result < 0) {
        int32_t none = 0;
        if (result != -EPERM &&
            atomic_compare_exchange_strong(&recorder->recording->shortage, &none, -result) &&
            iotide_may_warn(recorder->recording))
            iotide_warn(iotide_shortage_str(-result), ", so the log will lack some detail");
        return false;
    }
    while (from < to && !atomic_compare_exchange_weak(&journal->reserved, &from, (uint32_t)to))
        continue;
    return true;
}

iotide_ref iotide_allocate(struct iotide_recorder *recorder, size_t size, enum iotide_need need)
{
    struct iotide_journal *journal = recorder->journal;
    size_t limit = (size_t)journal->capacity / 8 * need;
    size_t headroom = need == IOTIDE_NEED_ESSENTIAL || !journal->slots ? 0 : HEADROOM;
    size = (size + 7) & ~(size_t)7;
    uint32_t used = atomic_load_explicit(&journal->used, memory_order_relaxed);
    do {
        size_t needed = used + size + headroom;
        if (used + size > limit || needed > journal->capacity ||
            (needed > journal->reserved && !grow(recorder, needed)))
            return 0;
    } while (!atomic_compare_exchange_weak(&journal->used, &used, used + (uint32_t)size));
    return used;
}

void iotide_journal_reserve(struct iotide_recorder *recorder, size_t size)
{
    grow(recorder, least(recorder->journal->used + size, recorder->journal->capacity));
}

/* The journal takes only a small share of a limited address space, which the program needs. */
static size_t spare_address_space(void)
{
    return iotide_sys_limit(RLIMIT_AS) / 32;
}

/* Never below what is reserved, plus what another thread may be about to reserve. */
static size_t lowered_capacity(size_t capacity, size_t reserved, size_t most)
{
    size_t needed = reserved + 2 * LARGEST_STEP;
    return least(capacity, whole_pages(most > needed ? most : needed));
}

void iotide_journal_shrink(struct iotide_recorder *recorder, size_t most)
{
    if (!recorder)
        return;
    struct iotide_journal *journal = recorder->journal;
    size_t mapped = journal->capacity;
    most = least(most, spare_address_space());
    journal->capacity = (uint32_t)lowered_capacity(mapped, journal->reserved, most);
    /* Compute it again: another thread may have grown the journal before it saw the new capacity.
     */
    atomic_thread_fence(memory_order_seq_cst);
    size_t kept = lowered_capacity(mapped, journal->reserved, journal->capacity);
    if (kept < mapped)
        iotide_sys_unmap((char *)journal + kept, mapped - kept);
}

/* Growing a file past RLIMIT_FSIZE would kill the process with SIGXFSZ. */
static size_t capacity_for(const struct iotide_recording *recording)
{
    size_t wanted = iotide_setting_number(&recording->settings, IOTIDE_SETTING_MEMORY_LIMIT);
    wanted = least(wanted < 64 * 1024 ? 64 * 1024 : wanted, (size_t)1 << 31);
    size_t file_limit =
        iotide_recording_is_private(recording) ? SIZE_MAX : iotide_sys_limit(RLIMIT_FSIZE);
    size_t allowed = least(file_limit, spare_address_space());
    return least(wanted, allowed) / whole_pages(1) * whole_pages(1);
}

static struct iotide_journal *map_locked(int fd, size_t size)
{
    iotide_sys(SYS_flock, fd, LOCK_SH | LOCK_NB);
    return iotide_sys_map(fd, size);
}

static struct iotide_journal *fill_header(struct iotide_journal *journal,
                                          struct iotide_recording *recording, size_t capacity)
{
    struct utsname system = {0};
    iotide_sys(SYS_uname, &system);
    iotide_join(journal->host, sizeof journal->host, system.nodename);
    journal->version = IOTIDE_JOURNAL_VERSION;
    journal->capacity = (uint32_t)capacity;
    journal->reserved = (uint32_t)whole_pages(FIRST_BYTES);
    journal->used = sizeof *journal;
    journal->parent_pid = iotide_sys(SYS_getppid);
    journal->start_ticks = iotide_ticks(recording->from_counter) - recording->origin.ticks;
    recording->members++;
    return journal;
}

static struct iotide_journal *create(struct iotide_recording *recording, const char *name, int fd,
                                     int *failure)
{
    size_t capacity = capacity_for(recording), first = whole_pages(FIRST_BYTES);
    iotide_sys(SYS_fchmod, fd, 0600); /* whatever the umask */
    *failure = capacity < SMALLEST_CAPACITY ? -EFBIG : (int)iotide_sys(SYS_ftruncate, fd, capacity);
    struct iotide_journal *journal = *failure < 0 ? NULL : map_locked(fd, capacity);
    if (*failure == 0)
        *failure = journal ? reserve(recording, name, (char *)journal, 0, first) : -ENOMEM;
    if (!journal || *failure < 0) {
        char path[PATH_SIZE];
        iotide_join(path, sizeof path, recording->path, "/", name);
        iotide_sys(SYS_unlinkat, AT_FDCWD, path, 0);
        if (journal)
            iotide_sys_unmap(journal, capacity);
        return NULL;
    }
    return fill_header(journal, recording, capacity);
}

static struct iotide_journal *create_private(struct iotide_recording *recording, int *failure)
{
    size_t capacity = capacity_for(recording);
    struct iotide_journal *journal =
        capacity < SMALLEST_CAPACITY ? NULL : iotide_sys_map(-1, capacity);
    *failure = -ENOMEM;
    if (journal)
        iotide_sys(SYS_madvise, journal, capacity, MADV_NOHUGEPAGE);
    return journal ? fill_header(journal, recording, capacity) : NULL;
}

/* Maps the journal that this process had before an exec. The earlier program may have lowered
 * RLIMIT_AS, so the capacity is chosen again. */
static struct iotide_journal *take_over(int fd, int *failure)
{
    struct stat status = {0};
    iotide_sys(SYS_fstat, fd, &status);
    *failure = -EEXIST;
    if (status.st_size < FIRST_BYTES || !status.st_blocks)
        return NULL;
    struct iotide_journal *journal = iotide_sys_map(fd, FIRST_BYTES);
    if (!journal) {
        *failure = -ENOMEM;
        return NULL;
    }
    bool is_waiting =
        journal->magic == IOTIDE_JOURNAL_MAGIC && journal->state == IOTIDE_STATE_EXECING;
    size_t capacity = lowered_capacity(journal->capacity, journal->reserved, spare_address_space());
    if (is_waiting)
        journal->capacity = (uint32_t)capacity;
    iotide_sys_unmap(journal, FIRST_BYTES);
    *failure = is_waiting ? -ENOMEM : -EEXIST;
    return is_waiting ? map_locked(fd, capacity) : NULL;
}

static struct iotide_journal *open_named(struct iotide_recording *recording, const char *name,
                                         int *failure)
{
    int fd = open_file(recording, name, O_CREAT | O_EXCL);
    bool exists = fd == -EEXIST;
    if (exists)
        fd = open_file(recording, name, 0);
    *failure = fd;
    if (fd < 0)
        return NULL;
    struct iotide_journal *journal =
        exists ? take_over(fd, failure) : create(recording, name, fd, failure);
    iotide_sys_close(fd);
    return journal;
}

int iotide_journal_open(struct iotide_recorder *recorder, struct iotide_recording *recording,
                        int64_t rank)
{
    struct iotide_identity identity = iotide_own_identity();
    struct iotide_journal *journal = NULL;
    char name[sizeof recorder->journal_name];
    int failure = -EEXIST;
    /* The name exists already only if /proc is missing, or after an exec that no wrapper saw. */
    for (unsigned serial = 0; !journal && failure == -EEXIST; serial++) {
        iotide_join(name, sizeof name, IOTIDE_JOURNAL_PREFIX,
                    iotide_decimal(identity.pid_namespace), "-", iotide_decimal(identity.pid), "-",
                    iotide_decimal(identity.start_jiffies), "-", iotide_decimal(serial));
        journal = iotide_recording_is_private(recording) ? create_private(recording, &failure)
                                                         : open_named(recording, name, &failure);
    }
    if (!journal)
        return failure;
    journal->identity = identity;
    journal->rank = rank;
    journal->state = IOTIDE_STATE_RUNNING;
    atomic_store_explicit(&journal->magic, IOTIDE_JOURNAL_MAGIC, memory_order_release);

    memcpy(recorder->journal_name, name, sizeof name);
    recorder->journal = journal;
    recorder->recording = recorder->trace_recording = recording;
    recorder->keeps_records = !iotide_recording_is_private(recording);
    recorder->segment = 0;
    recorder->traces_scope = false;
    recorder->pid = (int64_t)identity.pid;
    recorder->origin = recording->origin.ticks;
    recorder->ns_per_tick = recording->ns_per_tick;
    recorder->from_counter = recording->from_counter;
    recorder->layers = iotide_recorded_layers(&recording->settings);
    recorder->tracing = iotide_traces_rank(&recording->settings, rank);
    recorder->shares_journal = false;
    recorder->directory = 0;
    recorder->refusals = 0;
    return 0;
}

void iotide_journal_close(struct iotide_journal *journal)
{
    iotide_sys_unmap(journal, journal->capacity);
}

iotide_ref iotide_store_command(struct iotide_recorder *recorder, const char *program,
                                char *const *arguments)
{
    size_t program_length = strnlen(program, IOTIDE_PATH_SIZE), line_size = 16;
    for (size_t i = 0; arguments && arguments[i] && line_size < IOTIDE_COMMAND_SIZE; i++)
        line_size +=
            strnlen(arguments[i], IOTIDE_COMMAND_SIZE) * (strchr(arguments[i], '\'') ? 4 : 1) + 3;
    line_size = least(line_size, IOTIDE_COMMAND_SIZE);
    struct iotide_journal_command *command;
    iotide_ref ref = iotide_allocate(recorder, sizeof *command + program_length + 1 + line_size,
                                     IOTIDE_NEED_DIRECTORY);
    if (!ref)
        return 0;
    command = iotide_at(recorder, ref);
    command->program_length = (uint32_t)program_length;
    memcpy(command->text, program, program_length);
    iotide_command_line(command->text + program_length + 1, line_size, arguments);
    return ref;
}

void iotide_note_child(struct iotide_recorder *recorder, const struct iotide_journal_child *news)
{
    struct iotide_journal_child *child;
    iotide_ref ref = iotide_allocate(recorder, sizeof *child, IOTIDE_NEED_DIRECTORY);
    if (!ref)
        return;
    child = iotide_at(recorder, ref);
    *child = *news;
    iotide_publish(&recorder->journal->children, ref, &child->next);
}
