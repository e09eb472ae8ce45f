/* program.h: the name that people know a program by. */
#ifndef IOTIDE_ANALYSIS_PROGRAM_H
#define IOTIDE_ANALYSIS_PROGRAM_H

#include "model/job.h"

struct iotide_program {
    char name[256];
};

/* The executable without its folder, or the script or module that an interpreter was given. Empty
 * for an empty command. */
struct iotide_program iotide_program_of(const char *command);
/* That of the job's ranks, and not of their launcher. */
struct iotide_program iotide_job_program(const struct iotide_job *job);
/* Whether one of its processes is a Python interpreter. If it has ranks, only they count. */
bool iotide_runs_python(const struct iotide_job *job);

#endif
