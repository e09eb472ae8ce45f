#include "collect/recording/setup.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/path.h"
#include "cli/message.h"
#include "collect/journal/spool.h"

static bool is_named_after(const char *option, const char *setting)
{
    for (; *option && *setting; option++, setting++)
        if ((*option == '-' ? '_' : toupper((unsigned char)*option)) != *setting)
            return false;
    return !*option && !*setting;
}

static const char *set_path_patterns(struct iotide_settings *settings, enum iotide_setting setting,
                                     const char *text)
{
    /* On a command line, ./out and ../out are from here. */
    char whole[PATH_MAX];
    bool is_relative = iotide_starts_with(text, "./") || iotide_starts_with(text, "../") ||
                       strcmp(text, ".") == 0 || strcmp(text, "..") == 0;
    if (is_relative && getcwd(whole, sizeof whole)) {
        iotide_path_append(whole, strlen(whole), sizeof whole, text);
        text = whole;
    }
    return iotide_settings_set(settings, setting, text, IOTIDE_FROM_FLAG);
}

/* One flag is one item, whatever commas it has. */
static const char *add_one_item(struct iotide_settings *settings, enum iotide_setting setting,
                                const char *text)
{
    char item[sizeof settings->pool], *out = item;
    for (; *text && out < item + sizeof item - 2; text++) {
        if (*text == ',')
            *out++ = '\\';
        *out++ = *text;
    }
    *out = '\0';
    return iotide_settings_set(settings, setting, item, IOTIDE_FROM_FLAG);
}

static const char *apply(struct iotide_settings *settings, const struct iotide_given *given)
{
    for (enum iotide_setting setting = 0; setting < IOTIDE_SETTING_COUNT; setting++) {
        if (!is_named_after(given->option->name, iotide_setting_name(setting)))
            continue;
        if (setting == IOTIDE_SETTING_INCLUDE || setting == IOTIDE_SETTING_EXCLUDE ||
            setting == IOTIDE_SETTING_TRACE_FILES)
            return set_path_patterns(settings, setting, given->value);
        if (setting == IOTIDE_SETTING_META)
            return add_one_item(settings, setting, given->value);
        return iotide_settings_set(settings, setting, given->value ? given->value : "yes",
                                   IOTIDE_FROM_FLAG);
    }
    return NULL;
}

const struct iotide_settings *iotide_command_settings(const struct iotide_arguments *arguments)
{
    static struct iotide_settings settings;
    iotide_settings_resolve(&settings, environ);
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct iotide_given *given = &arguments->options.items[i];
        const char *fault = apply(&settings, given);
        if (fault) {
            iotide_usage_error(arguments->command, "--%s %s: %s", given->option->name, given->value,
                               fault);
            return NULL;
        }
        if (iotide_starts_with(given->option->name, "trace-"))
            iotide_settings_set(&settings, IOTIDE_SETTING_TRACE, "yes", IOTIDE_FROM_FLAG);
    }
    return &settings;
}

#ifdef IOTIDE_FROM_COMMANDS_TO_LIBRARIES
int iotide_find_library(char *path, size_t size, struct iotide_error *error)
{
    /* As installed, and as in a build folder. */
    static const char *const PLACES[] = {"../" IOTIDE_FROM_COMMANDS_TO_LIBRARIES "/libiotide.so",
                                         "../../lib/libiotide.so"};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(PLACES); i++) {
        ssize_t length = readlink("/proc/self/exe", path, size - 1);
        if (length < 0)
            return iotide_fail_errno(error, "/proc/self/exe", "read");
        iotide_path_append(path, (size_t)length, size, PLACES[i]);
        if (access(path, R_OK) == 0)
            return 0;
    }
    return iotide_fail_errno(error, path, "use the recorder");
}
#else
int iotide_find_library(char *path, size_t size, struct iotide_error *error)
{
    iotide_join(path, size, "");
    return iotide_fail(error,
                       "this iotide only reads logs: it was built with -DIOTIDE_RECORDER=OFF");
}
#endif

void iotide_mention_stale_recordings(const struct iotide_settings *settings)
{
    struct iotide_names trees = {0};
    struct iotide_error ignored; /* whoever needs the spool tells what is wrong with it */
    size_t stale = 0;
    if (iotide_spool_recordings(settings, false, &trees, &ignored) == 0)
        for (size_t i = 0; i < trees.count; i++)
            stale += iotide_recording_is_stale(trees.items[i]);
    if (stale)
        iotide_say("%zu earlier %s no log yet; `iotide recover` writes %s", stale,
                   stale == 1 ? "recording has" : "recordings have", stale == 1 ? "it" : "them");
    iotide_names_free(&trees);
}
