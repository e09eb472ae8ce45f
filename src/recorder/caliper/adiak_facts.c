/* adiak_facts.c: Adiak's built-in values (adiak_user(), adiak_libraries() and so on), stored as the
 * job's metadata through held.h. These functions use malloc and stdio, and are not
 * async-signal-safe.
 */
#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "adiak.h"
#include "base/buffer.h"
#include "recorder/caliper/held.h"

/* More than any MPI's MPI_MAX_LIBRARY_VERSION_STRING. */
enum { LIBRARY_TEXT_SIZE = 16384 };

static bool wants_cputime, wants_systime;

static int store(const char *name, const char *type, const char *text)
{
    iotide_held_metadata(name, type, text);
    return 0;
}

/* These values are derived from the log when it is read (model/facts.h), so nothing is stored. */
#define ALWAYS_KNOWN(name) \
    int adiak_##name(void) \
    {                      \
        return 0;          \
    }

ALWAYS_KNOWN(user)
ALWAYS_KNOWN(uid)
ALWAYS_KNOWN(launchdate)
ALWAYS_KNOWN(launchday)
ALWAYS_KNOWN(executable)
ALWAYS_KNOWN(cmdline)
ALWAYS_KNOWN(hostname)
ALWAYS_KNOWN(clustername)
ALWAYS_KNOWN(job_size)
ALWAYS_KNOWN(hostlist)
ALWAYS_KNOWN(num_hosts)
ALWAYS_KNOWN(walltime)

void adiak_init(void *communicator)
{
    (void)communicator;
}

int adiak_clean(void)
{
    return 0;
}

int adiak_flush(const char *location)
{
    (void)location;
    return 0;
}

int adiak_cputime(void)
{
    wants_cputime = true;
    return 0;
}

int adiak_systime(void)
{
    wants_systime = true;
    return 0;
}

void adiak_fini(void)
{
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) < 0)
        return;
    if (wants_cputime)
        adiak_namevalue("cputime", adiak_performance, NULL, "%t", &usage.ru_utime);
    if (wants_systime)
        adiak_namevalue("systime", adiak_performance, NULL, "%t", &usage.ru_stime);
}

int adiak_adiakversion(void)
{
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", ADIAK_VERSION, ADIAK_MINOR_VERSION,
             ADIAK_POINT_VERSION);
    return store("adiakversion", "version", version);
}

int adiak_executablepath(void)
{
    char path[PATH_MAX] = "";
    return readlink("/proc/self/exe", path, sizeof path - 1) < 0
               ? -1
               : store("executablepath", "path", path);
}

int adiak_workdir(void)
{
    char path[PATH_MAX];
    return getcwd(path, sizeof path) ? store("working_directory", "path", path) : -1;
}

static int add_library(struct dl_phdr_info *object, size_t size, void *context)
{
    struct iotide_buffer *list = context;
    (void)size;
    if (*object->dlpi_name) {
        iotide_buffer_add(list, ",", list->size > 1);
        iotide_buffer_add(list, object->dlpi_name, strlen(object->dlpi_name));
    }
    return 0;
}

int adiak_libraries(void)
{
    struct iotide_buffer list = {0};
    iotide_buffer_u8(&list, '[');
    dl_iterate_phdr(add_library, &list);
    iotide_buffer_add(&list, "]", sizeof "]");
    int result = list.failed ? -1 : store("libraries", "set of path", (const char *)list.bytes);
    iotide_buffer_free(&list);
    return result;
}

/* MPI allows its two version queries even before MPI_Init(), and they do not communicate. */

int adiak_mpi_version(void)
{
    int (*get)(int *, int *) = (int (*)(int *, int *))dlsym(RTLD_DEFAULT, "MPI_Get_version");
    int major, minor;
    char version[32];
    if (!get || get(&major, &minor) != 0)
        return -1;
    snprintf(version, sizeof version, "%d.%d", major, minor);
    return store("mpi_version", "version", version);
}

static bool get_library_text(char text[LIBRARY_TEXT_SIZE])
{
    int (*get)(char *, int *) =
        (int (*)(char *, int *))dlsym(RTLD_DEFAULT, "MPI_Get_library_version");
    int length;
    return get && get(text, &length) == 0;
}

int adiak_mpi_library(void)
{
    char text[LIBRARY_TEXT_SIZE] = "";
    return get_library_text(text) ? store("mpi_library", "string", text) : -1;
}

/* The text begins as "Open MPI v4.1.4, ..." or "MPICH Version:\t4.0.2\n..." do. */
int adiak_mpi_library_version(void)
{
    char text[LIBRARY_TEXT_SIZE] = "";
    if (!get_library_text(text))
        return -1;
    char *number = text;
    while (*number &&
           !(isdigit((unsigned char)*number) && number > text && strchr(" \tv", number[-1])))
        number++;
    if (!*number)
        return -1;
    number[strcspn(number, " \t\n,")] = '\0';
    store("mpi_library_version", "version", number);
    char *end = strcasestr(text, " version");
    end = end ? end : number - 1;
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return store("mpi_library_vendor", "string", text);
}

int adiak_collect_all(void)
{
    adiak_adiakversion();
    adiak_executablepath();
    adiak_workdir();
    adiak_libraries();
    adiak_mpi_version();
    adiak_mpi_library_version();
    return 0;
}
