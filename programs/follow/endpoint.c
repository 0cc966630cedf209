#include "endpoint.h"

#include <ctype.h>
#include <curl/curl.h>
#include <string.h>
#include <unistd.h>

#include "memory.h"

/* To the docker command, an empty variable is an unset one. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static char *trimmed(const char *text)
{
    size_t size = strlen(text);

    for (; size > 0 && isspace((unsigned char)*text); size--)
        text++;
    while (size > 0 && isspace((unsigned char)text[size - 1]))
        size--;
    return needed(strndup(text, size));
}

/* What follows the prefix, or null if the text starts otherwise. */
static const char *after(const char *prefix, const char *text)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static char *tls_file(const char *name)
{
    const char *folder = variable("DOCKER_CERT_PATH");
    const char *home = variable("HOME");

    if (!folder)
        folder = variable("DOCKER_CONFIG");
    if (folder)
        return formatted("%s/%s", folder, name);
    return formatted("%s/.docker/%s", home ? home : "", name);
}

static char *if_present(char *path)
{
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static bool asks_for_tls(void)
{
    return variable("DOCKER_TLS_VERIFY") || variable("DOCKER_TLS");
}

/* `address` is HOST:PORT/PATH, of which any part may be missing. */
static bool use_tcp(endpoint *e, const char *address)
{
    const bool verified =
        variable("DOCKER_TLS_VERIFY") || (variable("DOCKER_CERT_PATH") && !variable("DOCKER_TLS"));
    const bool tls = verified || asks_for_tls();
    char *given = formatted("%s://%s%s", tls ? "https" : "http",
                            strcspn(address, ":/") == 0 ? "localhost" : "", address);
    CURLU *parts = needed(curl_url());
    char *port = NULL;
    char *url = NULL;

    if (curl_url_set(parts, CURLUPART_URL, given, 0) == CURLUE_OK) {
        if (curl_url_get(parts, CURLUPART_PORT, &port, 0) != CURLUE_OK)
            curl_url_set(parts, CURLUPART_PORT, "2375", 0);
        curl_url_get(parts, CURLUPART_URL, &url, 0);
    }
    curl_url_cleanup(parts);
    curl_free(port);
    free(given);
    if (!url)
        return false;
    if (url[strlen(url) - 1] == '/')
        url[strlen(url) - 1] = '\0';
    *e = (endpoint){.name = url,
                    .url = url,
                    .authority = verified ? tls_file("ca.pem") : NULL,
                    .certificate = tls ? if_present(tls_file("cert.pem")) : NULL,
                    .key = tls ? if_present(tls_file("key.pem")) : NULL};
    return true;
}

endpoint endpoint_of_socket(const char *path)
{
    return (endpoint){.name = path, .url = "http://localhost", .socket_path = path};
}

static bool use_host(endpoint *e, const char *host)
{
    const bool bare_path = *host == '/' || after("./", host) || after("../", host);
    const char *path = bare_path ? host : after("unix://", host);
    const char *address = strstr(host, "://") ? after("tcp://", host) : host;

    if (!path)
        return address && use_tcp(e, address);
    *e = endpoint_of_socket(needed(strdup(*path ? path : "/var/run/docker.sock")));
    return true;
}

bool endpoint_from_environment(endpoint *e)
{
    const char *given = variable("DOCKER_HOST");
    const char *fallback = asks_for_tls() ? "tcp://localhost:2376" : "unix://";
    char *host = trimmed(given ? given : "");
    const bool supported = use_host(e, *host ? host : fallback);

    free(host);
    return supported;
}
