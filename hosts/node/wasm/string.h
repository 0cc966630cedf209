/* All that the kernel needs of a C library. Copies compile to WebAssembly's own instruction. */
#ifndef WASM_STRING_H
#define WASM_STRING_H

#include <stddef.h>

#define memcpy __builtin_memcpy
#define memmove __builtin_memmove

static inline void *memchr(const void *data, int byte, size_t size)
{
    for (const unsigned char *at = data; size > 0; at++, size--)
        if (*at == (unsigned char)byte)
            return (void *)at;
    return NULL;
}

static inline int memcmp(const void *a, const void *b, size_t size)
{
    for (const unsigned char *x = a, *y = b; size > 0; x++, y++, size--)
        if (*x != *y)
            return *x - *y;
    return 0;
}

#endif
