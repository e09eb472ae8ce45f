/* mpi_message.c: computes the bytes of an MPI communication call, with one function for each rule.
 *
 * MPI ignores some arguments on some ranks, where they may hold anything. Each rule therefore reads
 * only the arguments that are significant on this rank. The rules query MPI, but neither lock nor
 * allocate themselves.
 */
#include "recorder/wrap/mpi/mpi_message.h"

struct mpi_message {
    const struct iotide_mpi *mpi;
    struct iotide_mpi_function function;
    const mpi_arg *args;
};

static bool peer_is(const struct mpi_message *message, int value)
{
    return message->function.peer_at && (int)message->args[message->function.peer_at] == value;
}

/* Returns the bytes given by the count at argument `at` and the datatype that follows it. */
static uint64_t bytes_at(const struct mpi_message *message, size_t at)
{
    return iotide_mpi_bytes(message->mpi,
                            iotide_mpi_count(message->args[at], message->function.is_large),
                            message->args[at + 1]);
}

static int64_t count_in(const struct mpi_message *message, size_t at, int index)
{
    return message->function.is_large ? ((const int64_t *)message->args[at])[index]
                                      : ((const int *)message->args[at])[index];
}

static int64_t sum_of(const struct mpi_message *message, size_t at, int count)
{
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += count_in(message, at, i);
    return sum;
}

static int query_comm(int (*query)(mpi_arg, int *), mpi_arg comm)
{
    int answer = 0;
    query(comm, &answer);
    return answer;
}

static int peers_of(const struct iotide_mpi *mpi, mpi_arg comm)
{
    return query_comm(
        query_comm(mpi->Comm_test_inter, comm) ? mpi->Comm_remote_size : mpi->Comm_size, comm);
}

static uint64_t counted(const struct mpi_message *message)
{
    return bytes_at(message, message->function.count_at);
}

static uint64_t received(const struct mpi_message *message)
{
    const struct iotide_mpi *mpi = message->mpi;
    mpi_arg type = message->args[message->function.count_at + 1];
    int count = -1;
    uint64_t capacity = peer_is(message, mpi->abi.no_process) ? 0 : counted(message);
    if (capacity)
        mpi->Get_count(message->args[message->function.arg_count - 1], type, &count);
    return count < 0 ? capacity : iotide_mpi_bytes(mpi, count, type);
}

static uint64_t exchanged(const struct mpi_message *message)
{
    bool sends = (int)message->args[3] != message->mpi->abi.no_process;
    return (sends ? bytes_at(message, 1) : 0) + received(message);
}

static uint64_t gathered(const struct mpi_message *message)
{
    const struct iotide_mpi_abi *abi = &message->mpi->abi;
    return bytes_at(message,
                    peer_is(message, abi->root) || message->args[0] == abi->in_place ? 4 : 1);
}

static uint64_t gathered_v(const struct mpi_message *message)
{
    const struct iotide_mpi *mpi = message->mpi;
    const mpi_arg *args = message->args;
    if (peer_is(message, mpi->abi.root))
        return 0;
    if (args[0] != mpi->abi.in_place)
        return counted(message);
    int rank = message->function.peer_at ? (int)args[7] : query_comm(mpi->Comm_rank, args[7]);
    return iotide_mpi_bytes(mpi, count_in(message, 4, rank), args[6]);
}

static uint64_t scattered(const struct mpi_message *message)
{
    const struct iotide_mpi_abi *abi = &message->mpi->abi;
    return bytes_at(message,
                    peer_is(message, abi->root) || message->args[3] == abi->in_place ? 1 : 4);
}

static uint64_t scattered_v(const struct mpi_message *message)
{
    const mpi_arg *args = message->args;
    if (peer_is(message, message->mpi->abi.root))
        return 0;
    if (args[4] != message->mpi->abi.in_place)
        return counted(message);
    return iotide_mpi_bytes(message->mpi, count_in(message, 1, (int)args[7]), args[3]);
}

static uint64_t shared_out(const struct mpi_message *message)
{
    int ranks = query_comm(message->mpi->Comm_size, message->args[5]);
    return iotide_mpi_bytes(message->mpi, sum_of(message, 2, ranks), message->args[3]);
}

static uint64_t from_all(const struct mpi_message *message)
{
    return counted(message) * (uint64_t)peers_of(message->mpi, message->args[6]);
}

static uint64_t from_all_v(const struct mpi_message *message)
{
    int peers = peers_of(message->mpi, message->args[8]);
    return iotide_mpi_bytes(message->mpi, sum_of(message, 5, peers), message->args[7]);
}

static uint64_t from_all_w(const struct mpi_message *message)
{
    const struct iotide_mpi *mpi = message->mpi;
    mpi_arg types = message->args[7];
    uint64_t bytes = 0;
    for (int i = peers_of(mpi, message->args[8]); i-- > 0;)
        bytes += iotide_mpi_bytes(mpi, count_in(message, 5, i),
                                  mpi->abi.has_int_handles ? ((const uint32_t *)types)[i]
                                                           : ((const mpi_arg *)types)[i]);
    return bytes;
}

uint64_t iotide_mpi_message_bytes(const struct iotide_mpi *mpi, struct iotide_mpi_function function,
                                  const mpi_arg *args)
{
    struct mpi_message message = {mpi, function, args};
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
