/* Gives the frame-aware mutator to AFL++, which loads it as a library beside its own stages,
 * and inputs of real sizes. FUZZ_LIMIT is the most bytes that one may stand for. */
#include <stdio.h>
#include <stdlib.h>

#include "corpus/random.h"
#include "mutator.h"

typedef struct mutator {
    uint64_t random;
    size_t limit;
    uint8_t data[SCALE_SIZE + SMALL_INPUT];
} mutator;

mutator *afl_custom_init(void *afl, unsigned seed);
size_t afl_custom_fuzz(mutator *m, uint8_t *data, size_t size, uint8_t **result, uint8_t *other,
                       size_t other_size, size_t max_size);
uint8_t afl_custom_queue_get(mutator *m, const char *path);
void afl_custom_deinit(mutator *m);

mutator *afl_custom_init(void *afl, unsigned seed)
{
    const char *limit = getenv("FUZZ_LIMIT");
    mutator *m = malloc(sizeof *m);

    (void)afl;
    if (m)
        *m = (mutator){.random = seed, .limit = limit ? strtoul(limit, NULL, 10) : 0};
    return m;
}

size_t afl_custom_fuzz(mutator *m, uint8_t *data, size_t size, uint8_t **result, uint8_t *other,
                       size_t other_size, size_t max_size)
{
    (void)other;
    (void)other_size;
    (void)max_size; /* its largest file, which is far more */
    size = size < SMALL_INPUT ? size : SMALL_INPUT;
    memcpy(m->data, data, size);
    *result = m->data;
    const bool is_stream = m->limit >= sizeof m->data;
    const fuzz_extras extras = strip_input(m->data, &size);

    /* libFuzzer stacks mutations by itself. AFL++ starts each from its shortest inputs. */
    for (uint32_t depth = 1U << random_below(&m->random, 4); depth > 0; depth--)
        size = mutate_frames(m->data, size, SMALL_INPUT, &m->random);
    if (is_stream && log_is_due(&m->random))
        size = write_log(m->data, size, &m->random);
    size = add_extras(m->data, size, SMALL_INPUT, extras, &m->random);
    if (is_stream && large_is_due())
        size = add_scale(m->data, size, m->limit, &m->random);
    return size;
}

/* An input with a scale is kept but not mutated: each stage would run it hundreds of times. */
uint8_t afl_custom_queue_get(mutator *m, const char *path)
{
    FILE *file = fopen(path, "rb");

    if (!file)
        return true;
    const size_t size = fread(m->data, 1, SCALE_SIZE, file);

    fclose(file);
    return !scale_starts(m->data, size);
}

void afl_custom_deinit(mutator *m)
{
    free(m);
}
