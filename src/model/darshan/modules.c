/* modules.c: the field lists of Darshan's records, and their expansion into layouts. */
/* A field list is a string of space-separated words, in which braces expand as in a shell. A field
 * is a 64-bit counter unless its word ends in one of the suffixes in TYPES. */
#include "model/darshan/modules.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define BINS "{0_100,100_1K,1K_10K,10K_100K,100K_1M,1M_4M,4M_10M,10M_100M,100M_1G,1G_PLUS} "
#define BYTES "BYTES_{READ,WRITTEN} "
#define SLOWEST "MAX_{READ,WRITE}_TIME_SIZE "
#define SIZES SLOWEST "SIZE_{READ,WRITE}_" BINS
#define AGGREGATE_SIZES SLOWEST "SIZE_{READ,WRITE}_AGG_" BINS
#define TOP "ACCESS{1,2,3,4}_ACCESS ACCESS{1,2,3,4}_COUNT "
#define TOP_SHAPES                                                                         \
    "ACCESS{1,2,3,4}_{ACCESS,LENGTH_D1,LENGTH_D2,LENGTH_D3,LENGTH_D4,LENGTH_D5,STRIDE_D1," \
    "STRIDE_D2,STRIDE_D3,STRIDE_D4,STRIDE_D5} ACCESS{1,2,3,4}_COUNT "
#define RANKS "{FASTEST,SLOWEST}_{RANK,RANK_BYTES} "
#define STAMPS(kinds) "F_{" kinds "}_START_TIMESTAMP F_{" kinds "}_END_TIMESTAMP "
#define RANK_TIMES "F_{FASTEST,SLOWEST}_RANK_TIME "
#define TIMES \
    STAMPS("OPEN,READ,WRITE,CLOSE") "F_{READ,WRITE,META}_TIME F_MAX_{READ,WRITE}_TIME " RANK_TIMES
#define VARIANCES "F_VARIANCE_RANK_{TIME,BYTES} "
#define UUIDS "{POOL,CONTAINER}_UUID:uuid "

/* clang-format off */
#define POSIX_WITH(after_mmaps)                                                             \
    "OPENS FILENOS DUPS READS WRITES SEEKS STATS MMAPS " after_mmaps                        \
    "FSYNCS FDSYNCS RENAME_{SOURCES,TARGETS} RENAMED_FROM MODE " BYTES                      \
    "MAX_BYTE_{READ,WRITTEN} {CONSEC,SEQ}_{READS,WRITES} RW_SWITCHES "                      \
    "{MEM,FILE}_{NOT_ALIGNED,ALIGNMENT} " SIZES "STRIDE{1,2,3,4}_STRIDE STRIDE{1,2,3,4}_COUNT " \
    TOP RANKS TIMES VARIANCES
#define MPIIO                                                                               \
    "{INDEP,COLL}_OPENS {INDEP,COLL,SPLIT,NB}_{READS,WRITES} SYNCS HINTS VIEWS MODE " BYTES \
    "RW_SWITCHES " AGGREGATE_SIZES TOP RANKS TIMES VARIANCES
#define STDIO                                                                               \
    "OPENS FDOPENS READS WRITES SEEKS FLUSHES BYTES_{WRITTEN,READ} MAX_BYTE_{READ,WRITTEN} " \
    RANKS "F_{META,WRITE,READ}_TIME " STAMPS("OPEN,CLOSE,WRITE,READ") RANK_TIMES VARIANCES
#define H5F "OPENS FLUSHES USE_MPIIO " STAMPS("OPEN,CLOSE") "F_META_TIME"
#define H5D                                                                                 \
    "FILE_REC_ID OPENS READS WRITES FLUSHES " BYTES "RW_SWITCHES "                          \
    "{REGULAR_HYPERSLAB,IRREGULAR_HYPERSLAB,POINT}_SELECTS " AGGREGATE_SIZES TOP_SHAPES     \
    "DATASPACE_{NDIMS,NPOINTS} DATATYPE_SIZE CHUNK_SIZE_D{1,2,3,4,5} "                      \
    "USE_{MPIIO_COLLECTIVE,DEPRECATED} " RANKS TIMES VARIANCES
