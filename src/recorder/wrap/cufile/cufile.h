/* cufile.h: what the blocking, batch and stream calls of cuFile (GPUDirect Storage) share. */
#ifndef IOTIDE_RECORDER_WRAP_CUFILE_CUFILE_H
#define IOTIDE_RECORDER_WRAP_CUFILE_CUFILE_H

#include "recorder/count/pending.h"
#include "recorder/track/got/hook.h"

struct iotide_cufile_status {
    int code, cuda_code;
};

struct iotide_cufile_request {
    struct iotide_pending pending;
    enum iotide_kind direction;
    int counter; /* the batch or stream read counter; negative if blocking */
    int64_t offset;
    uint64_t asked;
};

/* The file of a registered handle. */
iotide_ref iotide_cufile_file(const struct iotide_library *library, const void *handle);
/* Counts a request. `result` is the bytes transferred, or a negated errno or cuFile error. */
void iotide_cufile_end(struct iotide_cufile_request *request, int64_t result);

#endif
