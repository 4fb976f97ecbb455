# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
# For tools/mkpackages: the two tarballs, and our difference from the stock packaging.

# What a package build reads of this repository.
SHIPPED=(cmake libibumad libibverbs librdmacm patches providers trace-subpkg)
# shellcheck disable=SC2034
PACKAGER="${DEBFULLNAME:-rdma-core-trace} <${DEBEMAIL:-rdma-core-trace@example.org}>"

# The date of the packages: the same for every build of one commit.
source_date() {
	if [[ -n ${SOURCE_DATE_EPOCH-} ]]; then
		echo "$SOURCE_DATE_EPOCH"
	elif ! [[ -e $top/.git ]] || ! git -C "$top" log -1 --format=%ct 2>/dev/null; then
		(cd "$top" && find "${SHIPPED[@]}" -type f -printf '%Ts\n') | sort -n | tail -n 1
	fi
}

# pack TARBALL FOLDER [TAR OPTION...] NAME...
pack() {
	tar --create --auto-compress --file "$1" --directory "$2" --sort=name --format=gnu \
		--mtime="@$(source_date)" --owner=0 --group=0 --numeric-owner --mode=u+w,go=u-w "${@:3}"
}

pack_ours() {
	pack "$1" "$top" --exclude='*~' --exclude='.*' --transform='s,^,trace/,S' "${SHIPPED[@]}"
}

# Unpacks the tarball of --source, or else the release VERSION, as $tree. Sets version.
unpack_upstream() {
	local cache=${XDG_CACHE_HOME:-$HOME/.cache}/rdma-core-trace trial=$work/trial why

	if [[ -z $tarball ]]; then
		step "Getting rdma-core $1" \
			cmake "-DRDMA_CORE_VERSION=$1" "-DOUT=$cache" -P "$top/cmake/Fetch.cmake"
		tarball=$cache/rdma-core_$1.orig.tar.gz
	fi
	mkdir "$trial"
	if ! gzip --test "$tarball" ||
		! tar -xf "$tarball" -C "$trial" --strip-components=1 --no-same-owner; then
		refuse "$tarball is not a whole .tar.gz"
	fi
	version=$(sed -n 's/^set(PACKAGE_VERSION "\([0-9.]*\)")/\1/p' "$trial/CMakeLists.txt" 2>/dev/null || :)
	[[ -n $version ]] || refuse "$tarball is not a release of rdma-core"
	tree=$work/rdma-core-$version
	cp -a "$trial" "$tree"
	why=$(cmake "-DTREE=$trial" "-DOUT=$work/series" -P "$top/cmake/Patch.cmake" 2>&1) ||
		refuse "cannot use $tarball:"$'\n'"$(grep '^ ' <<<"$why" | grep -v '\.cmake:')"
	why=$(grep -vxFf "$work/series" "$top/patches/series" | grep -v '^#' | xargs) || return 0
	say "Leaving out what does not apply to rdma-core $version: $why"
}

series() {
	cat "$work/series"
}

# overlay FOLDER TARGET: NAME.patch changes the stock NAME, NAME.append is added
# to its end, and any other file is new.
overlay() {
	local file name

	mkdir -p "$2"
	for file in "$1"/*; do
		name=${file##*/}
		if [[ $name == *.patch ]]; then
			patch --quiet --force --fuzz=0 --no-backup-if-mismatch "$2/${name%.patch}" "$file" ||
				die "$(realpath "$file") does not apply to this packaging"
		elif [[ $name == *.append ]]; then
			cat "$file" >>"$2/${name%.append}"
		elif [[ -f $file ]]; then
			cp "$file" "$2"
		fi
	done
}
