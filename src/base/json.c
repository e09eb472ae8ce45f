/* json.c: see json.h. */
#include "base/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/units.h"
#include "base/utf8.h"

static void put_character(FILE *out, const char *text, struct iotide_character character)
{
    if (iotide_character_needs_bytes(text, character))
        for (unsigned i = 0; i < character.size; i++)
            fprintf(out, "\\ufffd%02x", (unsigned char)text[i]);
    else if (character.code == '"' || character.code == '\\')
        fprintf(out, "\\%c", *text);
    else if (character.code == '\n')
        fputs("\\n", out);
    else if (iotide_character_is_control(character.code))
        fprintf(out, "\\u%04x", character.code);
    else
        fwrite(text, 1, character.size, out);
}

static void put_string(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    while (*text) {
        if (*text >= ' ' && *text < 0x7f && *text != '"' && *text != '\\') {
            putc_unlocked(*text++, out);
            continue;
        }
        struct iotide_character character = iotide_utf8_next(text);
        put_character(out, text, character);
        text += character.size;
    }
    putc_unlocked('"', out);
}

static void new_line(const struct iotide_json *json)
{
    fprintf(json->out, "\n%*s", (int)json->depth * 2, "");
}

static void begin_value(struct iotide_json *json, const char *key)
{
    if (json->needs_comma)
        fputs_unlocked(json->line_depth ? ", " : ",", json->out);
    if (json->depth && !json->line_depth)
        new_line(json);
    if (key) {
        put_string(json->out, key);
        fputs_unlocked(": ", json->out);
    }
}

static void end_value(struct iotide_json *json)
{
    json->needs_comma = json->depth > 0;
    if (!json->depth)
        putc('\n', json->out);
}

static void put_literal(struct iotide_json *json, const char *key, const char *word)
{
    begin_value(json, key);
    fputs_unlocked(word, json->out);
    end_value(json);
}

static void open_container(struct iotide_json *json, const char *key, bool array, bool one_line)
{
    begin_value(json, key);
    putc(array ? '[' : '{', json->out);
    json->arrays = json->arrays << 1 | array;
    json->depth++;
    json->needs_comma = false;
    if (one_line && !json->line_depth)
        json->line_depth = json->depth;
}

void iotide_json_object(struct iotide_json *json, const char *key)
{
    open_container(json, key, false, false);
}

void iotide_json_array(struct iotide_json *json, const char *key)
{
    open_container(json, key, true, false);
}

void iotide_json_line_object(struct iotide_json *json, const char *key)
{
    open_container(json, key, false, true);
}

void iotide_json_line_array(struct iotide_json *json, const char *key)
{
    open_container(json, key, true, true);
}

void iotide_json_end(struct iotide_json *json)
{
    json->depth--;
    if (!json->line_depth && json->needs_comma)
        new_line(json);
    if (json->line_depth > json->depth)
        json->line_depth = 0;
    putc(json->arrays & 1 ? ']' : '}', json->out);
    json->arrays >>= 1;
    end_value(json);
}

void iotide_json_null(struct iotide_json *json, const char *key)
{
    put_literal(json, key, "null");
}

void iotide_json_bool(struct iotide_json *json, const char *key, bool value)
{
    put_literal(json, key, value ? "true" : "false");
}

void iotide_json_text(struct iotide_json *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        put_string(json->out, text);
    else
        fputs("null", json->out);
    end_value(json);
}

void iotide_json_known_text(struct iotide_json *json, const char *key, const char *text)
{
    iotide_json_text(json, key, text && *text ? text : NULL);
}

void iotide_json_int(struct iotide_json *json, const char *key, int64_t value)
{
    begin_value(json, key);
    fprintf(json->out, "%" PRId64, value);
    end_value(json);
}

void iotide_json_unsigned(struct iotide_json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    fprintf(json->out, "%" PRIu64, value);
    end_value(json);
}

void iotide_json_double(struct iotide_json *json, const char *key, double value)
{
    if (isfinite(value))
        put_literal(json, key, iotide_double_text(value).text);
    else
        iotide_json_null(json, key);
}

void iotide_json_nonneg_int(struct iotide_json *json, const char *key, int64_t value)
{
    if (value >= 0)
        iotide_json_int(json, key, value);
    else
        iotide_json_null(json, key);
}

void iotide_json_nonneg_double(struct iotide_json *json, const char *key, double value)
{
    iotide_json_double(json, key, value >= 0 ? value : NAN);
}
