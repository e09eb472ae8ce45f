/* cufile.h: what the plain, batch and stream calls of cuFile (GPUDirect Storage) share. */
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
    int counter; /* of its form of the call; negative for the plain one */
    int64_t offset;
    uint64_t asked;
};

/* The file of a registered handle. */
iotide_ref iotide_cufile_file(const struct iotide_library *library, const void *handle);
/* `result` is bytes, or a negated errno or code of cuFile's. */
void iotide_cufile_end(struct iotide_cufile_request *request, int64_t result);

#endif
