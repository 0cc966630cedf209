/* A gateway on libevent, which sends containers' logs to HTTP clients as server-sent events.
 *
 *     gateway PORT SOCKET CONTAINER...
 *
 * It answers /logs/CONTAINER and /health, on loopback. This file sets up the server, log.c follows
 * one container, and audience.c sends its lines to that container's clients. */
#include <curl/mprintf.h>
#include <event2/buffer.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>

#include "../common/checked.h"
#include "../common/transfer.h"
#include "../common/turns.h"
#include "audience.h"
#include "log.h"

enum {
    /* Each turn ends with a write to every client that it had lines for. That takes tens of
     * microseconds, which would be a large share of the default turn. */
    TURN_NS = 1000000,

    REQUEST_SECONDS = 30,
    REQUEST_SIZE = 16384,
    UNSENT_IN_SOCKET = 65536
};

static uint16_t parse_port(const char *text)
{
    char *end;
    const long port = strtol(text, &end, 10);

    if (end == text || *end != '\0' || port < 0 || port > UINT16_MAX)
        errx(EXIT_FAILURE, "%s is not a port from 0 to %d", text, UINT16_MAX);
    return (uint16_t)port;
}

static void on_health(struct evhttp_request *request, void *context)
{
    (void)context;
    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                      "application/json");
    evbuffer_add_printf(evhttp_request_get_output_buffer(request), "{\"clients\": %zu}\n",
                        audience_total);
    evhttp_send_reply(request, HTTP_OK, "OK", NULL);
}

static void add_route(struct evhttp *server, const char *name, struct log *log)
{
    char *path = checked(curl_maprintf("/logs/%s", name));

    if (evhttp_set_cb(server, path, log_subscribe, log) != 0)
        errx(EXIT_FAILURE, "%s is named twice", name);
    curl_free(path);
}

static void listen_on(struct evhttp *server, uint16_t port)
{
    struct evhttp_bound_socket *bound = evhttp_bind_socket_with_handle(server, "127.0.0.1", port);

    if (!bound)
        err(EXIT_FAILURE, "cannot listen on port %d", port);

    const int fd = evhttp_bound_socket_get_fd(bound);
    struct sockaddr_in address = {0};
    socklen_t size = sizeof address;

    /* Clients' sockets inherit these. Without the second, the system would queue megabytes for each
     * client, and one that reads slowly would seem to have stopped. */
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_IN_SOCKET}, sizeof(int));

    getsockname(fd, (struct sockaddr *)&address, &size); /* for port 0, the system has chosen */
    if (printf("http://127.0.0.1:%d\n", ntohs(address.sin_port)) < 0 || fflush(stdout) != 0)
        err(EXIT_FAILURE, "stdout");
}

int main(int argc, char **argv)
{
    if (argc < 4)
        errx(EXIT_FAILURE, "usage: gateway PORT SOCKET CONTAINER...");

    struct event_base *base = checked(event_base_new());
    struct evhttp *server = checked(evhttp_new(base));

    signal(SIGPIPE, SIG_IGN);
    turns_init(base, TURN_NS, log_serve);
    transfers_init(base, argv[2]);

    evhttp_set_allowed_methods(server, EVHTTP_REQ_GET);
    evhttp_set_timeout(server, REQUEST_SECONDS);
    evhttp_set_max_headers_size(server, REQUEST_SIZE);
    evhttp_set_max_body_size(server, REQUEST_SIZE);
    evhttp_set_cb(server, "/health", on_health, NULL);
    for (int i = 3; i < argc; i++)
        add_route(server, argv[i], log_new(base, argv[i]));
    listen_on(server, parse_port(argv[1]));

    event_base_dispatch(base);
    errx(EXIT_FAILURE, "the event loop failed");
}
