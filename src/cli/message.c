#include "cli/message.h"

#include <stdarg.h>
#include <stdio.h>

#include "cli/command.h"
#include "render/safe_text.h"
#include "render/usage_cells.h"

void iotide_say(const char *format, ...)
{
    char text[2048], safe[4 * sizeof text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "iotide: %s\n", iotide_safe_copy(safe, sizeof safe, text));
}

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
