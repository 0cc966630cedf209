/* Enough of a log to tell whether two readings of it agree: its size, and its last bytes. */
#ifndef GATEWAY_SUMMARY_H
#define GATEWAY_SUMMARY_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

enum {
    SUMMARY_END = 256
};

struct summary {
    uint64_t size;
    char end[SUMMARY_END];
};

static inline void summary_add(struct summary *summary, const char *data, size_t size)
{
    const size_t added = MIN(size, SUMMARY_END);
    const size_t kept = SUMMARY_END - added;

    memmove(summary->end, summary->end + added, kept);
    memcpy(summary->end + kept, data + size - added, added);
    summary->size += size;
}

/* The later reading may be the shorter, since rotation removes the start of a log. */
static inline bool summary_covers(const struct summary *earlier, const struct summary *later)
{
    const size_t compared = (size_t)MIN(later->size, SUMMARY_END);
    const size_t start = SUMMARY_END - compared;

    return later->size <= earlier->size &&
           memcmp(earlier->end + start, later->end + start, compared) == 0;
}

#endif
