#include "recorder/environment.h"

#include <unistd.h>

#include "base/fixed_text.h"
#include "base/sys.h"
#include "recorder/membership.h"

#define PRELOAD "LD_PRELOAD"

enum { ENTRY_SIZE = IOTIDE_SPOOL_PATH_SIZE + 16 };

static size_t entry_count(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

static void put_entry(char *entry, const char *prefix)
{
    size_t count = entry_count(environ);
    for (size_t i = 0; i < count; i++) {
        if (iotide_starts_with(environ[i], prefix)) {
            environ[i] = entry;
            return;
        }
    }
    static char *usual[256];
    char **longer = count + 2 <= sizeof usual / sizeof *usual
                        ? usual
                        : iotide_sys_map(-1, (count + 2) * sizeof *longer);
    if (!longer)
        return;
    for (size_t i = 0; i < count; i++)
        longer[i] = environ[i];
    longer[count] = entry;
    longer[count + 1] = NULL;
    environ = longer;
}

void iotide_environment_name_tree(const char *path)
{
    static char entry[ENTRY_SIZE];
    iotide_join(entry, sizeof entry, IOTIDE_TREE_VARIABLE "=", path);
    put_entry(entry, IOTIDE_TREE_VARIABLE "=");
}

void iotide_environment_name_lead(const struct iotide_launch *launch)
{
    static const char PREFIX[] = IOTIDE_LEAD_VARIABLE "=";
    static char entry[sizeof PREFIX + IOTIDE_HOST_SIZE + IOTIDE_PARTS_PATH_SIZE];
    iotide_join(entry, sizeof entry, PREFIX);
    if (launch)
        iotide_launch_lead_value(launch, entry + strlen(PREFIX), sizeof entry - strlen(PREFIX));
    if (entry[strlen(PREFIX)] || iotide_variable(environ, IOTIDE_LEAD_VARIABLE))
        put_entry(entry, PREFIX);
}

static const char *preloads(char *const *environment)
{
    const char *list = iotide_variable(environment, PRELOAD);
    return list ? list : "";
}

/* A program inherits a seccomp filter. Under one that is deadly it must not try to record. */
static const char *tree_for_child(void)
{
    return iotide_sys_forbidden ? IOTIDE_TREE_OFF : iotide_own_tree->path;
}

static bool lacks_library(char *const *environment)
{
    return !iotide_sys_forbidden && !strstr(preloads(environment), "libiotide.so");
}

static bool lacks_tree(char *const *environment)
{
    const char *path = iotide_variable(environment, IOTIDE_TREE_VARIABLE);
    return !path || (iotide_sys_forbidden && strcmp(path, IOTIDE_TREE_OFF) != 0);
}

bool iotide_environment_lacks_recorder(char *const *environment)
{
    const struct iotide_tree *tree = iotide_own_tree;
    struct stat status;
    if (tree && iotide_sys_forbidden)
        return lacks_tree(environment);
    /* In another root the library may be out of sight, and the loader would complain. */
    return tree && tree->under_run && (lacks_library(environment) || lacks_tree(environment)) &&
           !tree->closed && iotide_sys_lstat(tree->library, &status) == 0;
}

size_t iotide_environment_restored_size(char *const *environment)
{
    return (entry_count(environment) + 3) * sizeof(char *) + 32 + strlen(iotide_own_tree->path) +
           strlen(iotide_own_tree->library) + strlen(preloads(environment));
}

char **iotide_environment_restore(char *const *environment, void *room)
{
    size_t count = entry_count(environment), kept = 0;
    char **copy = room, *text = (char *)(copy + count + 3);
    char *end = (char *)room + iotide_environment_restored_size(environment);
    bool needs_library = lacks_library(environment), needs_tree = lacks_tree(environment);
    for (size_t i = 0; i < count; i++)
        if (!(needs_library && iotide_starts_with(environment[i], PRELOAD "=")) &&
            !(needs_tree && iotide_starts_with(environment[i], IOTIDE_TREE_VARIABLE "=")))
            copy[kept++] = environment[i];
    if (needs_library) {
        const char *others = preloads(environment);
        iotide_join(text, (size_t)(end - text), PRELOAD, "=", others, *others ? ":" : "",
                    iotide_own_tree->library);
        copy[kept++] = text;
        text += strlen(text) + 1;
    }
    if (needs_tree) {
        iotide_join(text, (size_t)(end - text), IOTIDE_TREE_VARIABLE "=", tree_for_child());
        copy[kept++] = text;
    }
    copy[kept] = NULL;
    return copy;
}

static char *put_quoted(char *out, const char *before, const char *text)
{
    out = stpcpy(stpcpy(out, before), "'");
    for (; *text; text++) {
        if (*text == '\'')
            out = stpcpy(out, "'\\'");
        *out++ = *text;
    }
    return stpcpy(out, "'");
}

char *iotide_environment_wrap_command(const char *command, size_t *size)
{
    if (!command || !iotide_environment_lacks_recorder(environ))
        return NULL;
    *size = 4 * (strlen(command) + 2 * ENTRY_SIZE);
    char *wrapped = iotide_sys_map(-1, *size), *out = wrapped;
    if (!wrapped)
        return NULL;
    if (lacks_library(environ))
        out = put_quoted(out, PRELOAD "=${" PRELOAD ":+$" PRELOAD ":}", iotide_own_tree->library);
    if (lacks_tree(environ))
        out = put_quoted(out, " " IOTIDE_TREE_VARIABLE "=", iotide_own_tree->path);
    stpcpy(put_quoted(out, " exec /bin/sh -c -- ", command), " sh");
    return wrapped;
}
