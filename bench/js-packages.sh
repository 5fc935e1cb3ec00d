#!/bin/bash
# usage: js-packages.sh DIR [DRIVERS]
# Bundles each driver NAME.mjs of DRIVERS (by default js-packages/, beside this script) with its npm package, as
# published and with no syntax lowered, into DIR/NAME.js. DIR/NAME.out is what node prints. Needs node and npm.
set -euo pipefail
[ $# = 1 ] || [ $# = 2 ] || { sed -n '2,4s/^# //p' "$0" >&2; exit 2; }
tools=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1/sources"
cp -r --no-preserve=mode "$tools/js-packages/common" "${2:-$tools/js-packages}"/{*.mjs,package.json} "$1/sources"
cd "$1/sources"
npm install --ignore-scripts --no-audit --no-fund --loglevel=error >&2
node_modules/.bin/esbuild ./*.mjs --bundle --format=iife --target=esnext --platform=browser \
    --define:process.env.NODE_ENV='"production"' --log-level=error --outdir=..
for program in ../*.js; do
    node "$tools/js-programs/lib/node-shell.js" "$program" | tee "${program%.js}.out"
done
