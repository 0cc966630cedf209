/* Runs one fuzz target as a test, with any compiler and with buffers against guard pages: on its
 * seeds and past findings, and on seeded random streams. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>

#include "corpus/gen.h"
#include "corpus/random.h"
#include "fuzz/engines/mutator.h"
#include "fuzz/harness/harness.h"
#include "test.h"

static char input_name[512];

/* A failed check calls abort() itself, so no other call is interrupted. */
static void name_the_input(int number)
{
    (void)number;
    fprintf(stderr, "The input was %s\n", input_name); /* NOLINT(bugprone-signal-handler) */
}

__attribute__((constructor)) static void name_the_input_on_abort(void)
{
    signal(SIGABRT, name_the_input);
}

TEST(holds_on_seeds_and_past_findings)
{
    static bytes input;
    glob_t files;

    assert_int_equal(glob("corpus/seeds/" TARGET "/*", 0, NULL, &files), 0);
    glob("corpus/findings/" TARGET "/*", GLOB_APPEND, NULL, &files);
    glob("build/campaign/" TARGET "/findings/*", GLOB_APPEND, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *file = fopen(files.gl_pathv[i], "rb");

        assert_true(file != NULL);
        input.size = fread(input.data, 1, sizeof input.data, file);
        fclose(file);
        snprintf(input_name, sizeof input_name, "%s", files.gl_pathv[i]);
        LLVMFuzzerTestOneInput(input.data, input.size);
    }
    globfree(&files);
}

TEST(holds_on_seeded_random_streams)
{
    static uint8_t input[FUZZ_HEAD + 100000];

    for (uint64_t seed = 0; seed < 600; seed++) {
        uint64_t random = seed;
        const uint32_t largest = seed % 25 == 0 ? 90000 : 2000;
        size_t size = FUZZ_HEAD + gen_fill(input + FUZZ_HEAD, (gen_workload)(seed % GEN_WORKLOADS),
                                           random_below(&random, largest), seed);

        for (size_t i = 0; i < FUZZ_HEAD; i++)
            input[i] = (uint8_t)(random_below(&random, 3) ? random_next(&random) : 0);
        if (seed % 4 == 3)
            size = write_log(input, size, &random);
        else if (random_below(&random, 2))
            size = mutate_frames(input, size, sizeof input, &random);
        size = add_extras(input, size, sizeof input, (fuzz_extras){0}, &random);
        if (seed % 20 == 1 && size <= SMALL_INPUT)
            size = add_scale(input, size, 1 << 18, &random);
        snprintf(input_name, sizeof input_name, "random stream %d", (int)seed);
        LLVMFuzzerTestOneInput(input, size);
    }
}
