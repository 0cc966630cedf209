# The picture of `make latency`. picture.py puts the data in front of this.
# A row of $bars has its place, colour and strategy, and then a height and a text for each panel.
set terminal svg size 1100,820 font 'sans-serif,13' background 'white' noenhanced
set multiplot layout 3,1 margins 0.07, 0.98, 0.11, 0.91 spacing 0.09 title warning textcolor 'red'
set border 3 linecolor '#666666'
set tics nomirror out scale 0
set grid ytics linetype 1 linecolor '#e4e4e4'
set style fill solid noborder
set boxwidth 0.85
set xrange [-1:right]
unset xtics
unset key

panel = "plot $bars using 1:height:2 with boxes linecolor rgb variable, \
    $bars using 1:height:height + 1 with labels offset 0,0.6 font ',11', \
    $loads using 1:(top):2 with labels offset 0,0.3 font ',12'"
wait_axis = "set logscale y; top = 3e4; set yrange [0.005:top]; \
    set ytics ('10 µs' 0.01, '100 µs' 0.1, '1 ms' 1, '10 ms' 10, '100 ms' 100, '1 s' 1000)"

set title "A quiet message's wait at p99, in ms (lower is better)" font ',15'
eval wait_axis
height = 4
eval panel

set title "Busy lines delivered, as % of those offered (with full sockets, of the first strategy's)"
unset logscale y
top = 1.35 * most_percent
set yrange [0:top]
set ytics autofreq format '%.0f%%'
height = 6
eval panel

set title 'How late the busy lines were at p99, in ms (lower is better)'
eval wait_axis
set xtics nomirror scale 0 rotate by 40 right
height = 8
eval panel . ", $bars using 1:(NaN):xticlabels(3)"
unset multiplot
