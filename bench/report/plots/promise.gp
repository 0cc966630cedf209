{% import "plots/style.j2" as style %}
{{ style.two_panels() }}
set xrange [0:205]
set xtics 50 format '%.0f%%'
set xlabel 'Load: the share of the loop that the logs need'

set title "A quiet connection's wait, p99" font ',15'
{{ style.wait_axis() }}
unset label 1
unset object 1
{% call(name) style.curves(["one-read", "unmux"], "points") %}
{% for row in promise %}
{{ 100 * row.load }} {{ row.p99_us if name == "unmux" else row.one_read_p99_us }}
{% endfor %}
{% endcall %}

set title "Busy lines, as a share of one-read's"
{{ style.plain_axis("[0:110<*]", "%.0f%%") }}
{% call(name) style.curves(["unmux"], "points") %}
{% for row in promise %}
{{ 100 * row.load }} {{ 100 * row.share }}
{% endfor %}
{% endcall %}
unset multiplot
