#!/bin/sh
# The filter's options, messages, exit statuses and I/O.
. tests/common.sh
unmux=build/tests/unmux
gen=build/unmux-gen
HI='\1\0\0\0\0\0\0\3hi\n'
ERR='\2\0\0\0\0\0\0\2e\n'

# Usage: feed FORMAT STATUS [OPTION]...
feed() {
    # shellcheck disable=SC2059 # the format is the test's own
    printf "$1" >"$tmp/in"
    expected=$2
    shift 2
    run "$expected" $unmux "$@" <"$tmp/in"
}

test_help_and_version() {
    run 0 $unmux --help
    mentions "$tmp/out" --max-frame
    run 0 $unmux --version
    mentions "$tmp/out" 'unmux 1.'
    run 1 sh -c "$unmux --help >/dev/full"
}

test_mistakes_in_usage_exit_2() {
    for flags in --what '--raw --framed' '--max-frame x' '--max-frame -1' '--max-frame 4G' \
        '--max-frame 0' '--list --lines' '--list --split-stamps' 'a b' --stdout; do
        # shellcheck disable=SC2086 # a list of flags
        feed '' 2 $flags
    done
}

test_a_fault_is_named_with_its_offset_after_every_good_byte() {
    feed "$HI"'\1\0\7\0' 3
    holds "$tmp/out" 'hi\n'
    holds "$tmp/err" 'unmux: non-zero padding in a header at offset 11\n'
    feed "$ERR$HI" 3 --max-frame 2 -
    holds "$tmp/err" 'e\nunmux: frame longer than the limit at offset 10\n'
    feed '\1\0\0\0\0\0\0\3hi' 4 --lines
    holds "$tmp/out" hi
    mentions "$tmp/err" 'truncated in a payload at offset 10'
    feed '\1\0\0' 4
    mentions "$tmp/err" 'truncated in a header at offset 3'
    feed '\1\0\0\0\0\0\0\3hi\r\n' 3
    mentions "$tmp/err" 'at offset 11 (was the capture edited, or saved as text?)'
}

test_a_daemon_error_goes_to_own_stderr_as_data_and_decoding_goes_on() {
    for mode in --framed --lines; do
        feed "$HI"'\3\0\0\0\0\0\0\4%%s%%n'"$ERR" 5 $mode --stderr "$tmp/stderr"
        holds "$tmp/out" 'hi\n'
        holds "$tmp/stderr" 'e\n'
        holds "$tmp/err" 'unmux: daemon error at offset 11: %%s%%n\n'
        feed '\3\0\0\0\0\0\0\0' 5 $mode
    done
}

# Usage: passes_through STATUS   Checks $tmp/in, read whole and a byte at a time.
passes_through() {
    run "$1" $unmux "$tmp/in"
    same "$tmp/out" "$tmp/in"
    $unmux "$tmp/in" >"$tmp/whole" 2>&1
    $unmux-flaky "$tmp/in" >"$tmp/cut" 2>&1
    assertEquals "$1" $?
    same "$tmp/cut" "$tmp/whole"
}

test_frames_behind_something_else_are_named_and_lose_no_byte() {
    for input in 'b\r\n'"$HI"'\r\n0\r\n\r\n' 'HTTP/1.1 200 OK\r\n\r\n'"$HI" 'i\n'"$HI$HI" \
        '9\r\n\1\0\0\0\0\0\0\3h\r\n2\r\ni\n\r\n' 'i\n'"$HI$ERR$HI"'more' 'i\n'"$HI"'\1\0\0\0\0\0\0\3h' \
        '\357\273\277'"$HI$HI" '\377\376\1\0\0\0\0\0\0\0\0\0\0\0\0\0\3\0h\0i\0\n\0'; do
        feed "$input" 0 --raw
        passes_through 3
        mentions "$tmp/err" 'curl --raw'
        mentions "$tmp/err" 'use --raw'
    done
    $gen bulk --size 200K | tail -c +100 >"$tmp/in"
    run 3 $unmux "$tmp/in"
}

test_tty_output_that_only_resembles_frames_is_clean() {
    for input in 'text '"$HI"' and more\r\n' 'text\r\n'"$HI"'\r\n' 'text'"$HI$HI"' and some more'; do
        feed "$input" 0
        passes_through 0
    done
    { printf 'hello\r\n' && head -c 30000 /bin/ls; } >"$tmp/in"
    passes_through 0
    for program in /bin/ls /bin/sh build/libunmux.a $unmux; do
        { printf 'hello\r\n' && cat "$program"; } >"$tmp/in"
        run 0 $unmux "$tmp/in"
        same "$tmp/out" "$tmp/in"
    done
}

