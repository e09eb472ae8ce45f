/* operations.c: every operation with all its fields, in the order of the trace. */
#include "model/darshan/view.h"
#include "output/dump/internal.h"

static void print_field(struct iotide_printer *printer, int64_t value)
{
    iotide_print_text(printer, "\t");
    iotide_print_int(printer, value, 0);
}

static void print_operation(struct iotide_printer *printer, const struct iotide_job *job,
                            const struct iotide_operation *operation)
{
    const struct iotide_process *process = &job->processes.items[operation->process];
    const struct iotide_object *object = &job->objects.items[operation->object];
    iotide_print_text(printer, iotide_layer_name(operation->layer));
    print_field(printer, process->rank);
    print_field(printer, process->pid);
    iotide_print_text(printer, operation->thread ? "\t" : "\t-1");
    if (operation->thread)
        iotide_print_unsigned(printer, operation->thread, 0);
    iotide_print_text(printer, "\t");
    iotide_print_text(printer, iotide_kind_name(operation->kind));
    print_field(printer, operation->offset);
    print_field(printer, operation->asked);
    print_field(printer, operation->moved);
    iotide_print_text(printer, "\t");
    iotide_print_fixed(printer, operation->start_s, 0, 9);
    iotide_print_text(printer, "\t");
    iotide_print_fixed(printer, operation->end_s, 0, 9);
    print_field(printer, operation->error);
    print_field(printer, operation->region);
    bool is_estimate = iotide_layer_role(operation->layer) == IOTIDE_ROLE_ESTIMATE;
    iotide_print_text(printer, is_estimate ? "\t1\t" : "\t0\t");
    iotide_print_safely(printer, object->name);
    iotide_print_text(printer, iotide_darshan_name_suffix(object));
    iotide_print_text(printer, "\n");
}

static int print_block(void *context, const struct iotide_operation *block, size_t count,
                       struct iotide_error *error)
{
    struct iotide_dump *dump = context;
    (void)error;
    for (size_t i = 0; i < count; i++)
        print_operation(&dump->printer, dump->view.job, &block[i]);
    return 0;
}

int iotide_dump_operations(struct iotide_dump *dump)
{
    iotide_print_text(&dump->printer, "#layer\trank\tpid\tthread\tkind\toffset\tasked\tmoved\t"
                                      "start_s\tend_s\terrno\tregion\tbytes_are_estimates\tpath\n");
    return iotide_trace_scan(&dump->view.job->trace, print_block, dump, dump->error);
}
