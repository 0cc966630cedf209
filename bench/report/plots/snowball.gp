{% import "plots/style.j2" as style %}
{{ style.two_panels() }}
set xrange [50:152]
set xtics 25 format '%.0f%%'
set xlabel "Input over the loop's capacity, rising with time"

set title "A quiet connection's wait, p99" font ',15'
{{ style.wait_axis() }}
{% call(name) style.curves(ramp) %}
{% for moment in ramp[name] %}
{{ 100 * moment.load }} {{ style.wait(moment.p99_us) }}
{% endfor %}
{% endcall %}

set title "The busy logs' backlog"
{{ style.plain_axis("[0:1<*]", "%.0f MB") }}
{% call(name) style.curves(ramp) %}
{% for moment in ramp[name] %}
{{ 100 * moment.load }} {{ [moment.backlog_bytes, 0] | max / 1e6 }}
{% endfor %}
{% endcall %}
unset multiplot
