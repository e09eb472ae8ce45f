/* grammar.c: parses and expands Recorder's compressed call sequence. */
#include "formats/recorder_trace/grammar.h"

#include <stdlib.h>

enum { DEEPEST_RULE = 256, START_RULE = -1 };

int iotide_signatures_read(struct iotide_signatures *signatures, struct iotide_cursor file,
                           const char *path, struct iotide_error *error)
{
    for (uint32_t count = iotide_cursor_u32(&file), index = 0; index < count; index++) {
        size_t at = file.at;
        uint32_t id = iotide_cursor_u32(&file);
        iotide_cursor_u32(&file); /* rank */
        uint32_t key_size = iotide_cursor_u32(&file);
        iotide_cursor_u32(&file); /* occurrences */
        struct iotide_cursor key =
            iotide_cursor_over(iotide_cursor_take(&file, key_size), key_size);
        key.big_endian = file.big_endian;
        struct iotide_signature signature = {.thread = iotide_cursor_u64(&key)};
        signature.function = iotide_cursor_u8(&key);
        iotide_cursor_take(&key, 2); /* depth, and the number of arguments */
        signature.length = iotide_cursor_u32(&key);
        signature.arguments = (const char *)iotide_cursor_take(&key, signature.length);
        if (file.overrun || key.overrun)
            return iotide_fail_at(error, path, at, "call %u of %u is cut short", index + 1, count);
        if (iotide_append(&signatures->all, signature) < 0 ||
            iotide_map_put(&signatures->by_id, id, index) < 0)
            return iotide_fail_memory(error);
    }
    return file.overrun ? iotide_fail_at(error, path, 0, "is cut short") : 0;
}

void iotide_signatures_free(struct iotide_signatures *signatures)
{
    free(signatures->all.items);
    iotide_map_free(&signatures->by_id);
    *signatures = (struct iotide_signatures){0};
}

int iotide_grammar_read(struct iotide_grammar *grammar, struct iotide_cursor file, const char *path,
                        struct iotide_error *error)
{
    grammar->path = path;
    for (uint32_t count = iotide_cursor_u32(&file), index = 0; index < count; index++) {
        size_t at = file.at;
        uint32_t id = iotide_cursor_u32(&file);
        uint64_t size = (uint64_t)iotide_cursor_u32(&file) * 2 * sizeof(int32_t);
        const uint8_t *pairs = iotide_cursor_take(&file, size);
        if (!pairs || (size == 0 && id != (uint32_t)START_RULE))
            return iotide_fail_at(error, path, at, "rule %u of %u is empty or cut short", index + 1,
                                  count);
        struct iotide_cursor rule = {.bytes = pairs, .size = size, .big_endian = file.big_endian};
        if (iotide_append(&grammar->rules, rule) < 0 ||
            iotide_map_put(&grammar->by_id, id, index) < 0)
            return iotide_fail_memory(error);
    }
    return 0;
}

void iotide_grammar_free(struct iotide_grammar *grammar)
{
    free(grammar->rules.items);
    iotide_map_free(&grammar->by_id);
}

struct expansion {
    const struct iotide_grammar *grammar;
    const struct iotide_signatures *signatures;
    iotide_signature_visitor *visit;
    void *context;
};

static int expand(const struct expansion *expansion, int32_t symbol, unsigned depth,
                  struct iotide_error *error)
{
    const struct iotide_grammar *grammar = expansion->grammar;
    const struct iotide_map *known = symbol < 0 ? &grammar->by_id : &expansion->signatures->by_id;
    uint32_t index = iotide_map_get(known, (uint32_t)symbol);
    if (index == IOTIDE_NONE)
        return iotide_fail(error, "%s: uses %s %d, which is not defined", grammar->path,
                           symbol < 0 ? "rule" : "call", symbol);
    if (symbol >= 0)
        return expansion->visit(expansion->context, &expansion->signatures->all.items[index],
                                error);
    if (depth == DEEPEST_RULE || (depth > 0 && symbol == START_RULE))
        return iotide_fail(error, "%s: rule %d contains itself, or lies more than %d deep",
                           grammar->path, symbol, DEEPEST_RULE);
    for (struct iotide_cursor rule = grammar->rules.items[index]; iotide_cursor_left(&rule) > 0;) {
        int32_t part = (int32_t)iotide_cursor_u32(&rule);
        int32_t repetitions = (int32_t)iotide_cursor_u32(&rule);
        if (repetitions < 1)
            return iotide_fail(error, "%s: rule %d repeats a part %d times", grammar->path, symbol,
                               repetitions);
        while (repetitions-- > 0)
            if (expand(expansion, part, depth + 1, error) < 0)
                return -1;
    }
    return 0;
}

int iotide_grammar_expand(const struct iotide_grammar *grammar,
                          const struct iotide_signatures *signatures,
                          iotide_signature_visitor *visit, void *context,
                          struct iotide_error *error)
{
    struct expansion expansion = {grammar, signatures, visit, context};
    return expand(&expansion, START_RULE, 0, error);
}
