#include "request.h"

#include <curl/mprintf.h>
#include <string.h>

#include "checked.h"

enum {
    SWITCHING_PROTOCOLS = 101,
    MAX_BODY = 1 << 20
};

static bool is_success(long status)
{
    return status / 100 == 2 || status == SWITCHING_PROTOCOLS;
}

static size_t on_header(char *line, size_t one, size_t size, void *context)
{
    struct request *request = context;
    const bool is_blank = line[0] == '\r' || line[0] == '\n';

    (void)one;
    if (is_blank) {
        curl_easy_getinfo(request->curl, CURLINFO_RESPONSE_CODE, &request->status);
        if (is_success(request->status) && request->on_head)
            request->on_head(request->context);
    }
    return size;
}

static size_t on_bytes(char *data, size_t one, size_t size, void *context)
{
    struct request *request = context;

    (void)one;
    if (request->on_body && is_success(request->status)) {
        request->paused = !request->on_body(request->context, data, size);
        return request->paused ? CURL_WRITEFUNC_PAUSE : size;
    }

    const size_t kept = request->body_size;

    request->body_size += size;
    if (request->body_size > MAX_BODY)
        return 0;
    request->body = checked(realloc(request->body, request->body_size + 1));
    memcpy(request->body + kept, data, size);
    request->body[request->body_size] = '\0';
    return size;
}

char *request_url(const char *collection, const char *name, const char *action)
{
    char *escaped = checked(curl_easy_escape(NULL, name, 0));
    char *url = checked(curl_maprintf("http://docker/%s/%s/%s", collection, escaped, action));

    curl_free(escaped);
    return url;
}

void request_open(struct request *request, const char *socket_path, const char *url)
{
    CURL *curl = checked(curl_easy_init());

    request->curl = curl;
    request->body = checked(strdup(""));
    curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, socket_path);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, request->fault);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, request);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, request);
}

const char *request_fault(struct request *request, CURLcode result)
{
    const long status = request->status;
    char *location = NULL;

    curl_easy_getinfo(request->curl, CURLINFO_REDIRECT_URL, &location);
    if (status != 0 && !is_success(status)) {
        snprintf(request->fault, sizeof request->fault, "HTTP %ld: %s%s", status,
                 location ? "a redirect to " : "", location ? location : request->body);
        request->fault[strcspn(request->fault, "\r\n")] = '\0';
        return request->fault;
    }
    if (request->body_size > MAX_BODY)
        return "the daemon's answer is over 1 MiB";
    if (result != CURLE_OK)
        return request->fault[0] ? request->fault : curl_easy_strerror(result);
    if (status == 0)
        return "the connection closed inside the response's headers";
    return NULL;
}

void request_close(struct request *request)
{
    curl_easy_cleanup(request->curl);
    free(request->body);
}
