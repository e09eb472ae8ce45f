/* seccomp.h: whether a program's seccomp filter would punish it for the recorder's own calls. */
#ifndef IOTIDE_RECORDER_SYS_SECCOMP_H
#define IOTIDE_RECORDER_SYS_SECCOMP_H

#include <linux/filter.h>
#include <stdbool.h>

/* For a filter that the kernel has accepted. True if each call would go through or fail with an
 * error, as under a container's filter; false if one might kill or trap, or if that is unclear. */
bool iotide_filter_spares_recorder(const struct sock_fprog *filter);

/* True if no filter at all is in force. Only then may the recorder make a call that filters are
 * unlikely to know, and that is not on its list. */
bool iotide_has_no_filter(void);

#endif
