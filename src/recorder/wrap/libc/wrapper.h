/* wrapper.h: the shapes that most wrappers of libc have.
 *
 * `parameters` and `arguments` are lists in parentheses. `begin` and `end` are expressions, which
 * may use the parameters; `end` may use `result` too, and must leave errno alone.
 *
 * A program may call libc from a signal handler, under an allocator's lock or in the child of a
 * fork. The wrappers in this directory therefore use no malloc, mutex or stdio of their own, unless
 * their file says otherwise.
 */
#ifndef IOTIDE_RECORDER_WRAP_LIBC_WRAPPER_H
#define IOTIDE_RECORDER_WRAP_LIBC_WRAPPER_H

#include "recorder/count/metadata.h"

/* A timed call, in a struct iotide_call named `call`. */
#define IOTIDE_WRAP_TIMED(type, name, parameters, arguments, begin, end) \
    IOTIDE_WRAP(type, name, parameters)                                  \
    {                                                                    \
        struct iotide_call call;                                         \
        begin;                                                           \
        type result = IOTIDE_REAL(name) arguments;                       \
        end;                                                             \
        return result;                                                   \
    }

/* Timed calls in the POSIX layer: on a path, which `end` must resolve, and on a descriptor. */
#define IOTIDE_WRAP_ON_PATH(type, name, parameters, arguments, end)                               \
    IOTIDE_WRAP_TIMED(type, name, parameters, arguments, iotide_begin(&call, IOTIDE_LAYER_POSIX), \
                      end)
#define IOTIDE_WRAP_ON_FD(type, name, parameters, arguments, fd, end) \
    IOTIDE_WRAP_TIMED(type, name, parameters, arguments,              \
                      iotide_begin_on(&call, IOTIDE_LAYER_POSIX, fd), end)

/* A call that is not timed, and is only noted once it has returned. */
#define IOTIDE_WRAP_THEN(type, name, parameters, arguments, end) \
    IOTIDE_WRAP(type, name, parameters)                          \
    {                                                            \
        type result = IOTIDE_REAL(name) arguments;               \
        end;                                                     \
        return result;                                           \
    }

#endif
