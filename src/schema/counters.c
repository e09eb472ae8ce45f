#include "schema/counters.h"

#include <stdatomic.h>

#include "base/error.h"
#include "base/glob.h"
#include "base/hash.h"
#include "schema/own_counters.h"

#define C(name, unit, merge, meaning)                           \
    {                                                           \
        name, IOTIDE_UNIT_##unit, IOTIDE_MERGE_##merge, meaning \
    }

#define DESCRIBED_ALREADY(list, name)
#define DESCRIBE(list, name, unit, merge, meaning) C(#name, unit, merge, meaning),
#define DESCRIBE_LIST(list) IOTIDE_##list##_COUNTERS(list, DESCRIBED_ALREADY, DESCRIBE)

/* The first match wins, so a single counter stands before a family that would cover it. */
static const struct iotide_counter COUNTERS[] = {
    C("OPENS", COUNT, SUM, "Successful opens, of folders too."),
    C("CLOSES", COUNT, SUM, "Successful closes."),
    C("FILENOS", COUNT, SUM, "Descriptors taken from a stream with fileno."),
    C("FDOPENS", COUNT, SUM, "Streams made from a descriptor."),
    C("DUPS", COUNT, SUM, "Descriptors or handles that were duplicated."),
    C("READS", COUNT, SUM, "Successful read calls, those at end of file included."),
    C("WRITES", COUNT, SUM, "Successful write calls."),
    C("BUFFER_READS", COUNT, SUM, "Reads that libc made to serve a stream."),
    C("BUFFER_WRITES", COUNT, SUM, "Writes that libc made to empty a stream's buffer."),
    C("SEEKS", COUNT, SUM, "Successful seeks."),
    C("STATS", COUNT, SUM, "Successful calls of the stat family."),
    C("MMAPS", COUNT, SUM, "Mappings made of the file."),
    C("FSYNCS", COUNT, SUM, "Calls of fsync."),
    C("FDSYNCS", COUNT, SUM, "Calls of fdatasync and sync_file_range."),
    C("MSYNCS", COUNT, SUM, "Calls of msync."),
    C("FLUSHES", COUNT, SUM, "Calls that flush a stream's or a library's buffers."),
    C("ACCESSES", COUNT, SUM, "Successful calls of the access family."),
    C("UNLINKS", COUNT, SUM, "Times the name was removed."),
    C("MKDIRS", COUNT, SUM, "Times the folder was made."),
    C("RMDIRS", COUNT, SUM, "Times the folder was removed."),
    C("TRUNCATES", COUNT, SUM, "Calls of truncate, ftruncate and MPI_File_set_size."),
    C("FALLOCATES", COUNT, SUM, "Calls of fallocate, posix_fallocate and MPI_File_preallocate."),
    C("READDIRS", COUNT, SUM, "Calls that list the folder: readdir, scandir, getdents64."),
    C("RENAME_SOURCES", COUNT, SUM, "Renames from this name."),
    C("RENAME_TARGETS", COUNT, SUM, "Renames to this name."),
    C("RENAMED_FROM", ID, ANY, "Record id of the first name that was renamed to this one."),
    C("MODE", NUMBER, ANY,
      "Permission bits given to an open that may create. In MPI-IO, the access mode."),
    C("ERRORS", COUNT, SUM, "Failed calls. They are not among the OPENS, READS and so on."),
    C("FAILED_*", COUNT, SUM, "Failed calls with this errno, as in FAILED_ENOENT."),
    C("BYTES_READ", BYTES, SUM, "Bytes that came from the file; in MPI-IO, those asked for."),
    C("BYTES_WRITTEN", BYTES, SUM, "Bytes that went to the file."),
    C("BYTES_ASKED_READ", BYTES, SUM, "Bytes that reads asked for, failed ones included."),
    C("BYTES_ASKED_WRITE", BYTES, SUM, "Bytes that writes offered, failed ones included."),
    C("CALL_BYTES_READ", BYTES, SUM, "Bytes that stream calls gave to the program."),
    C("CALL_BYTES_WRITTEN", BYTES, SUM, "Bytes that stream calls took from the program."),
    C("MAX_BYTE_READ", BYTES, MAX, "Highest offset read."),
    C("MAX_BYTE_WRITTEN", BYTES, MAX, "Highest offset written."),
    C("CONSEC_READS", COUNT, SUM, "Reads that began where the thread's last one ended."),
    C("CONSEC_WRITES", COUNT, SUM, "Writes that began where the thread's last one ended."),
    C("SEQ_READS", COUNT, SUM, "Reads that began at or after the end of the thread's last one."),
    C("SEQ_WRITES", COUNT, SUM, "Writes that began at or after the end of the thread's last one."),
    C("RW_SWITCHES", COUNT, SUM, "Times that a read followed a write, or a write a read."),
    C("HELPER_WRITES", COUNT, SUM, "Writes by threads other than the process's main one."),
    C("ASYNC_*", COUNT, SUM, "Those of the READS or WRITES that were asynchronous requests."),
    C("QUEUE_DEPTH_SUM", COUNT, SUM,
      "Requests in flight in its queue as each asynchronous one was submitted, itself included, "
      "added up."),
    C("MAX_QUEUE_DEPTH", NUMBER, MAX, "The most asynchronous requests in flight in one queue."),
    C("BYTES_MAPPED", BYTES, SUM, "Bytes of the file that were mapped, touched or not."),
    C("BYTES_ESTIMATED", NUMBER, MAX,
      "1 if BYTES_READ and BYTES_WRITTEN are estimates, from the pages touched."),
    C("OFFSETS_INFERRED", NUMBER, MAX, "1 if appending or another process may have moved offsets."),
    C("MEM_NOT_ALIGNED", COUNT, SUM, "Accesses whose buffer was not aligned to MEM_ALIGNMENT."),
    C("MEM_ALIGNMENT", BYTES, ANY, "The alignment that MEM_NOT_ALIGNED checks buffers for."),
    C("FILE_NOT_ALIGNED", COUNT, SUM, "Accesses whose offset was not aligned to FILE_ALIGNMENT."),
    C("FILE_ALIGNMENT", BYTES, ANY, "The file's block size."),
    C("MAX_READ_TIME_SIZE", BYTES, SLOWEST, "Size of the slowest read."),
    C("MAX_WRITE_TIME_SIZE", BYTES, SLOWEST, "Size of the slowest write."),
    C("SIZE_READ_*", COUNT, SUM,
      "Reads with a size in this range of bytes, upper limit included. 1K is 1,024."),
    C("SIZE_WRITE_*", COUNT, SUM,
      "Writes with a size in this range of bytes, upper limit included. 1K is 1,024."),
    C("STRIDE[1-4]_STRIDE", BYTES, TOP,
      "The four commonest forward gaps between one access and the next."),
    C("STRIDE[1-4]_COUNT", COUNT, TOP, "How often each of the four commonest gaps occurred."),
    C("STRIDES_UNTALLIED", COUNT, SUM,
      "Gaps that found no room in the tally. A STRIDE count is low by at most this."),
    C("ACCESS[1-4]_ACCESS", BYTES, TOP, "The four commonest access sizes."),
    C("ACCESS[1-4]_COUNT", COUNT, TOP,
      "How often each of the four commonest sizes or shapes occurred."),
    C("SIZES_UNTALLIED", COUNT, SUM,
      "Sizes that found no room in the tally. An ACCESS count is low by at most this."),
    C("READ_LATENCY_*", COUNT, SUM,
      "Reads that took from this many ns up to the next bin: READ_LATENCY_1024 ends at 1,536."),
    C("WRITE_LATENCY_*", COUNT, SUM,
      "Writes that took from this many ns up to the next bin. There are two bins an octave."),
    C("META_LATENCY_*", COUNT, SUM,
      "Calls other than reads and writes that took from this many ns up to the next bin."),
    C("HISTOGRAMS_FOLDED", NUMBER, MAX,
      "1 if memory ran short, so that some of the file's bins are in the row of folded files."),
    C("FASTEST_RANK", NUMBER, RANKS, "Of a shared file: the rank with the least I/O time."),
    C("FASTEST_RANK_BYTES", BYTES, RANKS, "Bytes that the fastest rank moved."),
    C("SLOWEST_RANK", NUMBER, RANKS, "Of a shared file: the rank with the most I/O time."),
    C("SLOWEST_RANK_BYTES", BYTES, RANKS, "Bytes that the slowest rank moved."),
    C("F_*_START_TIMESTAMP", TIMESTAMP, MIN, "When the first call of this kind began."),
    C("F_*_END_TIMESTAMP", TIMESTAMP, MAX, "When the last call of this kind ended."),
    C("F_READ_TIME", SECONDS, SUM, "Time in reads, added over threads."),
    C("F_WRITE_TIME", SECONDS, SUM, "Time in writes and syncs, added over threads."),
    C("F_META_TIME", SECONDS, SUM,
      "Time in calls other than reads, writes and syncs, added over threads."),
    C("F_MAX_READ_TIME", SECONDS, MAX, "Duration of the slowest read."),
    C("F_MAX_WRITE_TIME", SECONDS, MAX, "Duration of the slowest write."),
    C("F_FASTEST_RANK_TIME", SECONDS, RANKS, "I/O time of the fastest rank."),
    C("F_SLOWEST_RANK_TIME", SECONDS, RANKS, "I/O time of the slowest rank."),
    C("F_VARIANCE_RANK_TIME", REAL, RANKS, "Variance of I/O time over the ranks."),
    C("F_VARIANCE_RANK_BYTES", REAL, RANKS, "Variance of bytes moved over the ranks."),
    IOTIDE_OWN_LISTS(DESCRIBE_LIST)
#include "schema/library_counters.inc"
};

