#!/usr/bin/env bash
# Installs the wheel outside the checkout, and runs its tests there. The arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
scripts/wheel.sh dev "$work/python" >/dev/null
cp -R python/tests examples "$work"
cd "$work"
python/bin/python -m pytest -q -p no:cacheprovider tests "$@"
