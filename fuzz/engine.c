/* Memory and failure in a campaign, where a sanitizer watches the heap. */
#include <stdio.h>

#include "fuzz.h"

void fuzz_fail(const char *file, int line, const char *claim)
{
    fprintf(stderr, "%s:%d: CHECK failed: %s\n", file, line, claim);
    abort();
}

/* The spare byte in front keeps a buffer of size 0 exact. */
uint8_t *fuzz_alloc(size_t size)
{
    uint8_t *block = malloc(size + (size == 0));

    CHECK(block);
    return block + (size == 0);
}

void fuzz_free(uint8_t *buffer, size_t size)
{
    free(buffer - (size == 0));
}