#define PNETCDF_FILE                                                                        \
    "CREATES OPENS REDEFS {INDEP,COLL}_WAITS SYNCS " BYTES "WAIT_FAILURES "                 \
    STAMPS("OPEN,CLOSE,WAIT") "F_{META,WAIT}_TIME"
#define OLD_PNETCDF_FILE "OPENS OPENS:addend " STAMPS("OPEN,CLOSE")
#define PNETCDF_VAR                                                                         \
    "FILE_REC_ID OPENS {INDEP,COLL,NB}_{READS,WRITES} " BYTES "RW_SWITCHES "                \
    "{PUT,GET}_{VAR,VAR1,VARA,VARS,VARM,VARN,VARD} "                                        \
    "{IPUT,IGET,BPUT}_{VAR,VAR1,VARA,VARS,VARM,VARN} " AGGREGATE_SIZES TOP_SHAPES           \
    "NDIMS NPOINTS DATATYPE_SIZE IS_RECORD_VAR " RANKS TIMES VARIANCES
#define BGQ "CSJOBID NNODES {RANKS,DDR}PERNODE {I,A,B,C,D,E}NODES TORUSENABLED F_TIMESTAMP"
#define MDHIM \
    "PUTS GETS {PUT,GET}_MAX_SIZE SERVERS F_{PUT,GET}_TIMESTAMP F_{PUT,GET}_MAX_DURATION"
#define DFS                                                                                 \
    "OPENS GLOBAL_OPENS LOOKUPS DUPS READS READXS WRITES WRITEXS NB_{READS,WRITES} "        \
    "GET_SIZES PUNCHES REMOVES STATS " BYTES "RW_SWITCHES " SIZES TOP "CHUNK_SIZE " RANKS   \
    TIMES UUIDS
#define DAOS                                                                                \
    "OBJ_{OPENS,FETCHES,UPDATES,PUNCHES} OBJ_{D,A}KEY_PUNCHES OBJ_{DKEY,AKEY,RECX}_LISTS "  \
    "ARRAY_{OPENS,READS,WRITES,GET_SIZES,SET_SIZES,STATS,PUNCHES,DESTROYS} "                \
    "KV_{OPENS,GETS,PUTS,REMOVES,LISTS,DESTROYS} NB_OPS " BYTES "RW_SWITCHES " SIZES TOP    \
    "OBJ_OTYPE ARRAY_{CELL,CHUNK}_SIZE " RANKS TIMES UUIDS "OBJECT_ID_{HIGH,LOW}"

#define MESSAGES                                                                            \
    "_{CALL_COUNT,TOTAL_BYTES,MSG_SIZE_AGG_0_256,MSG_SIZE_AGG_256_1K,MSG_SIZE_AGG_1K_8K,"   \
    "MSG_SIZE_AGG_8K_256K,MSG_SIZE_AGG_256K_1M,MSG_SIZE_AGG_1M_PLUS} "
#define CALLS "_CALL_COUNT "
#define SPANS "_{TOTAL,MIN,MAX}_TIME "
#define POINT_TO_POINT \
    "{SEND,SSEND,RSEND,BSEND,RECV,SENDRECV,SENDRECV_REPLACE,ISEND,ISSEND,IRSEND,IBSEND,IRECV}"
#define POLLS \
    "{PROBE,IPROBE,TEST,TESTANY,TESTALL,TESTSOME,WAIT,WAITANY,WAITALL,WAITSOME,BARRIER,IBARRIER}"
