#!/bin/sh
# The manual's epoll program, with many writers and a slow reader.
. tests/common.sh
sources=20

setUp() {
    cd "$tmp" && rm -f pipe* && code_block c "$top/docs/recipe-epoll.md" >ship.c
}

build() {
    run 0 cc -Wall -Wextra -Wconversion -Werror -I"$top/kernel" -o ship ship.c \
        "$top/tests/recipes/count_polls.c" "$top/build/libunmux.a" \
        -Wl,--wrap=read,--wrap=write,--wrap=epoll_wait
}

read_slowly() {
    for _ in 1 2 3 4 5; do
        sleep 0.1
        dd bs=50000 count=1 iflag=fullblock status=none
    done
    cat
}

ship_to_a_slow_reader() {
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
    build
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
    sed -i 's/can_work = used == 0 && /can_work = /' ship.c
    build
    ship_to_a_slow_reader
    assertTrue "$spins spins" "[ $spins -gt 200 ]"
}

test_a_log_that_ends_badly_is_reported_and_loses_nothing() {
    build
    for fault in '\11bad header' '\1\0' '\3\0\0\0\0\0\0\0'; do
        # shellcheck disable=SC2059 # the fault is a format
        printf "\1\0\0\0\0\0\0\1a$fault" | ./ship /dev/stdin >out 2>err
        assertEquals "status on $fault" 1 $?
        mentions out '1 1 a'
        mentions err 'log 1 is incomplete'
    done
}

test_it_reads_files_and_writes_to_one() {
    build
    "$top/build/unmux-gen" logs --size 500K --expect-stdout want >saved
    run 0 ./ship saved /dev/null saved
    for i in 1 3; do
        sed -n "s/^$i 1 //p" out | cmp -s - want || fail "$i differs"
    done
    run 1 ./ship .
    mentions err 'log 1: Is a directory'
}

# shellcheck source=/dev/null
. shunit2
