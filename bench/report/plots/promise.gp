{% import "plots/style.j2" as style %}
set xrange [0:205]
set xtics 50 format '%.0f%%'
set xlabel 'Load: the share of the loop that the logs need'

{% call(name) style.two_panels(["one-read", "unmux"], "Busy lines, as a share of one-read's", "points") %}
{% for row in promise %}
{% set wait_us, share = (row.p99_us, row.share) if name == "unmux" else (row.one_read_p99_us, 1) %}
{{ style.point(100 * row.load, wait_us, share) }}
{% endfor %}
{% endcall %}
