# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
# For tools/mkpackages: what it gets from Debian's archive.

as_root=(env DEBIAN_FRONTEND=noninteractive)
[[ $EUID -eq 0 ]] || as_root=(sudo "${as_root[@]}")

# install_tools GROUP PROGRAM...: the programs come with that group of tools/deps.
install_tools() {
	local program

	[[ -n $no_install ]] || "$top/tools/install-deps" "$1"
	for program in "${@:2}"; do
		command -v "$program" >/dev/null ||
			die "$program is missing. Run: tools/install-deps $1"
	done
}

# The stock Build-Depends and ours, from the debian/control in $tree.
install_build_dependencies() {
	local apt=("${as_root[@]}" apt-get -qy -o DPkg::Lock::Timeout=600) unmet

	unmet=$(cd "$tree" && dpkg-checkbuilddeps -P "$(profiles)" 2>&1) && return
	[[ -z $no_install ]] ||
		die "missing build dependencies: ${unmet##*dependencies: }. Install them, or drop --no-install."
	"${apt[@]}" -q update || true
	step "Installing ${unmet##*dependencies: }" \
		"${apt[@]}" build-dep --no-install-recommends -o "APT::Build-Profiles=$(profiles)" "$tree"
}

profiles() {
	xargs <<<"${DEB_BUILD_PROFILES-} ${without_trace:+pkg.rdma-core.notrace}" | tr ' ' ,
}

mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

# apt_sources deb|deb-src: the suite and its updates, on this machine's mirrors.
apt_sources() {
	local main security

	main=$(mirror Debian)
	security=$(mirror Debian-Security)
	[[ -n $main ]] || die "apt knows no Debian mirror here. Run apt-get update."
	echo "$1 $main $suite main"
	echo "$1 $main $suite-updates main"
	[[ -z $security ]] || echo "$1 $security $suite-security main"
}

# Sets apt_state to the options for an index of the suite's sources. The machine's own apt state
# stays as it is.
read_index() {
	local state=$work/apt

	apt_state=(-o "Dir::Etc::sourcelist=$state/list" -o "Dir::Etc::sourceparts=$state/parts"
		-o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state/cache")
	mkdir -p "$state"/{lists/partial,parts,cache}
	apt_sources deb-src >"$state/list"
	step "Reading the index of $suite" apt-get -q "${apt_state[@]}" update
}

# Sets suite_version to that of the suite's own rdma-core, which the set has to outrank.
read_suite_version() {
	read_index
	# shellcheck disable=SC2034
	suite_version=$(apt-cache "${apt_state[@]}" showsrc --only-source rdma-core |
		sed -n 's/^Version: //p' | sort -V | tail -n 1)
}

# Sets packaging to the suite's newest debian.tar.xz, so that a rebuild takes
# up its security updates.
download_packaging() {
	read_index
	advice="Pass its debian.tar.xz with --packaging, or do without Debian's patches: --packaging upstream" \
		step "Getting the packaging of $suite" env -C "$work/apt" \
		apt-get -q "${apt_state[@]}" source --only-source --diff-only --download-only rdma-core
	# shellcheck disable=SC2034
	packaging=$(echo "$work"/apt/rdma-core_*.debian.tar.*)
}
