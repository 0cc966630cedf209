#include "resident.h"

#include <dirent.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "input.h"

/* 0 if the process has just ended. */
static uint64_t resident_pages(pid_t process)
{
    char text[128], *second;

    snprintf(text, sizeof text, "/proc/%d/statm", process);
    FILE *file = fopen(text, "r");
    if (!file)
        return 0;
    if (!fgets(text, sizeof text, file))
        *text = '\0';
    fclose(file);
    strtoull(text, &second, 10);
    return strtoull(second, NULL, 10);
}

void note_peak(pid_t group, uint64_t *peak)
{
    DIR *processes = opendir("/proc");
    uint64_t size = 0;

    if (!processes)
        err(EXIT_TROUBLE, "/proc");
    for (const struct dirent *entry; (entry = readdir(processes));) {
        const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);

        if (process > 0 && getpgid(process) == group)
            size += resident_pages(process) * (uint64_t)getpagesize();
    }
    closedir(processes);
    if (size > *peak)
        *peak = size;
}

void note_final_peak(const struct rusage *usage, uint64_t *peak)
{
    const uint64_t size = (uint64_t)usage->ru_maxrss * 1024;
    struct rusage own;

    /* Until exec a child is charged for our memory, so a figure near that is not its own. */
    getrusage(RUSAGE_SELF, &own);
    if (usage->ru_maxrss > 2 * own.ru_maxrss && size > *peak)
        *peak = size;
}
