{% import "plots/style.j2" as style %}
{% set runs = simulated | selectattr("scenario", "eq", "turn") | sum(attribute="runs", start=[])
    | selectattr("turn_us", "gt", 0) | list %}
{{ style.two_panels() }}
set logscale x
set xrange [8:1250]
set xtics (10, 25, 50, 100, 250, 1000) format '%.0f'
set xlabel 'The length of a turn, µs'

set title "A quiet connection's wait" font ',15'
{{ style.wait_axis() }}
{% call(name) style.curves(["p99", "p50"]) %}
{% for run in runs %}
{{ run.turn_us }} {{ style.wait(run[name ~ "_us"]) }}
{% endfor %}
{% endcall %}

set title "Throughput, as a share of greedy's"
{{ style.plain_axis("[0:110<*]", "%.0f%%") }}
{% call(name) style.curves(["unmux"]) %}
{% for run in runs if run.baseline == "greedy" %}
{{ run.turn_us }} {{ 100 * run.speed }}
{% endfor %}
{% endcall %}
unset multiplot
