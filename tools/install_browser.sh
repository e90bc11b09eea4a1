#!/usr/bin/env bash
# Make sure that the tests have a Chromium, and on Debian a Firefox. Usage: install_browser.sh PLAYWRIGHT
set -euo pipefail

missing=()
command -v chromium-headless-shell chromium chromium-browser >/dev/null || missing+=(chromium-headless-shell)
command -v firefox-esr >/dev/null || command -v firefox >/dev/null || missing+=(firefox-esr)

if [[ ${#missing[@]} -eq 0 ]]; then
  exit 0
elif [[ $(id -u) -eq 0 ]] && grep -qsx 'ID=debian' /etc/os-release; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
elif [[ ${missing[0]} == chromium* ]]; then
  "$1" install chromium
fi
