/* mpi_message.c: MPI ignores some arguments on some ranks, and they may then hold anything. So each
 * rule reads only those that count on this rank. */
#include "recorder/wrap/mpi/mpi_message.h"

struct mpi_message {
    const struct iotide_mpi *mpi;
    struct iotide_mpi_function function;
    const mpi_word *words;
};

static bool peer_is(const struct mpi_message *message, int value)
{
    return message->function.peer_at && (int)message->words[message->function.peer_at] == value;
}

/* Of the count at `at`, with its type behind it. */
static uint64_t pair(const struct mpi_message *message, size_t at)
{
    return iotide_mpi_bytes(message->mpi,
                            iotide_mpi_count(message->words[at], message->function.is_large),
                            message->words[at + 1]);
}

static int64_t count_in(const struct mpi_message *message, size_t at, int index)
{
    return message->function.is_large ? ((const int64_t *)message->words[at])[index]
                                      : ((const int *)message->words[at])[index];
}

static int64_t sum_of(const struct mpi_message *message, size_t at, int count)
{
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += count_in(message, at, i);
    return sum;
}

static int ask(int (*query)(mpi_word, int *), mpi_word comm)
{
    int answer = 0;
    query(comm, &answer);
    return answer;
}

static int peers_of(const struct iotide_mpi *mpi, mpi_word comm)
{
    return ask(ask(mpi->Comm_test_inter, comm) ? mpi->Comm_remote_size : mpi->Comm_size, comm);
}

static uint64_t counted(const struct mpi_message *message)
{
    return pair(message, message->function.count_at);
}

static uint64_t received(const struct mpi_message *message)
{
    const struct iotide_mpi *mpi = message->mpi;
    mpi_word type = message->words[message->function.count_at + 1];
    int count = -1;
    uint64_t room = peer_is(message, mpi->abi.no_process) ? 0 : counted(message);
    if (room)
        mpi->Get_count(message->words[message->function.word_count - 1], type, &count);
    return count < 0 ? room : iotide_mpi_bytes(mpi, count, type);
}

static uint64_t exchanged(const struct mpi_message *message)
{
    bool sends = (int)message->words[3] != message->mpi->abi.no_process;
    return (sends ? pair(message, 1) : 0) + received(message);
}

static uint64_t gathered(const struct mpi_message *message)
{
    const struct iotide_mpi_abi *abi = &message->mpi->abi;
    return pair(message, peer_is(message, abi->root) || message->words[0] == abi->in_place ? 4 : 1);
}

static uint64_t gathered_v(const struct mpi_message *message)
{
    const struct iotide_mpi *mpi = message->mpi;
    const mpi_word *words = message->words;
    if (peer_is(message, mpi->abi.root))
        return 0;
    if (words[0] != mpi->abi.in_place)
        return counted(message);
    int rank = message->function.peer_at ? (int)words[7] : ask(mpi->Comm_rank, words[7]);
    return iotide_mpi_bytes(mpi, count_in(message, 4, rank), words[6]);
}

static uint64_t scattered(const struct mpi_message *message)
{
    const struct iotide_mpi_abi *abi = &message->mpi->abi;
    return pair(message, peer_is(message, abi->root) || message->words[3] == abi->in_place ? 1 : 4);
}

static uint64_t scattered_v(const struct mpi_message *message)
{
    const mpi_word *words = message->words;
    if (peer_is(message, message->mpi->abi.root))
        return 0;
    if (words[4] != message->mpi->abi.in_place)
        return counted(message);
    return iotide_mpi_bytes(message->mpi, count_in(message, 1, (int)words[7]), words[3]);
}

static uint64_t shared_out(const struct mpi_message *message)
{
    int ranks = ask(message->mpi->Comm_size, message->words[5]);
    return iotide_mpi_bytes(message->mpi, sum_of(message, 2, ranks), message->words[3]);
}

static uint64_t from_all(const struct mpi_message *message)
{
    return counted(message) * (uint64_t)peers_of(message->mpi, message->words[6]);
}

static uint64_t from_all_v(const struct mpi_message *message)
{
    int peers = peers_of(message->mpi, message->words[8]);
    return iotide_mpi_bytes(message->mpi, sum_of(message, 5, peers), message->words[7]);
}

static uint64_t from_all_w(const struct mpi_message *message)
{
    const struct iotide_mpi *mpi = message->mpi;
    mpi_word types = message->words[7];
    uint64_t bytes = 0;
    for (int i = peers_of(mpi, message->words[8]); i-- > 0;)
        bytes += iotide_mpi_bytes(mpi, count_in(message, 5, i),
                                  mpi->abi.has_int_handles ? ((const uint32_t *)types)[i]
                                                           : ((const mpi_word *)types)[i]);
    return bytes;
}

uint64_t iotide_mpi_message_bytes(const struct iotide_mpi *mpi, struct iotide_mpi_function function,
                                  const mpi_word *words)
{
    struct mpi_message message = {mpi, function, words};
    if (function.rule != IOTIDE_MPI_RULE_exchanged && peer_is(&message, mpi->abi.no_process))
        return 0;
#define APPLY(rule)              \
    case IOTIDE_MPI_RULE_##rule: \
        return rule(&message);
    switch (function.rule) {
        IOTIDE_MPI_RULES(APPLY)
    default:
        return 0;
    }
}
