/* sanitizers.c: AddressSanitizer ends a program in which any library is loaded before its own. That
 * is harmless here, since every wrapper goes on to the sanitizer's.
 */
#ifndef IOTIDE_STATIC
__attribute__((visibility("default"))) const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
#endif
