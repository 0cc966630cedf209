# The picture of `make latency`. picture.py puts the data in front of this.
# A row of $bars has a name and a colour, and then a length and a text for each panel.
stats $bars using 5 nooutput
set terminal svg size 1100, 160 + 24 * |$bars| font 'sans-serif,13' background 'white' noenhanced
set multiplot layout 1,3 margins 0.25, 0.99, char 2.5, char 5 title warning textcolor 'red'
set border 2 linecolor '#666666'
set style fill solid noborder
set yrange [|$bars| - 0.4:-0.6]
set ytics nomirror scale 0
unset xtics
unset key

# Each range leaves room for the text after the longest bar.
panel = "plot $bars using bar:0:(left):bar:($0 - 0.4):($0 + 0.4):2:yticlabels(1) \
    with boxxyerror linecolor rgb variable, $bars using bar:0:bar + 1 with labels left offset 0.5,0"
wait_axis = "set logscale x; left = 5; set xrange [left:1e9]"

set title "A quiet message's wait at p99\n(log scale)"
eval wait_axis
bar = 3
eval panel

unset ytics
set title "Busy lines delivered, of those offered\n(with full sockets, of the first strategy's)"
unset logscale x
left = 0
set xrange [left:1.4 * STATS_max + 0.01]
bar = 5
eval panel

set title "How late the busy lines were at p99\n(log scale)"
eval wait_axis
bar = 7
eval panel
unset multiplot
