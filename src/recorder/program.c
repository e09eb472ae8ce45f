#include "recorder/program.h"

#include <errno.h>
#include <sys/auxv.h>

#include "base/error.h"
#include "base/fixed_text.h"
#include "base/path.h"
#include "base/sys.h"
#include "spool/tree.h"

const struct iotide_program *iotide_this_program(void)
{
    /* From /proc, because start-up may come before any constructor has been given argv. */
    static char path[1024], text[IOTIDE_COMMAND_SIZE + 2], *arguments[IOTIDE_COMMAND_SIZE / 2];
    static struct iotide_program program;
    if (program.path)
        return &program;
    long length = iotide_sys_read_text("/proc/self/cmdline", text, sizeof text);
    size_t count = 0;
    for (long at = 0; at < length && count + 1 < IOTIDE_COUNT_OF(arguments);
         at += (long)strlen(text + at) + 1)
        arguments[count++] = text + at;
    const char *started_as = (const char *)getauxval(AT_EXECFN);
    if (!started_as)
        started_as = "unknown";
    if (!count)
        arguments[0] = (char *)started_as;
    if (*started_as != '/')
        iotide_sys(SYS_getcwd, path, sizeof path);
    iotide_path_append(path, strlen(path), sizeof path, started_as);
    program = (struct iotide_program){path, arguments};
    return &program;
}
