/* The checks that end a model's or a fuzz target's run, and the notes that explain a replay. */
#ifndef MODEL_CHECK_H
#define MODEL_CHECK_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each evaluates its arguments once. All but CHECK print what they expected and what they got. */
#define CHECK(claim) ((claim) ? (void)0 : fuzz_fail(FUZZ_CLAIM(#claim)))
#define CHECK_EQ(got, want)                                                                        \
    fuzz_check_equal(FUZZ_CLAIM(#got " == " #want), (uint64_t)(got), (uint64_t)(want))
#define CHECK_LE(got, most)                                                                        \
    fuzz_check_at_most(FUZZ_CLAIM(#got " <= " #most), (uint64_t)(got), (uint64_t)(most))
#define CHECK_BYTES(got, want, size)                                                               \
    fuzz_check_bytes(FUZZ_CLAIM(#got " holds " #want), got, want, size)

/* Prints a line, as printf would, if the input is being replayed: what the head chose, or what
 * happens next. In a campaign it costs one test, and its arguments are not evaluated. */
#define NOTE(...) (fuzz_explaining ? fuzz_note(__VA_ARGS__) : (void)0)

/* Set by FUZZ_EXPLAIN in the environment. */
extern bool fuzz_explaining;

__attribute__((format(printf, 1, 2))) void fuzz_note(const char *format, ...);

/* If set, it is told of a failed check before anything is printed, and need not return. */
extern void (*fuzz_on_failure)(const char *claim);

/* Prints a label and the first bytes, in hex and as text. */
void fuzz_show_bytes(const char *label, const uint8_t *data, size_t size);

/* The rest serves the macros. */
#define FUZZ_QUOTE_(text) #text
#define FUZZ_QUOTE(macro) FUZZ_QUOTE_(macro)
#define FUZZ_CLAIM(text) __FILE__ ":" FUZZ_QUOTE(__LINE__) ": CHECK failed: " text

_Noreturn void fuzz_fail(const char *claim);
_Noreturn void fuzz_fail_number(const char *claim, uint64_t got, const char *bound, uint64_t want);
_Noreturn void fuzz_fail_bytes(const char *claim, const uint8_t *got, const uint8_t *want,
                               size_t size);

static inline void fuzz_check_equal(const char *claim, uint64_t got, uint64_t want)
{
    if (got != want)
        fuzz_fail_number(claim, got, "", want);
}

static inline void fuzz_check_at_most(const char *claim, uint64_t got, uint64_t most)
{
    if (got > most)
        fuzz_fail_number(claim, got, "at most ", most);
}

static inline void fuzz_check_bytes(const char *claim, const void *got, const void *want,
                                    size_t size)
{
    if (size > 0 && memcmp(got, want, size) != 0)
        fuzz_fail_bytes(claim, got, want, size);
}

#endif
