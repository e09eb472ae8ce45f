/* cairo.c: loads libcairo at first use. In a build without cairo, it holds the stubs that refuse
 * PDF. */
#include "output/doc/parts.h"

#ifdef IOTIDE_HAVE_CAIRO
#include "base/on_demand.h"
#include "output/doc/pdf/cairo.h"

#define FUNCTION_PLACE(name) {"cairo_" #name, (void **)&iotide_cairo.name},

struct iotide_cairo iotide_cairo;

int iotide_pdf_load(struct iotide_error *error)
{
    const struct iotide_function_place functions[] = {IOTIDE_CAIRO_FUNCTIONS(FUNCTION_PLACE)};
    const char *fault =
        iotide_load_on_demand("libcairo.so.2", functions, IOTIDE_COUNT_OF(functions));
    return fault ? iotide_fail(error, "PDF needs libcairo2 1.16 or later: %s", fault) : 0;
}
#else
int iotide_pdf_load(struct iotide_error *error)
{
    return iotide_fail(error, "this iotide was built without libcairo2-dev, which PDF needs");
}

int iotide_write_pdf(FILE *out, const struct iotide_doc *doc, struct iotide_error *error)
{
    (void)out;
    (void)doc;
    return iotide_pdf_load(error);
}
#endif
