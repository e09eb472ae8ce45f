/* message.c: the messages that message.h declares. */
#include "cli/message.h"

#include "output/caveats.h"

int iotide_report(const struct iotide_error *error)
{
    return iotide_report_failure("%s", error->message);
}

int iotide_report_memory(void)
{
    return iotide_report_failure("out of memory");
}

static void say_caveat(void *path, enum iotide_note_kind kind, const char *sentence)
{
    iotide_notify("%s: %s: %s", *(const char **)path,
                  kind == IOTIDE_NOTE_LOSS ? "incomplete" : "note", sentence);
}

void iotide_say_caveats(const char *path, const struct iotide_job *job)
{
    iotide_for_caveats(job, say_caveat, &path);
}
