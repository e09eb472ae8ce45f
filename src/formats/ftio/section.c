/* section.c: fills a section from the keys and values that a parser finds. */
#include "formats/ftio/section.h"

static const struct {
    const char *key;
    enum iotide_array_role role;
    double unit;
} ARRAYS[] = {
    {"t_rank_s", IOTIDE_ARRAY_START, 1},
    {"t_rank_e", IOTIDE_ARRAY_END, 1},
    {"b_rank_avr", IOTIDE_ARRAY_RATE, 1},
    {"t_overlap", IOTIDE_ARRAY_STEP_TIME, 1},
    {"b_overlap_avr", IOTIDE_ARRAY_STEP_RATE, 1},
    {"start_t_micro", IOTIDE_ARRAY_START, 1e-6},
    {"end_t_micro", IOTIDE_ARRAY_END, 1e-6},
    {"avg_thruput_mib", IOTIDE_ARRAY_RATE, 0x1p20},
    {"avg_throughput_mib", IOTIDE_ARRAY_RATE, 0x1p20},
    {"req_size", IOTIDE_ARRAY_SIZE, 1},
};

static struct iotide_section_array *open_array(struct iotide_section *section, const char *key,
                                               enum iotide_array_role role, double unit)
{
    struct iotide_section_array *array = &section->arrays[role];
    iotide_spill_free(&array->values);
    array->unit = unit;
    snprintf(array->name, sizeof array->name, "%s", key);
    return array;
}

static enum iotide_array_role loose_role(const char *key)
{
    if (strcmp(key, "bytes") == 0 || strcmp(key, "size") == 0)
        return IOTIDE_ARRAY_SIZE;
    if (*key == 'b')
        return IOTIDE_ARRAY_RATE;
    if (strstr(key, "end") ||
        (*key == 't' && key[strlen(key) - 1] == 'e' && strcmp(key, "time") != 0))
        return IOTIDE_ARRAY_END;
    return *key == 't' || strstr(key, "start") ? IOTIDE_ARRAY_START : IOTIDE_ARRAY_ROLE_COUNT;
}

struct iotide_section_array *iotide_section_open(struct iotide_section *section, const char *key,
                                                 bool loosely)
{
    for (size_t i = 0; i < IOTIDE_COUNT_OF(ARRAYS); i++)
        if (strcmp(key, ARRAYS[i].key) == 0)
            return open_array(section, key, ARRAYS[i].role, ARRAYS[i].unit);
    enum iotide_array_role role = loosely ? loose_role(key) : IOTIDE_ARRAY_ROLE_COUNT;
    if (role == IOTIDE_ARRAY_ROLE_COUNT || *section->arrays[role].name)
        return NULL;
    return open_array(section, key, role, 1);
}

int iotide_section_append(struct iotide_section_array *array, const struct iotide_parser *parser,
                          const struct iotide_token *token, struct iotide_error *error)
{
    long double number;
    if (!iotide_token_number(token, &number))
        return iotide_parser_fail(parser, error, "%s holds something that is not a number",
                                  array->name);
    double value = (double)number;
    return iotide_spill_add(&array->values, &value, sizeof value, error);
}

void iotide_section_set(struct iotide_section *section, const char *key,
                        const struct iotide_token *token)
{
    const struct {
        const char *key;
        int64_t *value;
    } counts[] = {{"number_of_ranks", &section->ranks},
                  {"ranks", &section->ranks},
                  {"total_io_phases", &section->phases},
                  {"max_io_phases_per_rank", &section->most_phases_of_a_rank},
                  {"total_io_ops", &section->operations},
                  {"pid", &section->pid}};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(counts); i++)
        if (strcmp(key, counts[i].key) == 0)
            *counts[i].value = iotide_token_count(token);
    section->is_tmio |= strcmp(key, "total_io_phases") == 0;
    section->may_be_megabytes |= strcmp(key, "max_transfersize_over_ranks") == 0;
    if (token->kind != IOTIDE_TOKEN_TEXT || token->length == 0)
        return;
    if (strcmp(key, "hostname") == 0)
        iotide_token_copy(token, section->host, sizeof section->host);
    if (strcmp(key, "io_type") == 0) {
        section->has_kind = true;
        section->kind = (*token->text | 0x20) == 'r' ? IOTIDE_KIND_READ : IOTIDE_KIND_WRITE;
    }
}

void iotide_section_clear(struct iotide_section *section)
{
    for (int role = 0; role < IOTIDE_ARRAY_ROLE_COUNT; role++)
        iotide_spill_free(&section->arrays[role].values);
    *section = (struct iotide_section){0};
}

bool iotide_section_select(struct iotide_section *section, const char *mode,
                           enum iotide_calls calls)
{
    bool reads = strncmp(mode, "read", 4) == 0;
    if (!reads && strncmp(mode, "write", 5) != 0)
        return false;
    const char *manner = mode + (reads ? 4 : 5);
    bool wanted = false;
    if (!*manner || strcmp(manner, "_sync") == 0)
        wanted = calls == IOTIDE_CALLS_ALL || calls == IOTIDE_CALLS_SYNC;
    else if (strcmp(manner, "_async") == 0 || strcmp(manner, "_async_t") == 0)
        wanted = calls == IOTIDE_CALLS_ALL || calls == IOTIDE_CALLS_ASYNC;
    else if (strcmp(manner, "_async_b") == 0)
        wanted = calls == IOTIDE_CALLS_ASYNC_REQUIRED;
    if (wanted) {
        section->is_asynchronous = strncmp(manner, "_async", strlen("_async")) == 0;
        section->has_kind = true;
        section->kind = reads ? IOTIDE_KIND_READ : IOTIDE_KIND_WRITE;
    }
    return wanted;
}
