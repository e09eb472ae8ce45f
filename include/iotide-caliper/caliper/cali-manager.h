/* cali-manager.h: Caliper's ConfigManager, by which a program asks for profiles itself.
 *
 * A manager is for one thread at a time. Its profiles hold what happened, in any thread, while it
 * was started.
 */
#ifndef IOTIDE_CALIPER_CALI_MANAGER_H
#define IOTIDE_CALIPER_CALI_MANAGER_H

#include <stdbool.h>
#include <stddef.h>

#include "../iotide_link_name.h"

typedef struct {
    void *addr;
    int idtor;
} cali_SHROUD_capsule_data;

/* Text at `addr.ccharp`, until cali_SHROUD_memory_destructor() is given `cxx`. */
typedef struct {
    cali_SHROUD_capsule_data cxx;
    union {
        const void *base;
        const char *ccharp;
    } addr;
    int type;
    size_t elem_len, size;
    int rank;
    long shape[7];
} cali_SHROUD_array;

typedef struct {
    void *addr;
    int idtor;
} cali_ConfigManager;

IOTIDE_RENAMED(cali_ConfigManager *, cali_ConfigManager_new, (cali_ConfigManager * manager));
IOTIDE_RENAMED(void, cali_ConfigManager_delete, (cali_ConfigManager * manager));
IOTIDE_RENAMED(void, cali_ConfigManager_add, (cali_ConfigManager * manager, const char *config));
/* Defaults are for the recipes that are added later. */
IOTIDE_RENAMED(void, cali_ConfigManager_set_default_parameter,
               (cali_ConfigManager * manager, const char *option, const char *value));
IOTIDE_RENAMED(void, cali_ConfigManager_set_default_parameter_for_config,
               (cali_ConfigManager * manager, const char *recipe, const char *option,
                const char *value));
/* These two are in Caliper's query language, which iotide lacks. They only warn. */
IOTIDE_RENAMED(void, cali_ConfigManager_add_config_spec,
               (cali_ConfigManager * manager, const char *spec));
IOTIDE_RENAMED(void, cali_ConfigManager_add_option_spec,
               (cali_ConfigManager * manager, const char *spec));
IOTIDE_RENAMED(bool, cali_ConfigManager_error, (cali_ConfigManager * manager));
IOTIDE_RENAMED(void, cali_ConfigManager_error_msg_bufferify,
               (cali_ConfigManager * manager, cali_SHROUD_array *message));
IOTIDE_RENAMED(void, cali_ConfigManager_start, (cali_ConfigManager * manager));
IOTIDE_RENAMED(void, cali_ConfigManager_stop, (cali_ConfigManager * manager));
/* It waits for no other rank; the last to call it writes the profiles. */
IOTIDE_RENAMED(void, cali_ConfigManager_flush, (cali_ConfigManager * manager));
IOTIDE_RENAMED(void, cali_SHROUD_memory_destructor, (cali_SHROUD_capsule_data * capsule));

/* The rest is for these headers alone. */

/* Like add, but each unknown KEY=VALUE is handed to `take`. */
IOTIDE_API void iotide_cali_add_with_extras(cali_ConfigManager *manager, const char *config,
                                            void (*take)(void *context, const char *key,
                                                         const char *value),
                                            void *context);
/* NULL past the last. */
IOTIDE_API const char *iotide_cali_recipe_name(size_t index);
IOTIDE_API void iotide_cali_describe(const char *recipe, bool in_full, cali_SHROUD_array *text);
IOTIDE_API void iotide_cali_expect_manager(void);

#ifndef IOTIDE_CALIPER_LIBRARY
/* What is marked before a manager starts must be remembered, which only such programs pay for. */
__attribute__((constructor(102))) static void iotide_cali_manager_is_included(void)
{
    iotide_cali_expect_manager();
}
#endif

#ifdef __cplusplus
#include "ConfigManager.h"
#endif

#endif
