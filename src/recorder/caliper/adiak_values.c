/* adiak_values.c: adiak_namevalue(), which parses an Adiak type string such as "{%d}", formats the
 * value as text, and stores it as metadata through held.h. It allocates, so it is not
 * async-signal-safe.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "adiak.h"
#include "base/buffer.h"
#include "base/error.h"
#include "recorder/caliper/held.h"

enum { MOST_PARTS = 32, LONGEST_TEXT = 1 << 20 };
enum adiak_form { SIGNED, UNSIGNED, DOUBLE, TEXT, TIMEVAL, SET, LIST, RANGE, TUPLE };

static const struct {
    const char *code, *type_name;
    enum adiak_form form;
    size_t size;
} SCALARS[] = {
    {"lld", "long long", SIGNED, 8}, {"llu", "unsigned long long", UNSIGNED, 8},
    {"ld", "long", SIGNED, 8},       {"lu", "unsigned long", UNSIGNED, 8},
    {"lf", "double", DOUBLE, 8},     {"d", "int", SIGNED, 4},
    {"i", "int", SIGNED, 4},         {"u", "unsigned int", UNSIGNED, 4},
    {"f", "double", DOUBLE, 8},      {"D", "date", UNSIGNED, 8},
    {"t", "timeval", TIMEVAL, 8},    {"s", "string", TEXT, 8},
    {"v", "version", TEXT, 8},       {"p", "path", TEXT, 8},
    {"r", "catstring", TEXT, 8},     {"j", "jsonstring", TEXT, 8},
};

static const struct {
    const char *brackets, *type_name, *punctuation;
} COMPOUNDS[] = {[SET] = {"[]", "set of ", "[,]"},
                 [LIST] = {"{}", "list of ", "{,}"},
                 [RANGE] = {"<>", "range of ", "\0-"},
                 [TUPLE] = {"()", "tuple of (", "(,)"}};

/* One node of a parsed type. A compound's parts follow it in the array. */
struct part {
    enum adiak_form form;
    size_t size, alignment, count;
    struct part *next; /* within a tuple */
};

struct adiak_parsed_value {
    struct part parts[MOST_PARTS];
    size_t part_count;
    const char *at;
    va_list *arguments;
    struct iotide_buffer type_name, text;
};

void iotide_adiak_format_real(double value, int is_float, char *text)
{
    for (int digits = is_float ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, 32, "%.*g", digits, value);
        if (is_float ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value)
            break;
    }
    char *comma = strchr(text, ','); /* the program's locale may use a decimal comma */
    if (comma)
        *comma = '.';
}

static void add(struct iotide_buffer *buffer, const char *text)
{
    iotide_buffer_add(buffer, text, strlen(text));
}

static bool parse_scalar(struct adiak_parsed_value *value, struct part *part)
{
    for (size_t i = 0; i < IOTIDE_COUNT_OF(SCALARS); i++) {
        if (strncmp(value->at, SCALARS[i].code, strlen(SCALARS[i].code)) != 0)
            continue;
        char *end;
        size_t bits = strtoul(value->at + strlen(SCALARS[i].code), &end, 10);
        value->at = end;
        part->form = SCALARS[i].form;
        part->size = part->alignment = bits ? bits / 8 : SCALARS[i].size;
        add(&value->type_name, bits == 64 && part->form == SIGNED     ? "long"
                               : bits == 64 && part->form == UNSIGNED ? "unsigned long"
                                                                      : SCALARS[i].type_name);
        return !bits || (part->form <= DOUBLE && (bits == 32 || bits == 64)) ||
               (part->form < DOUBLE && (bits == 8 || bits == 16));
    }
    return false;
}

