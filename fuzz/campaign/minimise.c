/* Usage: minimise SECONDS PROGRAM FILE
 * Shrinks an input for as long as PROGRAM fails on it in the same way. FILE always holds the smallest
 * so far. Cutting bytes out of a stream mostly breaks it, so whole frames go first. Exits 1 if the
 * time runs out. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "fuzz/harness/input.h"
#include "fuzz/harness/scale.h"
#include "model/reference.h"

enum {
    HEADER = UNMUX_HEADER_SIZE
};

typedef struct input {
    uint8_t *data;
    size_t size;
} input;

/* Changes the trial, which starts as a copy of the best, to have `value` at some place. */
typedef void edit(size_t place, size_t value);

static const char *program, *best_path;
static char *trial_path;
static input best, trial;
static size_t body, body_size; /* of the best: where it starts, and its size */
static ref_stream ref;
static int failure;
static bool improved;
static time_t deadline;
static struct itimerval patience = {.it_value.tv_sec = 3}; /* in processor time */

static void save(const input *in, const char *path)
{
    FILE *file = fopen(path, "wb");

    if (!file || fwrite(in->data, 1, in->size, file) != in->size || fclose(file) != 0)
        err(2, "%s", path);
}

static int run(const char *path)
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        setitimer(ITIMER_PROF, &patience, NULL);
        execl(program, program, "-timeout=5", path, (char *)NULL);
        err(2, "%s", program);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(2, "%s", program);
    return status;
}

static void find_frames(void)
{
    body = (scale_starts(best.data, best.size) ? SCALE_SIZE : 0) + FUZZ_HEAD;
    body = body < best.size ? body : best.size;
    body_size = best.size - body;
    ref = ref_decode_into(ref.frames, best.data + body, body_size, UNMUX_FRAMED, 0);
}

/* Keeps an edit if the input still fails. */
static bool attempt(edit *change, size_t place, size_t value)
{
    memcpy(trial.data, best.data, trial.size = best.size);
    change(place, value);
    if (trial.size == best.size && memcmp(trial.data, best.data, best.size) == 0)
        return false;
    if (time(NULL) >= deadline)
        exit(1);
    save(&trial, trial_path);
    if (run(trial_path) != failure)
        return false;
    if (rename(trial_path, best_path) != 0)
        err(2, "%s", best_path);
    memcpy(best.data, trial.data, best.size = trial.size);
    find_frames();
    return improved = true;
}

/* Finds the least value that will do, from 0 up to the present one. */
static void lower(edit *change, size_t place, size_t high)
{
    for (size_t low = 0, value = 0; low < high; value = low + (high - low) / 2)
        if (attempt(change, place, value))
            high = value;
        else
            low = value + 1;
}

/* Drops runs of frames or bytes from the end back, in halves, then quarters and so on. */
static void thin(edit *drop, const size_t *count)
{
    for (size_t length = *count; length > 0; length /= 2)
        for (size_t end = *count; end >= length; end -= length)
            if (end <= *count)
                attempt(drop, end - length, length);
}

static void drop_bytes(size_t at, size_t size)
{
    trial.size -= size;
    memmove(trial.data + at, trial.data + at + size, trial.size - at);
}

static void drop_from_body(size_t at, size_t size)
{
    drop_bytes(body + at, size);
}

static size_t payload_at(size_t frame)
{
    return (size_t)(ref.frames[frame].payload - best.data);
}

static void drop_frames(size_t first, size_t count)
{
    const size_t last = first + count - 1, start = payload_at(first) - HEADER;

    drop_bytes(start, payload_at(last) + ref.frames[last].size - start);
}

/* Cuts one frame to a length, or all of them if there is no such frame. */
static void shorten(size_t frame, size_t length)
{
    size_t rest = trial.size = body;

    for (size_t i = 0; i < ref.count; i++) {
        const bool cut = (i == frame || frame >= ref.count) && ref.frames[i].size > length;
        const size_t size = cut ? length : ref.frames[i].size;
        uint8_t *header = memcpy(trial.data + trial.size, best.data + rest, HEADER + size);

        for (size_t byte = 0; cut && byte < 4; byte++)
            header[HEADER - 1 - byte] = (uint8_t)(length >> 8 * byte);
        trial.size += HEADER + size;
        rest += HEADER + ref.frames[i].size;
    }
    memcpy(trial.data + trial.size, best.data + rest, best.size - rest);
    trial.size += best.size - rest;
}

static size_t longest_frame(void)
{
    size_t longest = 0;

    for (size_t i = 0; i < ref.count; i++)
        longest = ref.frames[i].size > longest ? ref.frames[i].size : longest;
    return longest;
}

static void set_number(size_t number, size_t value)
{
    fuzz_scale scale = scale_load(trial.data);

    scale.numbers[number] = (uint32_t)value;
    scale_store(trial.data, &scale);
}

static void clear_bytes(size_t at, size_t size)
{
    memset(trial.data + at, 0, size);
}

static void shrink(void)
{
    const bool scaled = scale_starts(best.data, best.size) && !attempt(drop_bytes, 0, SCALE_SIZE);
    const size_t head = scaled ? SCALE_SIZE : 0;

    /* Plain reads leave the failure less to depend on, and are easier to follow. */
    for (size_t size = FUZZ_HEAD; size > 0; size /= 4)
        for (size_t at = head; at + size <= body; at += size)
            attempt(clear_bytes, at, size);
    for (size_t i = 0; scaled && i < SCALE_NUMBERS; i++)
        attempt(set_number, i, 0);
    lower(shorten, SIZE_MAX, longest_frame());
    thin(drop_frames, &ref.count);
    for (size_t i = 0; i < ref.count; i++)
        lower(shorten, i, ref.frames[i].size);
    for (size_t i = 0; scaled && i < SCALE_NUMBERS; i++)
        lower(set_number, i, scale_load(best.data).numbers[i]);
    thin(drop_from_body, &body_size);
}

static void load(void)
{
    FILE *file = fopen(best_path, "rb");
    struct stat about;

    if (!file || fstat(fileno(file), &about) != 0)
        err(2, "%s", best_path);
    best.size = (size_t)about.st_size;
    best.data = malloc(best.size + 1);
    trial.data = malloc(best.size + 1);
    ref.frames = malloc(REF_ROOM(best.size));
    if (!best.data || !trial.data || !ref.frames ||
        fread(best.data, 1, best.size, file) != best.size ||
        asprintf(&trial_path, "%s.trial", best_path) < 0)
        err(2, "%s", best_path);
    fclose(file);
    find_frames();
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: minimise SECONDS PROGRAM FILE");
    deadline = time(NULL) + strtol(argv[1], NULL, 10);
    program = argv[2];
    best_path = argv[3];
    load();
    failure = run(best_path);
    if (failure == 0)
        errx(2, "%s does not fail", best_path);
    /* Each step towards a smaller hang costs the whole wait. */
    if (WIFSIGNALED(failure) && WTERMSIG(failure) == SIGPROF)
        patience.it_value = (struct timeval){.tv_usec = 300000};
    do {
        improved = false;
        shrink();
    } while (improved);
    return 0;
}
