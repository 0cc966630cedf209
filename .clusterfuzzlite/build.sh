#!/bin/sh -eu
# The builder's environment names the compilers, their flags, the engine and OUT.
make -j"$(nproc)" fuzz-targets FUZZ_PYTHON=python3
