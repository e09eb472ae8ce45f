/* json_values.c: the conversions of JSON tokens that json_values.h declares. */
#include "formats/cali/json_values.h"

#include <math.h>

const char *iotide_cali_token_text(struct iotide_cali_profile *profile,
                                   const struct iotide_token *token)
{
    const char *text = token->text ? iotide_arena_text(&profile->arena, token->text, token->length)
                       : isnan(token->number) ? ""
                       : token->number != 0   ? "true"
                                              : "false";
    profile->failed |= !text;
    return text ? text : "";
}

const char *iotide_cali_token_name(struct iotide_cali_profile *profile,
                                   const struct iotide_token *token)
{
    struct iotide_token trimmed = *token;
    if (token->text)
        trimmed.length = iotide_cali_trimmed_length(token->text, token->length);
    return iotide_cali_token_text(profile, &trimmed);
}

struct iotide_cali_cell iotide_cali_token_cell(struct iotide_cali_profile *profile,
                                               const struct iotide_token *token)
{
    if (token->kind == IOTIDE_TOKEN_TEXT)
        return (struct iotide_cali_cell){.type = IOTIDE_CALI_STRING,
                                         .text = iotide_cali_token_text(profile, token)};
    if (isnan(token->number))
        return (struct iotide_cali_cell){.attribute = IOTIDE_NONE};
    char digits[64];
    struct iotide_cali_cell cell = {.type = IOTIDE_CALI_INT};
    iotide_token_copy(token, digits, sizeof digits);
    if (token->length < sizeof digits && iotide_cali_parse_value(&cell, digits))
        return cell;
    return (struct iotide_cali_cell){.type = IOTIDE_CALI_DOUBLE,
                                     .as_double = (double)token->number};
}

struct iotide_cali_cell iotide_cali_guess_number(const char *text)
{
    struct iotide_cali_cell cell = {.type = IOTIDE_CALI_INT};
    if (!iotide_cali_parse_value(&cell, text) ||
        (cell.type == IOTIDE_CALI_DOUBLE && (!strchr(text, '.') || !isfinite(cell.as_double))))
        cell = (struct iotide_cali_cell){.type = IOTIDE_CALI_STRING, .text = text};
    return cell;
}

void iotide_cali_add_global_text(struct iotide_cali_profile *profile, const char *name,
                                 const char *text)
{
    struct iotide_cali_cell cell = iotide_cali_guess_number(text);
    cell.attribute = iotide_cali_attribute(
        profile, (struct iotide_cali_attribute){.name = name, cell.type, IOTIDE_CALI_METADATA});
    iotide_cali_add_global(profile, cell);
}

void iotide_cali_take_property(struct iotide_cali_profile *profile,
                               struct iotide_cali_attribute *attribute, const char *property,
                               const struct iotide_token *token)
{
    if (!strcmp(property, "attribute.alias"))
        attribute->alias = iotide_cali_token_name(profile, token);
    else if (!strcmp(property, "attribute.unit") ||
             (!strcmp(property, "time.unit") && !attribute->unit))
        attribute->unit = iotide_cali_token_name(profile, token);
}
