#!/bin/sh
# examples/epoll.c, with many writers and a slow reader.
. tests/recipes/common.sh
sources=20

# Usage: build_counting_polls SED-SCRIPT
build_counting_polls() {
    sed "$1" "$top/examples/epoll.c" >ship.c
    run 0 cc -I"$top/kernel" -o ship ship.c "$top/tests/recipes/count_polls.c" \
        "$top/build/libunmux.a" -Wl,--wrap=read,--wrap=write,--wrap=epoll_wait
}

read_slowly() {
    for _ in 1 2 3 4 5; do
        sleep 0.1
        dd bs=50000 count=1 iflag=fullblock status=none
    done
    cat
}

ship_to_a_slow_reader() {
    rm -f pipe* want*
    set --
    for i in $(seq $sources); do
        mkfifo "pipe$i"
        set -- "$@" "pipe$i"
        workload=$(echo logs tiny bulk | cut -d' ' -f$((i % 3 + 1)))
        "$top/build/unmux-gen" "$workload" --size 500K --seed "$i" \
            --expect-stdout "want$i.1" --expect-stderr "want$i.2" >"pipe$i" &
    done
    { ./ship "$@"; echo $? >status; } | read_slowly >shipped
    wait
    holds status '0\n'
    read -r sleeps spins <polls
}

test_it_ships_every_byte_and_sleeps_while_the_reader_is_slow() {
    build_counting_polls ''
    ship_to_a_slow_reader
    for i in $(seq $sources); do
        for stream in 1 2; do
            sed -n "s/^$i $stream //p" shipped | cmp -s - "want$i.$stream" || fail "$i $stream differs"
        done
    done
    assertEquals "$(cat want* | wc -l)" "$(wc -l <shipped)"
    assertTrue "$sleeps sleeps, $spins spins" "[ $sleeps -ge 1 ] && [ $spins -le 200 ]"
}

test_the_count_would_show_a_program_that_spins() {
    build_counting_polls 's/can_work = output.size == 0 && /can_work = /'
    ship_to_a_slow_reader
    assertTrue "$spins spins" "[ $spins -gt 200 ]"
}

test_a_log_that_ends_badly_is_reported_and_loses_nothing() {
    for fault in '\11bad:bad frame header, at byte 9' '\1\0:inside a frame' '\3\0\0\0\0\0\0\0:daemon'; do
        # shellcheck disable=SC2059 # the fault is a format
        printf "\1\0\0\0\0\0\0\1a${fault%:*}" | "$examples/epoll" /dev/stdin >out 2>err
        assertEquals "status on $fault" 1 $?
        mentions out '1 1 a'
        mentions err 'log 1 is incomplete'
        mentions err "${fault#*:}"
    done
}

test_it_reads_files_and_writes_to_one() {
    "$top/build/unmux-gen" logs --size 500K --expect-stdout want >saved
    run 0 "$examples/epoll" saved /dev/null saved
    for i in 1 3; do
        sed -n "s/^$i 1 //p" out | cmp -s - want || fail "$i differs"
    done
    run 1 "$examples/epoll" .
    mentions err 'log 1: Is a directory'
}

test_it_goes_on_from_where_the_caller_left_a_file() {
    run_on_a_half_read_file "$examples/epoll" /dev/stdin
    holds out '1 1 two\n'
}

test_it_leaves_shared_descriptors_alone() {
    leaves_shared_descriptors_alone "$examples/epoll" /dev/stdin
}

test_it_fails_on_a_full_disk() {
    fails_on_a_full_disk 1 "$examples/epoll" "$captures/d20-exec-interleaved.bin"
}

test_the_manuals_command_works() {
    cd "$top" && run 0 sh -c "$(manual_command epoll)"
    mentions "$tmp/out" '2 2 err 1'
}

# shellcheck source=/dev/null
. shunit2
