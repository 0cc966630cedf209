/* Usage: TARGET minimise SECONDS FILE
 * Shrinks an input for as long as it fails in the same way. FILE always holds the smallest so far.
 * Cutting bytes out of a stream mostly breaks it, so whole frames go first. Exits 1 if the time
 * runs out. It is linked in front of libFuzzer's main(), so that a trial costs only a fork. */
#include <err.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "fuzz/harness/harness.h"
#include "fuzz/harness/scale.h"
#include "mutator.h"

enum {
    HEADER = UNMUX_HEADER_SIZE,
    GUESSES = 5000
};

typedef struct input {
    size_t size;
    uint8_t data[];
} input;

/* Changes the trial, which starts as a copy of the best, to have `value` at some place. */
typedef void edit(size_t place, size_t value);

static const char *path;
static input *best, *trial;          /* shared with child processes */
static size_t head, body, body_size; /* of the best: where its parts start, and the last's size */
static ref_stream ref;
static int failure;
static bool improved;
static time_t deadline;
static struct itimerval patience = {.it_value.tv_sec = 3}; /* of processor time, for a child */

static void copy(input *to, const input *from)
{
    memcpy(to, from, sizeof *from + from->size);
}

static void run_trial(void)
{
    LLVMFuzzerTestOneInput(trial->data, trial->size);
}

/* Returns the status of a child process that does the job. */
static int outcome(void (*job)(void))
{
    int status;

    if (time(NULL) >= deadline)
        _exit(1);
    const pid_t child = fork();

    if (child == 0) {
        setitimer(ITIMER_PROF, &patience, NULL);
        job();
        exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(2, "fork");
    return status;
}

static void find_frames(void)
{
    head = scale_starts(best->data, best->size) ? SCALE_SIZE : 0;
    body = head + FUZZ_HEAD < best->size ? head + FUZZ_HEAD : best->size;
    body_size = best->size - body;
    ref = ref_decode_into(ref.frames, best->data + body, body_size, UNMUX_FRAMED, 0);
}

static bool keep_if_it_fails(void)
{
    if (outcome(run_trial) != failure)
        return false;
    FILE *file = fopen(path, "wb");

    if (!file || fwrite(trial->data, 1, trial->size, file) != trial->size || fclose(file) != 0)
        err(2, "%s", path);
    copy(best, trial);
    find_frames();
    return improved = true;
}

static bool attempt(edit *change, size_t place, size_t value)
{
    copy(trial, best);
    change(place, value);
    return memcmp(trial, best, sizeof *trial + trial->size) != 0 && keep_if_it_fails();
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
    trial->size -= size;
    memmove(trial->data + at, trial->data + at + size, trial->size - at);
}

static void drop_from_body(size_t at, size_t size)
{
    drop_bytes(body + at, size);
}

static size_t payload_at(size_t frame)
{
    return (size_t)(ref.frames[frame].payload - best->data);
}

static void drop_frames(size_t first, size_t count)
{
    const size_t last = first + count - 1, start = payload_at(first) - HEADER;

    drop_bytes(start, payload_at(last) + ref.frames[last].size - start);
}

/* Cuts one frame to a length, or all of them if there is no such frame. */
static void shorten(size_t frame, size_t length)
{
    size_t rest = trial->size = body;

    for (size_t i = 0; i < ref.count; i++) {
        const bool cut = (i == frame || frame >= ref.count) && ref.frames[i].size > length;
        const size_t size = cut ? length : ref.frames[i].size;
        uint8_t *header = memcpy(trial->data + trial->size, best->data + rest, HEADER + size);

        for (size_t byte = 0; cut && byte < 4; byte++)
            header[HEADER - 1 - byte] = (uint8_t)(length >> 8 * byte);
        trial->size += HEADER + size;
        rest += HEADER + ref.frames[i].size;
    }
    memcpy(trial->data + trial->size, best->data + rest, best->size - rest);
    trial->size += best->size - rest;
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
    fuzz_scale scale = scale_load(trial->data);

    scale.numbers[number] = (uint32_t)value;
    scale_store(trial->data, &scale);
}

static void clear_bytes(size_t at, size_t size)
{
    memset(trial->data + at, 0, size);
}

static void shrink(void)
{
    const bool scaled = head > 0 && !attempt(drop_bytes, 0, SCALE_SIZE);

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
        lower(set_number, i, scale_load(best->data).numbers[i]);
    thin(drop_from_body, &body_size);
}

/* Where a read cuts a header, no one edit may do: the frames and the reads must change together. */
static void guess(void)
{
    uint64_t random = best->size;

    for (int i = 0; i < GUESSES; i++) {
        copy(trial, best);
        trial->size =
            head + mutate_frames(trial->data + head, best->size - head, best->size - head, &random);
        if (trial->size < best->size)
            run_trial();
    }
}

static input *share(size_t size)
{
    input *in =
        mmap(NULL, sizeof *in + size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (in == MAP_FAILED)
        err(2, "%s", path);
    in->size = size;
    return in;
}

static void load(void)
{
    FILE *file = fopen(path, "rb");
    struct stat about;

    if (!file || fstat(fileno(file), &about) != 0)
        err(2, "%s", path);
    best = share((size_t)about.st_size);
    trial = share(best->size);
    ref.frames = malloc(REF_ROOM(best->size));
    if (!ref.frames || fread(best->data, 1, best->size, file) != best->size)
        err(2, "%s", path);
    fclose(file);
    find_frames();
    copy(trial, best);
}

static int minimise(void)
{
    load();
    failure = outcome(run_trial);
    if (failure == 0)
        errx(2, "%s does not fail", path);
    /* Each step towards a smaller hang costs the whole wait. */
    if (WIFSIGNALED(failure) && WTERMSIG(failure) == SIGPROF)
        patience.it_value = (struct timeval){.tv_usec = 200000};
    do {
        improved = false;
        shrink();
        while (outcome(guess) == failure && trial->size < best->size && keep_if_it_fails())
            continue;
    } while (improved);
    return 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chose the names */
int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);

int __wrap_main(int argc, char **argv)
{
    if (argc != 4 || strcmp(argv[1], "minimise") != 0)
        return __real_main(argc, argv);
    deadline = time(NULL) + strtol(argv[2], NULL, 10);
    path = argv[3];
    return minimise();
}
/* NOLINTEND(bugprone-reserved-identifier) */
