# The report's plots. It runs in the folder that holds results.db.
query(sql) = "< sqlite3 -separator ' ' results.db \"" . sql . "\""
svg(width, height) = sprintf("set terminal svg size %d,%d font 'sans-serif,13' background 'white'", \
    width, height)
colour(d) = d eq 'fair' ? '#0072b2' : d eq 'greedy' ? '#d55e00' : d eq 'capped' ? '#e69f00' : \
    d eq 'one-read' ? '#009e73' : d eq 'pool' ? '#cc79a7' : d eq 'immediate' ? '#56b4e9' : '#666666'

set border 3 linecolor '#666666'
set tics nomirror out scale 0.5
set grid linecolor '#dddddd' dashtype solid
set style data linespoints
set key top left Left reverse samplen 2
set logscale y
set ytics ('1 µs' 1, '10 µs' 10, '100 µs' 100, '1 ms' 1e3, '10 ms' 1e4, '100 ms' 1e5, '1 s' 1e6, '10 s' 1e7)

eval svg(760, 420)
set output 'plots/drains.svg'
set title 'How long does a quiet connection wait while a backlog drains?' font ',15'
set ylabel 'Wait at p99 (lower is better)'
set xlabel 'Million frames a second (higher is better)'
set offsets graph 0.03, graph 0.15, 0, 0
set autoscale xfix
set yrange [10:3e6]
point(which) = query("SELECT frames_per_s / 1e6, p99_us, drain FROM latency WHERE drain " . which)
plot query("SELECT x, p99_us FROM latency, (SELECT 0 AS x UNION SELECT max(frames_per_s) / 1e6 FROM latency) WHERE drain = 'idle'") \
        with lines dashtype 2 linecolor '#666666' notitle, \
    point("= 'idle'") using 1:2:('no load: the noise floor') with labels left offset 0,-0.8 textcolor '#666666' notitle, \
    point("NOT IN ('idle', 'fair')") with points pointtype 7 linecolor '#d55e00' notitle, \
    point("NOT IN ('idle', 'fair', 'microtask', 'pool', 'greedy', 'capped')") with labels left offset 1,0 notitle, \
    point("= 'greedy'") with labels left offset 1,0.3 notitle, \
    point("= 'capped'") with labels left offset 1,-0.3 notitle, \
    point("IN ('microtask', 'pool')") with labels right offset -1,0 notitle, \
    point("= 'fair'") with points pointtype 7 pointsize 1.5 linecolor rgb colour('fair') notitle, \
    point("= 'fair'") using 1:2:('fair (unmux)') with labels left offset 1.3,0.3 font 'sans-serif:Bold' \
        textcolor rgb colour('fair') notitle
unset title
unset offsets
set autoscale

eval svg(760, 340)
set output 'plots/percentiles.svg'
set ylabel 'Wait'
set xlabel 'Percentile'
set logscale x
set xtics ('50' 2, '75' 4, '90' 10, '95' 20, '99' 100, '99.9' 1000)
set xrange [2:1000]
set key outside right center
plot for [d in 'greedy capped one-read pool immediate fair idle'] query(sprintf( \
    "SELECT json_extract('[2,4,10,20,100,1000]', printf('\\$[%%d]', key)), value FROM latency, json_each(json_array(p50_us, p75_us, p90_us, p95_us, p99_us, p999_us)) WHERE drain = '%s'", d)) \
    title d pointtype 7 pointsize 0.5 linewidth 2 linecolor rgb colour(d)
set autoscale
set key inside top left

set output 'plots/scaling.svg'
set multiplot layout 1,2
set ylabel 'Median wait'
set yrange [1:1e7]
series(x, scenario, d) = query(sprintf( \
    "SELECT %s, p50_us FROM sweep WHERE scenario = '%s' AND drain = '%s'", x, scenario, d))
set xtics (1, 10, 100, 1000)
set xrange [0.8:1300]
set xlabel "A late joiner's backlog, MiB"
plot for [d in 'greedy fair'] series('late_bytes >> 20', 'late-joiner', d) \
    title d pointtype 7 pointsize 0.5 linewidth 2 linecolor rgb colour(d)
set xlabel 'Busy connections'
plot for [d in 'capped one-read fair'] series('connections', 'connections', d) \
    title d pointtype 7 pointsize 0.5 linewidth 2 linecolor rgb colour(d)
unset multiplot
unset logscale x
set xtics autofreq
set autoscale

eval svg(760, 400)
set output 'plots/budget.svg'
set ylabel 'Median wait'
set xlabel 'Million frames a second, in the best run'
curve(unit, label) = query(sprintf( \
    "SELECT frames_high_per_s / 1e6, p50_us, %s FROM sweep WHERE scenario = 'budget-%s'", label, unit))
bytes = curve('bytes', "iif(budget_bytes, iif(budget_bytes < 1024, budget_bytes, (budget_bytes >> 10) || 'K'), 'unlimited')")
set offsets graph 0.05, graph 0.03, 0, 0
set autoscale xfix
plot bytes using 1:2 title 'in bytes (labelled)' pointtype 7 pointsize 0.5 linewidth 2 linecolor '#0072b2', \
    bytes with labels right offset -0.4,0.7 font ',11' textcolor '#0072b2' notitle, \
    curve('frames', '0') title 'in frames' pointtype 5 pointsize 0.4 linecolor '#e69f00', \
    curve('time', '0') title 'in time' pointtype 9 pointsize 0.6 linecolor '#009e73', \
    query("SELECT frames_high_per_s / 1e6, p50_us FROM sweep WHERE scenario = 'budget-default'") \
        title 'the default' with points pointtype 6 pointsize 1.6 linewidth 2 linecolor 'black'
unset offsets
set autoscale

eval svg(760, 340)
set output 'plots/snowball.svg'
set multiplot layout 1,2
set xlabel 'Offered load over capacity, rising with time'
set xrange [0.5:1.5]
set xtics 0.25
ramp(y, d) = query(sprintf("SELECT load, %s FROM snowball WHERE drain = '%s'", y, d))
plot for [d in 'greedy one-read fair'] ramp('p50_us', d) with lines title d linewidth 2 linecolor rgb colour(d)
unset logscale y
set ytics autofreq
set ylabel 'Backlog, MB'
plot for [d in 'greedy one-read fair'] ramp('max(backlog_bytes, 0) / 1e6', d) with lines notitle \
    linewidth 2 linecolor rgb colour(d)
unset multiplot
