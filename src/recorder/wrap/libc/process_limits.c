/* process_limits.c: interposes on setrlimit() and mlockall(), after which the journal's unused
 * address space would count against the program. The wrappers shrink the journal and count nothing.
 * They are async-signal-safe.
 */
#include <sys/resource.h>
#include <sys/types.h>

#include "recorder/state/journal.h"
#include "recorder/wrap/libc/wrapper.h"

/* mlockall() makes every mapped page resident, used or not. */
enum { CAPACITY_WHEN_LOCKED = 16 << 20 };

static void shrink(size_t most)
{
    struct iotide_recorder *recorder = iotide_recorder();
    if (!recorder)
        return;
    recorder->mapped_bytes = 0; /* another thread may fork meanwhile */
    iotide_journal_shrink(recorder, most);
    recorder->mapped_bytes = recorder->journal->capacity;
}

static void after_limit(int resource, int result)
{
    if (result == 0 && resource == RLIMIT_AS)
        shrink(SIZE_MAX);
}

#define WRAP_LIMIT(name, parameters, arguments) \
    IOTIDE_WRAP_THEN(int, name, parameters, arguments, after_limit(resource, result))

/* clang-format off */
#define OWN(name) WRAP_LIMIT(name, (int resource, const void *limit), (resource, limit))
OWN(setrlimit) OWN(setrlimit64)

#define ANY(name) \
    WRAP_LIMIT(name, (pid_t pid, int resource, const void *limit, void *old), \
               (pid, resource, limit, old))
ANY(prlimit) ANY(prlimit64)

IOTIDE_WRAP(int, mlockall, (int flags))
/* clang-format on */
{
    shrink(CAPACITY_WHEN_LOCKED);
    return IOTIDE_REAL(mlockall)(flags);
}
