/* Logs from a real daemon. The strategies read its socket themselves, as they read the feeder's, so
 * no HTTP library may stand in between. HTTP/1.0 has no chunks to undo. */
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "run.h"
#include "settings.h"

static void skip_headers(int fd, const char *path)
{
    char head[4096] = "";

    for (size_t size = 0; !strstr(head, "\r\n\r\n"); size++)
        if (size == sizeof head - 1 || read(fd, head + size, 1) != 1)
            errx(EXIT_FAILURE, "%s gave no HTTP response", path);
    if (strncmp(head + strcspn(head, " "), " 200", 4) != 0)
        errx(EXIT_FAILURE, "%s answered %.*s", path, (int)strcspn(head, "\r"), head);
}

int daemon_follow(void)
{
    static const char *rest = "";
    const char *path = text_setting("docker");
    const char *name = *rest ? rest + 1 : text_setting("containers");
    const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    rest = name + strcspn(name, ",");
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        dprintf(fd, "GET /containers/%.*s/logs?stdout=1&follow=1&tail=%s HTTP/1.0\r\n\r\n",
                (int)(rest - name), name, setting("warm_up") ? "0" : "all") < 0)
        err(EXIT_FAILURE, "%s", path);
    skip_headers(fd, path);
    return fd;
}
