#!/bin/sh
# Remakes REPORT.md and its plots: from build/results if `make report` has filled it, and otherwise
# from the results that are kept here. Those behind REPORT.md are always kept.
# In template.md, {name} is one of figures.sql's figures, {ratio a / b} and {percent a / b} compare
# two of its measures, and an sql block becomes a table.
set -eu
here=bench/report
dir=build/report
rm -rf $dir
mkdir -p $dir/plots $dir/results

cp $here/kept/fuzz-*.csv $here/kept/proof.csv $dir/results
from=build/results
[ -e $from/machine.csv ] || from=$here/kept
for name in latency.csv sweep.csv snowball.csv throughput.json peers.csv behaviour.csv node.csv machine.csv; do
    [ -s $from/$name ] || { echo "$from/$name is missing: run make report" >&2 && exit 1; }
    cp $from/$name $dir/results
done
[ ! -s $from/conform.csv ] || cp $from/conform.csv $dir/results # an earlier release wrote none
for file in "$dir"/results/*.csv; do
    table=$(basename "$file" .csv | tr - _)
    echo "CREATE TABLE $table($(sed 's/,/ NUMERIC,/g; s/$/ NUMERIC/; q' "$file"));"
    echo ".import --csv --skip 1 $file $table"
done | cat - $here/older.sql $here/figures.sql | sqlite3 -bail $dir/results.db

awk -v q="'" -v none="'(not measured)'" '
    $0 == "```sql" { print ".mode markdown --wrap 0"; query = 1; next }
    query && $0 == "```" { print ".mode list"; query = 0; next }
    query { print; next }
    {
        gsub(q, q q)
        gsub(/[{]ratio /, q " || (SELECT coalesce(max(times), " none ") FROM ratio WHERE above = " q)
        gsub(/[{]percent /, q " || (SELECT coalesce(max(percent), " none ") FROM ratio WHERE above = " q)
        gsub(/ \/ /, q " AND below = " q)
        gsub(/[{]/, q " || (SELECT coalesce(max(text), " none ") FROM figure WHERE name = " q)
        gsub(/[}]/, q ") || " q)
        print ".headers off\nSELECT " q $0 q ";"
    }' $here/template.md | sqlite3 -bail $dir/results.db >$dir/REPORT.md
(cd $dir && gnuplot ../../$here/plots.gp)

if grep -nF '(not measured)' $dir/REPORT.md >&2; then
    echo "The results lack those figures, so this report stays in $dir" >&2
    exit
fi
if [ -n "${BRIEF:-}" ] || grep -q '^brief,' $from/machine.csv; then
    echo "Brief runs measure nothing, so this report stays in $dir"
    exit
fi
rm -f docs/plots/*.svg
cp $dir/REPORT.md .
cp $dir/plots/*.svg docs/plots
cp $dir/results/* $here/kept
echo "Wrote REPORT.md and docs/plots; their results are in $here/kept"
