/* output_options.c: reads --json, --csv and --color. */
#include "cli/output_options.h"

bool iotide_output_options_read(const struct iotide_arguments *arguments, FILE *stream,
                                struct iotide_output_options *out)
{
    static const char *const WHEN[] = {"auto", "always", "never", NULL};
    bool json = iotide_flag(arguments, "json"), csv = iotide_flag(arguments, "csv");
    int color = IOTIDE_COLOR_AUTO;
    if (json && csv)
        return iotide_reject(arguments, "choose one of --json and --csv");
    if (!iotide_value_choice(arguments, "color", WHEN, &color))
        return false;
    out->form = json ? IOTIDE_IN_JSON : csv ? IOTIDE_IN_CSV : IOTIDE_IN_TEXT;
    out->screen = iotide_screen_for(stream, (enum iotide_color_choice)color);
    return true;
}
