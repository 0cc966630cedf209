/* Gives each libFuzzer target two more commands, by standing in front of libFuzzer's main():
 *   TARGET classify FILE...   prints each file's signature, on a line of its own
 *   TARGET minimise FILE      see minimise.h */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "minimise.h"
#include "trial.h"

static void classify(char **paths)
{
    for (; *paths; paths++) {
        input *in = read_input(*paths, 0);

        puts(run_in_child(run_target, in).text);
        munmap(in, sizeof *in + in->size);
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chose the names */
int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);

int __wrap_main(int argc, char **argv)
{
    if (argc >= 2 && strcmp(argv[1], "classify") == 0)
        classify(argv + 2);
    else if (argc == 3 && strcmp(argv[1], "minimise") == 0)
        minimise(argv[2]);
    else
        return __real_main(argc, argv);
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */
