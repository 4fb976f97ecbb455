# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Completion for rdma-trace. Commands, options and events come from the program itself.

_rdma_trace_words()
{
	mapfile -t COMPREPLY < <(compgen -P "${2-}" -W "$1" -- "${cur#"${2-}"}")
}

# One of a list with commas. Short names need no colon, at which bash splits words.
_rdma_trace_events()
{
	local events
	events=$("$program" list | awk -v level="${1-}" '!level || $2 == level {
		sub(/^rdma_core_/, "", $1); sub(/:/, " ", $1); print $1 }' | tr ' ' '\n' | sort -u)
	_rdma_trace_words "$events" "${cur%"${cur##*,}"}"
}

# For an option whose help is "this (default), that or other".
_rdma_trace_choices()
{
	_rdma_trace_words "$(sed -n "s/.* $1=[A-Z]* //; T; s/(default)\|,\| or / /gp" <<<"$help")"
}

# Fails if the word before is not an option with a value.
_rdma_trace_value()
{
	case $command:$prev in
	record:-o | record:--output | redact:-o | redact:--output | dump:-o | dump:--output)
		_filedir -d
		;;
	record:-e | record:--events) _rdma_trace_events ;;
	record:--flight-on) _rdma_trace_events WARNING ;;
	record:-l | record:--level) _rdma_trace_words "warning info debug" ;;
	record:-b | record:--buffer-size) _rdma_trace_words "1M 4M 16M 64M 256M" ;;
	record:--max-size) _rdma_trace_words "0 100M 1G 10G" ;;
	record:--backend) _rdma_trace_words "ring lttng" ;;
	record:--relay) _known_hosts_real -- "$cur" ;;
	*:-p | *:--pid) _pids ;;
	*:--user) mapfile -t COMPREPLY < <(compgen -u -- "$cur") ;;
	*:-o | *:--output | top:--textfile) _filedir ;;
	top:-s | top:--sort) _rdma_trace_choices --sort ;;
	top:--view) _rdma_trace_choices --view ;;
	*) false ;;
	esac || _rdma_trace_takes_value "$prev"
}

_rdma_trace_takes_value()
{
	[[ $1 == --* && $help == *" $1="* || $1 == -? && $help =~ \ "$1",\ --[a-z-]+= ]]
}

# Hands the command that record runs to that command's own completion.
_rdma_trace_recorded()
{
	local i
	for ((i = 2; i <= COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]] && ((i < COMP_CWORD)); then
			_command_offset $((i + 1))
			return 0
		elif [[ ${COMP_WORDS[i]} != [-=:]* && ${COMP_WORDS[i - 1]} != [=:] ]] &&
			! _rdma_trace_takes_value "${COMP_WORDS[i - 1]}"; then
			_command_offset $i
			return 0
		fi
	done
	return 1
}

_rdma_trace()
{
	local cur prev words cword split program=$1 command help
	_init_completion -s || return
	command=${words[1]}

	if ((cword == 1)) || [[ $command == help ]]; then
		_rdma_trace_words "--help --version $("$program" --help |
			sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')"
		return
	fi

	help=$("$program" "$command" --help 2>/dev/null) || return
	[[ $command == record ]] && _rdma_trace_recorded && return
	_rdma_trace_value && return
	[[ $split == true ]] && return

	if [[ $cur == -* ]]; then
		_rdma_trace_words "$(grep -oP '^  (-., )?\K--[a-z-]+' <<<"$help")"
		return
	fi
	case $command in
	doctor) mapfile -t COMPREPLY < <(compgen -c -- "$cur") ;;
	list) _rdma_trace_events ;;
	top) ;;
	*) _filedir -d ;;
	esac
}

complete -F _rdma_trace rdma-trace
