#!/usr/bin/env bash
# Make sure that the tests have a Chromium. Usage: install_browser.sh PLAYWRIGHT
set -euo pipefail

if command -v chromium >/dev/null || command -v chromium-browser >/dev/null; then
  exit 0
elif [[ $(id -u) -eq 0 ]] && grep -qsx 'ID=debian' /etc/os-release; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
else
  "$1" install chromium
fi
