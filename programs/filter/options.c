#include "options.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>

#include "programs/common/size.h"

static const char help[] =
    "Usage: unmux [OPTION]... [FILE]\n"
    "Split Docker's multiplexed stream into stdout and stderr.\n"
    "With no FILE, or when FILE is -, read standard input.\n"
    "\n"
    "  --framed           the input has headers (default: decide on its first bytes)\n"
    "  --raw              the input is TTY output; pass it through\n"
    "  --stdout FILE      write stdout to FILE\n"
    "  --stderr FILE      write stderr to FILE (- for standard output)\n"
    "  --max-frame BYTES  reject a longer frame (with K, M or G)\n"
    "  --list             print each frame's offset, stream and length instead\n"
    "  --lines            write only whole lines (in parts if over 1 MiB)\n"
    "  --timestamps       the input has timestamps; keep one per line\n"
    "  --details          the input has details; keep one set per line\n"
    "  --split-stamps     as --timestamps, and a new timestamp starts a new line\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 clean, 1 I/O error, 2 usage, 3 malformed, 4 truncated,\n"
    "5 daemon error. Every good byte before a fault is written first.\n"
    "\n"
    "Example:\n"
    "  curl -sSfN --unix-socket /var/run/docker.sock \\\n"
    "    'http://localhost/containers/web/logs?stdout=1&stderr=1' | unmux\n";

static const struct option flags[] = {{"framed", no_argument, NULL, 'f'},
                                      {"raw", no_argument, NULL, 'r'},
                                      {"stdout", required_argument, NULL, 'o'},
                                      {"stderr", required_argument, NULL, 'e'},
                                      {"max-frame", required_argument, NULL, 'm'},
                                      {"list", no_argument, NULL, 'l'},
                                      {"lines", no_argument, NULL, 'n'},
                                      {"timestamps", no_argument, NULL, 't'},
                                      {"details", no_argument, NULL, 'd'},
                                      {"split-stamps", no_argument, NULL, 's'},
                                      {"help", no_argument, NULL, 'h'},
                                      {"version", no_argument, NULL, 'V'},
                                      {NULL, 0, NULL, 0}};

static void set_mode(options *o, unmux_mode mode)
{
    if (o->mode != UNMUX_AUTO && o->mode != mode)
        errx(EXIT_USAGE, "--framed and --raw exclude each other");
    o->mode = mode;
}

options parse_options(int argc, char **argv)
{
    options o = {.mode = UNMUX_AUTO};
    uint64_t size;

    for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        switch (flag) {
        case 'f':
            set_mode(&o, UNMUX_FRAMED);
            break;
        case 'r':
            set_mode(&o, UNMUX_RAW);
            break;
        case 'o':
            o.out = optarg;
            break;
        case 'e':
            o.err = optarg;
            break;
        case 'm':
            if (!parse_size(optarg, 1, UINT32_MAX, &size))
                errx(EXIT_USAGE, "--max-frame takes 1 to 4294967295 bytes, not '%s'", optarg);
            o.max_frame = (uint32_t)size;
            break;
        case 'l':
            o.list = true;
            break;
        case 'n':
            o.lines = true;
            break;
        case 't':
            o.lines = o.timestamps = true;
            break;
        case 's':
            o.lines = o.timestamps = o.split_stamps = true;
            break;
        case 'd':
            o.lines = o.details = true;
            break;
        case 'h':
            fputs(help, stdout);
            exit(EXIT_SUCCESS);
        case 'V':
            puts("unmux " UNMUX_VERSION);
            exit(EXIT_SUCCESS);
        default:
            errx(EXIT_USAGE, "see --help");
        }
    }
    if (o.list && o.lines)
        errx(EXIT_USAGE, "--list prints no payloads, so it excludes the line options");
    if (argc - optind > 1)
        errx(EXIT_USAGE, "only one input is read, so '%s' is one too many", argv[optind + 1]);
    if (optind < argc && strcmp(argv[optind], "-") != 0)
        o.input = argv[optind];
    return o;
}
