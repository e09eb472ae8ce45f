/* calls.c: the table of function names that count as operations. */
#include "formats/stream/calls.h"

/* Names are `|`-separated, and have no "64" suffix or leading underscores. */
static const struct {
    enum iotide_layer layer;
    enum iotide_kind kind;
    const char *names;
    bool adds_only_time;
} CALLS[] = {
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_READ, "|read|pread|readv|preadv|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_WRITE, "|write|pwrite|writev|pwritev|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_OPEN, "|open|openat|creat|opendir|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_CLOSE, "|close|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_SEEK, "|lseek|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_STAT, "|stat|lstat|fstat|xstat|lxstat|fxstat|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_FSYNC, "|fsync|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_FDATASYNC, "|fdatasync|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_ACCESS, "|access|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_UNLINK, "|unlink|remove|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_MKDIR, "|mkdir|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_RMDIR, "|rmdir|", false},
    {IOTIDE_LAYER_POSIX, IOTIDE_KIND_TRUNCATE, "|truncate|ftruncate|", false},
    {IOTIDE_LAYER_STDIO, IOTIDE_KIND_READ, "|fread|", false},
    {IOTIDE_LAYER_STDIO, IOTIDE_KIND_WRITE, "|fwrite|", false},
    {IOTIDE_LAYER_STDIO, IOTIDE_KIND_OPEN, "|fopen|", false},
    {IOTIDE_LAYER_STDIO, IOTIDE_KIND_CLOSE, "|fclose|", false},
    {IOTIDE_LAYER_STDIO, IOTIDE_KIND_SEEK, "|fseek|fseeko|", false},
    {IOTIDE_LAYER_STDIO, IOTIDE_KIND_FLUSH, "|fflush|", false},
    {IOTIDE_LAYER_MPIIO, IOTIDE_KIND_OPEN, "|MPI_File_open|", false},
    {IOTIDE_LAYER_MPIIO, IOTIDE_KIND_CLOSE, "|MPI_File_close|", false},
    {IOTIDE_LAYER_MPIIO, IOTIDE_KIND_SEEK, "|MPI_File_seek|MPI_File_seek_shared|", false},
    {IOTIDE_LAYER_MPIIO, IOTIDE_KIND_TRUNCATE, "|MPI_File_set_size|", false},
    {IOTIDE_LAYER_MPIIO, IOTIDE_KIND_FALLOCATE, "|MPI_File_preallocate|", false},
    {IOTIDE_LAYER_MPIIO, IOTIDE_KIND_FSYNC, "|MPI_File_sync|", true},
    {IOTIDE_LAYER_MPIIO, IOTIDE_KIND_SEEK, "|MPI_File_set_view|", true},
    {IOTIDE_LAYER_H5F, IOTIDE_KIND_OPEN, "|H5Fcreate|H5Fopen|", false},
    {IOTIDE_LAYER_H5F, IOTIDE_KIND_CLOSE, "|H5Fclose|", false},
    {IOTIDE_LAYER_H5F, IOTIDE_KIND_FLUSH, "|H5Fflush|", false},
    {IOTIDE_LAYER_H5D, IOTIDE_KIND_OPEN, "|H5Dcreate1|H5Dcreate2|H5Dopen1|H5Dopen2|", false},
    {IOTIDE_LAYER_H5D, IOTIDE_KIND_CLOSE, "|H5Dclose|", false},
    {IOTIDE_LAYER_H5D, IOTIDE_KIND_READ, "|H5Dread|", false},
    {IOTIDE_LAYER_H5D, IOTIDE_KIND_WRITE, "|H5Dwrite|", false},
};

/* A split collective moves its bytes in the call that begins it, and may wait in either. */
static bool classify_mpi_transfer(const char *function, struct iotide_parsed_io *transfer)
{
    static const char PREFIX[] = "MPI_File_";
    if (strncmp(function, PREFIX, sizeof PREFIX - 1) != 0)
        return false;
    transfer->adds_only_time = strstr(function, "_end");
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
            transfer->adds_only_time = CALLS[i].adds_only_time;
            return true;
        }
    }
    return classify_mpi_transfer(function, transfer);
}

void iotide_call_cover(struct iotide_sink *sink, enum iotide_layer layer)
{
    iotide_sink_cover(sink, layer, IOTIDE_KIND_OPEN);
    if (layer == IOTIDE_LAYER_H5F)
        return;
    iotide_sink_cover(sink, layer, IOTIDE_KIND_READ);
    iotide_sink_cover(sink, layer, IOTIDE_KIND_WRITE);
}
