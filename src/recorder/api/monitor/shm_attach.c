/* shm_attach.c: the System V calls behind shm_attach.h, and the table of member processes. */
#include "recorder/api/monitor/shm_attach.h"

#include <errno.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/sys.h"
#include "recorder/count/accumulator.h"
#include "recorder/sys/loading.h"
#include "spool/warning.h"

/* Raise this with any change to struct iotide_monitor_shm. */
enum { SHM_VERSION = 1 };

static bool is_dead(const struct iotide_shm_member *member, uint64_t pid)
{
    /* A process in another PID namespace, or one without /proc, is presumed alive. */
    struct iotide_identity identity = {member->pid_namespace, pid, member->start_jiffies};
    return identity.start_jiffies &&
           identity.pid_namespace == iotide_process_recorder.journal->identity.pid_namespace &&
           !iotide_identity_is_alive(&identity);
}

static void forget_in_flight(struct iotide_monitor_shm *shm, struct iotide_shm_member *member)
{
    for (unsigned i = 0; i < IOTIDE_SHM_ACCUMULATORS; i++)
        if (member->in_flight[i])
            iotide_accumulator_forget(&shm->accumulators[i],
                                      atomic_exchange(&member->in_flight[i], 0));
}

static bool has_in_flight(const struct iotide_shm_member *member)
{
    for (unsigned i = 0; i < IOTIDE_SHM_ACCUMULATORS; i++)
        if (member->in_flight[i])
            return true;
    return false;
}

void iotide_shm_reap_dead(struct iotide_monitor_shm *shm)
{
    uint64_t own = iotide_process_recorder.journal->identity.pid;
    for (size_t i = 0; i < shm->member_count && i < IOTIDE_SHM_MEMBERS; i++) {
        struct iotide_shm_member *member = &shm->members[i];
        uint64_t pid = member->pid;
        if (pid != own && has_in_flight(member) && is_dead(member, pid))
            forget_in_flight(shm, member);
    }
}

/* Claims an entry for this process. Returns NULL if every entry belongs to a live process. */
static struct iotide_shm_member *become_member(struct iotide_monitor_shm *shm)
{
    struct iotide_identity own = iotide_own_identity();
    uint32_t count = shm->member_count;
    for (size_t i = 0; i < count && i < IOTIDE_SHM_MEMBERS; i++) {
        struct iotide_shm_member *member = &shm->members[i];
        if (member->pid == own.pid && member->pid_namespace == own.pid_namespace) {
            forget_in_flight(shm, member); /* of threads that an exec ended */
            member->start_jiffies = own.start_jiffies;
            return member;
        }
    }
    while (count < IOTIDE_SHM_MEMBERS &&
           !atomic_compare_exchange_weak(&shm->member_count, &count, count + 1))
        continue;
    size_t first = count < IOTIDE_SHM_MEMBERS ? count : own.pid;
    for (size_t step = 0; step < IOTIDE_SHM_MEMBERS; step++) {
        struct iotide_shm_member *member = &shm->members[(first + step) % IOTIDE_SHM_MEMBERS];
        uint64_t pid = member->pid;
        if (pid && !is_dead(member, pid))
            continue;
        member->start_jiffies = 0; /* so that the new member is not judged dead */
        if (!atomic_compare_exchange_strong(&member->pid, &pid, own.pid))
            continue;
        forget_in_flight(shm, member);
        member->pid_namespace = own.pid_namespace;
        member->start_jiffies = own.start_jiffies;
        return member;
    }
    return NULL;
}

static struct iotide_shm_link *link_to(struct iotide_monitor_shm *shm, int shm_id, bool is_own)
{
    struct iotide_shm_link *link = iotide_sys_map(-1, sizeof *link);
    if (!link)
        return NULL;
    link->shm = shm;
    link->shm_id = shm_id;
    link->is_own = is_own;
    link->member = shm_id < 0 ? NULL : become_member(shm);
    struct iotide_shm_link *_Atomic *end = &iotide_shm_links;
    for (; *end; end = &(*end)->next)
        link->first_bit += IOTIDE_SHM_ACCUMULATORS;
    *end = link;
    iotide_process_recorder.monitored = true;
    return link;
}

