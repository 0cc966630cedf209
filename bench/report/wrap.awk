# Wraps prose, and strips the padding from tables.
/^[|]/ { gsub(/  +/, " "); gsub(/---+/, "---") }
/^($|[|#<!])/ { print; next }
{
    line = $1
    for (i = 2; i <= NF; i++) {
        if (length(line " " $i) <= 110) {
            line = line " " $i
        } else {
            print line
            line = ($1 == "-" ? "  " : "") $i
        }
    }
    print line
}
