#!/bin/sh
# Usage: prove.sh MACHINE   Proves the shipped decoder, drain and split for one of Frama-C's machines.
set -eu
dir=build/proof/$1
# shellcheck source=tests/proof/wp.sh
. tests/proof/wp.sh

annotate ''
# WP cannot read a string literal, and no function here calls the one that does.
prove 30000000 -machdep "$1" -wp-skip-fct unmux_scan_stamp_
echo "$1: proved $proved of $goals goals"
echo "$1,$proved,$goals" >"$dir/row.csv"
