# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
# For tools/mkpackages: Debian packages.

declare -A RELEASE_FOR=([bookworm]=65.0 [trixie]=56.1 [forky]=65.0)
NEWS=rdma-core-trace-tools.NEWS

deb_check_options() {
	local here

	here=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	suite=${suite:-$here}
	[[ -n $suite && -n ${RELEASE_FOR[$suite]-} ]] ||
		refuse "unknown suite '$suite'. Choose bookworm, trixie or forky."
	[[ $suite == "$here" ]] || clean_root=1
}

# entry VERSION: puts the heading and signature of a changelog around its input.
entry() {
	printf 'rdma-core (%s) %s; urgency=medium\n\n%s\n\n -- %s  %s\n' "$1" "$suite" "$(cat)" \
		"$PACKAGER" "$(date --utc --rfc-email --date "@$(source_date)")"
}

# "1trace1" sorts after "1" but before "1+b1", "1+deb13u1" and "1.1".
add_changelog_entry() {
	local changelog=$tree/debian/changelog stock

	stock=$(dpkg-parsechangelog -l "$changelog" -S Version)
	[[ $stock == "$version"-* ]] ||
		refuse "the packaging is for rdma-core $stock, not $version. Pass a --source and a --packaging that agree."
	[[ ${suite_version-} != "$version"-* ]] || stock=$suite_version
	entry "${stock}trace$revision" >"$work/changelog" <<-EOF
	  * Local package: add the tracing shim, and the packages rdma-core-trace and
	    rdma-core-trace-tools.
	EOF
	echo | cat - "$changelog" >>"$work/changelog"
	# apt shows news only under a version that is later than the installed one.
	entry "${stock}trace$revision" <"$top/debian/$NEWS" >"$tree/debian/$NEWS"
	mv "$work/changelog" "$changelog"
}

# Since trixie, Debian has renamed two libraries and installs nothing in /lib.
modernize_upstream_packaging() {
	local debian=$tree/debian old file

	for old in librdmacm1 libibnetdisc5; do
		for file in "$debian/$old".*; do
			sed -i "s/\b$old\b/&t64/" "$file"
			mv "$file" "$debian/${old}t64.${file##*.}"
		done
		sed -i -e "s/\b$old\b/&t64/" -e "/^Package: ${old}t64\$/a Provides: \${t64:Provides}\\
Replaces: $old\\
Breaks: $old (<< \${source:Version})" "$debian/control"
	done
	sed -i -E 's,(^|[[ =])(/?)lib/(systemd|udev)/,\1\2usr/lib/\3/,g' \
		"$debian"/{rules,*.install,*.links,*.lintian-overrides}
}

debianize() {
	local ours=$work/rdma-core_$version.orig-trace.tar.xz patch

	cp "$tarball" "$work/rdma-core_$version.orig.tar.gz"
	pack_ours "$ours"
	tar -xf "$ours" -C "$tree"
	if [[ $packaging != upstream ]]; then
		rm -r "$tree/debian"
		tar -xf "$packaging" -C "$tree" --no-same-owner debian ||
			refuse "$packaging holds no debian/"
	elif [[ $suite != bookworm ]]; then
		modernize_upstream_packaging
	fi

	overlay "$top/debian" "$tree/debian"
	overlay "$top/debian/tests" "$tree/debian/tests"
	overlay "$top/debian/$suite" "$tree/debian"
	# Debian 13 moved the units to /usr.
	[[ $suite == bookworm ]] ||
		sed -i 's,^lib/systemd/,usr/&,' "$tree/debian/rdma-core-trace-tools.install"
	# No patch can do it, because each release has other words on that line.
	# shellcheck disable=SC2016
	sed -i '/^Package: libibverbs1$/,/^$/ s/^Breaks: /&rdma-core-trace (<< ${source:Version}), /' \
		"$tree/debian/control"
	for patch in $(series); do
		install -D -m 644 "$top/patches/$patch" "$tree/debian/patches/trace/$patch"
		echo "trace/$patch" >>"$tree/debian/patches/series"
	done
	add_changelog_entry
}

# The hooks' words arrive through the environment, so the shell never splits them.
# shellcheck disable=SC2016
build_in_root() {
	local inside=/build/${tree##*/} private=()

	# As root, an interrupted mmdebstrap would leave its mounts behind.
	[[ $EUID -ne 0 ]] || private=(unshare --mount)
	apt_sources deb >"$work/sources.list"
	mkdir "$work/build"
	mv "$tree" "$work"/rdma-core_* "$work/build"
	step "Building in a $suite root" env -i "PATH=$PATH" "TMPDIR=${TMPDIR:-/tmp}" \
		"DEB_BUILD_OPTIONS=${DEB_BUILD_OPTIONS-}" "EXTRA_CMAKE_FLAGS=${EXTRA_CMAKE_FLAGS-}" \
		"PROFILES=$(profiles)" "BUILD=cd $inside && ${*@Q}" \
		"${private[@]}" mmdebstrap --verbose --variant=buildd --format=null \
		--aptopt="$(apt-config --no-empty dump Acquire)" \
		--customize-hook="copy-in $work/build /" \
		--customize-hook='chroot "$1" apt-get -qy -o "APT::Build-Profiles=$PROFILES" build-dep '"$inside" \
		--customize-hook='chroot "$1" env -u TMPDIR bash -c "$BUILD"' \
		--customize-hook='rm -r "$1"'"$inside" \
		--customize-hook="sync-out /build $set" \
		"$suite" /dev/null "$work/sources.list"
}

# Makes the set an apt repository.
index_debs() {
	(cd "$set" && apt-ftparchive packages . >Packages &&
		apt-ftparchive -o APT::FTPArchive::Release::Origin=rdma-core-trace release . >../Release)
	mv "$work/Release" "$set"
}

collect_debs() {
	find "$work" -maxdepth 1 -type f -name '*_*' -exec mv -t "$set" {} +
	[[ -n $source_only ]] || index_debs
}

deb_make() {
	local build=(dpkg-buildpackage --no-sign -sa "${builder_options[@]}")

	[[ -z $(profiles) ]] || build+=("-P$(profiles)")
	install_tools deb cmake dpkg-buildpackage apt-ftparchive patch xz
	[[ -z $clean_root || -n $source_only ]] || install_tools roots mmdebstrap
	unpack_upstream "${RELEASE_FOR[$suite]}"
	if [[ $suite == bookworm ]]; then
		packaging=${packaging:-upstream}
	elif [[ $packaging == upstream ]]; then
		read_suite_version
	elif [[ -z $packaging ]]; then
		download_packaging
	fi
	debianize

	if [[ -n $source_only ]]; then
		step "Making the source package" env -C "$work" dpkg-source --build "$tree"
	elif [[ -n $clean_root ]]; then
		build_in_root "${build[@]}"
	else
		install_build_dependencies
		step "Building for $suite" env -C "$tree" "${build[@]}"
	fi
	collect_debs
}
