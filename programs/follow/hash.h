/* FNV-1a. The hash of a prefix can be extended to that of the whole. */
#ifndef FOLLOW_HASH_H
#define FOLLOW_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define EMPTY_HASH UINT64_C(0xcbf29ce484222325)

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    const uint8_t *bytes = data;

    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static inline uint64_t hash_text(const char *text)
{
    return hash_bytes(EMPTY_HASH, text, strlen(text));
}

#endif
