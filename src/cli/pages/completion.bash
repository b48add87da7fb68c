# Bash completion for warpwatch. write_page.c fills it from the tables that --help is written from.

# Offers those of the words that start as $current does.
_warpwatch_words() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$current")
}

# Offers folders, and the files whose names match the regular expression.
_warpwatch_files() {
    local name
    compopt -o filenames
    while IFS= read -r name; do
        if [[ -d $name || $name =~ $1 ]]; then COMPREPLY+=("$name"); fi
    done < <(compgen -f -- "$current")
}

_warpwatch_value() {
    case $1 in
    DEVICE) _warpwatch_words 'auto cpu cuda' ;;
    DIR | FOLDER) compopt -o dirnames ;;
    FILE* | SAVED*) compopt -o default ;;
    NAME=*) ;;
    *'|'*) _warpwatch_words "${1//|/ }" ;;
    esac
}

# Learns from `nvprof --help`, where an option that takes a value is followed by it.
_warpwatch_learn_nvprof() {
    local spelling value
    while read -r spelling value; do
        options[nvprof]+=" $spelling"
        values[$spelling]=$value
    done < <("$program" nvprof --help 2>/dev/null | grep '^  -' |
        grep -oE -- ' --?[a-z][a-z-]*( [A-Za-z][A-Za-z|]*(,[a-z]+)?)?')
}

# Sets $operand to what a word of profile or nvprof is here, unless it is an option: the `program`
# to run, an `argument` of that program, or after -i a `saved` file.
_warpwatch_find_operand() {
    local index word
    operand=program
    for ((index = 2; index < COMP_CWORD; index++)); do
        word=${COMP_WORDS[index]}
        if [[ $word == -i* || $word == --import-profile ]]; then
            operand=saved
            return
        elif [[ $word != -* ]]; then
            operand=argument
            return
        elif [[ ${COMP_WORDS[index + 1]} == = ]]; then
            index=$((index + 2))
        elif [[ ${values[$word]-} ]]; then
            index=$((index + 1))
        fi
    done
}

_warpwatch() {
    local -A options=(
@BASH_OPTIONS@
    )
    local -A values=(
@BASH_VALUES@
    )
    local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]}
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        _warpwatch_words "${!options[*]} nvcc nvprof --help --version"
        return
    fi
    # Bash makes a word of the = in --device=cpu and in x=data.npy.
    local is_assigned=
    if [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]} is_assigned=yes
    elif [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        current='' is_assigned=yes
    fi
    if [[ $command == nvcc && $current == -* ]]; then
        _warpwatch_words "$("$program" nvcc --help 2>/dev/null | grep -oE '^  -\S+')"
        return
    elif [[ $command == nvcc ]]; then
        compopt -o default
        return
    elif [[ $command == nvprof ]]; then
        values=()
        _warpwatch_learn_nvprof
    fi
    local operand=
    [[ $command != profile && $command != nvprof ]] || _warpwatch_find_operand

    if [[ $operand == argument ]]; then
        compopt -o default
    elif [[ $previous == -* && ${values[$previous]-} ]]; then
        _warpwatch_value "${values[$previous]}"
    elif [[ $current == -* ]]; then
        _warpwatch_words "${options[$command]-}"
    elif [[ $is_assigned ]]; then
        _warpwatch_files '\.(npy|csv|tsv|txt)$'
    elif [[ $operand == saved ]]; then
        # nvprof reads only one.
        [[ $command == nvprof ]] || compopt -o default
    elif [[ $operand == program ]]; then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
    elif [[ $command == compare ]]; then
        _warpwatch_files '\.(cuh?|ptx|cubin|json)$'
    elif [[ $command != devices ]]; then
        _warpwatch_files '\.(cuh?|ptx|cubin)$'
    fi
}

complete -F _warpwatch warpwatch
