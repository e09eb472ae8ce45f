/* lustre.h: keeps the stripe layout of each file on Lustre, as the client's attribute gives it. */
#ifndef IOTIDE_RECORDER_STATE_LUSTRE_H
#define IOTIDE_RECORDER_STATE_LUSTRE_H

#include "recorder/state/recorder.h"

/* For a regular file that has just been met. It costs other file systems one call a device. */
void iotide_lustre_read_layout(struct iotide_recorder *recorder, char *scratch, iotide_ref file,
                               int fd);

#endif
