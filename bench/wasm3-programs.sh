#!/bin/bash
# usage: wasm3-programs.sh DIR WASM-DIR
# Builds real programs that need exceptions (in both encodings), GC, threads or memory64, with compilers from
# conda-forge and npm, and Java 17. WASM-DIR is a folder that wasm-programs.sh has filled. Run again, it builds only
# the modules that are missing. It leaves in DIR what wasm-programs.sh does, with what node prints as the expected
# output; a row's `options` stand before the module.
set -euo pipefail
[ $# = 2 ] || { sed -n '2,6s/^# //p' "$0" >&2; exit 2; }
tools=$(cd "$(dirname "$0")" && pwd)
sources=$(cd "$2/src" && pwd)
mkdir -p "$1"/{wasm,expected,work,toolchains}
top=$(cd "$1" && pwd)
cp -r --no-preserve=mode "$tools"/wasm3-programs/. "$top/work"
cd "$top/work"

# from_conda NAME=VERSION COMMAND...: runs a command of that package.
from_conda() {
    local prefix=$top/toolchains/${1%=*}
    [ -d "$prefix/conda-meta" ] || micromamba create -y -q -p "$prefix" -c conda-forge "$1" >&2
    PATH=$prefix/bin:$PATH "${@:2}"
}

# from_npm NAME@VERSION: unpacks it as toolchains/NAME.
from_npm() {
    local folder=$top/toolchains/${1%@*}
    [ -d "$folder" ] || { mkdir "$folder" && tar -xf "$(npm pack --silent "$1")" -C "$folder" --strip-components=1; }
}

emscripten() { from_conda emscripten=4.0.9 "$@"; }

# Programs are linked without -O, which takes the libc that conda-forge ships already built.
standalone=(-sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB stubs.c)

# Each of these takes the module to write, and then its own arguments.
lua() {
    { printf '#define %s\n' LUA_CORE LUA_LIB; printf '#include "%s"\n' "$sources"/lua/src/*.c | grep -v luac.c; } >lua.c
    emscripten emcc -O2 -w -c -sSUPPORT_LONGJMP=wasm "${@:2}" -fwasm-exceptions lua.c
    emscripten emcc "${standalone[@]}" -sSUPPORT_LONGJMP=wasm "${@:2}" lua.o -o "$1"
}

json() {
    [ -d json ] || { apt-get -qq download nlohmann-json3-dev && dpkg -x nlohmann-json3-dev*.deb json; }
    emscripten emcc -O2 -c stubs.c throw.c
    emscripten em++ -O2 -w -c -fwasm-exceptions -Ijson/usr/include json.cpp
    emscripten em++ "${standalone[@]/%.c/.o}" -fwasm-exceptions json.o throw.o -o "$1"
}

with_exnref() {
    from_conda binaryen=121 wasm-opt --emit-exnref "$2" -o "$1" \
        --enable-{exception-handling,reference-types,multivalue,bulk-memory,gc,simd,nontrapping-float-to-int,sign-ext}
}

kotlin() {
    from_npm kotlin-compiler@2.4.20
    local home=$top/toolchains/kotlin-compiler name=${2%.kt}
    local compile=(env JAVA_OPTS=-Xmx2g bash "$home/bin/kotlinc-wasm" -Xwasm-target=wasm-wasi -ir-output-name "$name"
                   -libraries "$home/lib/kotlin-stdlib-wasm-wasi.klib")
    "${compile[@]}" -ir-output-dir klib "$2"
    "${compile[@]}" -Xir-produce-js -Xir-dce -Xinclude="$PWD/klib/$name.klib" -ir-output-dir kotlin
    cp "kotlin/$name.wasm" "$1"
}

argon() {
    from_npm argon2@0.45.1
    local argon=$top/toolchains/argon2/argon2
    clang --target=wasm32-wasi -O2 -w -B"$sources" -matomics -mbulk-memory -Ithreads threads/{pthread.c,start.s} \
        -Wl,--shared-memory,--import-memory,--export=wasi_thread_start,--max-memory=1073741824,--no-check-features \
        -I"$argon/include" "${@:2}" argon.c "$argon"/src/{argon2,core,encoding,ref,thread,blake2/blake2b}.c -o "$1"
}

scan() {
    ZIG_GLOBAL_CACHE_DIR=$top/toolchains/zig-cache from_conda zig=0.15.2 zig build-exe scan.zig -O ReleaseFast -fstrip \
        -target wasm32-wasi -mcpu=baseline+atomics+bulk_memory -fno-single-threaded --shared-memory --import-memory \
        --export-memory --max-memory=1073741824 --export=wasi_thread_start -femit-bin="$1"
}

zstd64() {
    local zstd=$sources/zstd/lib
    emscripten emcc -O2 -w -r -sMEMORY64 -DZSTD_DISABLE_ASM -I"$zstd" above-4g.c "$zstd"/{common,compress,decompress}/*.c \
        -o zstd64.o
    emscripten emcc "${standalone[@]}" --no-entry -sMEMORY64 -sMAXIMUM_MEMORY=8GB -w zstd64.o -o "$1"
}

# module NAME RECIPE [ARG...]
module() { [ -e "../wasm/$1.wasm" ] || "$2" "../wasm/$1.wasm" "${@:3}" >&2; }
module lua-legacy lua
module lua-exnref lua -sWASM_LEGACY_EXCEPTIONS=0
module json-legacy json
module json-exnref with_exnref ../wasm/json-legacy.wasm
module kotlin kotlin Work.kt
module kotlin-jobs kotlin Jobs.kt
module argon-threads argon -DPASSES=3
module argon-long-threads argon -DPASSES=30
module zig-threads scan
module zstd64 zstd64

{ echo 'for _ = 1, 5 do'; cat errors.lua; echo end; } >errors-long.lua
cd "$top"

# job NAME MODULE [OPTIONS [STDIN [ARGS]]]: prints its row, and records what node prints.
job() {
    local options=${3:-} stdin=${4:-/dev/null} arguments=${5:-} runner=run-wasi.mjs
    [[ $2 != *-threads ]] || runner=run-wasi-threads.mjs
    if [ ! "expected/$1" -nt "wasm/$2.wasm" ]; then
        node --no-warnings "$tools/$runner" $options "wasm/$2.wasm" $arguments <"$stdin" >work/output
        mv work/output "expected/$1"
    fi
    printf '%s\twasm/%s.wasm\t%s\t%s\t%s\n' "$1" "$2" "$options" "$stdin" "$arguments"
}
heading() { printf 'name\tmodule\toptions\tstdin\targs\n'; }
{
    heading
    job lua-legacy lua-legacy "" work/errors.lua -
    job lua-exnref lua-exnref "" work/errors.lua -
    job json-legacy json-legacy
    job json-exnref json-exnref
    job kotlin kotlin
    job argon-threads argon-threads
    job zig-threads zig-threads
    job zstd64 zstd64 "--invoke run"
} >work/workloads.tsv
{
    heading
    job lua-legacy-long lua-legacy "" work/errors-long.lua -
    job json-exnref-long json-exnref "" /dev/null 150000
    job argon-threads-long argon-long-threads
    job kotlin-text kotlin-jobs "--invoke text" /dev/null 150
    job kotlin-cache kotlin-jobs "--invoke cache" /dev/null 20
    job kotlin-trees kotlin-jobs "--invoke trees" /dev/null 20
    job kotlin-interpreter kotlin-jobs "--invoke interpreter" /dev/null 34
    job kotlin-sequences kotlin-jobs "--invoke sequences" /dev/null 200
} >work/workloads-long.tsv
mv work/workloads{,-long}.tsv .
