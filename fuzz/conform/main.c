/* unmux-conform: tests any program that decodes Docker's multiplexed stream. */
#include <inttypes.h>

#include "explain.h"
#include "programs/common/files.h"
#include "programs/common/stdout.h"
#include "rank.h"
#include "shrink.h"
#include "start.h"

typedef struct failure {
    const char *kind;
    fault fault;
    severity severity;
    origin origin;
} failure;

static options o;
static FILE *csv;
static trial kept; /* of the kind being tested: its worst failure, or else its last run */
static size_t inputs;

/* A missing error does not end a kind, since it may hide a worse fault. */
static void take(const input *in)
{
    static trial next;

    if (severity_of(&kept) > SEVERITY_LOW)
        return;
    copy_input(&next.in, in);
    try_decoder(&o.decoder, &next);
    inputs++;
    if (!kept.fault || severity_of(&next) > severity_of(&kept))
        swap_trials(&kept, &next);
}

static void open_csv(void)
{
    file table = find_output(o.csv);
    const file wire = o.replay ? find_output(o.replay) : (file){0};

    if (overwrites(&table, &wire))
        errx(EXIT_TROUBLE, "%s is both the input and an output", o.replay);
    if ((table.fd < 0 && !open_file(&table, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC)) ||
        !(csv = fdopen(table.opened ? table.fd : dup(table.fd), "w")))
        err(EXIT_TROUBLE, "%s", o.csv);
    setvbuf(csv, NULL, _IOLBF, 0);
    fputs("kind,verdict,fault,inputs,bytes,cuts,stdout,status,peak_mib,severity,sent\n", csv);
}

static void write_row(const char *name, const char *verdict, const failure *f)
{
    const bytes *wanted = &kept.payloads[0], *got = &kept.run.output[0];
    const char *const output = shared_start(wanted, got) < got->size ? "wrong"
                               : got->size < wanted->size            ? "part"
                                                                     : "all";

    if (csv)
        fprintf(csv, "%s,%s,%s,%zu,%zu,%zu,%s,%d,%" PRIu64 ",%s,%s\n", name, verdict,
                fault_names[kept.fault], inputs, kept.in.wire.size, count_cuts(&kept.in), output,
                kept.run.status, kept.run.peak >> 20, severity_names[f->severity],
                f->fault ? sent_names[f->origin.sent] : "");
}

static void print_failure(const failure *f)
{
    printf("%-7s %s on %s\n", severity_names[f->severity], fault_names[f->fault], f->origin.text);
}

/* The result is zeroed unless the decoder failed. */
static failure give_verdict(const char *name, bool required)
{
    const char *const verdict = !kept.fault ? "pass" : required ? "FAIL" : "lacks";
    failure f = {0};

    printf("%-14s%-7s", name, verdict);
    if (kept.fault && required) {
        f = (failure){name, kept.fault, severity_of(&kept), origin_of(&kept)};
        print_failure(&f);
        explain(&o, &kept);
    } else if (kept.fault) {
        printf("optional; --kinds %s requires it\n", name);
    } else {
        printf("%zu input%s\n", inputs, inputs == 1 ? "" : "s");
    }
    write_row(name, verdict, &f);
    return f;
}

/* A small fault that real daemons cause matters more than a large one that none does. */
static void print_worst_first(const failure *failures, int count)
{
    puts("\nWorst first:");
    for (int often = SENT_YES; often >= SENT_NO; often--)
        for (int level = SEVERITY_HIGH; level > SEVERITY_NONE; level--)
            for (const failure *f = failures; f < failures + count; f++)
                if ((int)f->severity == level && (int)f->origin.sent == often) {
                    printf("%-14s", f->kind);
                    print_failure(f);
                }
}

static bool test_kinds(void)
{
    static source s = {.take = take};
    failure failures[KINDS];
    int failed = 0, required = 0;

    s.captures = o.captures;
    for (int i = 0; i < KINDS; i++) {
        if (!o.tested[i])
            continue;
        kept.fault = FAULT_NONE;
        inputs = 0;
        s.random = o.seed; /* so that a kind is the same with or without the others */
        kinds[i].make(&s);
        if (kept.fault && o.required[i])
            shrink(&o.decoder, &kept);

        const failure f = give_verdict(kinds[i].name, o.required[i]);
        if (f.fault) {
            save_output(&o, f.kind, &kept);
            save_input(&o, f.kind, &kept);
            failures[failed++] = f;
        }
        required += o.required[i];
    }
    if (failed > 1)
        print_worst_first(failures, failed);
    printf("\nPassed %d of %d required kinds.\n", required - failed, required);
    return failed == 0;
}

static bool replay(const input *in)
{
    take(in);
    give_verdict("replay", true);
    save_output(&o, "replay", &kept);
    return !kept.fault;
}

static void load(input *in)
{
    add_file(in, o.replay);
    cut_as_asked(&o, in);
    if (shape_of(in) == SHAPE_UNCLEAR)
        errx(EXIT_TROUBLE, "%s is too short to tell a header from TTY output", o.replay);
}

int main(int argc, char **argv)
{
    static input in;

    atexit(check_stdout);
    o = parse_options(argc, argv);
    for (int fd = 0; fd <= STDERR_FILENO; fd++) /* or a pipe would take its number */
        if (!inherited(fd, NULL).exists)
            errx(EXIT_TROUBLE, "descriptor %d is closed", fd);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (o.replay)
        load(&in);
    if (o.csv)
        open_csv();
    check_that_it_starts(&o.decoder);

    const bool passed = o.replay ? replay(&in) : test_kinds();
    if (csv && (ferror(csv) || fclose(csv) != 0))
        err(EXIT_TROUBLE, "%s", o.csv);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
