/* profile_step.c: the command as the recorder runs it for a profile; see spool/profile_step.h. */
#include <signal.h>

#include "cli/commands.h"
#include "collect/profiles/profiles.h"

int iotide_run_as_profile_step(const char *name, char **words)
{
    for (int i = 0; i < IOTIDE_STEP_WORD_COUNT; i++) {
        if (!words[i]) {
            iotide_notify("%s is only for the recorder to run", name);
            return IOTIDE_EXIT_USAGE;
        }
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct iotide_error error;
    if (iotide_profile_step(words, &error) == 0)
        return IOTIDE_EXIT_DONE;
    iotide_notify("no profile: %s", error.message);
    return IOTIDE_EXIT_FAILED;
}
