/* stdio_buffer.h: hooks the transfers that libc makes between a stream's buffer and its file. */
#ifndef IOTIDE_RECORDER_WRAP_LIBC_STDIO_BUFFER_H
#define IOTIDE_RECORDER_WRAP_LIBC_STDIO_BUFFER_H

#include "recorder/state/recorder.h"

/* True if the hooks are not installed, so that bytes are inferred from the program's calls. */
extern bool iotide_streams_are_inferred;

void iotide_stdio_start(struct iotide_recorder *recorder);

#endif
