# Makes a man page. The first input is the program's --help, whose options take the place of the
# line @OPTIONS@ in the second.

function escaped(text) {
    gsub(/-/, "\\-", text)
    return text
}

NR == FNR {
    if (/^[A-Z].*:$/) {
        options = options ".SS " substr($0, 1, length - 1) "\n"
    } else if (match($0, /^ +(-., )?--[^ ]+( [A-Z][A-Z=]*)? /)) {
        spelling = substr($0, 1, RLENGTH - 1)
        summary = substr($0, RLENGTH)
        sub(/^ +/, "", spelling)
        sub(/^ +/, "", summary)
        options = options ".TP\n.B " escaped(spelling) "\n" escaped(summary) ".\n"
    } else if (/^Long options/) {
        options = options ".PP\n" escaped($0) "\n"
    }
    next
}

$0 == "@OPTIONS@" {
    printf "%s", options
    next
}

{
    sub(/@VERSION@/, version)
    print
}
