#!/bin/sh
# Records what each decoder does with five awkward inputs, and its verdicts from unmux-conform.
set -eu
. bench/peers/peers.sh
dir=build/peers/behaviour
[ -z "${BRIEF:-}" ] && limit=20 kinds= || limit=2 kinds=--kinds=stream-0,truncated
decoders='unmux go-stdcopy docker-py docker-modem-1.0.9 docker-modem-5.0.7'
mkdir -p $dir

# Usage: conform DECODER [OPTION]...   A decoder's failure is a result here.
conform() {
    decoder=$1
    shift
    build/unmux-conform --save "$dir/$decoder" --csv $dir/csv "$@" "$(command_of "$decoder")" \
        >"$dir/$decoder.log" || [ $? = 1 ]
}

# Usage: describe DECODER   Puts its replay into words.
describe() {
    overflows=$(grep -c 'Maximum call stack' "$dir/$1/replay.stderr" || :)
    awk -F, -v limit="$limit" -v overflows="$overflows" 'NR == 2 {
        if ($3 == "over the time limit") print "unfinished after " limit " s"
        else if (overflows) print "stack overflow"
        else print ($7 == "all" ? "right" : $7 == "part" ? "loses output" : "wrong output") \
            ($8 ? "; error" : "; no error") ($9 < 256 ? "" : "; takes " $9 " MiB") }' $dir/csv
}

# Usage: try NAME FORMAT [COPIES]   The limit on memory is high, to see how much is taken.
try() {
    # shellcheck disable=SC2059,SC2046 # the format is this file's own, once for each number
    printf "$2%.0s" $(seq "${3:-1}") >$dir/in
    printf '\n%s\n' "$1"
    for name in $decoders docker-stream-cleanser-1.0.1; do
        conform "$name" --replay $dir/in --seconds "$limit" --memory 8G
        outcome=$(describe "$name")
        printf '  %-29s %s\n' "$name" "$outcome"
        echo "$1,$name,$outcome" >>$dir/behaviour.csv
    done
}

hi='\1\0\0\0\0\0\0\3hi\n'
echo input,decoder,outcome >$dir/behaviour.csv
try 'cut stream' "$hi"'\1\0\0\0\0\0\0\3hi'
try 'lying length' '\1\0\0\0\377\377\377\377x'
try 'daemon error' "$hi"'\3\0\0\0\0\0\0\5boom\n'
try 'TTY output' 'hello world\r\n'
try 'one-byte lines' '\1\0\0\0\0\0\0\1\n' 100000
cp $dir/behaviour.csv build/results

# docker-stream-cleanser is left out: it has one output, so it is outside the contract.
printf '\nmake conform\n'
echo "decoder,$(head -1 $dir/csv)" >$dir/conform.csv
for name in $decoders; do
    conform "$name" ${kinds:+"$kinds"}
    sed "1d; s/^/$name,/" $dir/csv >>$dir/conform.csv
    printf '  %-29s %s See %s\n' "$name" "$(tail -1 "$dir/$name.log")" "$dir/$name.log"
done
cp $dir/conform.csv build/results
! grep '^unmux,[^,]*,FAIL' $dir/conform.csv