static size_t aligned(size_t offset, size_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

static struct part *parse(struct adiak_parsed_value *value);

/* A tuple lies in memory as a struct does. Any other compound is a pointer to its items. */
static bool parse_compound(struct adiak_parsed_value *value, struct part *part)
{
    bool is_tuple = part->form == TUPLE;
    int count = part->form == RANGE ? 2 : va_arg(*value->arguments, int);
    add(&value->type_name, COMPOUNDS[part->form].type_name);
    part->size = is_tuple ? 0 : sizeof(void *);
    part->alignment = is_tuple ? 1 : sizeof(void *);
    part->count = is_tuple ? 0 : (size_t)count;
    for (struct part *before = NULL, *inner; !before || (is_tuple && *value->at == ',');
         before = inner) {
        value->at += before != NULL;
        add(&value->type_name, before ? ", " : "");
        if (!(inner = parse(value)))
            return false;
        if (before)
            before->next = inner;
        if (is_tuple) {
            part->size = aligned(part->size, inner->alignment) + inner->size;
            part->alignment =
                inner->alignment > part->alignment ? inner->alignment : part->alignment;
            part->count++;
        }
    }
    part->size = aligned(part->size, part->alignment);
    add(&value->type_name, is_tuple ? ")" : "");
    return (is_tuple || count >= 0) && *value->at++ == COMPOUNDS[part->form].brackets[1];
}

static struct part *parse(struct adiak_parsed_value *value)
{
    value->at += strspn(value->at, " &");
    if (value->part_count == MOST_PARTS || !*value->at)
        return NULL;
    struct part *part = &value->parts[value->part_count++];
    char mark = *value->at++;
    for (part->form = SET; part->form < TUPLE && *COMPOUNDS[part->form].brackets != mark;)
        part->form++;
    if (mark == '%' ? !parse_scalar(value, part)
                    : mark != *COMPOUNDS[part->form].brackets || !parse_compound(value, part))
        return NULL;
    value->at += strspn(value->at, " ");
    return part;
}

union adiak_cell {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
    const void *pointer;
};

static void add_scalar(struct adiak_parsed_value *value, const struct part *part,
                       union adiak_cell cell)
{
    char digits[32] = "";
    const struct timeval *span = cell.pointer;
    int64_t integer = part->size == 1   ? cell.i8
                      : part->size == 2 ? cell.i16
                      : part->size == 4 ? cell.i32
                                        : cell.i64;
    if (part->form == SIGNED)
        snprintf(digits, sizeof digits, "%" PRId64, integer);
    else if (part->form == UNSIGNED)
        snprintf(digits, sizeof digits, "%" PRIu64,
                 (uint64_t)integer & UINT64_MAX >> (64 - 8 * part->size));
    else if (part->form == DOUBLE)
        iotide_adiak_format_real(part->size == 4 ? cell.f32 : cell.f64, part->size == 4, digits);
    else if (part->form == TIMEVAL && span)
        iotide_adiak_format_real((double)(span->tv_sec * 1000000 + span->tv_usec) / 1e6, false,
                                 digits);
    add(&value->text, part->form == TEXT && cell.pointer ? cell.pointer : digits);
}

static void add_items(struct adiak_parsed_value *value, const struct part *part, const char *items)
{
    const char *punctuation = COMPOUNDS[part->form].punctuation;
    const struct part *inner = part + 1;
    iotide_buffer_add(&value->text, punctuation, *punctuation != '\0');
    for (size_t i = 0, offset = 0;
         items && inner && i < part->count && value->text.size < LONGEST_TEXT; i++) {
        union adiak_cell cell = {0};
        iotide_buffer_add(&value->text, punctuation + 1, i > 0);
        offset = aligned(offset, inner->alignment);
        if (inner->form != TUPLE)
            memcpy(&cell, items + offset, inner->size);
        if (inner->form >= SET)
            add_items(value, inner, inner->form == TUPLE ? items + offset : cell.pointer);
        else
            add_scalar(value, inner, cell);
        offset += inner->size;
        inner = part->form == TUPLE ? inner->next : inner;
    }
    add(&value->text, punctuation + 2);
}

/* Reads a scalar variadic argument, which the call has promoted to at least an int or a double. */
static void add_argument(struct adiak_parsed_value *value, struct part *part)
{
    union adiak_cell cell;
    if (part->form == DOUBLE) {
        cell.f64 = va_arg(*value->arguments, double);
        if (part->size == 4)
            cell.f32 = (float)cell.f64;
    } else if (part->form > DOUBLE) {
        cell.pointer = va_arg(*value->arguments, const void *);
    } else if (part->size == 8) {
        cell.i64 = va_arg(*value->arguments, long);
    } else {
        cell.i32 = va_arg(*value->arguments, int);
        part->size = 4;
    }
    add_scalar(value, part, cell);
}

int iotide_adiak_store(const char *name, int category, const char *type, const char *text)
{
    if (name && category != adiak_control)
        iotide_held_metadata(name, type, text);
    return name ? 0 : -1;
}

int adiak_namevalue(const char *name, int category, const char *subcategory, const char *type, ...)
{
    (void)subcategory;
    if (!type)
        return -1;
    va_list arguments;
    va_start(arguments, type);
    struct adiak_parsed_value value = {.at = type, .arguments = &arguments};
    char first = type[strspn(type, " &")];
    const void *items = first && strchr("[{<(", first) ? va_arg(arguments, const void *) : NULL;
    struct part *part = parse(&value);
    bool is_valid = part && !*value.at;
    if (is_valid && part->form >= SET)
        add_items(&value, part, items);
    else if (is_valid)
        add_argument(&value, part);
    va_end(arguments);
    iotide_buffer_u8(&value.type_name, '\0');
    iotide_buffer_u8(&value.text, '\0');
    int result =
        is_valid && !value.type_name.failed && !value.text.failed && value.text.size < LONGEST_TEXT
            ? iotide_adiak_store(name, category, (const char *)value.type_name.bytes,
                                 (const char *)value.text.bytes)
            : -1;
    iotide_buffer_free(&value.type_name);
    iotide_buffer_free(&value.text);
    return result;
}
