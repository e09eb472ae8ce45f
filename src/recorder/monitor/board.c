#include "recorder/monitor/board.h"

#include <errno.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/sys.h"
#include "recorder/loading.h"
#include "recorder/monitor/watch.h"
#include "spool/warning.h"

/* Raise it with any change to struct iotide_board. */
enum { BOARD_VERSION = 1 };

struct iotide_board_link *_Atomic iotide_boards;

static bool is_dead(const struct iotide_board_member *member, uint64_t pid)
{
    /* Of a process in another namespace, or with no /proc, nothing can be told. */
    struct iotide_identity identity = {member->pid_namespace, pid, member->start_jiffies};
    return identity.start_jiffies &&
           identity.pid_namespace == iotide_process_recorder.journal->identity.pid_namespace &&
           !iotide_identity_is_alive(&identity);
}

static void take_back(struct iotide_board *board, struct iotide_board_member *member)
{
    for (unsigned i = 0; i < IOTIDE_BOARD_WATCHES; i++)
        if (member->in_flight[i])
            iotide_watch_forget(&board->watches[i], atomic_exchange(&member->in_flight[i], 0));
}

static bool has_in_flight(const struct iotide_board_member *member)
{
    for (unsigned i = 0; i < IOTIDE_BOARD_WATCHES; i++)
        if (member->in_flight[i])
            return true;
    return false;
}

void iotide_board_bury_dead(struct iotide_board *board)
{
    uint64_t own = iotide_process_recorder.journal->identity.pid;
    for (size_t i = 0; i < board->member_count && i < IOTIDE_BOARD_MEMBERS; i++) {
        struct iotide_board_member *member = &board->members[i];
        uint64_t pid = member->pid;
        if (pid != own && has_in_flight(member) && is_dead(member, pid))
            take_back(board, member);
    }
}

/* NULL if every place has a live process. */
static struct iotide_board_member *become_member(struct iotide_board *board)
{
    struct iotide_identity own = iotide_own_identity();
    uint32_t count = board->member_count;
    for (size_t i = 0; i < count && i < IOTIDE_BOARD_MEMBERS; i++) {
        struct iotide_board_member *member = &board->members[i];
        if (member->pid == own.pid && member->pid_namespace == own.pid_namespace) {
            take_back(board, member); /* from threads that an exec ended */
            member->start_jiffies = own.start_jiffies;
            return member;
        }
    }
    while (count < IOTIDE_BOARD_MEMBERS &&
           !atomic_compare_exchange_weak(&board->member_count, &count, count + 1))
        continue;
    size_t first = count < IOTIDE_BOARD_MEMBERS ? count : own.pid;
    for (size_t step = 0; step < IOTIDE_BOARD_MEMBERS; step++) {
        struct iotide_board_member *member = &board->members[(first + step) % IOTIDE_BOARD_MEMBERS];
        uint64_t pid = member->pid;
        if (pid && !is_dead(member, pid))
            continue;
        member->start_jiffies = 0; /* so that nobody takes the newcomer for dead */
        if (!atomic_compare_exchange_strong(&member->pid, &pid, own.pid))
            continue;
        take_back(board, member);
        member->pid_namespace = own.pid_namespace;
        member->start_jiffies = own.start_jiffies;
        return member;
    }
    return NULL;
}

static struct iotide_board_link *link_to(struct iotide_board *board, int segment, bool is_own)
{
    struct iotide_board_link *link = iotide_sys_map(-1, sizeof *link);
    if (!link)
        return NULL;
    link->board = board;
    link->segment = segment;
    link->is_own = is_own;
    link->member = segment < 0 ? NULL : become_member(board);
    struct iotide_board_link *_Atomic *end = &iotide_boards;
    for (; *end; end = &(*end)->next)
        link->first_bit += IOTIDE_BOARD_WATCHES;
    *end = link;
    iotide_process_recorder.watched = true;
    return link;
}

static struct iotide_board *attach(int segment)
{
    void *memory = shmat(segment, NULL, 0);
    return (intptr_t)memory == -1 ? NULL : memory;
}

