/* A plain decoder that knows nothing of TTYs or padding. Its arguments name bugs to plant. */
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char **planted;

static bool bug(const char *name)
{
    for (char **each = planted; *each; each++)
        if (strcmp(*each, name) == 0)
            return true;
    return false;
}

static size_t read_some(uint8_t *data, size_t size, bool once)
{
    size_t done = 0;

    for (ssize_t n; done < size && (n = read(STDIN_FILENO, data + done, size - done)) > 0;) {
        done += (size_t)n;
        if (once)
            break;
    }
    return done;
}

static _Noreturn void truncated(void)
{
    if (bug("hangs"))
        pause();
    if (bug("crashes"))
        raise(SIGKILL);
    if (bug("drops-buffer"))
        _Exit(EXIT_FAILURE);
    errx(bug("silent") ? EXIT_SUCCESS : EXIT_FAILURE, "truncated");
}

static int64_t length_of(const uint8_t h[8])
{
    const uint32_t length = (uint32_t)h[4] << 24 | h[5] << 16 | h[6] << 8 | h[7];

    if (bug("signed-length"))
        return (int32_t)length;
    if (bug("signed-bytes"))
        return (int8_t)h[4] * 0x1000000 | (int8_t)h[5] * 0x10000 | (int8_t)h[6] * 0x100 |
               (int8_t)h[7];
    if (bug("short-length"))
        return length & 0xffff;
    if (bug("three-byte-length"))
        return length & 0xffffff;
    if (bug("wrapping-size"))
        return (int64_t)(length + 8) - 8;
    return length;
}

static void copy_payload(FILE *to, int64_t length)
{
    static uint8_t block[4096];

    if (bug("believes-length"))
        (void)mmap(NULL, (size_t)length, PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_POPULATE, -1, 0);
    while (length > 0) {
        const size_t size = length < (int64_t)sizeof block ? (size_t)length : sizeof block;

        if (read_some(block, size, bug("one-read-a-payload")) < size)
            truncated();
        fwrite(block, 1, bug("text") ? strnlen((char *)block, size) : size, to);
        length -= (int64_t)size;
    }
}

int main(int argc, char **argv)
{
    uint8_t h[8];

    planted = argv + (argc > 0);
    /* Reserved and never touched, as by Go and Node.js. */
    if (mmap(NULL, 1 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
    setvbuf(stderr, NULL, _IOFBF, 0);
    for (size_t size; (size = read_some(h, sizeof h, bug("one-read-a-header"))) > 0;) {
        if (size < sizeof h)
            truncated();

        const int64_t length = length_of(h);
        if (h[0] > (bug("prints-errors") ? 3 : 2))
            errx(EXIT_FAILURE, "stream %d", h[0]);
        if (length == 0 && bug("stops-at-empty"))
            break;
        copy_payload(h[0] == 2 && !bug("merges") ? stderr : stdout, length);
    }
    return EXIT_SUCCESS;
}
