/* mpi_message.h: the bytes of a successful call of MPI's communication, by AutoPerf's rules. */
#ifndef IOTIDE_RECORDER_WRAP_MPI_MPI_MESSAGE_H
#define IOTIDE_RECORDER_WRAP_MPI_MPI_MESSAGE_H

#include "recorder/wrap/mpi/mpi_library.h"

/* schema/mpi_calls.h gives each function its rule. */
/* clang-format off */
#define IOTIDE_MPI_RULES(X) \
    X(counted) X(received) X(exchanged) X(gathered) X(gathered_v) X(scattered) X(scattered_v) \
    X(shared_out) X(from_all) X(from_all_v) X(from_all_w)
/* clang-format on */

#define IOTIDE_MPI_RULE_ENUM(rule) IOTIDE_MPI_RULE_##rule,
enum iotide_mpi_rule { IOTIDE_MPI_NO_SIZE, IOTIDE_MPI_RULES(IOTIDE_MPI_RULE_ENUM) };

struct iotide_mpi_function {
    uint16_t counters_at;
    uint8_t rule, arg_count, count_at, peer_at;
    bool is_large;
};

static inline bool iotide_mpi_needs_status(struct iotide_mpi_function function)
{
    return function.rule == IOTIDE_MPI_RULE_received || function.rule == IOTIDE_MPI_RULE_exchanged;
}

uint64_t iotide_mpi_message_bytes(const struct iotide_mpi *mpi, struct iotide_mpi_function function,
                                  const mpi_arg *args);

#endif
