/* profile.c: builds and searches a profile, and converts its values to and from text. */
#include "formats/cali/profile.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/hash.h"
#include "base/units.h"

struct iotide_cali_profile *iotide_cali_profile_new(void)
{
    return calloc(1, sizeof(struct iotide_cali_profile));
}

void iotide_cali_profile_free(struct iotide_cali_profile *profile)
{
    if (!profile)
        return;
    free(profile->attributes.items);
    free(profile->paths.items);
    free(profile->rows.items);
    free(profile->cells.items);
    free(profile->globals.items);
    iotide_arena_free(&profile->arena);
    iotide_map_free(&profile->attribute_by_name);
    iotide_map_free(&profile->path_by_name);
    free(profile);
}

const char *iotide_cali_text(struct iotide_cali_profile *profile, const char *text)
{
    const char *copy = iotide_arena_text(&profile->arena, text, strlen(text));
    profile->failed |= !copy;
    return copy ? copy : "";
}

static const char *copy_if_any(struct iotide_cali_profile *profile, const char *text)
{
    return text ? iotide_cali_text(profile, text) : NULL;
}

/* Names whose hashes collide take consecutive keys. `key` is left at the name's key, or at the next
 * free one. */
static uint32_t find_attribute(const struct iotide_cali_profile *profile, const char *name,
                               uint64_t *key)
{
    uint32_t index;
    *key = iotide_hash_bytes(name, strlen(name));
    while ((index = iotide_map_get(&profile->attribute_by_name, *key)) != IOTIDE_NONE &&
           strcmp(profile->attributes.items[index].name, name) != 0)
        ++*key;
    return index;
}

uint32_t iotide_cali_attribute_named(const struct iotide_cali_profile *profile, const char *name)
{
    uint64_t key;
    return find_attribute(profile, name, &key);
}

/* `appended` is what iotide_append() returned, and `count` the array's length after that. */
static uint32_t index_of_newest(struct iotide_cali_profile *profile, int appended,
                                struct iotide_map *map, uint64_t key, size_t count)
{
    profile->failed =
        profile->failed || appended < 0 || iotide_map_put(map, key, (uint32_t)count - 1) < 0;
    return profile->failed ? IOTIDE_NONE : (uint32_t)count - 1;
}

uint32_t iotide_cali_attribute(struct iotide_cali_profile *profile,
                               struct iotide_cali_attribute attribute)
{
    uint64_t key;
    uint32_t index = find_attribute(profile, attribute.name, &key);
    if (index != IOTIDE_NONE)
        return index;
    attribute.name = iotide_cali_text(profile, attribute.name);
    attribute.alias = copy_if_any(profile, attribute.alias);
    attribute.unit = copy_if_any(profile, attribute.unit);
    attribute.adiak_type = copy_if_any(profile, attribute.adiak_type);
    int appended = iotide_append(&profile->attributes, attribute);
    return index_of_newest(profile, appended, &profile->attribute_by_name, key,
                           profile->attributes.count);
}

uint32_t iotide_cali_path(struct iotide_cali_profile *profile, uint32_t parent, uint32_t attribute,
                          const char *name)
{
    uint64_t key = iotide_hash_bytes(name, strlen(name)) ^
                   iotide_hash_word((uint64_t)parent << 32 | attribute);
    for (uint32_t index; (index = iotide_map_get(&profile->path_by_name, key)) != IOTIDE_NONE;
         key++) {
        const struct iotide_cali_path *path = &profile->paths.items[index];
        if (path->parent == parent && path->attribute == attribute && !strcmp(path->name, name))
            return index;
    }
    uint32_t depth = parent == IOTIDE_NONE ? 0 : profile->paths.items[parent].depth + 1;
    int appended =
        iotide_append(&profile->paths, {iotide_cali_text(profile, name), attribute, parent, depth});
    return index_of_newest(profile, appended, &profile->path_by_name, key, profile->paths.count);
}

void iotide_cali_add_row(struct iotide_cali_profile *profile, uint32_t path)
{
    profile->failed |= iotide_append(&profile->rows, {path, (uint32_t)profile->cells.count, 0}) < 0;
}