test_one_file_or_pipe_keeps_wire_order() {
    feed "$HI$ERR$HI" 0 --stdout "$tmp/both" --stderr "$tmp/./both"
    holds "$tmp/both" 'hi\ne\nhi\n'
    $unmux "$tmp/in" 2>&1 | cat >"$tmp/both"
    holds "$tmp/both" 'hi\ne\nhi\n'
    run 0 $unmux --stderr - "$tmp/in"
    holds "$tmp/out" 'hi\ne\nhi\n'
}

# Usage: in_folder STATUS WORDS
# Runs the filter with those arguments and redirections, beside the files "in" and "keep".
in_folder() {
    rm -rf "$tmp/folder" && mkdir "$tmp/folder" && cd "$tmp/folder" || exit
    # shellcheck disable=SC2059 # the format is the test's own
    printf "$HI$ERR" >in && echo old >keep && ln -s new dangling
    run "$1" sh -c "\"\$0\" $2" "$top/$unmux"
    cd "$top" || exit
}

# Usage: refuses STATUS WORDS [MESSAGE]
refuses() {
    in_folder "$1" "$2"
    assertEquals "files after $2" 'dangling in keep' "$(cd "$tmp/folder" && echo *)"
    holds "$tmp/folder/in" "$HI$ERR"
    holds "$tmp/folder/keep" 'old\n'
    holds "$tmp/out" ''
    [ $# = 2 ] || mentions "$tmp/err" "$3"
}

test_a_refusal_touches_no_file() {
    for output in keep new dangling; do
        refuses 1 "--stdout $output ." 'Is a directory'
        refuses 1 "--stdout $output <." 'Is a directory'
        refuses 1 "--stdout $output missing" 'missing: No such file'
        refuses 1 "--stdout $output --stderr no/where in" 'no/where: No such file'
        refuses 1 "--stdout $output 0>/dev/null" 'standard input is not open for reading'
        refuses 1 "--stderr $output in 1</dev/null" 'standard output is not open for writing'
        refuses 2 "--stdout $output --stderr ./in in" 'in is both the input and an output'
    done
}

test_the_input_is_never_written_to_even_by_a_refusal() {
    for words in '--stdout in in' '--stdout in <in' 'in >>in' '--stdout /dev/fd/3 in 3>>in'; do
        refuses 2 "$words" 'is both the input and an output'
    done
    for words in 'in 2>>in' '<in 2>>in' 'in >>in 2>&1' '--stderr new in 2>>in' 'in >&- 2>>in'; do
        refuses 2 "$words"
    done
}

test_a_closed_descriptor_is_named_unless_it_is_not_needed() {
    refuses 1 '--stderr keep in >&-' 'standard output is closed'
    refuses 1 '--stdout keep <&-' 'standard input is closed'
    refuses 1 '--stdout keep --stderr /dev/stdout in >&-' /dev/stdout
    refuses 1 '--stdout keep --stderr /dev/fd/3 in 3>&-' '/dev/fd/3 is closed'
    refuses 1 '--stdout keep in 2>&-'
    in_folder 0 '--stdout keep --stderr new in <&- >&- 2>&-'
    holds "$tmp/folder/keep" 'hi\n'
    holds "$tmp/folder/new" 'e\n'
}

test_a_path_to_an_open_descriptor_appends_as_it_does() {
    for words in '--stderr /dev/stdout >>keep' '--stdout /dev/stderr 2>>keep' '--stderr keep >>keep' \
        '--stdout /dev/fd/3 --stderr /proc/self/fd/3 3>>keep'; do
        in_folder 0 "in $words"
        holds "$tmp/folder/keep" 'old\nhi\ne\n'
    done
}

test_a_message_never_overwrites_output() {
    feed "$HI"'\1x' 3
    for words in '>keep 2>keep' '--stdout keep 2>keep'; do
        in_folder 3 "../in $words"
        holds "$tmp/folder/keep" 'hi\nunmux: non-zero padding in a header at offset 11\n'
    done
}

test_list_gives_offset_stream_and_length() {
    feed "$HI"'\0\0\0\0\0\0\0\0'"$ERR"'\1\0\0\0\377\377\377\377' 4 --list
    holds "$tmp/out" '0\t1\t3\n11\t0\t0\n19\t2\t2\n29\t1\t4294967295\n'
}

test_a_failed_write_exits_1_and_names_the_file() {
    feed "$HI" 1 --stdout /dev/full
    mentions "$tmp/err" '/dev/full: No space left'
    feed "$ERR" 1 --stderr /dev/full
}

test_output_is_not_held_back_for_more_input() {
    mkfifo "$tmp/fifo"
    $unmux "$tmp/fifo" >"$tmp/live" &
    exec 3>"$tmp/fifo"
    printf '50%%\r' >&3
    eventually test -s "$tmp/live"
    holds "$tmp/live" '50%%\r'
    exec 3>&-
    wait $!
}

test_non_blocking_pipes_lose_nothing() {
    $gen logs --size 4M --expect-stdout "$tmp/want" >"$tmp/in"
    { sleep 0.1 && cat "$tmp/in"; } | {
        dd iflag=nonblock oflag=nonblock count=0 status=none # sets the flag on both pipes
        $unmux --stderr /dev/null
    } | { sleep 0.3 && cat; } >"$tmp/out"
    same "$tmp/out" "$tmp/want"
}

test_merged_lines_never_mix() {
    feed '\1\0\0\0\0\0\0\1\303'"$ERR"'\1\0\0\0\0\0\0\3\251\nz' 0 --lines --stderr -
    holds "$tmp/out" 'e\n\303\251\nz'
}

test_a_line_of_1_mib_stays_whole() {
    { $gen huge --size 1048583 && printf '\2\0\0\0\0\0\0\2e\n\1\0\0\0\0\0\0\1\n'; } >"$tmp/in"
    run 0 $unmux --lines --stderr - "$tmp/in"
    assertEquals '1 1048575' "$(awk '{ print length }' "$tmp/out" | xargs)"
}

T='2026-01-01T00:00:00.000000001Z '
U='2026-01-01T00:00:00.000000002Z '
A=$(printf %16384s '' | tr ' ' a)

# Usage: frame STREAM FORMAT   Prints a frame of under 64 KiB, as a format.
frame() {
    # shellcheck disable=SC2059 # the format is the test's own
    size=$(printf "$2" | wc -c)
    printf '\\%s\\0\\0\\0\\0\\0\\%03o\\%03o%s' "$1" $((size / 256)) $((size % 256)) "$2"
}

# Usage: gives INPUT OUTPUT OPTION...   Both are formats. Tries it whole, and a byte at a time.
gives() {
    input=$1 output=$2
    shift 2
    feed "$input" 0 --stderr - "$@"
    holds "$tmp/out" "$output"
    run 0 $unmux-flaky --stderr - "$@" "$tmp/in"
    holds "$tmp/out" "$output"
}

test_a_new_timestamp_starts_a_line_only_with_split_stamps() {
    restart="$(frame 1 "${T}bye")$(frame 2 "${U}e\n")$(frame 1 "${U}hello\n")"
    gives "$restart" "${U}e\n${T}bye\n${U}hello\n" --split-stamps
    gives "$restart" "${U}e\n${T}byehello\n" --timestamps
}

test_only_the_inputs_last_line_goes_without_a_newline() {
    gives "$(frame 2 "$T")$(frame 2 "${U}a")$(frame 2 "${T}b")" "$T\n${U}a\n${T}b" --split-stamps
}

test_the_tasks_of_a_service_are_never_spliced() {
    gives "$(frame 1 "task=one $A")$(frame 1 'task=two x\n')$(frame 1 'task=one b\n')" \
        "task=one $A\ntask=two x\ntask=one b\n" --details
}

test_a_line_written_in_parts_is_ended_once() {
    long=$(for _ in $(seq 70); do frame 1 "$T$A"; done)
    feed "$long$(frame 1 "${U}c\n")" 0 --split-stamps
    assertEquals "$((31 + 70 * 16384)) 32" "$(awk '{ print length }' "$tmp/out" | xargs)"
}

test_every_workload_gives_the_generators_expected_output() {
    for workload in tiny logs bulk empty huge long-lines tty damaged stamped; do
        $gen $workload --size 3M --seed 5 --expect-stdout "$tmp/1" --expect-stderr "$tmp/2" >"$tmp/in"
        for mode in --max-frame=3M --lines; do
            run "$([ $workload = damaged ] && echo 3 || echo 0)" $unmux $mode --stderr "$tmp/stderr" "$tmp/in"
            same "$tmp/out" "$tmp/1"
            same "$tmp/stderr" "$tmp/2"
        done
    done
}

# These two use the build without sanitizers, whose memory is the filter's own.
peak_is_under_4_mib() {
    assertTrue "peak of $(tail -1 "$tmp/peak") KiB" "[ $(tail -1 "$tmp/peak") -lt 4096 ]"
}

test_offsets_past_4_gib_are_right_in_constant_memory() {
    { printf '\1\0\0\0\377\377\377\377' && head -c 4294967295 /dev/zero && printf '\2\0\0\0\0\0\0\0x'; } |
        /usr/bin/time -f %M -o "$tmp/peak" build/unmux >/dev/null 2>"$tmp/err"
    assertEquals 3 $?
    mentions "$tmp/err" 'at offset 4294967311'
    peak_is_under_4_mib
}

test_endless_lines_on_both_streams_need_constant_memory() {
    { $gen huge --size 32M && printf '\2' && $gen huge --size 32M | tail -c +2; } >"$tmp/in"
    run 0 /usr/bin/time -f %M -o "$tmp/peak" build/unmux --lines "$tmp/in"
    same "$tmp/out" "$tmp/err"
    peak_is_under_4_mib
}

# shellcheck source=/dev/null
. shunit2
