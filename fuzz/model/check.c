#include "check.h"

#include <inttypes.h>
#include <stdarg.h>

enum {
    ROW = 16
};

bool fuzz_explaining;
void (*fuzz_on_failure)(const char *claim);

__attribute__((constructor)) static void read_environment(void)
{
    fuzz_explaining = getenv("FUZZ_EXPLAIN") != NULL;
    if (fuzz_explaining) /* a large stream has many notes */
        setvbuf(stderr, NULL, _IOLBF, 0);
}

void fuzz_note(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void fuzz_show_bytes(const char *label, const uint8_t *data, size_t size)
{
    char hex[3 * ROW + 1] = "", text[ROW + 1] = "";

    for (size_t i = 0; i < size && i < ROW; i++) {
        snprintf(hex + 3 * i, 4, "%02x ", data[i]);
        text[i] = (char)(data[i] >= ' ' && data[i] <= '~' ? data[i] : '.');
    }
    fuzz_note("  %-9s %-*s |%s|%s", label, 3 * ROW, hex, text, size > ROW ? " and more" : "");
}

void fuzz_fail(const char *claim)
{
    if (fuzz_on_failure)
        fuzz_on_failure(claim);
    fuzz_note("%s", claim);
    abort();
}

void fuzz_fail_number(const char *claim, uint64_t got, const char *bound, uint64_t want)
{
    if (fuzz_on_failure)
        fuzz_on_failure(claim);
    fuzz_note("%s\n  expected  %s%" PRIu64 "\n  got       %" PRIu64, claim, bound, want, got);
    abort();
}

void fuzz_fail_bytes(const char *claim, const uint8_t *got, const uint8_t *want, size_t size)
{
    size_t at = 0;

    if (fuzz_on_failure)
        fuzz_on_failure(claim);
    while (got[at] == want[at])
        at++;
    fuzz_note("%s, from byte %zu of %zu", claim, at, size);
    fuzz_show_bytes("expected", want + at, size - at);
    fuzz_show_bytes("got", got + at, size - at);
    abort();
}
