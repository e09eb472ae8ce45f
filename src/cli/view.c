#include "cli/view.h"

#include <string.h>

bool iotide_value_choice(const struct iotide_arguments *arguments, const char *name,
                         const char *const *words, int *index)
{
    const char *given = iotide_value(arguments, name);
    if (!given)
        return true;
    char list[256] = "";
    for (int i = 0; words[i]; i++) {
        if (strcmp(words[i], given) == 0) {
            *index = i;
            return true;
        }
        size_t used = strlen(list);
        const char *joint = words[i + 1] ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s%s", i ? joint : "", words[i]);
    }
    iotide_usage_error(arguments->command, "--%s takes %s, not '%s'", name, list, given);
    return false;
}

bool iotide_view_choose(const struct iotide_arguments *arguments, FILE *out,
                        struct iotide_view *view)
{
    static const char *const WHEN[] = {"auto", "always", "never", NULL};
    bool json = iotide_flag(arguments, "json"), csv = iotide_flag(arguments, "csv");
    int color = IOTIDE_COLOR_AUTO;
    if (json && csv) {
        iotide_usage_error(arguments->command, "choose one of --json and --csv");
        return false;
    }
    if (!iotide_value_choice(arguments, "color", WHEN, &color))
        return false;
    view->form = json ? IOTIDE_VIEW_JSON : csv ? IOTIDE_VIEW_CSV : IOTIDE_VIEW_TEXT;
    view->screen = iotide_screen_for(out, (enum iotide_color_choice)color);
    return true;
}
