/* trace.c: prints the trace's reads and writes in darshan-dxt-parser's layout. */
#include <inttypes.h>

#include "model/darshan/dxt.h"
#include "model/stripes.h"
#include "output/dump/internal.h"

struct trace_dump {
    struct iotide_dump *dump;
    struct iotide_dxt dxt;
    struct iotide_map lustre_row_by_object;
    char layer_name[32]; /* with no dash */
    bool on_lustre;      /* the record being printed */
    struct iotide_stripes stripes;
};

static void print_components(struct iotide_printer *printer, struct iotide_stripes stripes)
{
    iotide_print_text(printer, "# DXT, Lustre stripe components:\n");
    struct iotide_stripe_component component;
    for (size_t number = 1; iotide_stripes_next(&stripes, &component); number++) {
        const int64_t *fields = component.fields;
        iotide_print(printer, "#\t[Component %zu] stripe_ext: %" PRId64 " - ", number,
                     fields[IOTIDE_STRIPE_START]);
        if (fields[IOTIDE_STRIPE_END] == -1)
            iotide_print_text(printer, "EOF");
        else
            iotide_print_int(printer, fields[IOTIDE_STRIPE_END], 0);
        iotide_print(printer, ", stripe_size: %" PRId64 ", stripe_count: %" PRId64 ", OSTs:",
                     fields[IOTIDE_STRIPE_SIZE], fields[IOTIDE_STRIPE_COUNT]);
        for (size_t i = 0; i < component.ost_count; i++)
            iotide_print(printer, " %" PRId64, iotide_stripe_ost(&component, i));
        iotide_print_text(printer, "\n");
    }
}

static void print_heading(struct trace_dump *trace, const struct iotide_dxt_record *record)
{
    struct iotide_printer *printer = &trace->dump->printer;
    const struct iotide_job *job = trace->dump->view.job;
    const struct iotide_object *object = &job->objects.items[record->object];
    const struct iotide_mount *mount = iotide_dump_mount(job, object);
    iotide_print(printer, "\n# DXT, file_id: %" PRIu64 ", file_name: ", object->id);
    iotide_print_safely(printer, object->name);
    iotide_print(printer,
                 "%s\n# DXT, rank: %" PRId64 ", hostname: ", iotide_darshan_name_suffix(object),
                 iotide_darshan_rank(&trace->dump->view, record->process));
    iotide_print_safely(printer, job->processes.items[record->process].host);
    iotide_print(printer,
                 "\n# DXT, number of threads: %" PRIu64 "\n# DXT, write_count: %" PRIu64
                 ", read_count: %" PRIu64 "\n# DXT, mnt_pt: ",
                 record->thread_count ? record->thread_count : 1, record->counts[0],
                 record->counts[1]);
    iotide_print_safely(printer, mount->path);
    iotide_print_text(printer, ", fs_type: ");
    iotide_print_safely(printer, mount->type);
    iotide_print_text(printer, "\n");
    if (trace->on_lustre)
        print_components(printer, trace->stripes);
    iotide_print(printer,
                 "# Module    Rank  Wt/Rd  Segment          Offset          Length    Start(s)"
                 "      End(s)%s   Pthread-ID\n",
                 trace->on_lustre ? "   [OST]" : "");
}

/* Prints the storage targets that a segment touches. The arithmetic is 128-bit, so that a damaged
 * layout cannot overflow it. As in darshan-dxt-parser, `listed` runs on from one component to the
 * next. */
static void print_targets(struct iotide_printer *printer, struct iotide_stripes stripes,
                          const struct iotide_segment *segment)
{
    __int128_t position = segment->offset, end = position + segment->length;
    size_t listed = 0;
    for (struct iotide_stripe_component component; iotide_stripes_next(&stripes, &component);) {
        int64_t size = component.fields[IOTIDE_STRIPE_SIZE];
        __int128_t start = component.fields[IOTIDE_STRIPE_START];
        __int128_t limit = component.fields[IOTIDE_STRIPE_END];
        limit = limit == -1 ? end : limit;
        if (!component.ost_count || size <= 0 || position < start)
            continue;
        for (__int128_t stripe = (position - start) / size; position < end && position < limit;) {
            iotide_print_text(printer, " [");
            iotide_print_int(
                printer, iotide_stripe_ost(&component, (size_t)(stripe % component.ost_count)), 0);
            iotide_print_text(printer, "]");
            position = ++listed >= component.ost_count ? limit : start + ++stripe * size;
        }
    }
    if (stripes.component_count)
        iotide_print_text(printer, "  ");
}

