# Usage: gnuplot -c progress.gnuplot STEM BRANCHES   Plots STEM.dat as STEM.svg.
data = ARG1 . ".dat"
branches = ARG2 + 0
stats data using 1:3 nooutput

set terminal svg size 900,250 font "sans-serif,13" background "white"
set output ARG1 . ".svg"
set multiplot layout 1,2
set border 3
set grid ytics linetype 1 linecolor "#e4e4e4"
set tics nomirror
unset key
set xlabel "processor seconds"
set xrange [0:STATS_max_x > 0 ? STATS_max_x : 1]

set title sprintf("Branches reached, of %d (dashed)", branches)
set yrange [0:branches * 1.1 + 1]
plot branches dashtype 2 linecolor "#777777", \
     data using 1:2 with linespoints linewidth 2 pointtype 7 pointsize 0.3 linecolor "#1f63a8"

set title "Inputs in the corpus"
set yrange [0:STATS_max_y * 1.1 + 1]
plot data using 1:3 with linespoints linewidth 2 pointtype 7 pointsize 0.3 linecolor "#1f63a8"
unset multiplot
