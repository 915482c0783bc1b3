# The program is a script with an archive behind it, which rpm's own fix-ups would corrupt.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _binary_payload w1.gzdio

Name: autosteer
Version: @VERSION@
Release: 1
Summary: Run many coding agents at once, each in its own git worktree
License: MIT
AutoReqProv: no
Requires: glibc >= @GLIBC@, tar, gzip, git-core, gtk3, webkit2gtk4.1, gobject-introspection
Requires: libz.so.1()(64bit), liblzma.so.5()(64bit), libgcc_s.so.1()(64bit)
Recommends: libnotify, xdg-utils, openssh-clients

%description
A desktop app and a command line that give each task a worktree and an agent,
show which agent needs you, and help to review and merge the results.

%install
cp -a "@TREE@/usr" "%{buildroot}/"

%files
@FILES@
