/* dump.c: chooses the form of a dump, and prints each module's banner and parts. */
#include <stdlib.h>

#include "output/dump/internal.h"

static const char COLUMNS[] =
    "\n#<module>\t<rank>\t<record id>\t<counter>\t<value>\t<file name>\t<mount pt>\t<fs type>\n";

static void print_stars(struct iotide_printer *printer, int count)
{
    iotide_print(printer, "# %.*s\n", count,
                 "*******************************************************");
}

int iotide_dump_banner(struct iotide_dump *dump, const char *name, int slot, int stars)
{
    iotide_print_text(&dump->printer, "\n");
    print_stars(&dump->printer, stars);
    iotide_print(&dump->printer, "# %s module data\n", name);
    print_stars(&dump->printer, stars);
    if (slot < 0 || !iotide_darshan_is_partial(&dump->view, slot))
        return 0;
    if (dump->options->stop_at_incomplete)
        return iotide_fail(dump->error,
                           "the %s module contains incomplete data; --show-incomplete prints it",
                           name);
    iotide_print(&dump->printer, "\n# *WARNING*: The %s module contains incomplete data!\n", name);
    return 0;
}

static int print_layer(struct iotide_dump *dump, const struct iotide_darshan_module *module)
{
    struct iotide_dump_counters counters;
    int result =
        iotide_dump_find_counters(module, dump->view.tables[module->layer], false, &counters);
    if (result == 0 && dump->options->base)
        result = iotide_dump_records(dump, &counters);
    if (result == 0 && module->has_metrics)
        result = iotide_dump_metrics(dump, &counters);
    iotide_dump_free_counters(&counters);
    return result < 0 ? iotide_fail_memory(dump->error) : 0;
}

static bool has_data(const struct iotide_dump *dump, const struct iotide_darshan_module *module)
{
    if (module->shape == IOTIDE_DARSHAN_HEATMAP)
        return dump->view.job->timelines.count > 0;
    return module->layer != IOTIDE_LAYER_COUNT && dump->view.tables[module->layer]->row_count > 0;
}

static int print_module(struct iotide_dump *dump, const struct iotide_darshan_module *module,
                        int slot)
{
    const struct iotide_dump_options *options = dump->options;
    bool is_partial = slot >= 0 && iotide_darshan_is_partial(&dump->view, slot);
    if (module->shape == IOTIDE_DARSHAN_TRACE || (!options->base && !module->has_metrics) ||
        (module->layer == IOTIDE_LAYER_APXC && !options->routers) ||
        (!has_data(dump, module) && !is_partial))
        return 0;
    if (iotide_dump_banner(dump, module->name, slot, 55) < 0)
        return -1;
    if (!has_data(dump, module))
        return 0;
    if (options->base)
        iotide_print_text(&dump->printer, COLUMNS);
    return module->shape == IOTIDE_DARSHAN_HEATMAP ? iotide_dump_heatmaps(dump)
                                                   : print_layer(dump, module);
}

static int print_counters(struct iotide_dump *dump)
{
    bool is_empty = !iotide_trace_exists(&dump->view.job->trace);
    if (dump->options->base)
        iotide_print_text(&dump->printer,
                          "\n# Each line below is one counter of one file and rank. Rank -1 stands "
                          "for all that\n# shared the file, and a value of -1 was not measured. "
                          "Times are in seconds.\n");
    for (int slot = 0; slot < IOTIDE_DARSHAN_MODULES; slot++) {
        is_empty = is_empty && !has_data(dump, &iotide_darshan_modules[slot]);
        if (print_module(dump, &iotide_darshan_modules[slot], slot) < 0)
            return -1;
    }
    for (int layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        if (iotide_darshan_module_for(layer))
            continue;
        char prefix[32];
        snprintf(prefix, sizeof prefix, "%s_", iotide_layer_name(layer));
        struct iotide_darshan_module own = {iotide_layer_name(layer), prefix, IOTIDE_DARSHAN_FIXED,
                                            layer, .has_metrics = true};
        is_empty = is_empty && !has_data(dump, &own);
        if (print_module(dump, &own, -1) < 0)
            return -1;
    }
    if (is_empty)
        iotide_print_text(&dump->printer, "\n# no module data available.\n");
    return dump->tail.failed ? iotide_fail_memory(dump->error) : 0;
}

static int print_job(struct iotide_dump *dump, const struct iotide_job *job)
{
    if (dump->options->form == IOTIDE_DUMP_OPERATIONS) {
        dump->view.job = job;
        return iotide_dump_operations(dump);
    }
    if (iotide_darshan_view_of(job, &dump->view, dump->error) < 0)
        return -1;
    iotide_dump_header(dump);
    return dump->options->form == IOTIDE_DUMP_TRACE ? iotide_dump_trace(dump)
                                                    : print_counters(dump);
}

int iotide_dump(const struct iotide_job *job, const struct iotide_dump_options *options, FILE *out,
                struct iotide_error *error)
{
    struct iotide_dump *dump = calloc(1, sizeof *dump);
    if (!dump)
        return iotide_fail_memory(error);
    dump->options = options;
    dump->error = error;
    dump->printer.out = out;
    int result = print_job(dump, job);
    iotide_printer_flush(&dump->printer);
    iotide_darshan_view_free(&dump->view);
    iotide_buffer_free(&dump->tail);
    free(dump);
    return result;
}
