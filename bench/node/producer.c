/* Usage: node-producer FILE RUN_MS COMMAND...
 * Runs a host on the other cores, and feeds it as the latency benchmark feeds its own loop. The
 * host inherits the quiet sockets from descriptor 4 on, and the busy ones, already full, after
 * them. LOAD, in its environment, is the two counts and the nanoseconds between probes. Once it is
 * ready, it writes the time to start on descriptor 3, as a uint64_t of the monotonic clock. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/latency/cores.h"
#include "bench/latency/feeder.h"
#include "programs/common/size.h"
#include "programs/common/stdout.h"

enum {
    CONNECTIONS = 64,
    PROBE_NS = 200000,
    START_FD = 3,
    QUIET_FD,
    BUSY_FD = QUIET_FD + QUIET_CONNECTIONS,
    OWN_FDS = 256 /* this side's descriptors start here, out of the host's way */
};

static feed connect_to(int host_fd, const traffic *s)
{
    int fds[2], own;

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, fds) != 0 ||
        (own = fcntl(fds[1], F_DUPFD_CLOEXEC, OWN_FDS)) < 0 || close(fds[1]) != 0 ||
        dup2(fds[0], host_fd) < 0)
        err(EXIT_FAILURE, "preparing a socket");
    return (feed){.fd = own, .traffic = s};
}

int main(int argc, char **argv)
{
    static feed quiet[QUIET_CONNECTIONS], busy[CONNECTIONS];
    uint64_t run_ms;
    char counts[64];
    int status;

    atexit(check_stdout);
    if (argc < 4 || !parse_size(argv[2], 1, 60000, &run_ms))
        errx(EXIT_FAILURE, "usage: node-producer FILE RUN_MS COMMAND...");
    const traffic load = traffic_load(argv[1], 0), probes = traffic_of_probes();
    feeder f = {.quiet = {quiet, QUIET_CONNECTIONS, PROBE_NS, .frames = 1},
                .busy = busy,
                .count = CONNECTIONS,
                .starts_full = true};
    const int start_fd = connect_to(START_FD, NULL).fd;

    for (int i = 0; i < QUIET_CONNECTIONS; i++)
        quiet[i] = connect_to(QUIET_FD + i, &probes);
    for (int i = 0; i < CONNECTIONS; i++)
        busy[i] = connect_to(BUSY_FD + i, &load);
    feeder_open(&f);
    snprintf(counts, sizeof counts, "%d %d %d", QUIET_CONNECTIONS, CONNECTIONS, PROBE_NS);
    setenv("LOAD", counts, 1);

    count_cores();
    const pid_t host = fork();
    if (host == 0) {
        pin_thread(ALL_BUT_FEEDER_CORE);
        execvp(argv[3], argv + 3);
    }
    if (host <= 0)
        err(EXIT_FAILURE, "%s", argv[3]);
    close(START_FD);
    if (read(start_fd, &f.start, sizeof f.start) != sizeof f.start)
        errx(EXIT_FAILURE, "the host ended before it was ready");
    f.end = f.start + run_ms * 1000000;
    /* The host's ends stay open here too, so a host that crashes only leaves full sockets. */
    pin_thread(FEEDER_CORE);
    feeder_run(&f, f.end);
    return waitpid(host, &status, 0) == host && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
