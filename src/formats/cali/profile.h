/* profile.h: a Caliper file in memory, in Caliper's own terms: rows of values under call paths.
 *
 * Text belongs to the profile's arena. `failed` is a sticky out-of-memory flag, so a caller adds
 * everything and checks once.
 */
#ifndef IOTIDE_FORMATS_CALI_PROFILE_H
#define IOTIDE_FORMATS_CALI_PROFILE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "base/map.h"

struct iotide_input;

/* Each value is the id of the predefined node that stands for the type in a .cali file. */
enum iotide_cali_type {
    IOTIDE_CALI_BYTES,
    IOTIDE_CALI_INT,
    IOTIDE_CALI_UINT,
    IOTIDE_CALI_STRING,
    IOTIDE_CALI_ADDRESS,
    IOTIDE_CALI_DOUBLE,
    IOTIDE_CALI_BOOL,
};

/* The other predefined nodes. */
enum {
    IOTIDE_CALI_NAME_NODE = 8,
    IOTIDE_CALI_TYPE_NODE = 9,
    IOTIDE_CALI_PROPERTIES_NODE = 10,
    IOTIDE_CALI_FIRST_FREE_NODE = 12,
};

enum {
    IOTIDE_CALI_INLINE = 1,
    IOTIDE_CALI_PER_PROCESS = 12,
    IOTIDE_CALI_PER_THREAD = 20,
    IOTIDE_CALI_NO_EVENTS = 64,
    IOTIDE_CALI_HIDDEN = 128,
    IOTIDE_CALI_NESTED = 256,
    IOTIDE_CALI_GLOBAL = 512,
    IOTIDE_CALI_UNALIGNED = 1024,
    IOTIDE_CALI_SUMMABLE = 2048,
    IOTIDE_CALI_LEVEL = 65536,

    IOTIDE_CALI_PATH = IOTIDE_CALI_NESTED | IOTIDE_CALI_PER_THREAD,
    IOTIDE_CALI_METRIC = IOTIDE_CALI_INLINE | IOTIDE_CALI_NO_EVENTS | IOTIDE_CALI_SUMMABLE,
    IOTIDE_CALI_METADATA = IOTIDE_CALI_GLOBAL | IOTIDE_CALI_UNALIGNED | IOTIDE_CALI_NO_EVENTS |
                           IOTIDE_CALI_PER_PROCESS,
};

enum {
    IOTIDE_CALI_DEEPEST_PATH = 4096,
    IOTIDE_CALI_MOST_CELLS = 1 << 26,
    IOTIDE_CALI_LONGEST_LINE = 64 << 20
};

struct iotide_cali_attribute {
    const char *name;
    enum iotide_cali_type type;
    uint32_t properties;
    const char *alias, *unit, *adiak_type; /* NULL if there is none */
};

/* `type` is the attribute's, except that a fraction in an integer attribute is stored as a double.
 */
struct iotide_cali_cell {
    uint32_t attribute;
    enum iotide_cali_type type;
    union {
        int64_t as_int;   /* INT and BOOL */
        uint64_t as_uint; /* UINT and ADDRESS */
        double as_double;
        const char *text; /* STRING and BYTES */
    };
};

/* A parent comes before its children, and siblings in order of first appearance. */
struct iotide_cali_path {
    const char *name;
    uint32_t attribute, parent, depth;
};

struct iotide_cali_row {
    uint32_t path; /* IOTIDE_NONE for what lies outside all regions */
    uint32_t first_cell, cell_count;
};

struct iotide_cali_profile {
    IOTIDE_ARRAY(struct iotide_cali_attribute) attributes;
    IOTIDE_ARRAY(struct iotide_cali_path) paths;
    IOTIDE_ARRAY(struct iotide_cali_row) rows;
    IOTIDE_ARRAY(struct iotide_cali_cell) cells, globals;
    bool failed;
    struct iotide_arena arena;
    struct iotide_map attribute_by_name, path_by_name;
};

struct iotide_cali_profile *iotide_cali_profile_new(void);
void iotide_cali_profile_free(struct iotide_cali_profile *profile);

/* A copy; empty if memory ran out. */
const char *iotide_cali_text(struct iotide_cali_profile *profile, const char *text);
/* These find what is there already, else add a copy. They yield IOTIDE_NONE if memory ran out. */
uint32_t iotide_cali_attribute(struct iotide_cali_profile *profile,
                               struct iotide_cali_attribute attribute);
uint32_t iotide_cali_path(struct iotide_cali_profile *profile, uint32_t parent, uint32_t attribute,
                          const char *name);
void iotide_cali_add_row(struct iotide_cali_profile *profile, uint32_t path);
/* Adds a cell to the newest row. A cell's text is not copied. */
void iotide_cali_add_cell(struct iotide_cali_profile *profile, struct iotide_cali_cell cell);
void iotide_cali_add_global(struct iotide_cali_profile *profile, struct iotide_cali_cell cell);

/* These return IOTIDE_NONE or NULL if there is no match, and the first match if there are several.
 */
uint32_t iotide_cali_attribute_named(const struct iotide_cali_profile *profile, const char *name);
const struct iotide_cali_cell *iotide_cali_cell_of(const struct iotide_cali_profile *profile,
                                                   const struct iotide_cali_row *row,
                                                   uint32_t attribute);
const struct iotide_cali_cell *iotide_cali_global_named(const struct iotide_cali_profile *profile,
                                                        const char *name);

static inline const char *iotide_cali_heading(const struct iotide_cali_attribute *attribute)
{
    return attribute->alias ? attribute->alias : attribute->name;
}

static inline bool iotide_cali_is_text(enum iotide_cali_type type)
{
    return type == IOTIDE_CALI_STRING || type == IOTIDE_CALI_BYTES;
}

/* The length of the text without the blanks at its end. */
size_t iotide_cali_trimmed_length(const char *text, size_t length);
/* Sets the value of a cell whose type is set. False if the text is no such value. */
bool iotide_cali_parse_value(struct iotide_cali_cell *cell, const char *text);
/* NaN for text. */
double iotide_cali_number(const struct iotide_cali_cell *cell);

struct iotide_cali_digits {
    char text[320];
};

/* The value as text: exact as in a file, or with six decimals if `for_table`. */
const char *iotide_cali_cell_str(const struct iotide_cali_cell *cell, bool for_table,
                                 struct iotide_cali_digits *digits);

/* read_records.c, read_split.c, read_json.c: these fill an empty profile. */
int iotide_cali_read_records(const struct iotide_input *input, struct iotide_cali_profile *profile,
                             struct iotide_error *error);
int iotide_cali_read_split(const struct iotide_input *input, struct iotide_cali_profile *profile,
                           struct iotide_error *error);
int iotide_cali_read_json(const struct iotide_input *input, struct iotide_cali_profile *profile,
                          struct iotide_error *error);
/* write_records.c: -1 if memory ran out. */
int iotide_cali_write_records(FILE *out, const struct iotide_cali_profile *profile);

#endif
