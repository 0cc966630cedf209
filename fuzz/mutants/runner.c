/* Runs a target on each file that it is given. A hang is cut short by processor time, which a busy
 * machine does not use up. */
#include <err.h>
#include <stdio.h>
#include <sys/time.h>

#include "fuzz/harness/harness.h"

int main(int argc, char **argv)
{
    static const struct itimerval limit = {.it_value.tv_sec = 1};
    static uint8_t input[1 << 20];

    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");

        if (!file)
            err(2, "%s", argv[i]);
        const size_t size = fread(input, 1, sizeof input, file);

        fclose(file);
        setitimer(ITIMER_PROF, &limit, NULL);
        LLVMFuzzerTestOneInput(input, size);
    }
    return 0;
}
