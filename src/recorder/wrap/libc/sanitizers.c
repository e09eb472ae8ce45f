/* sanitizers.c: lets a program built with AddressSanitizer run with this library preloaded.
 *
 * ASan aborts if any library is loaded before its own. The check is safe to turn off here, since
 * every wrapper goes on to call ASan's interceptor.
 */
#ifndef IOTIDE_STATIC
__attribute__((visibility("default"))) const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
#endif
