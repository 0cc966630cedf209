# Turns a page's template into SQL that prints the page. {name} is one of figures.sql's figures, and
# an sql block becomes a table. A paragraph or a list's item comes out as one line.
function flush() {
    if (text == "") return
    say(text)
    text = ""
}

function say(line) {
    gsub(q, q q, line)
    gsub(/[{]/, q " || (SELECT coalesce(max(text), " none ") FROM figure WHERE name = " q, line)
    gsub(/[}]/, q ") || " q, line)
    print "SELECT " q line q ";"
}

BEGIN {
    q = "'"
    none = q "(unmeasured)" q
    print ".nullvalue " none
}
$0 == "```sql" { print "CREATE TEMP TABLE cells AS"; in_query = 1; next }
in_query && $0 == "```" {
    print ".mode markdown --wrap 0\nSELECT * FROM cells;\n.mode list\n.headers off"
    print "SELECT NULL WHERE NOT EXISTS (SELECT * FROM cells);\nDROP TABLE cells;"
    in_query = 0
    next
}
in_query { print; next }
/^($|[|#<!])/ { flush(); say($0); next }
/^- / { flush() }
{ sub(/^ +/, ""); text = text (text == "" ? "" : " ") $0 }
END { flush() }
