# The report's plots. It runs in the folder that holds results.db.
query(sql) = "< sqlite3 -separator ' ' results.db \"" . sql . "\""
svg(width, height) = sprintf("set terminal svg size %d,%d font 'sans-serif,13' background 'white'", \
    width, height)
colour(d) = d eq 'timed' ? '#0072b2' : d eq 'greedy' ? '#d55e00' : d eq 'capped' ? '#e69f00' : \
    d eq 'one-read' ? '#009e73' : d eq 'batched' ? '#cc79a7' : d eq 'fair' ? '#56b4e9' : '#666666'
times = "('1 µs' 1, '10 µs' 10, '100 µs' 100, '1 ms' 1e3, '10 ms' 1e4, '100 ms' 1e5, '1 s' 1e6, '10 s' 1e7)"

# Rows of x, a wait, and whether the end of a run cut it short.
waits(x, where) = query(sprintf( \
    "SELECT %s, us, cut FROM run JOIN wait USING (id, scenario, drain) WHERE %s ORDER BY 1", x, where))
# Plots rows(d) for each of `names`. A triangle is a lower bound.
curves = "plot for [d in names] rows(d) using 1:2:(column(3) > 0 ? 1.3 : 0.6):(column(3) > 0 ? 9 : 7) notitle with points \
        pointtype variable pointsize variable linecolor rgb colour(d), \
    for [d in names] rows(d) using 1:2 title d with lines linewidth 2 linecolor rgb colour(d), \
    keyentry title 'at least' with points pointtype 9 linecolor '#666666'"
key_below = "set key at screen 0.5, screen 0.01 center bottom vertical maxrows 1 samplen 2"

set border 3 linecolor '#666666'
set tics nomirror out scale 0.5
set grid xtics ytics linetype 1 linecolor '#e4e4e4'
set key Left reverse

eval svg(760, 400)
set output 'plots/drains.svg'
set title 'How long does a quiet connection wait when many backlogs arrive together?' font ',15'
set logscale x
set xtics @times
set xrange [10:1e7]
set yrange [6.6:-0.6]
set y2range [6.6:-0.6]
set y2tics scale 0
set ytics scale 0
set y2label 'Million frames a second'
set bmargin 4
@key_below
listed = "idle greedy capped one-read batched fair timed"
row(d) = query(sprintf("SELECT p50_us, p99_us, max_us, cut_us, printf('%%.1f', frames_per_s / 1e6) FROM run WHERE scenario = 'attach' AND drain = '%s'", d))
array shape[4] = [6, 7, 5, 9]
mark(wait, cut, usual) = cut > 0 && wait >= cut ? 9 : usual
label(d) = d eq 'idle' ? 'no load' : d eq 'fair' || d eq 'timed' ? d . ' (unmux)' : d
plot for [i = 1:7] row(word(listed, i)) using 1:(i - 1):($3 - $1):(0):ytic(label(word(listed, i))):y2tic(5) notitle \
        with vectors nohead linewidth 2 linecolor rgb colour(word(listed, i)), \
    for [i = 1:7] for [c = 1:3] row(word(listed, i)) using c:(i - 1):(c == 2 ? 1.4 : 0.9):(mark(column(c), $4, shape[c])) \
        notitle with points pointtype variable pointsize variable linecolor rgb colour(word(listed, i)), \
    for [c = 1:4] keyentry title word("p50 p99 longest 'at least'", c) with points pointtype shape[c] linecolor '#666666'
unset title
unset bmargin
unset y2tics
unset y2label

set yrange [10:1e7]
set logscale y
set ytics scale 0.5 @times

eval svg(760, 340)
set output 'plots/percentiles.svg'
set ylabel 'Wait'
set xlabel 'Percentile'
set xtics ('50' 2, '75' 4, '90' 10, '95' 20, '99' 100, '99.9' 1000)
set xrange [1.8:1100]
set key default
set key outside right center Left reverse
names = 'greedy capped one-read batched fair timed idle'
rows(d) = waits('100 / (100.0 - substr(statistic, 2))', sprintf("scenario = 'attach' AND drain = '%s' AND statistic LIKE 'p%%'", d))
@curves

eval svg(760, 600)
set output 'plots/scaling.svg'
set multiplot layout 2,2 margins 0.1, 0.97, 0.15, 0.94 spacing 0.1, 0.15
unset ylabel
set xtics (8, 64, 640, '9,000' 9000)
set xrange [6:12000]
set xlabel 'Busy connections'
@key_below
names = 'capped one-read batched timed'
rows(d) = waits('connections', sprintf("scenario = '%s' AND drain = '%s' AND statistic = '%s'", sweep, d, statistic))
do for [scenario in 'attach backlog'] {
    do for [statistic in 'p99 max'] {
        sweep = scenario eq 'attach' ? 'attach-connections' : 'connections'
        set title scenario . ': ' . (statistic eq 'max' ? 'the longest wait' : 'p99')
        @curves
        unset key
    }
}
unset multiplot

eval svg(760, 360)
set output 'plots/sinks.svg'
two_panels = "set multiplot layout 1,2 margins 0.1, 0.97, 0.25, 0.9 spacing 0.12"
@two_panels
set xtics ('0' 10, '100 ns' 100, '1 µs' 1e3, '10 µs' 1e4)
set xrange [7:14000]
set xlabel "A frame's cost"
@key_below
rows(d) = waits('max(sink_ns, 10)', sprintf("scenario LIKE 'attach-%%' AND connections = 64 AND drain = '%s' AND statistic = '%s'", d, statistic))
do for [statistic in 'p99 max'] {
    set title statistic eq 'max' ? 'The longest wait' : 'p99'
    @curves
    unset key
}
unset multiplot

set output 'plots/snowball.svg'
@two_panels
unset logscale x
set xlabel 'Offered load over capacity, rising with time'
set xrange [0.5:1.52]
set xtics 0.25
set title 'p99'
@key_below
names = 'greedy one-read timed'
rows(d) = query(sprintf("SELECT load, %s FROM slices WHERE drain = '%s'", columns, d))
columns = 'p99_us, cut_us > 0 AND p99_us >= cut_us'
@curves
unset key
unset logscale y
set ytics autofreq
set yrange [0:*]
set title 'Backlog, MB'
columns = 'max(backlog_bytes, 0) / 1e6, 0'
@curves
unset multiplot

set output 'plots/turn.svg'
@two_panels
set logscale xy
set xtics (5, 10, 25, 50, 100, 250, 1000)
set xrange [4:1250]
set ytics @times
set yrange [1:1e6]
set xlabel 'Turn, µs'
set title 'Wait'
@key_below
colour(d) = d eq 'max' ? '#666666' : d eq 'p99' ? '#0072b2' : '#56b4e9'
names = 'max p99 p50'
rows(d) = waits('turn_us', sprintf("scenario = 'turn' AND turn_us AND statistic = '%s'", d))
@curves
unset key
unset logscale y
set ytics autofreq
set yrange [0:*]
set title "Throughput, % of greedy's"
plot 100 linecolor rgb '#d55e00', \
    query("SELECT t.turn_us, 100.0 * t.frames_per_s / max(g.frames_per_s, 1) FROM run t JOIN run g USING (scenario) WHERE scenario = 'turn' AND t.turn_us AND g.drain = 'greedy'") \
    with linespoints pointtype 7 pointsize 0.5 linewidth 2 linecolor '#0072b2'
unset multiplot
