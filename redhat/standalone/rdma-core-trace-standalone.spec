# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Enterprise Linux 8 and 9 have no LTTng-UST 2.13.
%bcond_with lttng

# These are plug-ins, which nothing links to.
%global __provides_exclude_from ^%{_libdir}/rdma-core-trace/

Name: rdma-core-trace-standalone
Version: 1
Release: @REVISION@%{?dist}
Summary: Record and explain RDMA calls, with any rdma-core
License: GPL-2.0-only OR Linux-OpenIB
# Made by tools/mkpackages rpm OUTDIR --standalone --source-only.
Source0: %{name}-%{version}.tar.xz

BuildRequires: cmake >= 3.21
BuildRequires: gcc
BuildRequires: ninja-build
BuildRequires: pkgconfig(babeltrace2)
BuildRequires: pkgconfig(gio-unix-2.0) >= 2.66
BuildRequires: pkgconfig(json-c)
BuildRequires: pkgconfig(libdw) >= 0.188
BuildRequires: pkgconfig(libelf)
BuildRequires: pkgconfig(libnl-3.0)
BuildRequires: pkgconfig(ncursesw)
BuildRequires: rdma-core-devel >= 44
BuildRequires: systemtap-sdt-devel
%if %{with lttng}
BuildRequires: pkgconfig(lttng-ctl) >= 2.13
BuildRequires: pkgconfig(lttng-ust) >= 2.13
Suggests: lttng-tools >= 2.13
%endif
Conflicts: rdma-core-trace
Conflicts: rdma-core-trace-tools

%description
The rdma-trace command records a program's use of the RDMA libraries, sums
the trace up, and says in plain words why a connection or a work request
failed. It works with the libibverbs that is there, be it the
distribution's, a vendor's or a conda environment's, and needs no daemon.

%prep
%autosetup

%build
%cmake -GNinja -DCMAKE_INSTALL_LIBDIR=%{_lib} -DTRACE_STANDALONE=ON \
	-DTRACE_LTTNG=%{?with_lttng:ON}%{!?with_lttng:OFF}
%cmake_build

%install
%cmake_install

%check
%{buildroot}%{_bindir}/rdma-trace --version

%files
%license COPYING.md
%{_bindir}/rdma-trace
%{_libdir}/librdma-core-trace.so.1{,.*}
%{_libdir}/rdma-core-trace/
%{_prefix}/lib/systemd/system/rdma-trace-stalled@.service
%{_datadir}/bash-completion/completions/rdma-trace
%{_mandir}/man1/rdma-trace*.1*
%{_mandir}/man7/rdma-core-trace.7*

%changelog
