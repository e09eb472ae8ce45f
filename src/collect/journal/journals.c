/* journals.c: joins a recording's directory and its pack into one list. */
#include "collect/journal/journals.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/directory.h"
#include "base/hash.h"
#include "base/map.h"
#include "spool/pack.h"

struct listed_journal {
    const char *name;
    uint64_t start_ticks;
    uint64_t offset;            /* of its packed bytes */
    uint32_t size, packed_size; /* 0 until it is found in the pack */
    enum iotide_pack_place place;
};

struct iotide_journals {
    int directory, header, packs[IOTIDE_PACK_PLACES];
    unsigned owners;
    char overflow_path[IOTIDE_SPOOL_PATH_SIZE];
    uint64_t scanned[IOTIDE_PACK_PLACES];
    IOTIDE_ARRAY(struct listed_journal) list;
    struct iotide_map indexes; /* by key_of() */
    struct iotide_arena names;
};

static int open_file(int directory, const char *name)
{
    return openat(directory, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

static void read_overflow_path(int header, char path[IOTIDE_SPOOL_PATH_SIZE])
{
    ssize_t size = pread(header, path, IOTIDE_SPOOL_PATH_SIZE - 1,
                         offsetof(struct iotide_recording, overflow_path));
    path[size > 0 ? size : 0] = '\0';
}

static uint64_t key_of(const char *name, uint64_t start_ticks)
{
    return iotide_hash_bytes(name, strlen(name)) ^
           iotide_hash_bytes(&start_ticks, sizeof start_ticks);
}

static struct listed_journal *add(struct iotide_journals *journals, const char *name,
                                  uint64_t start_ticks)
{
    const char *kept = iotide_arena_text(&journals->names, name, strlen(name));
    if (!kept || iotide_map_put(&journals->indexes, key_of(name, start_ticks),
                                (uint32_t)journals->list.count) < 0)
        return NULL;
    struct listed_journal *listed = iotide_push(&journals->list);
    if (listed)
        *listed = (struct listed_journal){.name = kept, .start_ticks = start_ticks};
    return listed;
}

/* A copy from another node may have the overflow directory's pack beside its other files. */
static int pack_file(struct iotide_journals *journals, enum iotide_pack_place place)
{
    int *fd = &journals->packs[place];
    if (*fd < 0)
        *fd = open_file(journals->directory, iotide_pack_name(place));
    if (*fd < 0 && place == IOTIDE_PACK_ON_DISK)
        *fd = open_file(AT_FDCWD,
                        iotide_path_of(journals->overflow_path, "/", iotide_pack_name(place)));
    return *fd;
}

/* Reads the entries that are new since the last scan. It stops at a damaged one; the collector then
 * finds fewer journals than were made, and says so. */
static int scan_pack(struct iotide_journals *journals, enum iotide_pack_place place)
{
    uint64_t end = 0, *at = &journals->scanned[place];
    off_t field = (off_t)(offsetof(struct iotide_recording, pack_size) + place * sizeof end);
    if (pread(journals->header, &end, sizeof end, field) != sizeof end)
        return 0;
    struct iotide_pack_entry entry;
    while (*at + sizeof entry <= end &&
           pread(pack_file(journals, place), &entry, sizeof entry, (off_t)*at) == sizeof entry &&
           entry.packed_size && entry.packed_size <= end - *at - sizeof entry &&
           !entry.name[sizeof entry.name - 1] && !strchr(entry.name, '/') &&
           iotide_starts_with(entry.name, IOTIDE_JOURNAL_PREFIX)) {
        uint32_t index = iotide_map_get(&journals->indexes, key_of(entry.name, entry.start_ticks));
        struct listed_journal *listed = index < journals->list.count
                                            ? &journals->list.items[index]
                                            : add(journals, entry.name, entry.start_ticks);
        if (!listed)
            return -1;
        if (!listed->packed_size)
            *listed = (struct listed_journal){listed->name, entry.start_ticks, *at + sizeof entry,
                                              entry.size,   entry.packed_size, place};
        *at += sizeof entry + entry.packed_size;
    }
    return 0;
}

static int scan_packs(struct iotide_journals *journals)
{
    return scan_pack(journals, IOTIDE_PACK_IN_SPOOL) < 0 ? -1
                                                         : scan_pack(journals, IOTIDE_PACK_ON_DISK);
}

static int add_file(struct iotide_journals *journals, const char *name)
{
    struct iotide_journal header = {0};
    int fd = open_file(journals->directory, name);
    if (fd < 0 && errno == ENOENT)
        return 0;
    /* A file that cannot be read is listed, to be counted as damaged. */
    bool is_unfinished = fd >= 0 && pread(fd, &header, sizeof header, 0) >= 0 && !header.magic;
    if (fd >= 0)
        close(fd);
    return is_unfinished || add(journals, name, header.start_ticks) ? 0 : -1;
}

struct iotide_journals *iotide_journals_list(int directory)
{
    struct iotide_journals *journals = calloc(1, sizeof *journals);
    if (!journals)
        return NULL;
    journals->owners = 1;
    journals->packs[IOTIDE_PACK_IN_SPOOL] = journals->packs[IOTIDE_PACK_ON_DISK] = -1;
    journals->directory = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    journals->header = open_file(directory, &IOTIDE_RECORDING_HEADER[1]);
    read_overflow_path(journals->header, journals->overflow_path);
    /* The files first: one that is deleted meanwhile is in the pack by then. */
    struct iotide_names names = {0};
    int result = iotide_list_names(journals->directory, ".", IOTIDE_JOURNAL_PREFIX, &names);
    for (size_t i = 0; result == 0 && i < names.count; i++)
        result = add_file(journals, names.items[i]);
    iotide_names_free(&names);
    if (result == 0 && scan_packs(journals) == 0)
        return journals;
    int cause = errno;
    iotide_journals_free(journals);
    errno = cause;
    return NULL;
}

struct iotide_journals *iotide_journals_share(struct iotide_journals *journals)
{
    journals->owners++;
    return journals;
}

void iotide_journals_free(struct iotide_journals *journals)
{
    if (!journals || --journals->owners)
        return;
    const int fds[] = {journals->directory, journals->header, journals->packs[IOTIDE_PACK_IN_SPOOL],
                       journals->packs[IOTIDE_PACK_ON_DISK]};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    free(journals->list.items);
    iotide_map_free(&journals->indexes);
    iotide_arena_free(&journals->names);
    free(journals);
}

uint32_t iotide_journals_count(const struct iotide_journals *journals)
{
    return (uint32_t)journals->list.count;
}

const char *iotide_journals_name(const struct iotide_journals *journals, uint32_t index)
{
    return journals->list.items[index].name;
}

static int view_packed(const struct iotide_journals *journals, const struct listed_journal *listed,
                       struct iotide_journal_view *view)
{
    *view = (struct iotide_journal_view){.directory = -1, .name = listed->name};
    errno = EBADMSG;
    if (listed->size < sizeof *view->journal || listed->size > 1u << 31)
        return -1;
    uint8_t *packed = malloc(listed->packed_size);
    struct iotide_journal *journal = calloc(1, listed->size);
    bool is_whole = packed && journal &&
                    pread(journals->packs[listed->place], packed, listed->packed_size,
                          (off_t)listed->offset) == (ssize_t)listed->packed_size &&
                    iotide_unpack(packed, listed->packed_size, (uint8_t *)journal, listed->size) &&
                    journal->magic == IOTIDE_JOURNAL_MAGIC &&
                    journal->version == IOTIDE_JOURNAL_VERSION;
    free(packed);
    if (!is_whole) {
        free(journal);
        return -1;
    }
    view->journal = journal;
    view->size = listed->size;
    view->is_unpacked = view->has_overflow = true;
    return 1;
}

int iotide_journals_view(struct iotide_journals *journals, uint32_t index,
                         struct iotide_journal_view *view)
{
    const struct listed_journal *listed = &journals->list.items[index];
    if (listed->packed_size)
        return view_packed(journals, listed, view);
    int found = iotide_view_open(view, journals->directory, listed->name, journals->overflow_path);
    /* The process may end and be packed while the view is open, but by then its files are mapped.
     */
    if (found > 0 && view->journal->start_ticks == listed->start_ticks && !view->journal->is_packed)
        return found;
    if (scan_packs(journals) < 0) {
        iotide_view_close(view);
        return -1;
    }
    listed = &journals->list.items[index];
    if (!listed->packed_size)
        return found;
    iotide_view_close(view);
    return view_packed(journals, listed, view);
}

bool iotide_visit_journals(int at, const char *path, iotide_journal_visitor *visit, void *context)
{
    int directory = openat(at, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return false;
    char overflow_path[IOTIDE_SPOOL_PATH_SIZE];
    int header = open_file(directory, &IOTIDE_RECORDING_HEADER[1]);
    read_overflow_path(header, overflow_path);
    if (header >= 0)
        close(header);
    struct iotide_names names = {0};
    bool is_stopped = false;
    (void)iotide_list_names(directory, ".", IOTIDE_JOURNAL_PREFIX, &names);
    for (size_t i = 0; i < names.count && !is_stopped; i++) {
        struct iotide_journal_view view;
        is_stopped = iotide_view_open(&view, directory, names.items[i], overflow_path) > 0 &&
                     visit(context, &view);
        iotide_view_close(&view);
    }
    iotide_names_free(&names);
    close(directory);
    return is_stopped;
}
