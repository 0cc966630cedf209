/* Gives the frame-aware mutator to AFL++, which loads it as a library beside its own stages. */
#include <stdlib.h>
#include <string.h>

#include "corpus/random.h"
#include "mutator.h"

typedef struct mutator {
    uint64_t random;
    uint8_t data[4096];
} mutator;

mutator *afl_custom_init(void *afl, unsigned seed);
size_t afl_custom_fuzz(mutator *m, uint8_t *data, size_t size, uint8_t **result, uint8_t *other,
                       size_t other_size, size_t max_size);
void afl_custom_deinit(mutator *m);

mutator *afl_custom_init(void *afl, unsigned seed)
{
    mutator *m = malloc(sizeof *m);

    (void)afl;
    if (m)
        m->random = seed;
    return m;
}

size_t afl_custom_fuzz(mutator *m, uint8_t *data, size_t size, uint8_t **result, uint8_t *other,
                       size_t other_size, size_t max_size)
{
    (void)other;
    (void)other_size;
    if (max_size > sizeof m->data)
        max_size = sizeof m->data;
    if (size > max_size)
        size = max_size;
    memcpy(m->data, data, size);
    *result = m->data;
    /* libFuzzer stacks mutations by itself. AFL++ starts each from its shortest inputs. */
    for (uint32_t depth = 1U << random_below(&m->random, 4); depth > 0; depth--)
        size = mutate_frames(m->data, size, max_size, &m->random);
    return size;
}

void afl_custom_deinit(mutator *m)
{
    free(m);
}