void iotide_cali_add_cell(struct iotide_cali_profile *profile, struct iotide_cali_cell cell)
{
    profile->failed = profile->failed || iotide_append(&profile->cells, cell) < 0;
    if (!profile->failed)
        profile->rows.items[profile->rows.count - 1].cell_count++;
}

void iotide_cali_add_global(struct iotide_cali_profile *profile, struct iotide_cali_cell cell)
{
    profile->failed = profile->failed || iotide_append(&profile->globals, cell) < 0;
}

const struct iotide_cali_cell *iotide_cali_cell_of(const struct iotide_cali_profile *profile,
                                                   const struct iotide_cali_row *row,
                                                   uint32_t attribute)
{
    for (uint32_t i = 0; attribute != IOTIDE_NONE && i < row->cell_count; i++)
        if (profile->cells.items[row->first_cell + i].attribute == attribute)
            return &profile->cells.items[row->first_cell + i];
    return NULL;
}

const struct iotide_cali_cell *iotide_cali_global_named(const struct iotide_cali_profile *profile,
                                                        const char *name)
{
    uint32_t attribute = iotide_cali_attribute_named(profile, name);
    for (size_t i = 0; attribute != IOTIDE_NONE && i < profile->globals.count; i++)
        if (profile->globals.items[i].attribute == attribute)
            return &profile->globals.items[i];
    return NULL;
}

/* Editors leave blanks at the ends of lines. */
static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t")];
}

size_t iotide_cali_trimmed_length(const char *text, size_t length)
{
    while (length > 0 && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    return length;
}

static bool parse_int(struct iotide_cali_cell *cell, const char *text)
{
    char *end;
    errno = 0;
    if (cell->type == IOTIDE_CALI_INT)
        cell->as_int = strtoll(text, &end, 10);
    else
        cell->as_uint = strtoull(text, &end, cell->type == IOTIDE_CALI_ADDRESS ? 16 : 10);
    return end != text && is_blank(end) && !errno &&
           (cell->type == IOTIDE_CALI_INT || !strchr(text, '-'));
}

bool iotide_cali_parse_value(struct iotide_cali_cell *cell, const char *text)
{
    char *end;
    if (iotide_cali_is_text(cell->type)) {
        cell->text = text;
        return true;
    }
    if (cell->type == IOTIDE_CALI_BOOL) {
        cell->as_int = !strcasecmp(text, "true") || !strcmp(text, "1");
        return cell->as_int || !strcasecmp(text, "false") || !strcmp(text, "0");
    }
    if (cell->type != IOTIDE_CALI_DOUBLE && parse_int(cell, text))
        return true;
    if (cell->type == IOTIDE_CALI_ADDRESS)
        return false;
    cell->type = IOTIDE_CALI_DOUBLE;
    cell->as_double = strtod(text, &end);
    return end != text && is_blank(end);
}

double iotide_cali_number(const struct iotide_cali_cell *cell)
{
    switch (cell->type) {
    case IOTIDE_CALI_INT:
    case IOTIDE_CALI_BOOL:
        return (double)cell->as_int;
    case IOTIDE_CALI_UINT:
    case IOTIDE_CALI_ADDRESS:
        return (double)cell->as_uint;
    case IOTIDE_CALI_DOUBLE:
        return cell->as_double;
    default:
        return NAN;
    }
}

const char *iotide_cali_cell_str(const struct iotide_cali_cell *cell, bool for_table,
                                 struct iotide_cali_digits *digits)
{
    char *out = digits->text;
    size_t size = sizeof digits->text;
    if (iotide_cali_is_text(cell->type))
        return cell->text;
    if (cell->type == IOTIDE_CALI_BOOL)
        return cell->as_int ? "true" : "false";
    if (cell->type == IOTIDE_CALI_INT)
        snprintf(out, size, "%" PRId64, cell->as_int);
    else if (cell->type == IOTIDE_CALI_UINT)
        snprintf(out, size, "%" PRIu64, cell->as_uint);
    else if (cell->type == IOTIDE_CALI_ADDRESS)
        snprintf(out, size, "%" PRIx64, cell->as_uint);
    else if (for_table || !isfinite(cell->as_double))
        snprintf(out, size, "%f", cell->as_double);
    else
        snprintf(out, size, "%s", iotide_double_text(cell->as_double).text);
    return out;
}
