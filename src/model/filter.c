/* filter.c: matches objects against a filter's included and excluded paths. */
#include "model/filter.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/glob.h"

static bool matches_name(const char *path, const char *name)
{
    return strcmp(path, name) == 0 || iotide_glob_matches_path(path, name);
}

static bool matches_object(const char *path, const struct iotide_object *object)
{
    char *end;
    if (isdigit((unsigned char)*path) && strtoull(path, &end, 10) == object->id && !*end)
        return true;
    for (const char *colon = object->name; (colon = strchr(colon, ':')); colon++) {
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%.*s", (int)(colon - object->name), object->name);
        if (matches_name(path, file))
            return true;
    }
    return matches_name(path, object->name);
}

bool iotide_filter_wants(const struct iotide_filter *filter, const struct iotide_object *object)
{
    for (size_t i = 0; i < filter->excluded.count; i++)
        if (matches_object(filter->excluded.items[i], object))
            return false;
    for (size_t i = 0; i < filter->included.count; i++)
        if (matches_object(filter->included.items[i], object))
            return true;
    return filter->included.count == 0;
}
