/* load_options.c: the names of the fields that --column and --pattern take. */
#include "formats/load_options.h"

#include <strings.h>

#define FIELD_NAME(identifier, name) name,
static const char *const FIELD_NAMES[] = {IOTIDE_FIELDS(FIELD_NAME)};

const char *iotide_field_name(enum iotide_field field)
{
    return FIELD_NAMES[field];
}

enum iotide_field iotide_field_named(const char *name)
{
    if (strcasecmp(name, "time") == 0)
        return IOTIDE_FIELD_START;
    enum iotide_field field = 0;
    while (field < IOTIDE_FIELD_COUNT && strcasecmp(FIELD_NAMES[field], name) != 0)
        field++;
    return field;
}
