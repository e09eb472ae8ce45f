#include "collect/recording/preload.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/fixed_text.h"

#define SEPARATORS ": "

static int set_from(struct iotide_buffer *value, const char *name)
{
    iotide_buffer_u8(value, 0);
    int result = value->failed ? -1 : setenv(name, (const char *)value->bytes, 1);
    iotide_buffer_free(value);
    return result;
}

/* Ours goes last, for a sanitizer or an allocator may need to be first; and it goes in once, in
 * place of any other copy that the site preloads. */
static int set_preload(const char *library)
{
    struct iotide_buffer list = {0};
    const char *others = getenv("LD_PRELOAD");
    while (others && *(others += strspn(others, SEPARATORS))) {
        size_t length = strcspn(others, SEPARATORS);
        if (!memmem(others, length, "libiotide.so", strlen("libiotide.so"))) {
            iotide_buffer_add(&list, others, length);
            iotide_buffer_u8(&list, ':');
        }
        others += length;
    }
    iotide_buffer_add(&list, library, strlen(library));
    return set_from(&list, "LD_PRELOAD");
}

/* The library asks for this too, but a program with default options of its own overrules it. */
static int calm_address_sanitizer(void)
{
    static const char OPTION[] = "verify_asan_link_order=0";
    struct iotide_buffer options = {0};
    const char *others = getenv("ASAN_OPTIONS");
    iotide_buffer_add(&options, OPTION, strlen(OPTION));
    if (others) {
        iotide_buffer_u8(&options, ':');
        iotide_buffer_add(&options, others, strlen(others));
    }
    return set_from(&options, "ASAN_OPTIONS");
}

/* On another host there is no tree to take the settings from, so flags travel as variables. */
static int export_flag(const struct iotide_settings *settings, enum iotide_setting setting)
{
    char name[64];
    struct iotide_buffer value = {0};
    bool is_list = iotide_setting_is_list(setting);
    for (const char *item = iotide_setting_text(settings, setting); *item;
         item = iotide_next_item(item)) {
        if (value.size)
            iotide_buffer_u8(&value, ',');
        for (const char *at = item; *at; at++) {
            if (is_list && *at == ',')
                iotide_buffer_u8(&value, '\\');
            iotide_buffer_u8(&value, (uint8_t)*at);
        }
    }
    iotide_join(name, sizeof name, "IOTIDE_", iotide_setting_name(setting));
    return set_from(&value, name);
}

static int lead_other_hosts(const struct iotide_recording *tree)
{
    char lead[IOTIDE_HOST_SIZE + IOTIDE_PARTS_PATH_SIZE];
    iotide_launch_lead_value(&tree->launch, lead, sizeof lead);
    if (!*lead)
        return unsetenv(IOTIDE_LEAD_VARIABLE);
    for (enum iotide_setting setting = 0; setting < IOTIDE_SETTING_COUNT; setting++)
        if (tree->settings.values[setting].source == IOTIDE_FROM_FLAG &&
            export_flag(&tree->settings, setting) < 0)
            return -1;
    return setenv(IOTIDE_LEAD_VARIABLE, lead, 1);
}

/* The recorder looks for the command beside the library, and there is none beside a link. */
static void name_command(struct iotide_settings *settings)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (path && !*iotide_setting_text(settings, IOTIDE_SETTING_COMMAND))
        iotide_settings_set(settings, IOTIDE_SETTING_COMMAND, path, IOTIDE_FROM_DEFAULT);
    free(path);
}

int iotide_preload_into_children(struct iotide_recording *tree, const char *library,
                                 struct iotide_error *error)
{
    /* LD_PRELOAD has no way to quote, so an awkward path is reached through a link. */
    if (strpbrk(library, SEPARATORS) ||
        !iotide_join(tree->library, sizeof tree->library, library)) {
        if (!iotide_join(tree->library, sizeof tree->library, tree->path, "/libiotide.so") ||
            strpbrk(tree->library, SEPARATORS) || symlink(library, tree->library) < 0)
            return iotide_fail(
                error, "%.800s: cannot be preloaded from a path with a blank or a colon", library);
        name_command(&tree->settings);
    }
    if (set_preload(tree->library) < 0 || calm_address_sanitizer() < 0 ||
        lead_other_hosts(tree) < 0 || setenv(IOTIDE_RECORDING_VARIABLE, tree->path, 1) < 0)
        return iotide_fail_memory(error);
    return 0;
}