static struct iotide_board *make_shared(int *segment)
{
    *segment = shmget(IPC_PRIVATE, sizeof(struct iotide_board), 0600);
    if (*segment < 0)
        return NULL;
    struct iotide_board *board = attach(*segment);
    int cause = errno;
    shmctl(*segment, IPC_RMID, NULL); /* Linux still lets others attach */
    errno = cause;
    return board;
}

struct iotide_board_link *iotide_board_add(bool is_shared)
{
    int segment = -1;
    errno = ENOMEM;
    struct iotide_board *board =
        is_shared ? make_shared(&segment) : iotide_sys_map(-1, sizeof *board);
    if (!board)
        return NULL;
    board->token = (uint64_t)iotide_unix_ns();
    board->version = BOARD_VERSION;
    board->from_counter = iotide_process_recorder.from_counter;
    board->ns_per_tick = iotide_process_recorder.ns_per_tick;
    errno = ENOMEM;
    return link_to(board, segment, true);
}

static void join(int segment, uint64_t token)
{
    struct shmid_ds facts;
    if (shmctl(segment, IPC_STAT, &facts) < 0 || facts.shm_perm.uid != geteuid() ||
        facts.shm_segsz < offsetof(struct iotide_board, watches))
        return;
    struct iotide_board *board = attach(segment);
    if (!board)
        return;
    bool is_named = board->token == token;
    bool fits = board->version == BOARD_VERSION && facts.shm_segsz == sizeof *board;
    if (is_named && fits && link_to(board, segment, false))
        return;
    if (is_named && !fits)
        iotide_warn(iotide_library_path(), " is not of the version that a monitor in a parent "
                                           "process uses, so that does not count this program");
    shmdt(board);
}

void iotide_boards_join(const char *text)
{
    const char *at = text;
    uint64_t segment, token;
    while ((at = iotide_parse_decimal(at, &segment)) && *at == ':' && segment <= INT32_MAX &&
           (at = iotide_parse_decimal(at + 1, &token))) {
        join((int)segment, token);
        at += *at == ',';
    }
    iotide_boards_choose_sole();
}

void iotide_boards_name(char text[IOTIDE_BOARDS_TEXT_SIZE])
{
    *text = '\0';
    for (const struct iotide_board_link *link = iotide_boards; link; link = link->next)
        if (link->segment >= 0 && link->board->active)
            iotide_join(text, IOTIDE_BOARDS_TEXT_SIZE, text, iotide_decimal(link->segment), ":",
                        iotide_decimal(link->board->token), ",");
}

void iotide_boards_choose_sole(void)
{
    struct iotide_watch *sole = NULL;
    int count = 0;
    for (struct iotide_board_link *link = iotide_boards; link; link = link->next) {
        uint32_t active = link->board->active;
        /* An ancestor may start a monitor at any time. */
        count += link->is_own ? __builtin_popcount(active) : 2;
        if (active && link->segment < 0 && link->first_bit < 64) {
            unsigned index = (unsigned)__builtin_ctz(active);
            sole = &link->board->watches[index];
            if (!sole->bit) { /* they never change, and calls may be reading them */
                sole->bit = UINT64_C(1) << (link->first_bit + index);
                sole->verdicts = link->verdicts[index];
            }
        }
    }
    iotide_process_recorder.sole_watch = count == 1 ? sole : NULL;
}

void iotide_boards_after_fork(void)
{
    for (struct iotide_board_link *link = iotide_boards; link; link = link->next) {
        memset(link->verdicts, 0, sizeof link->verdicts); /* files have other references now */
        if (link->segment >= 0) {
            link->is_own = false;
            link->member = become_member(link->board);
            continue;
        }
        for (unsigned i = 0; i < IOTIDE_BOARD_WATCHES; i++)
            if (link->board->watches[i].life)
                iotide_watch_forget_all(&link->board->watches[i]);
    }
    iotide_boards_choose_sole();
}