static struct iotide_monitor_shm *attach(int shm_id)
{
    void *memory = shmat(shm_id, NULL, 0);
    return (intptr_t)memory == -1 ? NULL : memory;
}

static struct iotide_monitor_shm *make_shared(int *shm_id)
{
    *shm_id = shmget(IPC_PRIVATE, sizeof(struct iotide_monitor_shm), 0600);
    if (*shm_id < 0)
        return NULL;
    struct iotide_monitor_shm *shm = attach(*shm_id);
    int cause = errno;
    shmctl(*shm_id, IPC_RMID, NULL); /* Linux still lets others attach */
    errno = cause;
    return shm;
}

struct iotide_shm_link *iotide_shm_create(bool is_shared)
{
    int shm_id = -1;
    errno = ENOMEM;
    struct iotide_monitor_shm *shm =
        is_shared ? make_shared(&shm_id) : iotide_sys_map(-1, sizeof *shm);
    if (!shm)
        return NULL;
    shm->token = (uint64_t)iotide_unix_ns();
    shm->version = SHM_VERSION;
    shm->from_counter = iotide_process_recorder.from_counter;
    shm->ns_per_tick = iotide_process_recorder.ns_per_tick;
    errno = ENOMEM;
    return link_to(shm, shm_id, true);
}

static void join(int shm_id, uint64_t token)
{
    struct shmid_ds facts;
    if (shmctl(shm_id, IPC_STAT, &facts) < 0 || facts.shm_perm.uid != geteuid() ||
        facts.shm_segsz < offsetof(struct iotide_monitor_shm, accumulators))
        return;
    struct iotide_monitor_shm *shm = attach(shm_id);
    if (!shm)
        return;
    bool is_named = shm->token == token;
    bool fits = shm->version == SHM_VERSION && facts.shm_segsz == sizeof *shm;
    if (is_named && fits && link_to(shm, shm_id, false))
        return;
    if (is_named && !fits)
        iotide_warn(iotide_library_path(), " is not of the version that a monitor in a parent "
                                           "process uses, so that does not count this program");
    shmdt(shm);
}

void iotide_shm_join(const char *text)
{
    const char *at = text;
    uint64_t shm_id, token;
    while ((at = iotide_parse_decimal(at, &shm_id)) && *at == ':' && shm_id <= INT32_MAX &&
           (at = iotide_parse_decimal(at + 1, &token))) {
        join((int)shm_id, token);
        at += *at == ',';
    }
    iotide_choose_sole_accumulator();
}

void iotide_choose_sole_accumulator(void)
{
    struct iotide_accumulator *sole = NULL;
    int count = 0;
    for (struct iotide_shm_link *link = iotide_shm_links; link; link = link->next) {
        uint32_t active = link->shm->active;
        /* An ancestor may start a monitor at any time, so its segment rules out the fast path. */
        count += link->is_own ? __builtin_popcount(active) : 2;
        if (active && link->shm_id < 0 && link->first_bit < 64) {
            unsigned index = (unsigned)__builtin_ctz(active);
            sole = &link->shm->accumulators[index];
            if (!sole->bit) { /* set once only: calls may be reading them */
                sole->bit = UINT64_C(1) << (link->first_bit + index);
                sole->filter_cache = link->filter_cache[index];
            }
        }
    }
    iotide_process_recorder.sole_accumulator = count == 1 ? sole : NULL;
}

void iotide_shm_after_fork(void)
{
    for (struct iotide_shm_link *link = iotide_shm_links; link; link = link->next) {
        memset(link->filter_cache, 0,
               sizeof link->filter_cache); /* the child's file references differ */
        if (link->shm_id >= 0) {
            link->is_own = false;
            link->member = become_member(link->shm);
            continue;
        }
        for (unsigned i = 0; i < IOTIDE_SHM_ACCUMULATORS; i++)
            if (link->shm->accumulators[i].incarnation)
                iotide_accumulator_forget_all(&link->shm->accumulators[i]);
    }
    iotide_choose_sole_accumulator();
}

void iotide_monitors_child_exited(void)
{
    for (const struct iotide_shm_link *link = iotide_shm_links; link; link = link->next)
        if (link->shm_id >= 0)
            iotide_shm_reap_dead(link->shm);
}
