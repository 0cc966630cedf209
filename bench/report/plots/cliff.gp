{% import "plots/style.j2" as style %}
{% set strategies = loads[0].runs | map(attribute="strategy") | list if loads else [] %}
{{ style.two_panels() }}
set xrange [0:205]
set xtics 50 format '%.0f%%'
set xlabel 'Load: the share of the loop that the logs need'

set title "A quiet connection's wait, p99" font ',15'
{{ style.wait_axis() }}
{% call(name) style.curves(strategies) %}
{% for case in loads if case.ran(name) %}
{{ 100 * case.of(name).load }} {{ style.wait(case.of(name).p99_us) }}
{% endfor %}
{% endcall %}

set title "The busy logs' lines that were delivered"
{{ style.plain_axis("[0:104]", "%.0f%%") }}
{% if machines.outdated("latency-sweep") %}
set label 2 'Measured on an earlier version of unmux' at graph 0.5, 0.1 center front
{% endif %}
{% call(name) style.curves(strategies) %}
{% for case in loads if case.ran(name) %}
{{ 100 * case.of(name).load }} {{ 100 * case.of(name).delivered }}
{% endfor %}
{% endcall %}
unset multiplot
