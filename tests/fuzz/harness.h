/* harness.h: what the fuzz targets share. Most are one call of fuzz_format(). */
#ifndef IOTIDE_TESTS_FUZZ_HARNESS_H
#define IOTIDE_TESTS_FUZZ_HARNESS_H

#include "formats/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Puts the bytes in a file that lasts until the next call, and describes it. */
const struct iotide_input *fuzz_input(const uint8_t *data, size_t size);
/* Does what the commands do with a job that loaded, and throws the output away. */
void fuzz_use_job(const struct iotide_job *job);
/* If the named format recognises the bytes, loads them as a command would and uses the job. */
int fuzz_format(const char *name, const uint8_t *data, size_t size);

#endif
