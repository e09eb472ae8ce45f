/* Uses every part of the public interface where nothing can be counted, and prints the reasons. */
#include <stdio.h>

#include "iotide.h"

int main(void)
{
    struct iotide_monitor *monitor;
    struct iotide_reason reason;
    printf("%d ", iotide_monitor_create(NULL, &monitor, &reason));
    puts(reason.text);
    printf("%d ", iotide_record_start("block.iotide", NULL, &reason));
    puts(reason.text);

    iotide_region_begin("step");
    iotide_metadata_int("size", 1);
    struct iotide_io_operation *operation =
        iotide_operation_begin(IOTIDE_BACKEND_POSIX, IOTIDE_WRITE, "out", 0, 4);
    FILE *out = fopen("out", "w");
    int failed = !out || fputs("data", out) < 0 || fclose(out) != 0;
    iotide_operation_end(operation, 4, 0);
    iotide_region_end("step");
    return failed || monitor || operation;
}
