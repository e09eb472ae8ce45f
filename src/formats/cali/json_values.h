/* json_values.h: turns JSON tokens into a profile's texts and cells, for both of Caliper's JSON
 * forms. */
#ifndef IOTIDE_FORMATS_CALI_JSON_VALUES_H
#define IOTIDE_FORMATS_CALI_JSON_VALUES_H

#include "formats/cali/profile.h"
#include "formats/document/document.h"

/* A copy in the profile's arena; empty for null, or if memory ran out. */
const char *iotide_cali_token_text(struct iotide_cali_profile *profile,
                                   const struct iotide_token *token);
/* The same without blanks at its end, for the name of a column or a unit. */
const char *iotide_cali_token_name(struct iotide_cali_profile *profile,
                                   const struct iotide_token *token);
/* The cell's attribute is IOTIDE_NONE for null, and else 0. */
struct iotide_cali_cell iotide_cali_token_cell(struct iotide_cali_profile *profile,
                                               const struct iotide_token *token);
/* An int or double cell if the text looks like a number, else a string cell. */
struct iotide_cali_cell iotide_cali_guess_number(const char *text);
/* JSON stores all metadata as strings, so numbers are recognised by their form. */
void iotide_cali_add_global_text(struct iotide_cali_profile *profile, const char *name,
                                 const char *text);
/* Takes one of an attribute's own properties, such as attribute.unit, and ignores unknown ones. */
void iotide_cali_take_property(struct iotide_cali_profile *profile,
                               struct iotide_cali_attribute *attribute, const char *property,
                               const struct iotide_token *token);

#endif
