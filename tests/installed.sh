#!/usr/bin/env bash
# Does the installed product work away from the repository, as a command and as a library?
# Usage: installed.sh BUILD_DIR
set -euo pipefail
tests=$(cd "$(dirname "$0")" && pwd)
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT

cmake --install "$1" --prefix "$prefix" >/dev/null
cd "$prefix"
# The loader finds the library beside the command through /proc, which a bare chroot lacks.
[[ -e /proc/self ]] || export LD_LIBRARY_PATH=$prefix/lib
example=share/roofshare/examples/neighbours.yaml
bin/roofshare run "$example" | grep -F 'stp 1.50'

bin/roofshare search "$example" --vary device.sms=2:99 --minimize device.sms --evaluations 30 | grep -F '30 tried among 98'
if [[ -x $1/roofshare-opencl ]]; then
  POCL_CACHE_DIR=$prefix/pocl bin/roofshare tune --opencl share/roofshare/examples/opencl/stencil.cl --kernel stencil \
    --global 64x64 --arg float:64x64 --arg float:64x64 --arg int=64 --arg int=64 --trials 1 | grep -F 'It tried 1 of'
fi

cmake -S "$tests/consumer" -B consumer -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build consumer >/dev/null
consumer/consumer "$example"

# The tutorial shows the files that are built here. Their tenants then get half of the GPU each.
tutorial=share/roofshare/examples/tutorial
page=$(<share/doc/roofshare/docs/tutorial.md)
for file in "$tutorial"/*.*; do [[ $page == *"$(<"$file")"* ]]; done
cmake -S "$tutorial" -B tutorial -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build tutorial >/dev/null
LD_PRELOAD=$prefix/tutorial/libleast_served.so bin/roofshare run "$tutorial/turns.yaml" --policy least-served |
  grep -F 'antt 2.00, fairness 1.00'
LD_PRELOAD=$prefix/tutorial/libleast_served.so bin/roofshare conform least-served

# The .deb holds the same, and names the libraries that it needs.
cpack --config "$1/CPackConfig.cmake" -B "$prefix/deb" >/dev/null
dpkg-deb --field deb/*.deb Depends | grep -F libsimgrid
dpkg-deb --extract deb/*.deb unpacked
[[ ! -e /proc/self ]] || unpacked/usr/bin/roofshare run "unpacked/usr/$example" | grep -F 'stp 1.50'
[[ -s unpacked/usr/share/roofshare/scenario.schema.json ]]

# A sweep that is killed twice goes on to the bytes of one that was not.
for kind in csv sqlite; do
  sweep=(bin/roofshare sweep "$example" --vary seed=1:12000:1 --resume)
  "${sweep[@]}" -o whole.$kind >/dev/null
  for signal in KILL INT; do timeout --foreground --signal $signal 0.3 "${sweep[@]}" --jobs 1 -o cut.$kind || true; done
  "${sweep[@]}" -o cut.$kind
  cmp whole.$kind cut.$kind
done

# A sweep that is killed leaves no finished file, and no worker.
status=0
timeout --foreground --signal KILL 1 bin/roofshare sweep "$example" --vary seed=1:1e8:1 --jobs 2 -o "$prefix/killed.csv" || status=$?
[[ $status == 137 && -e killed.csv.partial && ! -e killed.csv ]]
[[ -e /proc/self ]] || { echo "SKIPPED: looking for stray workers needs /proc"; exit 0; }
for _ in $(seq 100); do
  grep -qs "$prefix/[k]illed.csv" /proc/[0-9]*/cmdline || exit 0
  sleep 0.1
done
echo "a worker outlived its parent" >&2
exit 1
