#include "cli/message.h"

#include "cli/command.h"
#include "output/caveats.h"

int iotide_report(const struct iotide_error *error)
{
    iotide_say("%s", error->message);
    return IOTIDE_EXIT_FAILED;
}

int iotide_report_memory(void)
{
    iotide_say("out of memory");
    return IOTIDE_EXIT_FAILED;
}

static void say_caveat(void *path, enum iotide_note_kind kind, const char *sentence)
{
    iotide_say("%s: %s: %s", *(const char **)path, kind == IOTIDE_NOTE_LOSS ? "incomplete" : "note",
               sentence);
}

void iotide_say_caveats(const char *path, const struct iotide_job *job)
{
    iotide_for_caveats(job, say_caveat, &path);
}
