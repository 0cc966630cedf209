#!/bin/sh
# Usage: prove.sh MACHINE   Proves the shipped decoder and drain for one of Frama-C's machines.
set -eu
dir=build/proof/$1
# shellcheck source=tests/proof/wp.sh
. tests/proof/wp.sh

annotate ''
prove 20000000 -machdep "$1"
echo "$1: proved $proved of $goals goals"
echo "$1,$proved,$goals" >"$dir/row.csv"
