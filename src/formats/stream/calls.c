/* calls.c: the table of function names that count as operations. */
#include "formats/stream/calls.h"

/* Names are `|`-separated, and have no "64" suffix or leading underscores. */
static const struct {
    enum iotide_layer layer;
    enum iotide_kind kind;
    const char *names;
} CALLS[] = {
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_READ, "|read|pread|readv|preadv|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_WRITE, "|write|pwrite|writev|pwritev|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_OPEN, "|open|openat|creat|opendir|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_CLOSE, "|close|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_SEEK, "|lseek|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_STAT, "|stat|lstat|fstat|xstat|lxstat|fxstat|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_FSYNC, "|fsync|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_FDATASYNC, "|fdatasync|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_ACCESS, "|access|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_UNLINK, "|unlink|remove|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_MKDIR, "|mkdir|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_RMDIR, "|rmdir|"},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_TRUNCATE, "|truncate|ftruncate|"},
    {IOTIDE_LAYER_STDIO, IOTIDE_KIND_READ, "|fread|"},
    {IOTIDE_LAYER_STDIO, IOTIDE_KIND_WRITE, "|fwrite|"},
    {IOTIDE_LAYER_STDIO, IOTIDE_KIND_OPEN, "|fopen|"},
    {IOTIDE_LAYER_STDIO, IOTIDE_KIND_CLOSE, "|fclose|"},
    {IOTIDE_LAYER_STDIO, IOTIDE_KIND_SEEK, "|fseek|fseeko|"},
    {IOTIDE_LAYER_MPIIO, IOTIDE_KIND_OPEN, "|MPI_File_open|"},
    {IOTIDE_LAYER_MPIIO, IOTIDE_KIND_CLOSE, "|MPI_File_close|"},
};

/* A split collective moves its bytes in the call that begins it. */
static bool classify_mpi_transfer(const char *function, struct iotide_parsed_io *transfer)
{
    static const char PREFIX[] = "MPI_File_";
    if (strncmp(function, PREFIX, sizeof PREFIX - 1) != 0 || strstr(function, "_end"))
        return false;
    transfer->layer = IOTIDE_LAYER_MPIIO;
    transfer->kind = strstr(function, "read") ? IOTIDE_KIND_READ : IOTIDE_KIND_WRITE;
    return transfer->kind == IOTIDE_KIND_READ || strstr(function, "write");
}

bool iotide_call_classify(const char *function, struct iotide_parsed_io *transfer)
{
    char barred[40] = "|";
    function += strspn(function, "_");
    size_t length = strcspn(function, "|");
    if (length + 3 > sizeof barred || function[length])
        return false;
    length -= length > 2 && strcmp(function + length - 2, "64") == 0 ? 2 : 0;
    memcpy(barred + 1, function, length);
    barred[length + 1] = '|';
    transfer->is_call = true;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(CALLS); i++) {
        if (strstr(CALLS[i].names, barred)) {
            transfer->layer = CALLS[i].layer;
            transfer->kind = CALLS[i].kind;
            return true;
        }
    }
    return classify_mpi_transfer(function, transfer);
}

void iotide_call_cover(struct iotide_sink *sink, enum iotide_layer layer)
{
    iotide_sink_cover(sink, layer, IOTIDE_KIND_READ);
    iotide_sink_cover(sink, layer, IOTIDE_KIND_WRITE);
    iotide_sink_cover(sink, layer, IOTIDE_KIND_OPEN);
}
