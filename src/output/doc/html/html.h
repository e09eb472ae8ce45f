/* html.h: what the parts of the HTML writer share. A document's text is safe already, so only
 * what HTML or JSON would take for markup is escaped here. */
#ifndef IOTIDE_OUTPUT_DOC_HTML_HTML_H
#define IOTIDE_OUTPUT_DOC_HTML_HTML_H

#include "output/doc/parts.h"

/* The files beside this one, joined by cmake/Embed.cmake. */
extern const unsigned char iotide_page_style[], iotide_page_script[];

/* For content, and for attributes in double quotes. */
void iotide_html_text(FILE *out, const char *text);
void iotide_html_table(FILE *out, const struct iotide_doc_table *table);

/* Script elements that hold JSON. */
void iotide_html_chart_data(FILE *out, const struct iotide_chart *chart);
void iotide_html_unit_data(FILE *out);

#endif
