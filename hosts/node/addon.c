/* The kernel's split and queue, for index.js. A job is the JavaScript object for one stream. A call
 * that fails leaves an exception pending, so returning is all the handling that it needs. */
#define NAPI_VERSION 8
#include <node_api.h>
#include <stdlib.h>

#include "unmux_queue.h"
#include "unmux_split.h"

/* The split's time goes by bytes, so the budget's frames only count visits. They are also a
 * stream's share of a round, so a quiet stream needs more of them than there are busy streams. */
enum {
    TURN_BYTES = 65536, /* one of Node's reads */
    TURN_VISITS = 256
};

/* One for the main thread, and one for each worker. */
typedef struct instance {
    unmux_queue queue;
    unmux_path path;
} instance;

typedef struct connection {
    unmux_node node;
    unmux_decoder decoder;
    bool merged;
    napi_env env;
    napi_ref job;
    bool held; /* a queued job must not be collected */
} connection;

static instance *instance_of(napi_env env)
{
    void *data = NULL;

    napi_get_instance_data(env, &data);
    return data;
}

static void release(napi_env env, void *data, void *hint)
{
    (void)env;
    (void)hint;
    free(data);
}

static void release_connection(napi_env env, void *data, void *hint)
{
    napi_delete_reference(env, ((connection *)data)->job);
    release(env, data, hint);
}

static void hold(connection *c, bool held)
{
    if (held != c->held)
        (held ? napi_reference_ref : napi_reference_unref)(c->env, c->job, NULL);
    c->held = held;
}

/* Fetches a call's arguments, of which the first is a job. */
static connection *arguments(napi_env env, napi_callback_info call, size_t count, napi_value *args)
{
    void *c = NULL;

    if (napi_get_cb_info(env, call, &count, args, NULL, NULL) || napi_unwrap(env, args[0], &c))
        napi_throw_type_error(env, NULL, "not a job");
    return c;
}

static napi_status call_method(napi_env env, napi_value job, const char *name, size_t count,
                               const napi_value *args, napi_value *result)
{
    napi_value method;
    const napi_status status = napi_get_named_property(env, job, name, &method);

    return status ? status : napi_call_function(env, job, method, count, args, result);
}

/* attach(job, mode, merged) */
static napi_value attach(napi_env env, napi_callback_info call)
{
    connection *c = calloc(1, sizeof *c);
    napi_value args[3];
    uint32_t mode;

    if (!c || napi_get_cb_info(env, call, &(size_t){3}, args, NULL, NULL) ||
        napi_get_value_uint32(env, args[1], &mode) ||
        napi_get_value_bool(env, args[2], &c->merged) ||
        napi_wrap(env, args[0], c, release_connection, NULL, &c->job)) {
        free(c);
        napi_throw_error(env, NULL, "cannot attach a decoder");
        return NULL;
    }
    c->node.context = c;
    c->decoder.mode = (unmux_mode)mode;
    c->env = env;
    return NULL;
}

/* wake(job) */
static napi_value wake(napi_env env, napi_callback_info call)
{
    napi_value job;
    connection *c = arguments(env, call, 1, &job);

    if (c) {
        hold(c, true);
        unmux_queue_wake(&instance_of(env)->queue, &c->node);
    }
    return NULL;
}

/* Calls job.serve(bytes), which returns how many it used. */
static unmux_status serve(void *context, unmux_budget *budget)
{
    connection *c = context;
    napi_value job, allowed, result;
    uint32_t used = UINT32_MAX; /* an exception ends the turn, and the job stays queued */

    napi_get_reference_value(c->env, c->job, &job);
    hold(c, false); /* `job` keeps it alive for this turn, and a wake-up meanwhile holds it again */
    if (!napi_create_uint32(c->env, (uint32_t)budget->bytes, &allowed) &&
        !call_method(c->env, job, "serve", 1, &allowed, &result))
        napi_get_value_uint32(c->env, result, &used);
    if (used < budget->bytes) {
        budget->bytes -= used;
        return UNMUX_NEED_INPUT;
    }
    budget->bytes = 0;
    hold(c, true);
    return UNMUX_YIELDED;
}

