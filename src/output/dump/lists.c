/* lists.c: dumps the records whose number of lines varies: Lustre layouts, heatmaps and plain
 * lists. */

#include "model/darshan/heatmaps.h"
#include "model/object_id.h"
#include "model/stripes.h"
#include "output/dump/internal.h"

static void print_item(struct iotide_dump *dump, const struct iotide_dump_label *label,
                       size_t index, int64_t value)
{
    char *at = iotide_put_unsigned(iotide_dump_line(dump, label), index, 0);
    *at = '\t';
    iotide_printer_end(&dump->printer, iotide_put_int(at + 1, value, 0));
    iotide_dump_tail(dump);
}

void iotide_dump_list(struct iotide_dump *dump, const char *name, struct iotide_blob words)
{
    struct iotide_dump_label label = iotide_dump_label("%s", name);
    struct iotide_cursor cursor = iotide_cursor_over(words.bytes, words.size);
    for (size_t i = 0; i < words.size / 8; i++)
        print_item(dump, &label, i, (int64_t)iotide_cursor_u64(&cursor));
}

static const char *pattern_name(int64_t pattern)
{
    static const char *const NAMES[] = {
        [0] = "raid0", [2] = "mdt", [4] = "raid0,overstriped", [8] = "foreign"};
    return (uint64_t)pattern < IOTIDE_COUNT_OF(NAMES) && NAMES[pattern] ? NAMES[pattern] : "N/A";
}

static void print_flags(struct iotide_printer *printer, int64_t flags)
{
    static const char *const NAMES[] = {"stale",    "prefrd",  "prefwr",    "offline",
                                        "init",     "nosync",  "extension", "parity",
                                        "compress", "partial", "nocompr",   "neg"};
    const char *comma = "";
    for (unsigned bit = 0; flags != IOTIDE_UNKNOWN && bit < IOTIDE_COUNT_OF(NAMES); bit++) {
        if ((uint64_t)flags >> bit & 1) {
            iotide_print(printer, "%s%s", comma, NAMES[bit]);
            comma = ",";
        }
    }
    if (!*comma)
        iotide_print_text(printer, flags == IOTIDE_UNKNOWN ? "N/A" : "0");
}

static void print_component(struct iotide_dump *dump, size_t number,
                            const struct iotide_stripe_component *component)
{
    static const char *const NAMES[] = {"STRIPE_SIZE", "STRIPE_COUNT", "STRIPE_PATTERN", "FLAGS",
                                        "EXT_START",   "EXT_END",      "MIRROR_ID"};
    struct iotide_printer *printer = &dump->printer;
    for (int field = 0; field < IOTIDE_STRIPE_FIELDS; field++) {
        iotide_print(iotide_dump_head(dump), "COMP%zu_%s\t", number, NAMES[field]);
        if (field == IOTIDE_STRIPE_PATTERN)
            iotide_print_text(printer, pattern_name(component->fields[field]));
        else if (field == IOTIDE_STRIPE_FLAGS)
            print_flags(printer, component->fields[field]);
        else
            iotide_print_int(printer, component->fields[field], 0);
        iotide_dump_tail(dump);
    }
    iotide_print(iotide_dump_head(dump), "COMP%zu_POOL_NAME\t", number);
    iotide_print_safely(printer, *component->pool ? component->pool : "N/A");
    iotide_dump_tail(dump);
    char name[48];
    snprintf(name, sizeof name, "COMP%zu_OST_ID_", number);
    iotide_dump_list(dump, name, (struct iotide_blob){component->osts, 8 * component->ost_count});
}

void iotide_dump_stripes(struct iotide_dump *dump, size_t row)
{
    struct iotide_stripes stripes =
        iotide_stripes_of(dump->view.job, dump->view.tables[IOTIDE_LAYER_LUSTRE], row);
    iotide_print(iotide_dump_head(dump), "NUM_COMPONENTS\t%zu", stripes.component_count);
    iotide_dump_tail(dump);
    iotide_print(iotide_dump_head(dump), "NUM_STRIPES\t%zu", stripes.ost_count);
    iotide_dump_tail(dump);
    struct iotide_stripe_component component;
    for (size_t number = 1; iotide_stripes_next(&stripes, &component); number++)
        print_component(dump, number, &component);
}

static int print_heatmap(void *context, const struct iotide_timeline *heatmap)
{
    struct iotide_dump *dump = context;
    const char *name = iotide_darshan_heatmap_name(heatmap->layer);
    struct iotide_object object = {name, iotide_object_id(name, IOTIDE_OBJECT_FILE), IOTIDE_NONE,
                                   IOTIDE_OBJECT_FILE};
    iotide_dump_begin_record(dump, &iotide_darshan_modules[IOTIDE_DARSHAN_HEATMAP_SLOT],
                             heatmap->process, &object, iotide_dump_mount(dump->view.job, &object));
    iotide_print_text(iotide_dump_head(dump), "F_BIN_WIDTH_SECONDS\t");
    iotide_print_fixed(&dump->printer, heatmap->width_s, 0, 6);
    iotide_dump_tail(dump);
    struct iotide_dump_label read = iotide_dump_label("READ_BIN_"),
                             written = iotide_dump_label("WRITE_BIN_");
    for (size_t bin = 0; bin < heatmap->bin_count; bin++)
        print_item(dump, &read, bin, heatmap->read[bin]);
    for (size_t bin = 0; bin < heatmap->bin_count; bin++)
        print_item(dump, &written, bin, heatmap->written[bin]);
    return 0;
}

int iotide_dump_heatmaps(struct iotide_dump *dump)
{
    bool rebin = !dump->view.has_origin && iotide_heatmaps_need_rebinning(&dump->view);
    return iotide_heatmaps_visit(&dump->view, rebin, print_heatmap, dump, dump->error);
}
