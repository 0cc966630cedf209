{% import "plots/style.j2" as style %}
set xrange [0:205]
set xtics 50 format '%.0f%%'
set xlabel 'Load: the share of the loop that the logs need'
{% if "latency-sweep" in outdated %}
set label 2 'Measured on an earlier version of unmux' at graph 0.5, 0.1 center front
{% endif %}

{% call(name) style.two_panels(loads[0].runs if loads else [], "The busy logs' lines that were delivered") %}
{% for case in loads if name in case.runs %}
{{ style.point(100 * case.of(name).load, case.of(name).p99_us, case.of(name).delivered) }}
{% endfor %}
{% endcall %}
