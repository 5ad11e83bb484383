#!/usr/bin/env bash
# Does each way of installing with pip work, in a clean folder and a clean environment? It compiles twice, so CI has only
# a wheel of its own build. Run `./setup packages` first.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for source in "$root"/build/packages/*.whl "git+file://$root" "$root"/build/packages/roofshare-*.tar.gz; do
  cd "$(mktemp -d -p "$scratch")"
  python3 -m venv venv
  venv/bin/pip install --quiet "$source"
  example=$(venv/bin/python -c 'import roofshare; print(roofshare.EXAMPLES / "neighbours.yaml")')
  venv/bin/roofshare run "$example" | grep -F 'stp 1.50'
  venv/bin/roofshare search "$example" --vary device.sms=2:99 --minimize device.sms --evaluations 30 | grep -F '30 tried'
  venv/bin/python -c 'import roofshare, sys; assert abs(roofshare.run(sys.argv[1]).stp - 1.5) < 1e-9' "$example"
  echo "works: $source"
done
