#!/bin/sh
# Remakes REPORT.md, its appendix and plots, and the README's figures. It works in build/report, and
# replaces the real ones, with the results that are kept here, only if nothing is lost by that.
set -eu
export LC_ALL=C
here=bench/report
dir=build/report
rm -rf $dir
mkdir -p $dir/docs/plots $dir/results
cp $here/kept/* $dir/results
fresh=

# Usage: take MACHINE FILE...   Takes a goal's new results, if it finished and so described the machine.
take() {
    [ -e "build/results/$1" ] || return 0
    for name; do
        rm -f "$dir/results/$name"
        if [ -s "build/results/$name" ]; then
            cp "build/results/$name" $dir/results
        elif [ "$name" != conform.csv ]; then # an earlier release wrote none
            echo "build/results/$name is missing: run its benchmark again" >&2 && exit 1
        fi
    done
    fresh=yes
}

# Usage: import FILE   Prints the SQL that makes a table of it.
import() {
    table=$(basename "$1" .csv | tr - _)
    echo "CREATE TABLE $table($(sed 's/,/ NUMERIC,/g; s/$/ NUMERIC/; s/kernel NUMERIC/kernel TEXT/
        s/value NUMERIC/value TEXT/; s/commit NUMERIC/"commit" TEXT/; q' "$1"));"
    echo ".import --csv --skip 1 $1 $table"
}

# Usage: page NAME
page() {
    awk -f $here/page.awk "$here/pages/$1.md" | sqlite3 -bail $dir/results.db >$dir/page
    awk -f $here/wrap.awk $dir/page
}

take machine.csv latency.csv sweep.csv snowball.csv throughput.json peers.csv behaviour.csv conform.csv node.csv
take docker-machine.csv docker.csv
take recipe-machine.csv recipe.csv
{
    for file in "$dir"/results/*.csv corpus/findings/ledger.csv; do import "$file"; done
    echo "CREATE TABLE today AS SELECT '$(sh fuzz/campaign/kernel-id.sh)' AS kernel;"
    cat $here/throughput.sql $here/older.sql $here/views.sql $here/figures.sql
} | sqlite3 -bail $dir/results.db

page report >$dir/REPORT.md
page appendix >$dir/docs/appendix.md
page readme >$dir/figures.md
sed -e "/^<!-- Figures/r $dir/figures.md" -e '/^<!-- Figures/,/^<!-- End/{/^<!--/!d;}' README.md >$dir/README.md
(cd $dir && gnuplot ../../$here/plots.gp)

if [ -n "${BRIEF:-}" ] || grep -q '^brief,' $dir/results/*machine.csv; then
    echo "Brief runs measure nothing, so this report stays in $dir"
    exit
fi
if grep -nF '(unmeasured)' $dir/REPORT.md $dir/docs/appendix.md $dir/README.md >$dir/gaps; then
    echo "The results lack some figures: see $dir/gaps" >&2
    [ -z "$fresh" ] || { echo "So this report stays in $dir" >&2 && exit; }
fi
rm -f docs/plots/*.svg
cp -R $dir/REPORT.md $dir/README.md $dir/docs .
cp $dir/results/* $here/kept
echo "Wrote REPORT.md, docs/appendix.md, docs/plots and the README's figures. Their results are in $here/kept"
