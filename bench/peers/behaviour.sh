#!/bin/sh
# Runs each decoder on awkward input, and records what it does.
set -eu
. bench/peers/peers.sh
results=build/results/behaviour.csv
dir=build/peers/behaviour
[ -z "${BRIEF:-}" ] && limit=20 || limit=2
mkdir -p $dir

# Usage: observe DECODER   Describes its run on $dir/in, whose right stdout is $dir/expected.
observe() {
    # shellcheck disable=SC2046 # a command and its arguments
    /usr/bin/time -q -f %M -o $dir/peak timeout "$limit" $(command_of "$1") $dir/in \
        >$dir/out 2>$dir/err && status=0 || status=$?
    size=$(wc -c <$dir/out) mib=$(($(cat $dir/peak) / 1024))
    if [ "$status" = 124 ]; then
        echo "unfinished after $limit s"
        return
    elif grep -q 'Maximum call stack' $dir/err; then
        echo 'stack overflow'
        return
    elif cmp -s $dir/out $dir/expected; then
        printf right
    elif head -c "$size" $dir/expected | cmp -s - $dir/out; then
        printf 'loses output'
    else
        printf 'wrong output'
    fi
    [ "$status" = 0 ] && printf '; no error' || printf '; error'
    [ $mib -lt 256 ] && echo || echo "; takes $mib MiB"
}

# Usage: try NAME INPUT STDOUT [COPIES]   The input and its right stdout are printf formats.
try() {
    # shellcheck disable=SC2059,SC2046 # the formats are this file's own, once for each number
    printf "$2%.0s" $(seq "${4:-1}") >$dir/in && printf "$3%.0s" $(seq "${4:-1}") >$dir/expected
    printf '\n%s\n' "$1"
    for name in unmux go-stdcopy docker-py docker-modem-1.0.9 docker-modem-5.0.7 \
        docker-stream-cleanser-1.0.1; do
        outcome=$(observe $name)
        printf '  %-29s %s\n' $name "$outcome"
        echo "$1,$name,$outcome" >>$dir/results.csv
    done
}

hi='\1\0\0\0\0\0\0\3hi\n'
echo input,decoder,outcome >$dir/results.csv
try 'cut stream' "$hi"'\1\0\0\0\0\0\0\3hi' 'hi\nhi'
try 'lying length' '\1\0\0\0\377\377\377\377x' x
try 'daemon error' "$hi"'\3\0\0\0\0\0\0\5boom\n' 'hi\n'
try 'TTY output' 'hello world\r\n' 'hello world\r\n'
try 'one-byte lines' '\1\0\0\0\0\0\0\1\n' '\n' 100000
cp $dir/results.csv $results
