#!/usr/bin/env bash
# Coworld's build hook: recreate DIR as the static replay viewer.
set -euo pipefail

refuse() {
  echo "build_replay_viewer.sh: $1" >&2
  exit 2
}

[[ $# -eq 1 && -n $1 ]] || refuse "usage: tools/build_replay_viewer.sh DIR"
repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
[[ ! -e $1 || -d $1 ]] || refuse "$1 is not a folder"
page=$(python3 -I "$repo/src/sokoban_ladder/viewer/page.py")
mkdir -p -- "$1"
bundle=$(cd -- "$1" && pwd -P)

if [[ -n $(ls -A "$bundle") ]]; then
  for kept in "$repo" "$(pwd -P)" "${HOME:-/}"; do
    [[ $kept/ != "${bundle%/}"/* ]] || refuse "$bundle holds $kept; give the bundle a folder of its own"
  done
  [[ $bundle != "$repo"/* || $bundle == "$repo"/build/* ]] ||
    refuse "$bundle holds the project's files; use a folder under build/"
  # Only an earlier bundle's page is ever deleted. A replay's page has another entry.
  earlier=$bundle/index.html
  if [[ ! -L $earlier ]] && grep -qs '^<script type="module" data-entry="open-url">' "$earlier"; then
    rm -- "$earlier"
  fi
fi

if [[ -n $(ls -A "$bundle") ]]; then
  aside=$(mktemp -d "$bundle.before-XXXX")
  mv -- "$bundle" "$aside"
  mkdir -- "$bundle"
  echo "$bundle held other files; they are now in $aside" >&2
fi

printf '%s\n' "$page" >"$bundle/index.html"
