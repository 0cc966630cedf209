# Usage: LC_ALL=C awk -f generate.awk FILE
# Lists the mutants of one C file, with tabs between: file, line, kind, the offsets of the first byte
# to replace and of the one after the last, the replacement, and a name that holds no line number.
# Of a header, only the part that is marked as private is read.
# It reads tokens, and relies on clang-format's layout to tell `a * b` from `a *b`.

function rule(kind, pairs,   n, word, i) {
    n = split(pairs, word, " ")
    for (i = 1; i < n; i += 2) {
        kind_of[word[i]] = kind
        swaps[word[i]] = swaps[word[i]] " " word[i + 1]
    }
}

BEGIN {
    rule("comparison", "< <=  < >=  <= <  <= >  > >=  > <=  >= >  >= <  == !=  != ==")
    rule("arithmetic", "+ -  - +  * /  / *  % /  << >>  >> <<  & |  | &  ^ |")
    rule("arithmetic", "+= -=  -= +=  *= /=  /= *=  |= &=  &= |=  ++ --  -- ++")
    rule("condition", "&& ||  || &&")
    rule("constant", "true false  false true")
    TOKEN = "^([A-Za-z0-9_]+|\"([^\"\\\\]|\\\\.)*\"|'([^'\\\\]|\\\\.)*'|->|[+][+]|--|<<|>>|&&|[|][|]|[-+*/|&<>=!]=|.)"
}

# Splits a line into tokens, and notes for each its place, its scope and the bracket around it.
function read_tokens(rest,   size, t) {
    for (; rest != ""; rest = substr(rest, size + 1)) {
        if (in_comment || rest ~ /^\/\*/) {
            in_comment = !index(rest, "*/")
            size = in_comment ? length(rest) : index(rest, "*/") + 1
            continue
        }
        match(rest, TOKEN)
        t = substr(rest, 1, size = RLENGTH)
        if (t == " ")
            continue
        token[++count] = t
        at[count] = length(source) - length(rest) - 1
        line[count] = NR
        scope[count] = name
        if (t ~ /^[])}]$/) {
            partner[count] = stack[depth]
            partner[stack[depth--]] = count
        }
        around[count] = stack[depth]
        if (t ~ /^[[({]$/)
            stack[++depth] = count
    }
}

{
    source = source $0 "\n"
    if (FILENAME ~ /\.h$/ && !(is_private += /---- Private/))
        next
    if (!in_comment && /^([a-zA-Z]|#define)/) { # a function's name is the word before its parameters
        name = $0
        gsub(/__attribute__\(\([^ ]*\)\)/, "", name)
        name = /^#/ || !sub(/\(.*/, "", name) ? "top" : name
        sub(/.*[ *]/, "", name)
    }
    if (!/^#/)
        read_tokens($0)
    else if (match($0, /^#define [A-Z_0-9]+(\([^)]*\))? /))
        read_tokens(substr($0, RLENGTH + 1))
}

function text(from, to,   s) {
    s = substr(source, from + 1, to - from)
    gsub(/[ \n]+/, " ", s)
    return s
}

function end_of(i) {
    return at[i] + length(token[i])
}

# Prints the mutant that has `new` in place of the tokens from i to j.
function mutant(kind, i, j, new,   first, last, file, id) {
    for (first = i; line[first - 1] == line[i]; first--)
        continue
    for (last = j; line[last + 1] == line[j]; last++)
        continue
    file = FILENAME
    sub(/.*\//, "", file)
    id = file " " scope[i] ": " text(at[first], at[i]) "{{" text(at[i], end_of(j)) " => " new "}}" \
        text(end_of(j), end_of(last))
    if (++seen[id] > 1)
        id = id " #" seen[id]
    print file "\t" line[i] "\t" kind "\t" at[i] "\t" end_of(j) "\t" new "\t" id
}

function is_binary(i) {
    return text(at[i] - 1, at[i]) == " " && text(end_of(i), end_of(i) + 1) == " "
}

function is_constant(i) {
    if (token[i] ~ /^[0-9']/)
        return 1
    if (token[i] !~ /^[A-Z][A-Z_0-9]+$/ || token[i] == "NULL" || token[i + 1] ~ /^[(A-Za-z_]/)
        return 0
    return token[around[i] - 1] != "enum" || token[i - 1] !~ /^[{,]$/ # not where it is declared
}

# A statement in a function, other than a declaration, a block's head or the function's result.
function is_droppable(i) {
    if (scope[i] == "top" || token[around[i]] != "{" || line[i - 1] == line[i] ||
        token[i - 1] !~ /^([;{}):]|else)$/ || token[i] ~ /^(if|else|for|while|switch|case|[{}.])$/)
        return 0
    if (token[i] == "return")
        return around[end_of_statement(i) + 2]
    return token[i] !~ /^[A-Za-z_]/ || token[i + 1] !~ /^[A-Za-z_*]/
}

function end_of_statement(i,   j) {
    for (j = i; j < count && (token[j] != ";" || around[j] != around[i]); j++)
        continue
    return j - 1
}

# Where the condition starts that ends at a question mark.
function start_of_choice(i) {
    while (token[i - 1] !~ /^([[({,;?:]|[-+]?=|return)$/)
        i = token[i - 1] ~ /^[])]$/ ? partner[i - 1] : i - 1
    return i
}

function force(i, j) {
    mutant("condition", i, j, "true")
    mutant("condition", i, j, "false")
}

END {
    for (i = 1; i <= count; i++) {
        t = token[i]
        if (is_droppable(i))
            mutant("statement", i, end_of_statement(i), "(void)0")
        if (t in swaps && (t !~ /^[-*&]$/ || is_binary(i))) {
            n = split(swaps[t], swap, " ")
            for (k = 1; k <= n; k++)
                mutant(kind_of[t], i, i, swap[k])
        } else if (t ~ /^[-~]$/) {
            mutant("arithmetic", i, i, "+")
        } else if (t == "!") {
            mutant("condition", i, i, "!!")
        } else if (t == "if") {
            force(i + 2, partner[i + 1] - 1)
        } else if (t == "?") {
            force(start_of_choice(i), i - 1)
        } else if (is_constant(i)) {
            mutant("constant", i, i, "(" t " + 1)")
            mutant("constant", i, i, "(" t " - 1)")
        }
    }
}
