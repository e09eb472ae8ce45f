/* launch.h: how a recording belongs to a job that has other recordings, here or on other nodes.
 *
 * The recordings of one job find each other through a parts directory beside the log, whose name
 * each recording works out by itself. No heap, no stdio.
 */
#ifndef IOTIDE_SPOOL_LAUNCH_H
#define IOTIDE_SPOOL_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

/* HOST:DIRECTORY. It tells a process that a launcher has started on another host where its part
 * goes.
 */
#define IOTIDE_LEAD_VARIABLE "IOTIDE_LEAD"
/* A parts directory is STEM.KEY.parts. The stem is the log's path, if that was given. */
#define IOTIDE_PARTS_SUFFIX ".parts"
#define IOTIDE_PARTS_UNNAMED "iotide-ranks"
/* In that directory, followed by a host's name: the host has a recording that is in no part yet. */
#define IOTIDE_PARTS_AWAITED "awaited-"

enum { IOTIDE_KEY_LENGTH = 16, IOTIDE_PARTS_PATH_SIZE = 1024, IOTIDE_HOST_SIZE = 72 };

enum iotide_role {
    IOTIDE_RECORDING_ALONE,
    IOTIDE_RECORDING_LEADS,   /* what it starts on other hosts follows it */
    IOTIDE_RECORDING_FOLLOWS, /* it was started from a leading recording on another host */
    IOTIDE_RECORDING_IS_RANK, /* a launcher outside the recording started it, and others like it */
};

struct iotide_launch {
    uint8_t role;
    _Atomic bool submitted; /* the recording has been saved as a part */
    _Atomic bool unguarded; /* `run` survived and failed, so the rank guard must not retry */
    int64_t rank, size;     /* of its first process, or -1 */
    char key[IOTIDE_KEY_LENGTH + 1];
    char step[24], attempt[24], array_job[24], array_task[24];
    char parts[IOTIDE_PARTS_PATH_SIZE];
};

struct iotide_recording;

/* For a new recording, whose settings, path and batch id are set. */
void iotide_launch_describe(struct iotide_recording *recording, char *const *environment);
/* Puts the parts directory beside this log. If that path is too long, the role becomes ALONE. */
void iotide_launch_place(struct iotide_launch *launch, const char *log);
/* Makes the recording follow the lead that the variable's value names. */
void iotide_launch_follow(struct iotide_launch *launch, const char *lead);
/* The variable's value for the recording's children. */
void iotide_launch_lead_value(const struct iotide_launch *launch, char *out, uint64_t size);
/* The variable's value if it names another host, else NULL. */
const char *iotide_distant_lead(char *const *environment);
/* True for a directory, and no link to one, that belongs to this user. */
bool iotide_parts_are_own(const char *parts);
/* False if the recording makes a log by itself. */
bool iotide_launch_has_parts(const struct iotide_launch *launch);

void iotide_host_name(char name[IOTIDE_HOST_SIZE]);
void iotide_key_text(uint64_t hash, char key[IOTIDE_KEY_LENGTH + 1]);

#endif
