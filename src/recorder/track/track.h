/* track.h: what the rest of the recorder tells the routes that end with no call of their own. */
#ifndef IOTIDE_RECORDER_TRACK_TRACK_H
#define IOTIDE_RECORDER_TRACK_TRACK_H

#include "recorder/state/recorder.h"

enum iotide_poll_mode {
    IOTIDE_POLL_CHEAP, /* as far as a small share of the time allows: it may be done in a loop
                        */
    IOTIDE_POLL_FULL,
    IOTIDE_POLL_FINAL, /* before an exit or an exec */
};

/* Counts the pages touched and the requests completed so far. It costs a process with neither a few
 * loads. The calling thread must hold no lock that counting takes. */
void iotide_track_poll(enum iotide_poll_mode mode);

/* In the child of a fork, while `parent` is still mapped. It may be the child's journal too. */
void iotide_track_inherit(struct iotide_recorder *recorder, const struct iotide_journal *parent);

#endif
