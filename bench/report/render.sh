#!/bin/sh
# Remakes REPORT.md and its plots from the result files.
# In template.md, {name} is one of figures.sql's figures, and an sql block becomes a table.
set -eu
here=bench/report
dir=build/report
rm -rf $dir
mkdir -p $dir/plots

set -- # the result files that become tables
for name in latency.csv sweep.csv snowball.csv throughput.json peers.csv behaviour.csv node.csv machine.csv; do
    file=build/results/$name
    [ -s "$file" ] || { echo "$file is missing: run make report" >&2 && exit 1; }
    case $name in *.csv) set -- "$@" "$file" ;; esac
done
for file in "$@" "$here"/kept/*.csv; do
    table=$(basename "$file" .csv | tr - _)
    echo "CREATE TABLE $table($(sed 's/,/ NUMERIC,/g; s/$/ NUMERIC/; q' "$file"));"
    echo ".import --csv --skip 1 $file $table"
done | cat - $here/figures.sql | sqlite3 -bail $dir/results.db

awk -v q="'" '
    $0 == "```sql" { print ".mode markdown"; query = 1; next }
    query && $0 == "```" { print ".mode list"; query = 0; next }
    query { print; next }
    {
        gsub(q, q q)
        gsub(/[{]/, q " || (SELECT max(text) FROM figure WHERE name = " q)
        gsub(/[}]/, q ") || " q)
        print ".headers off\nSELECT coalesce(" q $0 q ", " q "no result for line " NR q ");"
    }' $here/template.md | sqlite3 -bail $dir/results.db >$dir/REPORT.md
if grep 'no result for' $dir/REPORT.md >&2; then
    echo "$here/template.md needs results that are missing: run make report" >&2
    exit 1
fi

(cd $dir && gnuplot ../../$here/plots.gp)
if [ -n "${BRIEF:-}" ]; then
    echo "Brief runs measure nothing, so this report stays in $dir"
    exit
fi
cp $dir/REPORT.md .
cp $dir/plots/*.svg docs/plots
echo "Wrote REPORT.md and docs/plots"
