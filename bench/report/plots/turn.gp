{% import "plots/style.j2" as style %}
set logscale x
set xrange [8:1250]
set xtics (10, 25, 50, 100, 250, 1000) format '%.0f'
set xlabel 'The length of a turn, µs'

{% call(name) style.two_panels(["unmux"], "Throughput, as a share of greedy's") %}
{% for run in runs if run.text.scenario == "turn" and run.turn_us > 0 and run.text.baseline == "greedy" %}
{{ style.point(run.turn_us, run.p99_us, run.speed) }}
{% endfor %}
{% endcall %}
