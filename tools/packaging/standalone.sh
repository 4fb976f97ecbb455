# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
# For tools/mkpackages --standalone: one package, beside the distribution's own rdma-core.

STANDALONE=rdma-core-trace-standalone

standalone_check_options() {
	[[ -z $suite$clean_root$packaging$tarball$without_trace ]] ||
		refuse "--standalone builds here, from this source alone: drop --suite, --clean-root, --packaging, --source and --without-trace"
}

# Unpacks our source as $tree, from a tarball of the given name.
unpack_standalone() {
	tree=$work/$STANDALONE-1
	pack "$1" "$top" --exclude='*~' --exclude='.*' --transform="s,^,$STANDALONE-1/,S" \
		"${SHIPPED[@]}" CMakeLists.txt COPYING.md
	tar -xf "$1" -C "$work"
	overlay "$top/debian/standalone" "$tree/debian"
	mkdir "$tree/debian/source"
	echo '3.0 (quilt)' >"$tree/debian/source/format"
	cat >"$tree/debian/changelog" <<-EOF
	$STANDALONE (1-$revision) unstable; urgency=medium

	  * Local package.

	 -- $PACKAGER  $(date --utc --rfc-email --date "@$(source_date)")
	EOF
}

standalone_deb_make() {
	install_tools deb dpkg-buildpackage apt-ftparchive xz
	unpack_standalone "$work/${STANDALONE}_1.orig.tar.xz"
	if [[ -n $source_only ]]; then
		step "Making the source package" env -C "$work" dpkg-source --build "$tree"
	else
		install_build_dependencies
		step "Building" env -C "$tree" dpkg-buildpackage --no-sign -sa "${builder_options[@]}"
	fi
	collect_debs
}

standalone_rpm_make() {
	local spec=$work/$STANDALONE.spec

	prepare_rpmbuild
	unpack_standalone "$work/rpm/SOURCES/$STANDALONE-1.tar.xz"
	sed "s/@REVISION@/$revision/" "$top/redhat/standalone/$STANDALONE.spec" >"$spec"
	printf '* %s %s - 1-%s\n- Local package\n' "$(rpm_day)" "$PACKAGER" "$revision" >>"$spec"
	build_rpms "$spec"
}
