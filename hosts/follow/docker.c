/* The two requests to the daemon. */
#include <err.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "container.h"

static const char *socket_path;
static void (*wake)(container *c);

static long http_status(const container *c)
{
    long status = 0;

    curl_easy_getinfo(c->transfer, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t on_body(char *data, size_t one, size_t size, void *context)
{
    container *c = context;

    if (!c->following || http_status(c) != 200)
        return fwrite(data, one, size, c->reply);
    const size_t used = (size_t)(c->in.data - c->received) + c->in.size;
    if (size > sizeof c->received - used) {
        c->paused = true; /* libcurl offers these bytes again, and meanwhile the daemon waits */
        return CURL_WRITEFUNC_PAUSE;
    }
    memcpy(c->received + used, data, size);
    c->in.size += size;
    wake(c);
    return size;
}

static void request(container *c, const char *endpoint)
{
    char *name = curl_easy_escape(c->transfer, c->name, 0), *url;

    c->reply = open_memstream(&c->reply_text, &c->reply_size);
    if (!name || !c->reply ||
        asprintf(&url, "http://localhost/containers/%s/%s", name, endpoint) < 0)
        errx(EXIT_FAILURE, "out of memory");
    curl_easy_setopt(c->transfer, CURLOPT_URL, url);
    curl_free(name);
    free(url);
    http_start(c->transfer);
}

static void on_done(void *owner, CURLcode result)
{
    container *c = owner;
    const char *message = "no reason given";
    int tty;

    fclose(c->reply);
    json_t *reply = json_loadb(c->reply_text, c->reply_size, JSON_ALLOW_NUL, NULL);
    free(c->reply_text);
    c->ended = true;

    if (result != CURLE_OK) {
        /* A daemon can die between two frames, and then only HTTP shows it. */
        snprintf(c->fault, sizeof c->fault, "%s the daemon at %s: %s",
                 http_status(c) ? "lost" : "cannot reach", socket_path, curl_easy_strerror(result));
    } else if (http_status(c) != 200) {
        json_unpack(reply, "{s:s}", "message", &message);
        snprintf(c->fault, sizeof c->fault, "%s (HTTP %ld)", message, http_status(c));
    } else if (!c->following && json_unpack(reply, "{s:{s:b}}", "Config", "Tty", &tty) == 0) {
        c->decoder.mode = tty ? UNMUX_RAW : UNMUX_FRAMED;
        c->following = true;
        c->ended = false;
        request(c, "logs?stdout=1&stderr=1&follow=1");
    } else if (!c->following) {
        snprintf(c->fault, sizeof c->fault, "the daemon did not say whether it has a TTY");
    }
    json_decref(reply);
    wake(c);
}

void docker_open(const char *path, void (*on_input)(container *c))
{
    socket_path = path;
    wake = on_input;
    http_open(on_done);
}

void docker_follow(container *c)
{
    c->in.data = c->received;
    c->transfer = curl_easy_init();
    if (!c->transfer)
        errx(EXIT_FAILURE, "out of memory");
    curl_easy_setopt(c->transfer, CURLOPT_UNIX_SOCKET_PATH, socket_path);
    curl_easy_setopt(c->transfer, CURLOPT_PRIVATE, c);
    curl_easy_setopt(c->transfer, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(c->transfer, CURLOPT_WRITEDATA, c);
    request(c, "json");
}

void docker_read_on(container *c)
{
    c->in.data = c->received;
    if (c->paused && !c->ended) {
        c->paused = false;
        curl_easy_pause(c->transfer, CURLPAUSE_CONT);
    }
}

void docker_abandon(container *c)
{
    if (c->ended)
        return;
    c->ended = true;
    http_stop(c->transfer);
    fclose(c->reply);
    free(c->reply_text);
}
