/* leftovers.h: what `recover` does besides turning trees into logs. Each returns an exit status. */
#ifndef IOTIDE_COLLECT_RECORDING_LEFTOVERS_H
#define IOTIDE_COLLECT_RECORDING_LEFTOVERS_H

#include "cli/command.h"
#include "collect/journal/spool.h"
#include "collect/recording/joining.h"

struct iotide_leftovers {
    const struct iotide_arguments *arguments;
    const struct iotide_settings *settings;
    struct iotide_names parts; /* folders that recovered trees went to */
    size_t found;
};

/* Hands over a tree that has parts, and tells of the log if that completes it. -1 on failure. */
int iotide_recover_part(struct iotide_leftovers *leftovers, const struct iotide_recording *tree,
                        struct iotide_recording *shared, const struct iotide_job *job,
                        struct iotide_error *error);
/* Publishes the stages in the spool. Then, if `insist`, writes the logs of the folders of parts
 * that were added to, or are in the log folder, whatever they lack. */
int iotide_recover_leftovers(struct iotide_leftovers *leftovers, bool insist);
/* The same for a folder of parts or a link to one; -1 if the path is neither. */
int iotide_recover_named_parts(struct iotide_leftovers *leftovers, const char *path);

/* Calls `recover` in a child with the ids of each user who has a folder in the spool. */
int iotide_as_each_user(const struct iotide_settings *settings, int (*recover)(void *context),
                        void *context);

#endif