#define COLLECTIVES                                                                         \
    "{BCAST,GATHER,GATHERV,SCATTER,SCATTERV,SCAN,EXSCAN,ALLGATHER,ALLGATHERV,REDUCE,"       \
    "ALLREDUCE,REDUCE_SCATTER,ALLTOALL,ALLTOALLV,ALLTOALLW}"
#define ONE_SIDED "{PUT,GET,ACCUMULATE,GET_ACCUMULATE}"
#define ATOMICS "{FETCH_AND_OP,COMPARE_AND_SWAP}"
#define WINDOWS                                                                             \
    "WIN_{FENCE,START,COMPLETE,POST,WAIT,TEST,LOCK,UNLOCK,UNLOCK_ALL,FLUSH,FLUSH_ALL,"      \
    "FLUSH_LOCAL,FLUSH_LOCAL_ALL,SYNC}"
#define APMPI_CALLS(with_data, without) \
    POINT_TO_POINT with_data POLLS without COLLECTIVES with_data "I" COLLECTIVES with_data  \
    ONE_SIDED with_data ATOMICS without WINDOWS without
#define APMPI                                                                               \
    APMPI_CALLS(MESSAGES, CALLS) APMPI_CALLS(SPANS, SPANS) "BARRIER_TOTAL_SYNC_TIME "       \
    COLLECTIVES "_TOTAL_SYNC_TIME TOTAL_COMM_{TIME,SYNC_TIME} PROCESSOR_NAME:host"
#define APMPI_SUMMARY "APMPI:letters SYNC_FLAG:flag TOTAL_COMM_{TIME,SYNC_TIME}_VARIANCE"
#define APXC "ROUTER_{GROUP,CHASSIS,BLADE,NODE} ROUTER_COUNTERS:router"
#define APXC_SUMMARY \
    "AUTOPERF:letters MACHINE_{BLADES,CHASSIS,GROUPS,MEMORY_MODE,CLUSTER_MODE} APPLICATION_ID"

