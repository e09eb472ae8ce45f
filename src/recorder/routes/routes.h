/* routes.h: what the rest of the recorder tells the routes that end with no call of their own. */
#ifndef IOTIDE_RECORDER_ROUTES_ROUTES_H
#define IOTIDE_RECORDER_ROUTES_ROUTES_H

#include "recorder/recorder.h"

enum iotide_settling {
    IOTIDE_SETTLE_CHEAPLY, /* as far as a small share of the time allows: it may be done in a loop
                            */
    IOTIDE_SETTLE_NOW,
    IOTIDE_SETTLE_FINALLY, /* before an exit or an exec */
};

/* Counts the pages touched and the requests completed so far. It costs a process with neither a few
 * loads. The calling thread must hold no lock that counting takes. */
void iotide_routes_settle(enum iotide_settling settling);

/* In the child of a fork, while `parent` is still mapped. It may be the child's journal too. */
void iotide_routes_inherit(struct iotide_recorder *recorder, const struct iotide_journal *parent);

#endif
