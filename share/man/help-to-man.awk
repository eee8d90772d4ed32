# Turns the output of --help into sections of a manual page. With `form` set, it makes one section of them all.

function literal(text) {
    sub(/^ +/, "", text)
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\\\-", text)
    return "\\&" text
}

NR == 1 { print ".SH " (form ? toupper(form) : "SYNOPSIS"); part = "usage"; sub(/^Usage:/, "") }

part == "usage" && /^$/ { print (form ? ".PP" : ".SH DESCRIPTION"); part = "about"; next }
part == "usage" { print literal($0) "\n.br"; next }

/^[A-Z][^:]*:$/ && previous_blank {
    if (part == "about" && !form)
        print ".SH OPTIONS"
    part = "options"
    print ".SS " substr($0, 1, length($0) - 1)
    previous_blank = 0
    next
}

{ previous_blank = ($0 == "") }
previous_blank { next }

part == "options" && /^  --/ {
    match($0, /^  --[^ ]+( [A-Z][^ ]*)?/)
    words = split(substr($0, 1, RLENGTH), head, " ")
    rest = substr($0, RLENGTH + 1)
    print ".TP\n\\fB" literal(head[1]) "\\fR" (words > 1 ? " \\fI" literal(head[2]) "\\fR" : "")
    if (rest ~ /[^ ]/)
        print literal(rest)
    next
}

{ print literal($0) }
