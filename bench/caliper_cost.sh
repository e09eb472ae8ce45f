#!/bin/sh
# Prints what Caliper's macros and ConfigManager cost with iotide behind them. Needs `make`.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
flags=$(PKG_CONFIG_PATH=$root/build/lib/pkgconfig pkg-config --cflags --libs iotide-caliper)
# shellcheck disable=SC2086
for name in PLAIN WITH_MANAGER; do
    cc -O2 -D$name "$root/bench/caliper_cost.c" -o $name $flags -lm
done
unset CALI_CONFIG IOTIDE_PROFILE
echo "a pair, off: $(./PLAIN) ns"
echo "a pair, CALI_CONFIG=spot: $(CALI_CONFIG=spot,region.count,output=x.cali ./PLAIN) ns"
"$root/build/bin/iotide" regions -T x.cali | grep -q ' 2100000 ' || { echo "calls are missing"; exit 1; }
echo "a pair, before a ConfigManager starts: $(./WITH_MANAGER) ns"
echo "a ConfigManager's stop and start: $(./WITH_MANAGER spot) ms"
