/* program.h: the path and arguments of the running program. */
#ifndef IOTIDE_RECORDER_SYS_PROGRAM_H
#define IOTIDE_RECORDER_SYS_PROGRAM_H

struct iotide_program_args {
    const char *path;
    char *const *arguments;
};

/* Takes argv from our constructor. If the lazy start comes first, the arguments are read from /proc
 * instead, which is slower. */
void iotide_program_offer_arguments(char *const *arguments);
/* The path and arguments as they were at the first call, which start-up makes. */
const struct iotide_program_args *iotide_this_program(void);

#endif
