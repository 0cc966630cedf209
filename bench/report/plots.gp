# The report's plots. It runs in the folder that holds results.db.
query(sql) = "< sqlite3 -separator ' ' results.db \"" . sql . "\""
colour(d) = d eq 'timed' ? '#0072b2' : d eq 'greedy' ? '#d55e00' : d eq 'capped' ? '#e69f00' : \
    d eq 'one-read' ? '#009e73' : d eq 'batched' ? '#cc79a7' : '#666666'
name(d) = d eq 'timed' ? 'timed (unmux)' : d

# A wait that was never answered has no length, so it is drawn in a band above the scale.
never = 6e6
wait_axis = "set logscale y; set yrange [5:1.5e7]; \
    set ytics ('10 µs' 10, '100 µs' 100, '1 ms' 1e3, '10 ms' 1e4, '100 ms' 1e5, '1 s' 1e6); \
    set label 1 'never answered' at graph 0.02, first never front textcolor '#666666'; \
    set object 1 rectangle from graph 0, first 2.5e6 to graph 1, 1 behind fillcolor '#f0f0f0' fillstyle solid noborder"
plain_axis = "unset logscale y; set yrange [0:*]; set ytics autofreq; unset object 1; unset label 1"
waits(x, where) = query(sprintf( \
    "SELECT %s, coalesce(us, %d) FROM run JOIN wait USING (id) WHERE %s ORDER BY 1", x, never, where))

# Plots rows(d) for each of `names`.
curves = "plot for [i = 1:words(names)] rows(word(names, i)) using 1:2 title name(word(names, i)) with linespoints \
    linewidth (word(names, i) eq 'timed' ? 3 : 1.5) pointtype (word('4 8 12 10 6 7', i) + 0) pointsize 0.7 \
    linecolor rgb colour(word(names, i))"
two_panels = "set multiplot layout 1,2 margins 0.09, 0.98, 0.23, 0.9 spacing 0.1; \
    set key at screen 0.5, screen 0.01 center bottom vertical maxrows 1 samplen 2 Left reverse"

set terminal svg size 800,420 font 'sans-serif,13' background 'white'
set border 3 linecolor '#666666'
set tics nomirror out scale 0.5
set grid xtics ytics linetype 1 linecolor '#e4e4e4'

set output 'docs/plots/cliff.svg'
eval two_panels
eval wait_axis
set key at screen 0.47, screen 0.01 width -6
set xrange [0:205]
set xtics 50 format '%.0f%%'
set xlabel 'Load: the share of the loop that the logs need'
names = 'greedy capped one-read batched fifo timed'
rows(d) = waits('100 * load', sprintf("scenario = 'rate' AND drain = '%s' AND statistic = '%s'", d, statistic))
do for [statistic in 'p50 p99'] {
    set title "A quiet connection's wait, " . statistic font ',15'
    eval curves
    unset key
}
unset multiplot

set key width 0
set output 'docs/plots/snowball.svg'
eval two_panels
set xrange [50:152]
set xtics 25
set xlabel "Input over the loop's capacity, rising with time"
set title "A quiet connection's wait, p99"
names = 'greedy one-read timed'
rows(d) = query(sprintf("SELECT 100 * load, %s FROM slices WHERE drain = '%s'", y, d))
y = sprintf('iif(cut_us > 0 AND p99_us >= cut_us, %d, p99_us)', never)
eval curves
unset key
eval plain_axis
set title 'Backlog, MB'
y = 'max(backlog_bytes, 0) / 1e6'
eval curves
unset multiplot

set output 'docs/plots/turn.svg'
eval two_panels
eval wait_axis
set logscale x
set xrange [8:1250]
set xtics (10, 25, 50, 100, 250, 1000) format '%.0f'
set xlabel 'Turn, µs'
set title "A quiet connection's wait"
colour(d) = d eq 'max' ? '#666666' : d eq 'p99' ? '#0072b2' : '#56b4e9'
names = 'max p99 p50'
rows(d) = waits('turn_us', sprintf("scenario = 'turn' AND turn_us AND statistic = '%s'", d))
eval curves
unset key
eval plain_axis
set yrange [0:130]
set title "Throughput, % of greedy's"
plot 100 linecolor rgb '#d55e00', \
    query("SELECT turn_us, 100 * cpu_speed, 100 * cpu_speed_low, 100 * cpu_speed_high FROM run \
        WHERE scenario = 'turn' AND turn_us AND cpu_speed NOT NULL") \
    with yerrorlines pointtype 7 pointsize 0.5 linewidth 2 linecolor '#0072b2'
unset multiplot
