/* Cutting bytes out of a stream mostly breaks it, so whole frames go first. */
#include "minimise.h"

#include <err.h>
#include <limits.h>

#include "fuzz/harness/harness.h"
#include "mutator.h"
#include "trial.h"

enum {
    HEADER = UNMUX_HEADER_SIZE,
    GUESSES = 5000,  /* in one child, which the first failure ends */
    MOST_MISSES = 40 /* children in a row that fail in some other way */
};

/* Changes the trial, which starts as a copy of the best, to have `value` at some place. */
typedef void edit(size_t place, size_t value);

static const char *file_name;
static signature wanted;
static input *best;
static input *trial;
static bool improved;

/* The parts of the best. */
static bool scaled;
static size_t extras;
static size_t head;
static size_t body;
static size_t body_size;
static ref_stream ref;

static uint64_t random_state;

static bool same(const signature *a, const signature *b)
{
    return strcmp(a->text, b->text) == 0;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void find_parts(void)
{
    scaled = scale_starts(best->data, best->size);
    extras = scaled ? SCALE_SIZE : 0;
    head = fuzz_head_at(best->data, best->size);
    body = least(head + FUZZ_HEAD, best->size);
    body_size = best->size - body;
    ref = ref_decode_into(ref.frames, best->data + body, body_size, UNMUX_FRAMED, 0);
}

static void save_best(void)
{
    char draft[PATH_MAX];

    snprintf(draft, sizeof draft, "%s.draft", file_name);
    FILE *file = fopen(draft, "wb");

    if (!file || fwrite(best->data, 1, best->size, file) != best->size || fclose(file) != 0 ||
        rename(draft, file_name) != 0)
        err(EXIT_TROUBLE, "%s", draft);
}

static void keep_trial(void)
{
    copy_input(best, trial);
    save_best();
    find_parts();
    improved = true;
}

static bool attempt(edit *change, size_t place, size_t value)
{
    copy_input(trial, best);
    change(place, value);
    if (memcmp(trial, best, sizeof *trial + trial->size) == 0)
        return false;
    const signature result = run_in_child(run_target, trial);

    if (!same(&result, &wanted))
        return false;
    keep_trial();
    return true;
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

static void set_byte(size_t at, size_t value)
{
    trial->data[at] = (uint8_t)value;
}

/* Plain settings and reads leave the failure less to depend on, and are easier to follow. */
static void simplify_bytes(size_t start, size_t end)
{
    for (size_t size = FUZZ_HEAD; size > 0; size /= 4)
        for (size_t at = start; at + size <= end; at += size)
            attempt(clear_bytes, at, size);
    for (size_t at = start; at < end; at++)
        lower(set_byte, at, best->data[at]);
}

static void shrink(void)
{
    if (scaled)
        attempt(drop_bytes, 0, SCALE_SIZE);
    if (extras < head && !attempt(drop_bytes, extras, FUZZ_EXTRAS))
        simplify_bytes(extras + offsetof(fuzz_extras, ages), head);
    simplify_bytes(head, body);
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

/* Makes the best's nearest input with no scale: its settings, and the start of its stream. */
static void write_out_stream(input *to)
{
    const fuzz_input parsed = fuzz_parse_stream(best->data, best->size);
    const size_t settings = head - extras + FUZZ_HEAD;
    const size_t kept = least(parsed.size, SMALL_INPUT - settings);

    memset(to->data, 0, settings);
    memcpy(to->data, best->data + extras, body - extras);
    memcpy(to->data + settings, parsed.body, kept);
    to->size = settings + kept;
}

/* Where a read cuts a header, no one edit may do: the frames and the reads must change together.
 * So this fuzzes among simpler inputs. Any input with no scale is simpler than one with a scale. */
static void guess(input *in)
{
    input *start = best;

    if (scaled)
        write_out_stream(start = new_input(SMALL_INPUT));
    const size_t at = head - extras;

    for (int i = 0; i < GUESSES; i++) {
        copy_input(in, start);
        in->size = at + mutate_frames(in->data + at, in->size - at, in->size - at, &random_state);
        if (scaled || in->size < best->size)
            run_target(in);
    }
}

static void keep_guesses(void)
{
    for (int misses = 0; misses < MOST_MISSES; misses++) {
        random_state++;
        const signature result = run_in_child(guess, trial);

        if (!result.text[0])
            return;
        if (same(&result, &wanted) && (scaled || trial->size < best->size)) {
            const signature alone = run_in_child(run_target, trial);

            if (same(&alone, &wanted)) {
                keep_trial();
                misses = 0;
            }
        }
    }
}

void minimise(const char *path)
{
    file_name = path;
    best = read_input(path, SMALL_INPUT);
    trial = new_input(best->size + SMALL_INPUT);
    ref.frames = malloc(REF_ROOM(best->size + SMALL_INPUT));
    if (!ref.frames)
        err(EXIT_TROUBLE, "%s", path);
    find_parts();
    wanted = run_in_child(run_target, best);
    if (!wanted.text[0])
        errx(EXIT_TROUBLE, "%s does not fail", path);
    do {
        improved = false;
        keep_guesses();
        shrink();
    } while (improved);
}
