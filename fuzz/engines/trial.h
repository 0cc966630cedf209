/* Runs a target in a child process, so that a failure costs only a fork, and names the failure. */
#ifndef FUZZ_TRIAL_H
#define FUZZ_TRIAL_H

#include <stddef.h>
#include <stdint.h>

enum {
    EXIT_TROUBLE = 2
};

/* Child processes share it with their parent, so the parent sees what a child was running. */
typedef struct input {
    size_t size;
    uint8_t data[];
} input;

input *new_input(size_t capacity);
input *read_input(const char *path, size_t spare_capacity);
void copy_input(input *to, const input *from);

/* How a run failed: the place of a check, a sanitizer's error and the top of its stack, or a hang.
 * It is empty if the run passed. It names no data, so one fault gives few signatures. */
typedef struct signature {
    char text[256];
} signature;

typedef void job(input *in);

/* The job of running the target once. */
void run_target(input *in);

signature run_in_child(job *work, input *in);

#endif
