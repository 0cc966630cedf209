/* Shrinks an input for as long as it fails with the same signature. libFuzzer's -minimize_crash
 * judges by the size of the file, so it cannot lower the numbers of a scale or remove one. */
#ifndef FUZZ_MINIMISE_H
#define FUZZ_MINIMISE_H

/* The file always holds the simplest input so far, so the process may be killed at any time. */
void minimise(const char *path);

#endif
