/* adiak.h: Adiak's run metadata, recorded by iotide. A function gives 0, or -1 if it stored
 * nothing.
 */
#ifndef IOTIDE_ADIAK_H
#define IOTIDE_ADIAK_H

#include <stddef.h>

#include "iotide_link_name.h"

/* The version of Adiak whose interface this follows. */
#define ADIAK_VERSION 0
#define ADIAK_MINOR_VERSION 5
#define ADIAK_POINT_VERSION 0
#define ADIAK_HAVE_LONGLONG 1
#define ADIAK_HAVE_JSONSTRING 1

/* Values of any category but adiak_control are stored. */
#define adiak_category_unset 0
#define adiak_category_all 1
#define adiak_general 2
#define adiak_performance 3
#define adiak_control 4

typedef int adiak_category_t;

/* The communicator is not used. */
IOTIDE_RENAMED(void, adiak_init, (void *communicator));
IOTIDE_RENAMED(void, adiak_fini, (void));
/* What was stored stays. */
IOTIDE_RENAMED(int, adiak_clean, (void));
IOTIDE_RENAMED(int, adiak_flush, (const char *location));

/* `type` is "%d", "%s", "[%f]", "{(%d,%s)}" and so on. A list's or tuple's address is followed by
 * its length, and then by those of the lists and tuples within it. */
IOTIDE_RENAMED(int, adiak_namevalue,
               (const char *name, int category, const char *subcategory, const char *type, ...));

/* Every profile has these, whether they are asked for or not. */
IOTIDE_RENAMED(int, adiak_user, (void));
IOTIDE_RENAMED(int, adiak_uid, (void));
IOTIDE_RENAMED(int, adiak_launchdate, (void));
IOTIDE_RENAMED(int, adiak_launchday, (void));
IOTIDE_RENAMED(int, adiak_executable, (void));
IOTIDE_RENAMED(int, adiak_cmdline, (void));
IOTIDE_RENAMED(int, adiak_hostname, (void));
IOTIDE_RENAMED(int, adiak_clustername, (void));
IOTIDE_RENAMED(int, adiak_job_size, (void));
IOTIDE_RENAMED(int, adiak_hostlist, (void));
IOTIDE_RENAMED(int, adiak_num_hosts, (void));
IOTIDE_RENAMED(int, adiak_walltime, (void));

IOTIDE_RENAMED(int, adiak_adiakversion, (void));
IOTIDE_RENAMED(int, adiak_executablepath, (void));
IOTIDE_RENAMED(int, adiak_workdir, (void));
IOTIDE_RENAMED(int, adiak_libraries, (void));
IOTIDE_RENAMED(int, adiak_mpi_version, (void));
IOTIDE_RENAMED(int, adiak_mpi_library, (void));
IOTIDE_RENAMED(int, adiak_mpi_library_version, (void));
/* adiak_fini() stores these two. */
IOTIDE_RENAMED(int, adiak_cputime, (void));
IOTIDE_RENAMED(int, adiak_systime, (void));
/* All but adiak_mpi_library() and those two. */
IOTIDE_RENAMED(int, adiak_collect_all, (void));

/* For adiak.hpp alone: a value as text, with its type in Adiak's words. */
IOTIDE_API int iotide_adiak_store(const char *name, int category, const char *type,
                                  const char *text);
/* `text` has room for 32 bytes. */
IOTIDE_API void iotide_adiak_format_real(double value, int is_float, char *text);

#endif
