/* with_monitor.c: puts a monitor around the program that it is linked into, and prints its count of
 * operations last. MONITOR may name "filter", "timeline" and "children".
 */
#include <iotide.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct iotide_monitor *monitor;

__attribute__((constructor)) static void begin(void)
{
    const char *kind = getenv("MONITOR");
    kind = kind ? kind : "";
    const char *const code[] = {"*.py", "*.pyc", NULL};
    struct iotide_monitor_options options = {
        .size = sizeof options,
        .flags = (strstr(kind, "timeline") ? IOTIDE_MONITOR_TIMELINE : 0) |
                 (strstr(kind, "children") ? IOTIDE_MONITOR_CHILDREN : 0),
        .exclude = strstr(kind, "filter") ? code : NULL};
    struct iotide_reason reason;
    if (iotide_monitor_create(&options, &monitor, &reason) < 0) {
        fprintf(stderr, "%s\n", reason.text);
        exit(1);
    }
}

__attribute__((destructor)) static void end(void)
{
    struct iotide_io_summary summary;
    iotide_monitor_get(monitor, &summary);
    printf("%llu\n", (unsigned long long)summary.num_ops);
}
