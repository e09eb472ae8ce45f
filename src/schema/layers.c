/* layers.c: the names and roles of layers, and the names of the kinds of operation. */
#include "schema/layers.h"

#include <string.h>
#include <strings.h>

#define DESCRIBE_LAYER(identifier, name, role, ...) {name, IOTIDE_ROLE_##role},
static const struct {
    const char *name;
    enum iotide_layer_role role;
} LAYERS[] = {IOTIDE_LAYERS(DESCRIBE_LAYER)};

#define DESCRIBE_KIND(identifier, name, counter) {name, #counter},
static const struct {
    const char *name, *counter;
} KINDS[] = {IOTIDE_KINDS(DESCRIBE_KIND)};

const char *iotide_layer_name(enum iotide_layer layer)
{
    return LAYERS[layer].name;
}

enum iotide_layer_role iotide_layer_role(enum iotide_layer layer)
{
    return LAYERS[layer].role;
}

enum iotide_layer iotide_layer_named(const char *name)
{
    enum iotide_layer layer = 0;
    while (layer < IOTIDE_LAYER_COUNT && strcasecmp(LAYERS[layer].name, name) != 0)
        layer++;
    return layer;
}

const char *iotide_kind_name(enum iotide_kind kind)
{
    return KINDS[kind].name;
}

const char *iotide_kind_counter(enum iotide_kind kind)
{
    return KINDS[kind].counter;
}

enum iotide_kind iotide_kind_named(const char *name)
{
    enum iotide_kind kind = 0;
    while (kind < IOTIDE_KIND_COUNT && strcmp(KINDS[kind].name, name) != 0)
        kind++;
    return kind;
}
