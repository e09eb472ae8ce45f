/* view.c: reads --json, --csv and --color. */
#include "cli/view.h"

bool iotide_view_choose(const struct iotide_arguments *arguments, FILE *stream,
                        struct iotide_view *out)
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