#define MODULE(name_, prefix_, shape_, layer_, oldest_slot, old_slot, ...)              \
    {.name = name_, .prefix = prefix_, .shape = IOTIDE_DARSHAN_##shape_,                \
     .layer = IOTIDE_LAYER_##layer_, .old_slots = {oldest_slot, old_slot}, .newest = __VA_ARGS__}

const struct iotide_darshan_module iotide_darshan_modules[IOTIDE_DARSHAN_MODULES] = {
    MODULE("NULL", "NULL_", SAMPLE, COUNT, 0, 0, 1),
    MODULE("POSIX", "POSIX_", FIXED, POSIX, 1, 1, 4, POSIX_WITH(""), .has_metrics = true),
    MODULE("MPI-IO", "MPIIO_", FIXED, MPIIO, 2, 2, 3, MPIIO, .has_metrics = true),
    MODULE("H5F", "H5F_", FIXED, H5F, 3, 3, 3, H5F),
    MODULE("H5D", "H5D_", FIXED, H5D, -1, 4, 2, H5D),
    MODULE("PNETCDF_FILE", "PNETCDF_FILE_", FIXED, PNETCDF_FILE, 4, 5, 3, PNETCDF_FILE),
    MODULE("PNETCDF_VAR", "PNETCDF_VAR_", FIXED, PNETCDF_VAR, -1, -1, 1, PNETCDF_VAR),
    MODULE("BG/Q", "BGQ_", FIXED, BGQ, 5, 6, 2, BGQ),
    MODULE("LUSTRE", "LUSTRE_", STRIPES, LUSTRE, 6, 7, 2, ""),
    MODULE("STDIO", "STDIO_", FIXED, STDIO, 7, 8, 2, STDIO, .has_metrics = true),
    MODULE("DXT_POSIX", "", TRACE, DXT_POSIX, 8, 9, 2, .traced = IOTIDE_LAYER_POSIX),
    MODULE("DXT_MPIIO", "", TRACE, DXT_MPIIO, 9, 10, 3, .traced = IOTIDE_LAYER_MPIIO),
    MODULE("MDHIM", "MDHIM_", SERVERS, MDHIM, 10, 11, 1, MDHIM),
    MODULE("APXC", "APXC_", FIXED, APXC, -1, 12, 1, APXC, APXC_SUMMARY),
    MODULE("APMPI", "MPI_", FIXED, APMPI, -1, 13, 1, APMPI, APMPI_SUMMARY),
    MODULE("HEATMAP", "HEATMAP_", HEATMAP, COUNT, -1, 14, 1),
    MODULE("DFS", "DFS_", FIXED, DFS, -1, -1, 1, DFS, .has_metrics = true),
    MODULE("DAOS", "DAOS_", FIXED, DAOS, -1, -1, 1, DAOS, .has_metrics = true),
};

#define LATE_STAMPS " F_CLOSE_START_TIMESTAMP F_OPEN_END_TIMESTAMP "
#define LATE_POSIX " FILENOS DUPS RENAME_SOURCES RENAME_TARGETS RENAMED_FROM "
#define LATE_H5F " FLUSHES USE_MPIIO F_META_TIME "

/* How older versions differ. A name in `lacks` has a space on each side. */
static const struct old_version {
    enum iotide_layer layer;
    unsigned version;
    const char *lacks, *fields;
} OLD_VERSIONS[] = {
    {IOTIDE_LAYER_POSIX, 3, LATE_POSIX, NULL},
    {IOTIDE_LAYER_POSIX, 2, LATE_POSIX LATE_STAMPS, NULL},
    {IOTIDE_LAYER_POSIX, 1, LATE_POSIX LATE_STAMPS,
     POSIX_WITH("FOPENS:obsolete {FREADS,FWRITES,FSEEKS}:unused ")},
    {IOTIDE_LAYER_MPIIO, 2, LATE_STAMPS, NULL},
    {IOTIDE_LAYER_MPIIO, 1, LATE_STAMPS, NULL},
    {IOTIDE_LAYER_STDIO, 1, " FDOPENS ", NULL},
    {IOTIDE_LAYER_H5F, 2, LATE_H5F, NULL},
    {IOTIDE_LAYER_H5F, 1, LATE_H5F LATE_STAMPS, NULL},
    {IOTIDE_LAYER_H5D, 1, " FILE_REC_ID ", NULL},
    {IOTIDE_LAYER_PNETCDF_FILE, 2, "", OLD_PNETCDF_FILE},
    {IOTIDE_LAYER_PNETCDF_FILE, 1, LATE_STAMPS, OLD_PNETCDF_FILE},
    {IOTIDE_LAYER_BGQ, 1, "", "PADDING:unused " BGQ},
};
/* clang-format on */

static const struct {
    const char *suffix;
    enum iotide_darshan_type type;
    unsigned size;
} TYPES[] = {
    {"", IOTIDE_DARSHAN_WORD, 8},
    {":addend", IOTIDE_DARSHAN_ADDEND, 8},
    {":flag", IOTIDE_DARSHAN_FLAG, 8},
    {":unused", IOTIDE_DARSHAN_UNUSED, 8},
    {":obsolete", IOTIDE_DARSHAN_OBSOLETE, 8},
    {":letters", IOTIDE_DARSHAN_LETTERS, 8},
    {":uuid", IOTIDE_DARSHAN_BYTES, IOTIDE_DARSHAN_UUID_BYTES},
    {":host", IOTIDE_DARSHAN_TEXT, 128},
    {":router", IOTIDE_DARSHAN_WORDS, 392 * 8},
};

const struct iotide_darshan_module *iotide_darshan_module_for(enum iotide_layer layer)
{
    for (size_t i = 0; i < IOTIDE_DARSHAN_MODULES; i++)
        if (iotide_darshan_modules[i].layer == layer)
            return &iotide_darshan_modules[i];
    return NULL;
}

const char *iotide_darshan_heatmap_name(enum iotide_layer layer)
{
    static const char *const NAMES[IOTIDE_LAYER_COUNT] = {
        [IOTIDE_LAYER_POSIX] = "heatmap:POSIX", [IOTIDE_LAYER_MPIIO] = "heatmap:MPIIO",
        [IOTIDE_LAYER_STDIO] = "heatmap:STDIO", [IOTIDE_LAYER_DFS] = "heatmap:DFS",
        [IOTIDE_LAYER_DAOS] = "heatmap:DAOS",
    };
    return NAMES[layer];
}

static int add_field(struct iotide_darshan_layout *layout, const char *word, const char *lacks)
{
    int length = (int)strcspn(word, ":");
    char spaced[64];
    snprintf(spaced, sizeof spaced, " %.*s ", length, word);
    if (strstr(lacks, spaced))
        return 0;
    struct iotide_darshan_field *field = iotide_push(&layout->fields);
    if (!field)
        return -1;
    snprintf(field->name, sizeof field->name, "%.*s", length, word);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(TYPES); i++) {
        if (strcmp(TYPES[i].suffix, word + length) == 0) {
            field->type = TYPES[i].type;
            field->size = TYPES[i].size;
        }
    }
    layout->size += field->size;
    return 0;
}

