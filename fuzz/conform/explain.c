#include "explain.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SHOWN = 64, /* bytes */
    CONTEXT = 8
};

/* As C strings, one for each read if there are `cuts`. */
static void show(const bytes *b, size_t start, const bytes *cuts)
{
    size_t i = start;

    printf("%s\"", start > 0 ? "..." : "");
    for (; i < b->size && i < start + SHOWN; i++) {
        const uint8_t byte = b->data[i];

        if (cuts && cuts->data[i])
            printf("\" \"");
        if (byte == '\n')
            printf("\\n");
        else if (isprint(byte))
            printf("%s%c", byte == '"' || byte == '\\' ? "\\" : "", byte);
        else
            printf("\\%0*o", i + 1 < b->size && isdigit(b->data[i + 1]) ? 3 : 1, byte);
    }
    printf("\"%s (%zu byte%s)\n", i < b->size ? "..." : "", b->size, b->size == 1 ? "" : "s");
}

static void print_cuts(FILE *file, const input *in, size_t most)
{
    size_t count = 0;

    for (size_t i = 0; i < in->cuts.size && count < most; i++)
        if (in->cuts.data[i])
            fprintf(file, "%s%zu", count++ ? "," : "", i);
}

static void compare(const char *name, const trial *t, int output)
{
    const bytes *got = &t->run.output[output];
    bytes wanted = t->payloads[output];

    if (t->output_faults[output] == FAULT_LOST_OUTPUT)
        wanted.size = t->owed[output];

    const size_t shared = shared_start(&wanted, got);
    const size_t start = shared > SHOWN - CONTEXT ? shared - CONTEXT : 0;

    if (!t->output_faults[output])
        return;
    printf("    %s  differs at offset %zu\n      wanted  ", name, shared);
    show(&wanted, start, NULL);
    printf("      got     ");
    show(got, start, NULL);
}

static bool sent_stderr_to_stdout(const trial *t)
{
    const size_t both = t->payloads[0].size + t->payloads[1].size;

    return t->payloads[1].size > 0 && t->run.output[0].size == both;
}

void explain(const options *o, const trial *t)
{
    const size_t cuts = count_cuts(&t->in);

    printf("    input   ");
    show(&t->in.wire, 0, &t->in.cuts);
    if (cuts > 0) {
        printf("    cuts    ");
        print_cuts(stdout, &t->in, CONTEXT);
        puts(cuts > CONTEXT ? ",..." : "");
    }
    if (t->fault == FAULT_TIME) {
        printf("    time    stopped after %" PRIu64 " s (--seconds)\n", o->decoder.seconds);
    } else if (t->fault == FAULT_MEMORY) {
        printf("    memory  %" PRIu64 " MiB or more, against %" PRIu64 " MiB (--memory)\n",
               t->run.peak >> 20, o->decoder.memory >> 20);
    } else {
        compare("stdout", t, 0);
        compare("stderr", t, 1);
        if (sent_stderr_to_stdout(t))
            puts("    hint    if it merges stdout and stderr by design, pass --merged");
        if (t->fault == FAULT_CRASH)
            printf("    status  %d: %s\n", t->run.status, strsignal(t->run.status - 128));
        else if ((t->run.status != 0) != deserves_error(t))
            printf("    status  %d, wanted %s\n", t->run.status, t->run.status ? "0" : "an error");
    }
}

/* Writes one word for sh. */
static void quote(FILE *file, const char *text)
{
    const char *const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
    const char *const mark = text[strspn(text, plain)] ? "'" : "";

    fputs(mark, file);
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", file);
        else
            fputc(*text, file);
    fputs(mark, file);
}

static FILE *create(char path[PATH_MAX], const options *o, const char *name, const char *ending)
{
    if (mkdir(o->save, 0777) != 0 && errno != EEXIST)
        err(EXIT_TROUBLE, "%s", o->save);
    snprintf(path, PATH_MAX, "%s/%s.%s", o->save, name, ending);

    FILE *file = fopen(path, "wb");
    if (!file)
        err(EXIT_TROUBLE, "%s", path);
    return file;
}

static void finish(FILE *file, const char *path)
{
    if (ferror(file) || fclose(file) != 0)
        err(EXIT_TROUBLE, "%s", path);
}

static void save(char path[PATH_MAX], const options *o, const char *name, const char *ending,
                 const bytes *b)
{
    FILE *file = create(path, o, name, ending);

    if (b->size > 0)
        fwrite(b->data, 1, b->size, file);
    finish(file, path);
}

void save_output(const options *o, const char *name, const trial *t)
{
    char path[PATH_MAX];

    save(path, o, name, "stdout", &t->run.output[0]);
    save(path, o, name, "stderr", &t->run.output[1]);
    printf("    output  %s/%s.stdout and .stderr\n", o->save, name);
}

void save_input(const options *o, const char *name, const trial *t)
{
    char wire[PATH_MAX], path[PATH_MAX], folder[PATH_MAX];

    if (!getcwd(folder, sizeof folder))
        err(EXIT_TROUBLE, "cannot name the working folder");
    save(wire, o, name, "bin", &t->in.wire);

    FILE *script = create(path, o, name, "sh");
    fputs("cd ", script);
    quote(script, folder);
    fputs(" && ", script);
    quote(script, o->program);
    fprintf(script, " --seconds %" PRIu64 " --memory %" PRIu64 " --save ", o->decoder.seconds,
            o->decoder.memory);
    quote(script, o->save);
    fputs(o->decoder.merged ? " --merged" : "", script);
    fputs(" --replay ", script);
    quote(script, wire);
    fputs(count_cuts(&t->in) > 0 ? " --cuts " : "", script);
    print_cuts(script, &t->in, SIZE_MAX);
    fputs(" -- ", script);
    quote(script, o->decoder.command);
    fputs("\n", script);
    finish(script, path);

    printf("    replay  sh ");
    quote(stdout, path);
    printf("\n");
}
