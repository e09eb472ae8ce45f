/* lustre.h: keeps the stripe layout of each file on Lustre, as the client's attribute gives it. */
#ifndef IOTIDE_RECORDER_STATE_LUSTRE_H
#define IOTIDE_RECORDER_STATE_LUSTRE_H

#include "recorder/state/recorder.h"

/* Call it when a regular file is first seen open. On other file systems it costs one system call
 * for each device. */
void iotide_lustre_read_layout(struct iotide_recorder *recorder, char *scratch, iotide_ref file,
                               int fd);

#endif
