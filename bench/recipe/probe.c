/* Usage: probe URL
 * Asks for the URL every 10 ms until stdin ends, and prints each wait in microseconds. Each request
 * has its own thread and connection, so a stall neither hides the next one nor adds to its wait. */
#include <curl/curl.h>
#include <err.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "clock.h"

enum {
    INTERVAL_MS = 10
};

static size_t discard(char *data, size_t one, size_t size, void *context)
{
    (void)data;
    (void)context;
    return one * size;
}

static void *ask(void *url)
{
    CURL *request = curl_easy_init();

    curl_easy_setopt(request, CURLOPT_URL, url);
    curl_easy_setopt(request, CURLOPT_PROXY, "");
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(request, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, discard);

    const uint64_t start = monotonic_ns();
    const CURLcode result = curl_easy_perform(request);

    if (result != CURLE_OK)
        errx(EXIT_FAILURE, "%s: %s", (char *)url, curl_easy_strerror(result));
    printf("%" PRIu64 "\n", (monotonic_ns() - start) / 1000);
    curl_easy_cleanup(request);
    return NULL;
}

int main(int argc, char **argv)
{
    struct pollfd stop = {.fd = STDIN_FILENO, .events = POLLIN};
    pthread_t thread;

    if (argc != 2)
        errx(EXIT_FAILURE, "usage: probe URL");
    curl_global_init(CURL_GLOBAL_DEFAULT);
    do {
        if (pthread_create(&thread, NULL, ask, argv[1]) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
        pthread_detach(thread);
    } while (poll(&stop, 1, INTERVAL_MS) == 0);
    pthread_exit(NULL); /* the process exits with its last thread */
}