static int print_segments(struct trace_dump *trace, const struct iotide_dxt_record *record,
                          bool reads)
{
    struct iotide_printer *printer = &trace->dump->printer;
    char module[40], head[80];
    snprintf(module, sizeof module, "X_%s", trace->layer_name);
    size_t head_size = (size_t)snprintf(head, sizeof head, "%8s%8" PRId64 "%7s", module,
                                        iotide_darshan_rank(&trace->dump->view, record->process),
                                        reads ? "read" : "write");
    for (uint64_t i = 0; i < record->counts[reads]; i++) {
        const struct iotide_segment *segment =
            iotide_segments_next(trace->dxt.segments, trace->dump->error);
        if (!segment)
            return -1;
        iotide_print_bytes(printer, head, head_size);
        iotide_print_unsigned(printer, i, 9);
        iotide_print_int(printer, segment->offset, 16);
        iotide_print_int(printer, segment->length, 16);
        iotide_print_fixed(printer, segment->start_s, 12, 4);
        iotide_print_fixed(printer, segment->end_s, 12, 4);
        iotide_print_text(printer, "  ");
        if (trace->on_lustre)
            print_targets(printer, trace->stripes, segment);
        iotide_print_text(printer, segment->thread ? " " : " N/A");
        if (segment->thread)
            iotide_print_unsigned(printer, segment->thread, 4);
        iotide_print_text(printer, "\n");
    }
    return 0;
}

static int dxt_module_for(enum iotide_layer layer)
{
    for (int slot = 0; slot < IOTIDE_DARSHAN_MODULES; slot++)
        if (iotide_darshan_modules[slot].shape == IOTIDE_DARSHAN_TRACE &&
            iotide_darshan_modules[slot].traced == layer)
            return slot;
    return -1;
}

static int print_layer(struct trace_dump *trace, enum iotide_layer layer)
{
    const struct iotide_darshan_view *view = &trace->dump->view;
    const struct iotide_dxt_layer *records = &trace->dxt.layers[layer];
    char title[40];
    snprintf(trace->layer_name, sizeof trace->layer_name, "%s",
             layer == IOTIDE_LAYER_MPIIO ? "MPIIO" : iotide_layer_name(layer));
    snprintf(title, sizeof title, "DXT_%s", trace->layer_name);
    if (iotide_dump_banner(trace->dump, title, dxt_module_for(layer), 51) < 0)
        return -1;
    if (iotide_layer_role(layer) == IOTIDE_ROLE_ESTIMATE)
        iotide_print_text(
            &trace->dump->printer,
            "# These are estimates: the pages touched between two scans of the page tables.\n");
    for (size_t i = 0; i < records->records.count; i++) {
        const struct iotide_dxt_record *record = &records->records.items[i];
        uint32_t row = iotide_map_get(&trace->lustre_row_by_object, record->object);
        trace->on_lustre = layer == IOTIDE_LAYER_POSIX && row != IOTIDE_NONE;
        if (trace->on_lustre)
            trace->stripes = iotide_stripes_of(view->job, view->tables[IOTIDE_LAYER_LUSTRE], row);
        print_heading(trace, record);
        if (print_segments(trace, record, false) < 0 || print_segments(trace, record, true) < 0)
            return -1;
    }
    return 0;
}

static int print_trace(struct trace_dump *trace)
{
    struct iotide_dump *dump = trace->dump;
    const struct iotide_table *lustre = dump->view.tables[IOTIDE_LAYER_LUSTRE];
    for (uint32_t row = 0; row < lustre->row_count; row++)
        if (iotide_map_put(&trace->lustre_row_by_object, iotide_table_object(lustre, row), row) < 0)
            return iotide_fail_memory(dump->error);
    if (iotide_dxt_gather(&dump->view, true, &trace->dxt, dump->error) < 0)
        return -1;
    bool is_empty = true;
    for (int layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        if (trace->dxt.layers[layer].records.count && print_layer(trace, layer) < 0)
            return -1;
        is_empty = is_empty && !trace->dxt.layers[layer].records.count;
    }
    if (is_empty)
        iotide_print_text(&dump->printer,
                          "\n# no DXT module data available for this Darshan log.\n");
    if (trace->dxt.left_out)
        iotide_print(&dump->printer,
                     "\n# %" PRIu64 " other or failed calls have no place in this layout; "
                     "--operations prints all.\n",
                     trace->dxt.left_out);
    return 0;
}

int iotide_dump_trace(struct iotide_dump *dump)
{
    struct trace_dump trace = {.dump = dump};
    int result = print_trace(&trace);
    iotide_dxt_free(&trace.dxt);
    iotide_map_free(&trace.lustre_row_by_object);
    return result;
}
