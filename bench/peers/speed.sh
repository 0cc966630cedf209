#!/bin/sh
# Times each decoder as a whole process, from a cached file to /dev/null, once its output is right.
set -eu
. bench/peers/peers.sh
results=build/results/peers.csv
dir=build/peers/speed
rm -rf $dir
mkdir -p $dir
trap 'rm -rf $dir' EXIT
[ -z "${BRIEF:-}" ] && rounds=3 shrink=1 || rounds=1 shrink=64

# The runs in a round, and the KiB of tiny, logs and bulk. A slow decoder gets about a second's work.
plan='cat                          5 262144 262144 262144
unmux                        5 262144 262144 262144
unmux-lines                  3 262144 262144 262144
go-stdcopy                   1  32768 262144 262144
docker-py                    1   2048  16384 262144
docker-modem-1.0.9           1  16384 131072 262144
docker-modem-5.0.7           1   2048  16384 262144
docker-stream-cleanser-1.0.1 1     16    128  32768'

# Usage: is_right DECODER FILE
is_right() {
    $(command_of "$1") "$2" >$dir/out 2>$dir/err </dev/null || return
    case $1 in
    cat) cmp -s $dir/out "$2" ;;
    *cleanser*) build/unmux --stderr - "$2" | cmp -s - $dir/out ;;
    *) cmp -s $dir/out "$2.out" && cmp -s $dir/err "$2.err" ;;
    esac
}

# Usage: prepare WORKLOAD COLUMN   Prints the plan for it, and whether each decoder can be timed.
prepare() {
    echo "$plan" | awk -v column="$2" '{ print $1, $2, $column }' | while read -r name runs kib; do
        bytes=$((kib * 1024 / shrink))
        file=$dir/$1.$bytes
        [ -e "$file" ] || build/unmux-gen "$1" --size $bytes \
            --expect-stdout "$file.out" --expect-stderr "$file.err" >"$file"
        is_right "$name" "$file" && verdict=right || verdict=wrong
        echo "$name $runs $bytes $verdict"
    done
}

# Usage: median_seconds DECODER RUNS FILE
median_seconds() {
    hyperfine --shell none --runs "$2" --export-csv $dir/time.csv "$(command_of "$1") $3" \
        >$dir/log 2>&1 </dev/null || { cat $dir/log >&2 && exit 1; }
    awk -F, 'NR == 2 { print $4 }' $dir/time.csv
}

echo workload,decoder,bytes,seconds,low_s,high_s >$dir/results.csv
for pair in tiny:3 logs:4 bulk:5; do
    workload=${pair%:*}
    printf 'Checking and timing %s' "$workload"
    prepare "$workload" "${pair#*:}" >$dir/plan
    rm $dir/*.out $dir/*.err $dir/out $dir/err
    sync $dir/"$workload".* # or the disk's work would fall among the timings
    # In rounds, so that a noisy moment does not fall on one decoder.
    for _ in $(seq "$rounds"); do
        printf .
        while read -r name runs bytes verdict; do
            [ "$verdict" = wrong ] ||
                median_seconds "$name" "$runs" "$dir/$workload.$bytes" >>"$dir/$name.times"
        done <$dir/plan
    done
    echo
    while read -r name _ bytes verdict; do
        [ "$verdict" = wrong ] && times=,, || times=$(sort -g "$dir/$name.times" |
            awk '{ t[NR] = $1 } END { print t[(NR + 1) / 2] "," t[1] "," t[NR] }')
        echo "$workload,$name,$bytes,$times"
    done <$dir/plan >>$dir/results.csv
    rm $dir/*.times $dir/"$workload".*
done
cp $dir/results.csv $results

awk -F, -v row='%-9s %-29s %10s %12s\n' '
    NR == 1 { printf "\n" row, $1, $2, "input MiB", "MB/s"; next }
    { printf row, $1, $2, sprintf("%.4g", $3 / 1048576), $4 ? sprintf("%.4g", $3 / $4 / 1e6) : "fails" }
    !$4 && $2 ~ /^unmux/ { wrong = 1 }
    END { exit wrong }' $results
