/* modules.h: Darshan's modules, and the fields of their records in every version. */
#ifndef IOTIDE_MODEL_DARSHAN_MODULES_H
#define IOTIDE_MODEL_DARSHAN_MODULES_H

#include "model/job.h"

enum {
    IOTIDE_DARSHAN_MAGIC = 6567223,
    IOTIDE_DARSHAN_HEADER_BYTES = 1328, /* of log version 3.41 */
    IOTIDE_DARSHAN_JOB_BYTES = 4096,
    IOTIDE_DARSHAN_METADATA_BYTES = 1024,
    IOTIDE_DARSHAN_HOST_BYTES = 64,
    IOTIDE_DARSHAN_UUID_BYTES = 16,
    IOTIDE_DARSHAN_SLOTS = 64,
    IOTIDE_DARSHAN_MODULES = 18,
    IOTIDE_DARSHAN_HEATMAP_SLOT = 15,
    IOTIDE_DARSHAN_ALL_RANKS = -1, /* the rank of a record that was folded over all ranks */
};

enum iotide_darshan_shape {
    IOTIDE_DARSHAN_SAMPLE, /* Darshan's example module, which never holds data */
    IOTIDE_DARSHAN_FIXED,
    IOTIDE_DARSHAN_SERVERS, /* fixed, then a count for each server */
    IOTIDE_DARSHAN_STRIPES,
    IOTIDE_DARSHAN_TRACE,
    IOTIDE_DARSHAN_HEATMAP,
};

struct iotide_darshan_module {
    const char *name, *prefix;
    enum iotide_darshan_shape shape;
    enum iotide_layer layer; /* of its records; IOTIDE_LAYER_COUNT if they are not rows */
    int old_slots[2];        /* in log versions 3.00-3.10 and 3.20-3.21; -1 for none */
    unsigned newest;         /* version */
    const char *fields, *summary_fields; /* a module with the latter begins with one such record */
    bool has_metrics;                    /* --total, --file and --perf cover it */
    enum iotide_layer traced;            /* of a trace module */
};

/* Indexed by the slot in log version 3.41. */
extern const struct iotide_darshan_module iotide_darshan_modules[IOTIDE_DARSHAN_MODULES];

/* The module that holds this layer's rows, or NULL. */
const struct iotide_darshan_module *iotide_darshan_module_for(enum iotide_layer layer);
/* "heatmap:POSIX" and so on, or NULL for a layer that has no heatmap. */
const char *iotide_darshan_heatmap_name(enum iotide_layer layer);

enum iotide_darshan_type {
    IOTIDE_DARSHAN_WORD,     /* an integer or a double, as the counter's unit says */
    IOTIDE_DARSHAN_ADDEND,   /* added to the word before it */
    IOTIDE_DARSHAN_FLAG,     /* 32 bits, then padding */
    IOTIDE_DARSHAN_UNUSED,   /* from here to BYTES there is no counter */
    IOTIDE_DARSHAN_OBSOLETE, /* a record in which this is above 0 is not comparable, and skipped */
    IOTIDE_DARSHAN_LETTERS,  /* the name's letters as one number */
    IOTIDE_DARSHAN_BYTES,    /* from here on the counter is a blob */
    IOTIDE_DARSHAN_TEXT,
    IOTIDE_DARSHAN_WORDS, /* little-endian in the blob */
};

struct iotide_darshan_field {
    char name[48];
    enum iotide_darshan_type type;
    unsigned size;
};

/* What follows a record's id and rank. */
struct iotide_darshan_layout {
    IOTIDE_ARRAY(struct iotide_darshan_field) fields;
    size_t size;
};

/* The layout is valid for the life of the process. NULL if memory ran out. */
const struct iotide_darshan_layout *
iotide_darshan_layout(const struct iotide_darshan_module *module, unsigned version,
                      bool of_summary);

static inline bool iotide_darshan_is_counter(const struct iotide_darshan_field *field)
{
    return field->type < IOTIDE_DARSHAN_UNUSED || field->type >= IOTIDE_DARSHAN_BYTES;
}

static inline uint64_t iotide_darshan_letters(const struct iotide_darshan_field *field)
{
    uint64_t number = 0;
    for (const char *letter = field->name; *letter; letter++)
        number = number << 8 | (unsigned char)*letter;
    return number;
}

#endif
