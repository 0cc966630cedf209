#!/bin/sh
# Usage: keep-fuzz.sh [TABLE]...
# Gives the report fuzzing results that you ran yourself. docs/report.md says how.
exec /usr/bin/python3 -B -m bench.report.keep_fuzz "$@"
