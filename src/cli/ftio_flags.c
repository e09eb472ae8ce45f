/* ftio_flags.c: says which of FTIO's flags were ignored, and what to use in their place. */
#include "cli/ftio_flags.h"

#include <string.h>

#include "base/notify.h"

void iotide_note_ftio_flags(const struct iotide_arguments *arguments)
{
    const char *passes = iotide_value(arguments, "tfpf");
    if (iotide_flag(arguments, "custom-file"))
        iotide_notify("note: --custom-file is ignored: iotide runs no Python file; give its "
                      "patterns with --pattern");
    if (passes && strcmp(passes, "0") != 0)
        iotide_notify("note: --tfpf is ignored: iotide has no time-frequency peak filter; "
                      "--filter-type has other filters");
    if (iotide_flag(arguments, "machine-learning"))
        iotide_notify("note: --machine-learning is ignored: iotide has no learned models");
    if (iotide_flag(arguments, "gui"))
        iotide_notify("note: --gui is ignored: iotide has no dashboard; `iotide period --plot` "
                      "draws the signal");
    if (iotide_flag(arguments, "phase-automaton") || iotide_flag(arguments, "pa-method"))
        iotide_notify("note: --phase-automaton and the --pa- flags are ignored, and no file is "
                      "exported; `iotide predict -w` follows a change of period");
}
