#!/bin/sh
# AutoSteer @VERSION@. The program follows this script as a tar archive, which is unpacked once.
# Positional parameters hold what the script needs: a variable of the user's could be overwritten.
set -- "${AUTOSTEER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}}/autosteer" "$@"
if ! { [ -O "$1" ] && [ -x "$1/@ID@/autosteer" ]; }; then (
  fail() { printf 'autosteer: %s\n' "$*" >&2; exit 1; }
  cache=$1
  elsewhere="Set AUTOSTEER_CACHE to a folder of yours that can hold programs."
  again="Download it again, and compare it with SHA256SUMS."
  PATH=$PATH:/usr/bin:/bin
  [ "$(uname -sm)" = "@SYSTEM@" ] ||
    fail "This file is for @SYSTEM@, and this machine is $(uname -sm). Use the file built for it."
  [ "$(wc -c <"$0")" -eq @FILE_SIZE@ ] || fail "$0 is incomplete or was changed. $again"
  for tool in tar gzip; do
    command -v $tool >/dev/null || fail "Unpacking needs $tool. Install it and try again."
  done
  umask 077
  { mkdir -p "$cache" && part=$(mktemp -d "$cache/.part-XXXXXX"); } 2>/dev/null ||
    fail "Cannot write to $cache. $elsewhere"
  trap 'rm -rf "$part"' EXIT
  trap 'exit 1' HUP INT TERM
  [ -O "$cache" ] || fail "$cache belongs to another user. $elsewhere"
  if ! tail -c @ARCHIVE_SIZE@ "$0" | tar -xzf - -C "$part" 2>/dev/null; then
    tail -c @ARCHIVE_SIZE@ "$0" | gzip -t 2>/dev/null || fail "$0 is damaged. $again"
    fail "There is no room to unpack in $cache. Free 100 MB. $elsewhere"
  fi
  [ -x "$part/@ID@/autosteer" ] || fail "$cache is on a disk that is mounted noexec. $elsewhere"
  # This fails when another first run has won, or when a cache cleaner has left half a folder.
  mv "$part/@ID@" "$cache/" 2>/dev/null || [ -x "$cache/@ID@/autosteer" ] ||
    { mv "$cache/@ID@" "$part/broken" && mv "$part/@ID@" "$cache/"; }
) || exit 1; fi
AUTOSTEER_FILE=$1/@ID@/autosteer
shift
set -- "$AUTOSTEER_FILE" "$@"
export AUTOSTEER_FILE="$0"
exec "$@"
