# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# For tools/mkpackages: messages, logged steps, and getting a whole set or nothing into OUTDIR.

die() {
	echo "mkpackages: $1" >&2
	exit "${2-1}"
}

refuse() {
	die "$1" 2
}

existing_file() {
	[[ -f $1 && -r $1 ]] || refuse "cannot read the file '$1'"
	realpath -- "$1"
}

say() {
	printf '[%d:%02d] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$1"
}

# Prints ninja's count at every tenth, and a line of the output when it has been quiet.
show_progress() {
	local line tenth shown=0 since=$SECONDS

	while IFS= read -r line; do
		if [[ $line =~ ^\[([0-9]+)/([0-9]{3,})\] ]]; then
			tenth=$((10 * BASH_REMATCH[1] / BASH_REMATCH[2]))
			line="compiling: ${BASH_REMATCH[1]} of ${BASH_REMATCH[2]}"
		fi
		if [[ -n $line ]] && ((${tenth-0} > shown || SECONDS - since >= 20)); then
			say "  ${line:0:70}"
			shown=${tenth-0} since=$SECONDS
		fi
	done
}

# [advice=TEXT] step TITLE PROGRAM [ARGUMENT...]
step() {
	local title=$1 kept
	shift

	say "$title"
	"$@" 2>&1 | tee "$work/step.log" | show_progress && return
	kept=$(mktemp --tmpdir mkpackages-XXXXXX.log)
	cp "$work/step.log" "$kept"
	# dh ends a failed configuration with pages of CMake's cache.
	{ grep -m 1 -A 20 -E '^(FAILED:|CMake Error)' "$kept" || tail -n 20 "$kept"; } | cut -c -200 >&2
	die "${title,} failed. Nothing was put in $outdir. The whole log is $kept${advice:+$'\n'$advice}"
}

clean_up() {
	trap '' HUP INT TERM
	rm -rf --one-file-system -- "$staging" "${work-}"
	[[ -z $made_outdir ]] || rmdir --ignore-fail-on-non-empty -- "$outdir"
}

# Sets outdir, work (for building) and set (for the finished packages).
open_workspace() {
	local why

	outdir=$(realpath -m -- "$1")
	made_outdir=''
	[[ -e $outdir ]] || made_outdir=1
	why=$(mkdir -p -- "$outdir" 2>&1) || refuse "cannot make the folder $outdir: ${why##*: }"
	staging=$(mktemp -d "$outdir/.mkpackages-XXXXXX" 2>&1) ||
		refuse "cannot write to $outdir: ${staging##*: }"
	trap clean_up EXIT
	# Without these, a second signal would kill bash before it has cleaned up.
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 143' TERM
	work=$(mktemp -d --tmpdir mkpackages-XXXXXX)
	[[ $work =~ ^[[:alnum:]/._+-]+$ ]] ||
		refuse "the stock packaging cannot build in '$work'. Set TMPDIR to a plainer path."
	set=$work/set
	mkdir "$set"
}

# The copy may fail half-way, on a full disk; the renames within OUTDIR do not.
deliver() {
	local files=("$set"/*)

	cp -- "${files[@]}" "$staging" || die "cannot copy the packages. Nothing was put in $outdir."
	trap '' HUP INT TERM
	mv -f -t "$outdir" -- "$staging"/*
	say "Done: ${#files[@]} files in $outdir"
}
