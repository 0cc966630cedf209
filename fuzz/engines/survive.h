/* Lets libFuzzer go on past a failed check without starting a new process. In its own fork mode, a
 * bug that most inputs hit would leave it a hundredth of its runs to find the next with. */
#ifndef FUZZ_SURVIVE_H
#define FUZZ_SURVIVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Runs the target. If FUZZ_SURVIVE is set, a failed check makes it return false, and each check's
 * shortest input so far is saved under a name that starts with the variable's value. */
bool run_and_survive(const uint8_t *data, size_t size);

#endif
