# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
# For tools/mkpackages: rpm packages.

rpm_check_options() {
	[[ -z $suite$clean_root$packaging ]] ||
		refuse "--suite, --clean-root and --packaging are for deb only"
}

on_debian() {
	[[ -e /etc/debian_version ]]
}

# The spec wants the top folder of a release tarball; Debian's copy has another.
add_sources() {
	local sources=$1 patch

	if tar -tf "$tarball" "${tree##*/}/CMakeLists.txt" &>/dev/null; then
		cp "$tarball" "$sources/rdma-core-$version.tar.gz"
	else
		pack "$sources/rdma-core-$version.tar.gz" "$work" "${tree##*/}"
	fi
	pack_ours "$sources/rdma-core-trace.tar.xz"
	for patch in $(series); do
		install -m 644 "$top/patches/$patch" "$sources"
	done
}

rpm_day() {
	LC_ALL=C date --utc --date "@$(source_date)" '+%a %b %d %Y'
}

# "1.el9.trace1" sorts after "1.el9" but before "1.el9.1", "1.el9_4" and "2.el9".
complete_spec() {
	local release

	release=$(sed -n 's/^Release: *\([0-9.]*\).*/\1/p' "$1")
	{
		echo "# Hooks and fixes for rdma-core-trace, not sent upstream. Each says why in its header."
		series | awk -F / '{ print "Patch" 1000 + NR ": " $NF }'
	} >"$work/patches"
	cat >"$work/changelog" <<-EOF
	* $(rpm_day) $PACKAGER - $version-$release.trace$revision
	- Add the tracing shim, rdma-core-trace and rdma-core-trace-tools
	- lttng-tools is only suggested: install it for record --backend lttng and --relay

	EOF
	sed -i -e "/^Release:/s/\$/.trace$revision/" -e "/^Source1:/r $work/patches" \
		-e "/^%changelog/r $work/changelog" "$1"
}

# Sets options, for rpmbuild.
prepare_rpmbuild() {
	options=(--define "_topdir $work/rpm" ${without_trace:+--without trace})
	mkdir -p "$work/rpm/SOURCES"
	if on_debian; then
		install_tools rpm cmake dpkg-buildflags rpmbuild patch xz
		# rpm's database knows none of Debian's packages.
		options+=(--nodeps --load "$top/redhat/debian-host.macros")
	elif [[ -z $no_install ]]; then
		step "Installing rpmbuild" "${as_root[@]}" dnf -y install cmake patch rpm-build xz 'dnf-command(builddep)'
	fi
}

# build_rpms SPEC. On Debian, $tree/debian/control has its names for the BuildRequires.
build_rpms() {
	step "Making the source package" \
		rpmbuild "${options[@]}" "${builder_options[@]}" --define "_srcrpmdir $set" -bs "$1"
	[[ -z $source_only ]] || return 0

	if on_debian; then
		install_build_dependencies
	elif [[ -z $no_install ]]; then
		step "Installing the build dependencies" "${as_root[@]}" dnf -y builddep "$set"/*.src.rpm
	fi
	step "Building the rpms" rpmbuild "${options[@]}" "${builder_options[@]}" --rebuild "$set"/*.src.rpm
	mv "$work"/rpm/RPMS/*/*.rpm "$set"
}

rpm_make() {
	prepare_rpmbuild
	unpack_upstream 65.0
	add_sources "$work/rpm/SOURCES"
	overlay "$top/redhat" "$tree/redhat"
	complete_spec "$tree/redhat/rdma-core.spec"
	! on_debian || overlay "$top/debian" "$tree/debian"
	build_rpms "$tree/redhat/rdma-core.spec"
}
