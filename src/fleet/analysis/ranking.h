/* ranking.h: who or what put the most load on storage. */
#ifndef IOTIDE_FLEET_ANALYSIS_RANKING_H
#define IOTIDE_FLEET_ANALYSIS_RANKING_H

#include <stdint.h>

#include "analysis/period/signal.h"
#include "base/arena.h"
#include "base/array.h"

/* X(identifier, operand, key in JSON, heading) */
#define IOTIDE_SUBJECTS(X)                                         \
    X(USERS, "users", "users", "user")                             \
    X(PROGRAMS, "programs", "programs", "program")                 \
    X(FILE_SYSTEMS, "file-systems", "file_systems", "file system") \
    X(FINDINGS, "findings", "findings", "finding")                 \
    X(JOBS, "jobs", "jobs", "log")

#define IOTIDE_SUBJECT_ENUM(identifier, operand, key, heading) IOTIDE_SUBJECT_##identifier,
enum iotide_subject { IOTIDE_SUBJECTS(IOTIDE_SUBJECT_ENUM) IOTIDE_SUBJECT_COUNT };

enum iotide_rank_measure { IOTIDE_RANK_BY_BYTES, IOTIDE_RANK_BY_TIME, IOTIDE_RANK_BY_METADATA };
/* As --by takes them, and then NULL. */
extern const char *const iotide_rank_measure_str[];

/* Stands for a user, program or file system that a log does not name, in output and in a choice. */
#define IOTIDE_UNKNOWN_NAME "unknown"

/* Which jobs count. Times are seconds since 1970, and a span is empty if it is all zero. */
struct iotide_job_choice {
    struct iotide_span started; /* either end may be infinite */
    struct iotide_span moment;  /* a ranking then has only what they did within it */
    const char *user, *program;
    const char *mount; /* a ranking then has only what they did on it */
};

/* A number that no job gave is IOTIDE_UNKNOWN, and such a name is empty. */
struct iotide_consumer {
    const char *name;
    int64_t jobs, bytes_read, bytes_written, metadata_ops;
    double io_s;
    const char *user, *program; /* of a single job */
};

struct iotide_ranking {
    enum iotide_subject subject;
    enum iotide_rank_measure measure;
    IOTIDE_ARRAY(struct iotide_consumer) rows; /* the heaviest, in order */
    size_t row_total;                          /* of which those are the first */
    struct iotide_consumer total;              /* of all the jobs chosen */
    struct iotide_arena text;
};

/* The consumer's part of the total, by the ranking's measure, or IOTIDE_UNKNOWN. */
double iotide_consumer_share(const struct iotide_ranking *ranking,
                             const struct iotide_consumer *consumer);
void iotide_ranking_free(struct iotide_ranking *ranking);

#endif
