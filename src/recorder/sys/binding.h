/* binding.h: how a wrapper takes a libc name, and how it reaches the function that it hides.
 *
 *   IOTIDE_WRAP(int, fsync, (int fd)) { ... IOTIDE_REAL(fsync)(fd) ... }
 *
 * The shared library exports the name itself. The static one defines __wrap_NAME, for --wrap.
 */
#ifndef IOTIDE_RECORDER_SYS_BINDING_H
#define IOTIDE_RECORDER_SYS_BINDING_H

#include <stdatomic.h>
#include <stdbool.h>

typedef void iotide_function(void);

struct iotide_binding {
    const char *name;
    iotide_function *_Atomic real;
};

#define IOTIDE_INLINE static inline __attribute__((always_inline))
#define iotide_likely(condition) __builtin_expect(!!(condition), 1)
#define iotide_unlikely(condition) __builtin_expect(!!(condition), 0)

#ifdef IOTIDE_STATIC
#define IOTIDE_SYMBOL(name) "__wrap_" #name
#define IOTIDE_BINDING(name)                                                           \
    extern iotide_function real_##name __asm__("__real_" #name) __attribute__((weak)); \
    __attribute__((unused)) static struct iotide_binding binding_##name = {#name, real_##name}
#else
#define IOTIDE_SYMBOL(name) #name
#define IOTIDE_BINDING(name)                                                      \
    __attribute__((unused)) static struct iotide_binding binding_##name = {#name, \
                                                                           (iotide_function *)0}
#endif

/* The C name differs from the symbol, so libc's declarations and redirections do not apply. */
#define IOTIDE_WRAP(type, name, parameters)                   \
    IOTIDE_BINDING(name);                                     \
    __attribute__((visibility("default")))                    \
    type wrap_##name parameters __asm__(IOTIDE_SYMBOL(name)); \
    type wrap_##name parameters

#define IOTIDE_REAL(name) ((__typeof__(&wrap_##name))iotide_real(&binding_##name))

/* The next definition after ours. If there is none, a function that fails with ENOSYS. */
iotide_function *iotide_bind(struct iotide_binding *binding);

IOTIDE_INLINE iotide_function *iotide_real(struct iotide_binding *binding)
{
    iotide_function *real = atomic_load_explicit(&binding->real, memory_order_relaxed);
    return iotide_likely(real) ? real : iotide_bind(binding);
}

/* What a call of `name` would reach but for this library, or NULL. */
void *iotide_next_definition(const char *name);

/* Before glibc 2.34, librt's aio_fsync() and shm_open() call names that are wrapped too. This knows
 * where librt is once either has been bound. */
bool iotide_is_in_librt(const void *code);

#endif