/* Settles most cases at once, which matters for a layer of 600 counters. */
static bool may_match(const char *pattern, const char *name, size_t length)
{
    if (*pattern != *name && *pattern != '*' && *pattern != '[')
        return false;
    char last = pattern[strlen(pattern) - 1];
    return last == '*' || last == ']' || (length && last == name[length - 1]);
}

/* Every log asks for the same names. A memo is a name's hash, with its counter in the low bits. */
enum { MEMOS = 2048 };
_Static_assert(IOTIDE_COUNT_OF(COUNTERS) <= MEMOS, "the low bits hold an index");

const struct iotide_counter *iotide_counter_named(const char *name)
{
    static _Atomic uint64_t memos[MEMOS];
    size_t length = strlen(name);
    uint64_t hash = iotide_hash_bytes(name, length) | UINT64_C(1) << 63;
    uint64_t memo = atomic_load_explicit(&memos[hash % MEMOS], memory_order_relaxed);
    if (memo / MEMOS == hash / MEMOS && iotide_glob_matches(COUNTERS[memo % MEMOS].name, name))
        return &COUNTERS[memo % MEMOS];
    for (size_t i = 0; i < IOTIDE_COUNT_OF(COUNTERS); i++) {
        if (may_match(COUNTERS[i].name, name, length) &&
            iotide_glob_matches(COUNTERS[i].name, name)) {
            atomic_store_explicit(&memos[hash % MEMOS], hash / MEMOS * MEMOS + i,
                                  memory_order_relaxed);
            return &COUNTERS[i];
        }
    }
    return NULL;
}

const struct iotide_counter *iotide_counters(size_t *count)
{
    *count = IOTIDE_COUNT_OF(COUNTERS);
    return COUNTERS;
}
