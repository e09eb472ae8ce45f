/* api.h: what the public headers share. */
#ifndef IOTIDE_API_H
#define IOTIDE_API_H

#ifdef __cplusplus
#define IOTIDE_API extern "C" __attribute__((visibility("default")))
#else
#define IOTIDE_API extern __attribute__((visibility("default")))
#endif

/* Why a call failed, as a sentence. A function that takes one also takes NULL. */
struct iotide_reason {
    char text[512];
};

#endif
