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

#endif