/* turn() returns whether to call it again. */
static napi_value turn(napi_env env, napi_callback_info call)
{
    const unmux_budget budget = {TURN_BYTES, TURN_VISITS};
    napi_value more = NULL;

    (void)call;
    napi_get_boolean(env, unmux_queue_turn(&instance_of(env)->queue, budget, serve), &more);
    return more;
}

/* Calls job.deliver(stream, bytes, last), with a copy that the receiver may keep. */
static bool deliver(napi_env env, napi_value job, unmux_piece piece)
{
    napi_value args[3];

    return (piece.size == 0 && !piece.last) ||
           !(napi_create_uint32(env, piece.stream, &args[0]) ||
             napi_create_buffer_copy(env, piece.size, piece.data, NULL, &args[1]) ||
             napi_get_boolean(env, piece.last, &args[2]) ||
             call_method(env, job, "deliver", 3, args, NULL));
}

/* split(job, chunk) delivers all of the chunk, and returns whether it was malformed. */
static napi_value split(napi_env env, napi_callback_info call)
{
    /* On the stack, since a write may call back in here. */
    uint8_t out_bytes[TURN_BYTES], err_bytes[TURN_BYTES];
    napi_value args[2], failed = NULL;
    connection *c = arguments(env, call, 2, args);
    unmux_status status;
    unmux_input in;
    void *data;

    if (!c || napi_get_buffer_info(env, args[1], &data, &in.size))
        return NULL;
    in.data = data;
    do {
        unmux_output out = {out_bytes, 0, TURN_BYTES}, err = {err_bytes, 0, TURN_BYTES};
        unmux_splitter s = {
            .out = &out, .err = c->merged ? &out : &err, .path = instance_of(env)->path};

        status = unmux_split(&c->decoder, &in, &s);
        if (!deliver(env, args[0], (unmux_piece){out.data, out.size, .stream = UNMUX_STDOUT}) ||
            !deliver(env, args[0], (unmux_piece){err.data, err.size, .stream = UNMUX_STDERR}) ||
            (status == UNMUX_MESSAGE && !deliver(env, args[0], s.message)))
            return NULL;
    } while (status == UNMUX_BLOCKED || status == UNMUX_MESSAGE);
    napi_get_boolean(env, status == UNMUX_FAILED, &failed);
    return failed;
}

/* verdict(job) returns {offset}, and also {reason} unless the input could end here. */
static napi_value verdict(napi_env env, napi_callback_info call)
{
    napi_value job, result, offset, reason;
    const connection *c = arguments(env, call, 1, &job);

    if (!c || napi_create_object(env, &result) ||
        napi_create_double(env, (double)c->decoder.offset, &offset) ||
        napi_set_named_property(env, result, "offset", offset))
        return NULL;
    const unmux_error error = unmux_finish(&c->decoder);
    if (error && !napi_create_string_utf8(env, unmux_strerror(error), NAPI_AUTO_LENGTH, &reason))
        napi_set_named_property(env, result, "reason", reason);
    return result;
}

NAPI_MODULE_INIT(/* env, exports */)
{
    const napi_property_descriptor functions[] = {{"attach", .method = attach},
                                                  {"wake", .method = wake},
                                                  {"turn", .method = turn},
                                                  {"split", .method = split},
                                                  {"verdict", .method = verdict}};
    instance *state = calloc(1, sizeof *state);

    if (!state || napi_set_instance_data(env, state, release, NULL)) {
        free(state);
        napi_throw_error(env, NULL, "cannot load unmux");
        return NULL;
    }
    state->path = unmux_fastest_path();
    napi_define_properties(env, exports, sizeof functions / sizeof *functions, functions);
    return exports;
}
