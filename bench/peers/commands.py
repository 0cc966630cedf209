"""How each decoder is run. Each reads a file that is named after its command, or else stdin."""
import os
import sys

BRIEF = bool(os.environ.get("BRIEF"))

# It has one output, which gets both streams.
CLEANSER = "docker-stream-cleanser-1.0.1"

COMMANDS = {
    "cat": "cat",
    "unmux": "build/unmux",
    "unmux-lines": "build/unmux --lines",
    "go-stdcopy": "build/stdcopy",
    "docker-py": f"{sys.executable} bench/peers/docker_py.py",
    "docker-modem-1.0.9": "node bench/peers/npm.js docker-modem-1.0.9",
    "docker-modem-5.0.7": "node bench/peers/npm.js docker-modem-5.0.7",
    CLEANSER: f"node bench/peers/npm.js {CLEANSER}",
}
