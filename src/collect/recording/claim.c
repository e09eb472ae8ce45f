/* claim.c: the claim is a folder, since making one is atomic on every shared file system, unlike
 * locking. In it the holder locks a folder that is named after its node's boot. Only processes of
 * that node try this lock, and for them it shows whether the holder lives.
 */
#include "collect/recording/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/proc.h"
#include "base/sys.h"
#include "schema/journal.h"

#define CLAIM "/.merging"

enum { CLAIM_SECONDS = 600 };

static void remove_sign(void *claim, const char *name)
{
    char sign[IOTIDE_PATH_SIZE];
    iotide_join(sign, sizeof sign, claim, "/", name);
    rmdir(sign);
}

void iotide_remove_claim(const char *parts)
{
    char claim[IOTIDE_PATH_SIZE];
    iotide_join(claim, sizeof claim, parts, CLAIM);
    iotide_sys_list(claim, remove_sign, claim);
    rmdir(claim);
}

bool iotide_claim_parts(const char *parts, int *lock)
{
    char claim[IOTIDE_PATH_SIZE], sign[IOTIDE_PATH_SIZE], boot[IOTIDE_BOOT_ID_SIZE];
    struct stat status;
    iotide_boot_id(boot);
    boot[strcspn(boot, "\n")] = '\0';
    iotide_join(claim, sizeof claim, parts, CLAIM);
    iotide_join(sign, sizeof sign, claim, "/", boot);
    if (stat(claim, &status) == 0 && status.st_mtime + CLAIM_SECONDS < time(NULL))
        iotide_remove_claim(parts);
    bool is_maker = mkdir(claim, 0700) == 0;
    if (is_maker) {
        (void)chmod(claim, 0700); /* whatever the umask */
        (void)mkdir(sign, 0700);
    }
    *lock = *boot ? open(sign, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (*lock < 0)
        return is_maker;
    /* The sign may be gone by the time that its lock is free. */
    bool holds = flock(*lock, LOCK_EX | LOCK_NB) == 0
                     ? fstat(*lock, &status) == 0 && status.st_nlink > 0
                     : is_maker && errno != EWOULDBLOCK;
    if (!holds)
        close(*lock);
    return holds;
}

void iotide_release_parts(const char *parts, int lock)
{
    iotide_remove_claim(parts);
    if (lock >= 0)
        close(lock);
}
