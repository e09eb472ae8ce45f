/* call.c: takes a call's file, size and offset from its argument list. */
#include "formats/recorder_trace/call.h"

#include <math.h>

#include "base/hash.h"
#include "formats/stream/calls.h"
#include "formats/stream/number.h"

enum { MAX_ARGUMENTS = 64 };

struct argument_list {
    size_t count;
    char *text[MAX_ARGUMENTS];
};

static const struct {
    double size;
    const char *names; /* `|`-separated, without the "MPI_" prefix */
} DATATYPES[] = {
    {1, "|BYTE|CHAR|SIGNED_CHAR|UNSIGNED_CHAR|CHARACTER|INT8_T|UINT8_T|PACKED|"},
    {2, "|SHORT|UNSIGNED_SHORT|INT16_T|UINT16_T|"},
    {4, "|INT|UNSIGNED|FLOAT|INTEGER|REAL|INT32_T|UINT32_T|"},
    {8, "|LONG|UNSIGNED_LONG|LONG_LONG|LONG_LONG_INT|UNSIGNED_LONG_LONG|DOUBLE|DOUBLE_PRECISION|"
        "INT64_T|UINT64_T|"},
};

void iotide_recorder_rank_start(struct iotide_recorder_rank *rank, struct iotide_parser *parser,
                                int64_t number)
{
    rank->parser = parser;
    rank->process = iotide_sink_process(parser->sink, number, IOTIDE_UNKNOWN, "");
    iotide_sink_note(parser->sink, IOTIDE_NOTE_INFO,
                     "Recorder keeps no results, so sizes are those asked for, and calls "
                     "that failed count too.");
}

void iotide_recorder_rank_free(struct iotide_recorder_rank *rank)
{
    iotide_map_free(&rank->object_by_handle);
}

/* NaN if there is no such word, or it is no number. */
static double number_at(const struct argument_list *args, size_t index)
{
    long double value;
    const char *word = index < args->count ? args->text[index] : "";
    const char *end = word + strlen(word);
    return end > word && iotide_scan_decimal(word, end, &value) == end ? (double)value : NAN;
}

/* A path with spaces in it is several words: all from `first`, less the `after` that follow it. */
static const char *path_at(const struct argument_list *args, size_t first, size_t after)
{
    if (first + after >= args->count)
        return "";
    for (size_t i = first + 1; i < args->count - after; i++)
        args->text[i][-1] = ' ';
    return args->text[first];
}

static const char *describe_libc_call(const char *function, const struct argument_list *args,
                                      struct iotide_parsed_io *call)
{
    size_t count = args->count;
    if (!iotide_kind_moves_data(call->kind)) {
        size_t first = strstr(function, "xstat") != NULL; /* a version comes first */
        return first < count ? args->text[first] : "";
    }
    if (call->layer == IOTIDE_LAYER_STDIO) {
        call->amount = number_at(args, 1) * number_at(args, 2);
        return path_at(args, 3, 0);
    }
    bool positional = *function == 'p', vectored = strchr(function, 'v');
    double offset = positional ? number_at(args, count - 1) : NAN;
    call->has_offset = offset >= 0 && offset < 0x1p62;
    call->offset = call->has_offset ? (int64_t)offset : 0;
    call->amount = number_at(args, count - 1 - positional - vectored);
    return path_at(args, 0, 2 + positional);
}

static double datatype_size(const char *name)
{
    char barred[48];
    snprintf(barred, sizeof barred, "|%s|", strncmp(name, "MPI_", 4) == 0 ? name + 4 : "?");
    for (size_t i = 0; i < IOTIDE_COUNT_OF(DATATYPES); i++)
        if (strstr(DATATYPES[i].names, barred))
            return DATATYPES[i].size;
    return 0;
}

static int describe_mpi_call(struct iotide_recorder_rank *rank, const char *function,
                             const struct argument_list *args, struct iotide_parsed_io *call,
                             struct iotide_error *error)
{
    struct iotide_sink *sink = rank->parser->sink;
    bool opens = call->kind == IOTIDE_KIND_OPEN;
    const char *handle = args->count ? args->text[opens ? args->count - 1 : 0] : "";
    uint64_t key = iotide_hash_bytes(handle, strlen(handle));
    call->object = opens ? iotide_sink_object(sink, path_at(args, 1, 3))
                         : iotide_map_get(&rank->object_by_handle, key);
    if (call->object == IOTIDE_NONE)
        call->object = iotide_sink_object(sink, "");
    else if (opens && iotide_map_put(&rank->object_by_handle, key, call->object) < 0)
        return iotide_fail_memory(error);
    if (!iotide_kind_moves_data(call->kind) || call->adds_only_time)
        return 0;
    size_t count_at = strstr(function, "_at") ? 3 : 2;
    double size = count_at + 1 < args->count ? datatype_size(args->text[count_at + 1]) : 0;
    call->amount = number_at(args, count_at) * size;
    if (size > 0 || number_at(args, count_at) == 0)
        return 0;
    call->is_unsized = true;
    iotide_sink_note(
        sink, IOTIDE_NOTE_INFO,
        "The trace lacks the sizes of derived datatypes, so MPI-IO's bytes are unknown.");
    return 0;
}

/* The trace lacks the identifiers that HDF5 returns, so a call's file is known only while the rank
 * has one file open. */
static void describe_hdf5_call(struct iotide_recorder_rank *rank, const char *function,
                               const struct argument_list *args, struct iotide_parsed_io *call)
{
    struct iotide_sink *sink = rank->parser->sink;
    bool on_file = call->layer == IOTIDE_LAYER_H5F;
    if (on_file && call->kind == IOTIDE_KIND_OPEN) {
        call->object = iotide_sink_object(sink, path_at(args, 0, strstr(function, "open") ? 2 : 3));
        bool is_only = rank->open_hdf5_files++ == 0 || rank->hdf5_object == call->object;
        rank->hdf5_object = is_only ? call->object : iotide_sink_object(sink, "");
        return;
    }
    call->object = rank->open_hdf5_files ? rank->hdf5_object : iotide_sink_object(sink, "");
    if (on_file && call->kind == IOTIDE_KIND_CLOSE && rank->open_hdf5_files)
        rank->open_hdf5_files--;
    if (!iotide_kind_moves_data(call->kind))
        return;
    call->is_unsized = true;
    iotide_sink_note(sink, IOTIDE_NOTE_INFO,
                     "The trace lacks the sizes of selections, so HDF5's bytes are unknown.");
}

int iotide_recorder_rank_add(struct iotide_recorder_rank *rank, struct iotide_parsed_io call,
                             const char *function, char *arguments, struct iotide_error *error)
{
    if (!iotide_call_classify(function, &call))
        return 0;
    struct argument_list args = {0};
    char *rest;
    for (char *word = strtok_r(arguments, " ", &rest); word && args.count < MAX_ARGUMENTS;
         word = strtok_r(NULL, " ", &rest))
        args.text[args.count++] = word;
    struct iotide_sink *sink = rank->parser->sink;
    call.process = rank->process;
    iotide_call_cover(sink, call.layer);
    if (call.layer == IOTIDE_LAYER_H5F || call.layer == IOTIDE_LAYER_H5D)
        describe_hdf5_call(rank, function, &args, &call);
    else if (call.layer != IOTIDE_LAYER_MPIIO)
        call.object = iotide_sink_object(sink, describe_libc_call(function, &args, &call));
    else if (describe_mpi_call(rank, function, &args, &call, error) < 0)
        return -1;
    return iotide_parser_add(rank->parser, &call, error);
}
