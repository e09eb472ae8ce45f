/* state_machine.h: takes one recording from its journals to its log, one state at a time.
 *
 * `iotide run`, recovery and a profile step each fill in a context and choose the state to enter.
 * A state's step does its work and returns an event. Only the table in state_machine.c maps an
 * event to the next state. The process may be killed in any state, so journals are deleted only in
 * REMOVING, and every earlier step is safe to repeat.
 */
#ifndef IOTIDE_COLLECT_STATE_MACHINE_H
#define IOTIDE_COLLECT_STATE_MACHINE_H

#include "base/directory.h"
#include "collect/supervisor/supervisor.h"

enum iotide_collect_state {
    IOTIDE_COLLECT_STARTING,    /* makes the recording and starts the command */
    IOTIDE_COLLECT_RUNNING,     /* waits for the command, and saves snapshots of the counters */
    IOTIDE_COLLECT_SIGNALLED,   /* SIGTERM has come; a snapshot with the trace is due */
    IOTIDE_COLLECT_TERMINATING, /* as RUNNING, but snapshots include the trace */
    IOTIDE_COLLECT_DRAINING,    /* gives the command's orphans a second to end */
    IOTIDE_COLLECT_LOCKING,     /* takes over a recording that has no supervisor */
    IOTIDE_COLLECT_READING,     /* turns the journals into a job */
    IOTIDE_COLLECT_WRITING,     /* writes the log of a job that has only this recording */
    IOTIDE_COLLECT_STAGING,     /* saves the job as one part of a parallel job */
    IOTIDE_COLLECT_PUBLISHING,  /* merges this node's parts, once its last rank has ended */
    IOTIDE_COLLECT_MERGING,     /* merges the nodes' parts into the log, once they are due */
    IOTIDE_COLLECT_REMOVING,    /* deletes the journals */
    IOTIDE_COLLECT_SALVAGING,   /* after an error, `run` tries to save the counters alone */
    /* The final states. */
    IOTIDE_COLLECT_DONE,
    IOTIDE_COLLECT_SKIPPED, /* there was no recording to take */
    IOTIDE_COLLECT_FAILED,  /* the journals stay; the context's `error` says why */
};

/* The first two have the values of an ordinary result, so a step may return iotide_fail(). */
enum iotide_collect_event {
    IOTIDE_ON_ERROR = -1,
    IOTIDE_ON_SUCCESS,
    IOTIDE_ON_NO_WORK,   /* what this state is for is not due, or is another process's to do */
    IOTIDE_ON_TIMER,     /* a snapshot's interval has passed */
    IOTIDE_ON_SIGTERM,   /* it has been forwarded to the command */
    IOTIDE_ON_EXIT,      /* the command has ended */
    IOTIDE_ON_DISCARD,   /* the recording must not become a log */
    IOTIDE_ON_HAS_PARTS, /* the job has other recordings too */
    IOTIDE_ON_LEAD,      /* the launcher's part went straight to the parts directory */
};

enum iotide_collect_driver {
    IOTIDE_BY_RUN,
    IOTIDE_BY_RECOVER,
    IOTIDE_BY_LAST_OUT, /* the last process of a preloaded job, or a rank guard */
    IOTIDE_BY_SWEEP,    /* the same, clearing other jobs' recordings that are worth no log */
    IOTIDE_BY_PROFILE,  /* a rank that wants a Caliper profile and no log */
};

/* What the user asked for. */
struct iotide_collect_request {
    enum iotide_collect_driver driver;
    const struct iotide_settings *settings;
    const char *output; /* the log's path, or NULL */
    bool force;         /* `output` may replace a file */

    /* For `run` only. */
    char **command;
    const char *library; /* the recorder to preload */

    /* For recovery only. */
    const char *log_directory; /* replaces the one that a recording was made for; or NULL */
    bool without_trace, discard;
};

/* Zeroed, apart from the request and what the first state reads: `path` and `directory` for
 * LOCKING, `parts` for MERGING, and for STAGING either `recording` and `job` or `stage` and
 * `planned_parts`. */
struct iotide_collect_context {
    struct iotide_collect_request request;
    enum iotide_collect_state state;
    struct iotide_error error;

    const char *path; /* of the recording */
    int directory;    /* the recording, open; for LOCKING */
    /* `shared` maps the header that the job's processes write to, and may be NULL. Recovery cannot
     * trust that one, and reads a checked copy in `recording`; under `run` both are the mapping.
     * Both are NULL when only a stage or a parts directory is being merged. */
    struct iotide_recording *recording, *shared;

    struct iotide_supervisor supervisor;
    int start_failure; /* the exit status for `run` if the command did not start */
    unsigned failed_snapshots;

    struct iotide_collect_options options;
    struct iotide_job *job; /* of this recording alone, until it is logged or staged */

    char stage[PATH_MAX];         /* this node's directory for the job, in the spool */
    int stage_lock;               /* held from STAGING to PUBLISHING */
    char planned_parts[PATH_MAX]; /* the parts directory that the job was launched with */
    char parts[PATH_MAX];         /* the same, or its stand-in under `log_directory` */
    uint64_t last_merged;         /* a count of the parts at the last merge, to notice new ones */

    struct iotide_job *logged; /* the whole job, if this process wrote its log */
    char log[PATH_MAX];
};

/* Runs from `first` to a final state, and returns that. */
enum iotide_collect_state iotide_collect_from(struct iotide_collect_context *context,
                                              enum iotide_collect_state first);
/* Frees the context's jobs and headers. */
void iotide_collect_context_free(struct iotide_collect_context *context);

/* Fails if reading the recording would take more than 1/`parts` of the memory cgroup's limit. The
 * cgroup is the job's, so running out could kill the job, or have it marked as failed. */
int iotide_check_memory(const struct iotide_recording *recording, unsigned parts,
                        struct iotide_error *error);

/* The steps, which only the table calls. Each returns an enum iotide_collect_event. */
typedef int iotide_collect_step(struct iotide_collect_context *context);
iotide_collect_step iotide_step_start, iotide_step_supervise, iotide_step_drain,
    iotide_step_salvage;                                    /* supervisor/steps.c */
iotide_collect_step iotide_step_lock;                       /* takeover.c */
iotide_collect_step iotide_step_stage, iotide_step_publish; /* merge/stage.c */
iotide_collect_step iotide_step_merge;                      /* merge/merge.c */

#endif
