/* rebind.h: points the GOT entries of hooked functions at their thunks, in the objects loaded now
 * and in those loaded later. A program with no hooked library is left as it is.
 *
 * These functions take the loader's lock and allocate, so they are not async-signal-safe.
 */
#ifndef IOTIDE_RECORDER_TRACK_GOT_REBIND_H
#define IOTIDE_RECORDER_TRACK_GOT_REBIND_H

/* Call from a constructor. If this library was loaded after libc, the GOT entries of wrapped libc
 * functions are patched too. */
void iotide_got_start(void);
/* Like iotide_got_start(), but safe at any later time and from any thread. */
void iotide_got_attach(void);

#endif