static int expand(struct iotide_darshan_layout *layout, const char *word, const char *lacks)
{
    const char *open = strchr(word, '{'), *close = strchr(word, '}');
    if (!open || !close)
        return add_field(layout, word, lacks);
    for (const char *choice = open + 1; choice < close;) {
        int length = (int)strcspn(choice, ",}");
        char chosen[512];
        snprintf(chosen, sizeof chosen, "%.*s%.*s%s", (int)(open - word), word, length, choice,
                 close + 1);
        if (expand(layout, chosen, lacks) < 0)
            return -1;
        choice += length + 1;
    }
    return 0;
}

static int parse_layout(const struct iotide_darshan_module *module, unsigned version,
                        bool of_summary, struct iotide_darshan_layout *layout)
{
    *layout = (struct iotide_darshan_layout){0};
    const char *list = of_summary ? module->summary_fields : module->fields, *lacks = "";
    for (size_t i = 0; i < IOTIDE_COUNT_OF(OLD_VERSIONS); i++) {
        const struct old_version *old = &OLD_VERSIONS[i];
        if (old->layer == module->layer && old->version == version) {
            lacks = old->lacks;
            list = old->fields ? old->fields : list;
        }
    }
    while (list && *list) {
        char word[512];
        size_t length = strcspn(list, " ");
        snprintf(word, sizeof word, "%.*s", (int)length, list);
        if (expand(layout, word, lacks) < 0)
            return -1;
        list += length + strspn(list + length, " ");
    }
    return 0;
}

/* Expanding a layout takes as long as reading a small log, so each is cached for the life of the
 * process. Threads publish one by compare-and-swap, and the loser frees its copy. */
const struct iotide_darshan_layout *
iotide_darshan_layout(const struct iotide_darshan_module *module, unsigned version, bool of_summary)
{
    enum { VERSIONS = 8 }; /* later ones are all like the newest */
    static struct iotide_darshan_layout *_Atomic kept[IOTIDE_DARSHAN_MODULES][VERSIONS][2];
    static const struct iotide_darshan_layout EMPTY;
    if (!module->fields)
        return &EMPTY; /* `module` may be a stand-in outside the table */
    struct iotide_darshan_layout *_Atomic *place =
        &kept[module - iotide_darshan_modules][version < VERSIONS ? version : VERSIONS - 1]
             [of_summary];
    struct iotide_darshan_layout *known = *place, *made = known ? NULL : malloc(sizeof *made);
    if (!made)
        return known;
    if (parse_layout(module, version, of_summary, made) == 0 &&
        atomic_compare_exchange_strong(place, &known, made))
        return made;
    free(made->fields.items);
    free(made);
    return known;
}
