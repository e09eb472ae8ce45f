/* json_forms.c: prints a profile in Caliper's json and json-split layouts. Both name a column by
 * its alias. */
#include <stdlib.h>

#include "base/json.h"
#include "formats/cali/recipes/builder.h"

static void print_value(struct iotide_json *json, const char *key,
                        const struct iotide_cali_cell *cell)
{
    struct iotide_cali_digits digits;
    if (!cell)
        iotide_json_null(json, key);
    else if (cell->type == IOTIDE_CALI_INT)
        iotide_json_int(json, key, cell->as_int);
    else if (cell->type == IOTIDE_CALI_UINT)
        iotide_json_unsigned(json, key, cell->as_uint);
    else if (cell->type == IOTIDE_CALI_DOUBLE)
        iotide_json_double(json, key, cell->as_double);
    else
        iotide_json_text(json, key, iotide_cali_cell_str(cell, false, &digits));
}

static void print_rows(struct iotide_json *json, const struct iotide_cali_profile *profile,
                       const bool *is_column)
{
    iotide_json_array(json, "data");
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct iotide_cali_row *row = &profile->rows.items[i];
        iotide_json_line_array(json, NULL);
        for (uint32_t attribute = 0; attribute < profile->attributes.count; attribute++)
            if (is_column[attribute])
                print_value(json, NULL, iotide_cali_cell_of(profile, row, attribute));
        iotide_json_nonneg_int(json, NULL,
                               row->path == IOTIDE_NONE ? IOTIDE_UNKNOWN : (int64_t)row->path);
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

static void print_columns(struct iotide_json *json, const struct iotide_cali_profile *profile,
                          const bool *is_column)
{
    iotide_json_line_array(json, "columns");
    for (size_t i = 0; i < profile->attributes.count; i++)
        if (is_column[i])
            iotide_json_text(json, NULL, iotide_cali_heading(&profile->attributes.items[i]));
    iotide_json_text(json, NULL, "path");
    iotide_json_end(json);
    iotide_json_array(json, "column_metadata");
    for (size_t i = 0; i < profile->attributes.count; i++) {
        const struct iotide_cali_attribute *attribute = &profile->attributes.items[i];
        if (!is_column[i])
            continue;
        iotide_json_line_object(json, NULL);
        iotide_json_bool(json, "is_value", true);
        if (attribute->alias)
            iotide_json_text(json, "attribute.alias", attribute->alias);
        if (attribute->unit)
            iotide_json_text(json, "attribute.unit", attribute->unit);
        iotide_json_end(json);
    }
    iotide_json_line_object(json, NULL);
    iotide_json_bool(json, "is_value", false);
    iotide_json_end(json);
    iotide_json_end(json);
}

int iotide_print_cali_split(FILE *out, const struct iotide_cali_profile *profile)
{
    struct iotide_json json = {.out = out};
    struct iotide_cali_digits digits;
    bool *is_column = calloc(profile->attributes.count + 1, sizeof *is_column);
    if (!is_column)
        return -1;
    for (size_t i = 0; i < profile->cells.count; i++)
        is_column[profile->cells.items[i].attribute] = true;
    iotide_json_object(&json, NULL);
    print_rows(&json, profile, is_column);
    print_columns(&json, profile, is_column);
    iotide_json_array(&json, "nodes");
    for (size_t i = 0; i < profile->paths.count; i++) {
        iotide_json_line_object(&json, NULL);
        iotide_json_text(&json, "label", profile->paths.items[i].name);
        iotide_json_text(&json, "column", "path");
        if (profile->paths.items[i].parent != IOTIDE_NONE)
            iotide_json_int(&json, "parent", profile->paths.items[i].parent);
        iotide_json_end(&json);
    }
    iotide_json_end(&json);
    for (size_t i = 0; i < profile->globals.count; i++) {
        const struct iotide_cali_cell *cell = &profile->globals.items[i];
        iotide_json_text(&json, profile->attributes.items[cell->attribute].name,
                         iotide_cali_cell_str(cell, false, &digits));
    }
    iotide_json_end(&json);
    free(is_column);
    return 0;
}

/* The names from the root down, with slashes between them; NULL if memory ran out. */
static char *joined_path(const struct iotide_cali_profile *profile, uint32_t leaf)
{
    const struct iotide_cali_path *paths = profile->paths.items;
    size_t size = 0;
    for (uint32_t at = leaf; at != IOTIDE_NONE; at = paths[at].parent)
        size += strlen(paths[at].name) + 1;
    char *text = calloc(size + 1, 1);
    for (uint32_t at = leaf; text && at != IOTIDE_NONE; at = paths[at].parent) {
        text[--size] = at == leaf ? '\0' : '/';
        size -= strlen(paths[at].name);
        memcpy(text + size, paths[at].name, strlen(paths[at].name));
    }
    return text;
}

int iotide_print_cali_json(FILE *out, const struct iotide_cali_profile *profile)
{
    struct iotide_json json = {.out = out};
    iotide_json_array(&json, NULL);
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct iotide_cali_row *row = &profile->rows.items[i];
        char *path = joined_path(profile, row->path);
        if (!path)
            return -1;
        iotide_json_line_object(&json, NULL);
        for (uint32_t at = 0; at < row->cell_count; at++) {
            const struct iotide_cali_cell *cell = &profile->cells.items[row->first_cell + at];
            print_value(&json, iotide_cali_heading(&profile->attributes.items[cell->attribute]),
                        cell);
        }
        if (row->path != IOTIDE_NONE)
            iotide_json_text(&json, "path", path);
        iotide_json_end(&json);
        free(path);
    }
    iotide_json_end(&json);
    return 0;
}
