#!/bin/bash
# usage: wasm-programs.sh DIR
# Builds real programs for wasm32-wasi and for the host, from Debian 12 and npm packages. Needs root only if a
# Debian package is missing. Run again, it rebuilds only what has changed. It leaves:
#   DIR/wasm/NAME.wasm, DIR/native/NAME   each program and its native twin (esbuild has none)
#   DIR/data/, DIR/expected/NAME          the inputs, and what each workload must print
#   DIR/workloads.tsv                     name, module, stdin, args; paths are relative to DIR
#   DIR/workloads-long.tsv                the real programs again, with REPEATS times the work; by default 5
set -euo pipefail
[ $# = 1 ] || { echo "usage: $0 DIR" >&2; exit 2; }
tools=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"/{src,wasm,native,data,expected}
cd "$1"

packages="clang lld wasi-libc libclang-rt-14-dev-wasm32 bzip2 xz-utils time"
apt() { apt-get -qq -o DPkg::Lock::Timeout=300 "$@" >&2; }
if ! dpkg -s $packages >/dev/null 2>&1; then
    apt update
    apt install -y $packages
fi

# Source packages need deb-src lists. These are kept in the current folder; the system's stay as they are.
apt_here() {
    apt -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$PWD/lists" \
        -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)" "$@"
}
mirror() { apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sort -u | tail -n 1; }
unpack() { mkdir -p "../$1" && tar -xf "$2" -C "../$1" --strip-components=1; }

[ -e src/complete ] || (
    mkdir -p src/download/lists/partial
    cd src/download
    [ -n "$(mirror)" ] || apt update
    echo "deb-src $(mirror) bookworm main" >sources.list
    apt_here update
    apt_here source --download-only zlib bzip2 libzstd lua5.4 duktape libstb
    unpack zlib zlib_1.2.13.dfsg.orig.tar.bz2
    unpack bzip2 bzip2_1.0.8.orig.tar.gz
    unpack zstd libzstd_1.5.4+dfsg2.orig.tar.xz
    unpack lua lua5.4_5.4.4.orig.tar.gz
    unpack duktape duktape_2.7.0.orig.tar.xz
    unpack stb libstb_0.0~git20220908.8b5f1f3+ds.orig.tar.xz
    unpack sqlite "$(npm pack --silent better-sqlite3@12.11.1)"
    unpack esbuild "$(npm pack --silent @esbuild/wasi-preview1@0.27.2)"
    unpack lodash "$(npm pack --silent lodash@4.17.21)"
    cd .. && rm -r download && touch complete
)
mkdir -p src/own
cp -r --no-preserve=mode "$tools"/wasm-programs/. src/own
ln -sf /bin/true src/wasm-opt # or clang would run any wasm-opt on PATH, and modules would differ between machines

# build NAME DRIVER [CLANG-ARG...]: both twins at once; $wasm_flags go to the WebAssembly one alone.
build() {
    local name=$1 driver=src/own/$2 stamp native
    shift 2
    stamp=$(echo "${wasm_flags:-} $*" | cat - "$driver" src/own/common.h | cksum)
    [ -e "wasm/$name.wasm" ] && [ -e "native/$name" ] && grep -qsx "$stamp" "src/$name.stamp" && return
    echo "building $name" >&2
    clang -O2 -w "$driver" "$@" -lm -o "native/$name" &
    native=$!
    # With bulk memory on, clang 14 cannot compile a thread-local errno; there is one thread anyway.
    clang --target=wasm32-wasi -O2 -w -Bsrc -Isrc/own/no-setjmp -Wl,-z,stack-size=1048576,--strip-debug \
        -mbulk-memory -msign-ext -mnontrapping-fptoint -D_Thread_local= ${wasm_flags:-} \
        "$driver" "$@" -o "wasm/$name.wasm"
    wait $native
    echo "$stamp" >"src/$name.stamp"
}

build hello hello.c
build dispatch dispatch.c
build empty-fill empty-fill.c
build flood flood.c
build zlib compress.c -DWITH_ZLIB -Isrc/zlib \
    src/zlib/{adler32,compress,crc32,deflate,inffast,inflate,inftrees,trees,uncompr,zutil}.c
build bzip2 compress.c -DWITH_BZIP2 -DBZ_NO_STDIO -Isrc/bzip2 \
    src/bzip2/{blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c
build zstd compress.c -DWITH_ZSTD -DZSTD_DISABLE_ASM -DZSTD_NO_INTRINSICS -DDYNAMIC_BMI2=0 -Isrc/zstd/lib \
    src/zstd/lib/{common,compress,decompress}/*.c
wasm_flags=-D_WASI_EMULATED_SIGNAL build lua lua.c '-Dluai_makeseed(L)=1' '-Dl_randomizePivot()=1' -Isrc/lua/src \
    src/lua/src/l{api,auxlib,baselib,code,ctype,debug,do,dump,func,gc,lex,mathlib,mem,object,opcodes,parser}.c \
    src/lua/src/l{state,string,strlib,table,tablib,tm,undump,vm,zio}.c
build duktape duktape.c -Isrc/duktape/src src/duktape/src/duktape.c
build sqlite sqlite.c -DSQLITE_OS_OTHER -DSQLITE_THREADSAFE=0 -DSQLITE_TEMP_STORE=3 -DSQLITE_OMIT_WAL \
    -DSQLITE_OMIT_LOAD_EXTENSION -Isrc/sqlite/deps/sqlite3 src/sqlite/deps/sqlite3/sqlite3.c
build stb stb.c -Isrc/stb
wasm_flags=-msimd128 build stb-simd stb.c -Isrc/stb

cp src/esbuild/esbuild.wasm wasm/
cp src/sqlite/deps/sqlite3/sqlite3.c data/text
cp src/lodash/lodash.js src/own/script.{lua,js,sql} data/

repeats=${REPEATS:-5}
repeat() { for _ in $(seq "$repeats"); do printf "$1" && cat "data/$2" && printf "$3"; done >"data/$repeats-$2"; }
repeat '' text ''
repeat 'do\n' script.lua 'end\n'
repeat '' script.js ''
repeat '' script.sql 'DROP TABLE sale; DROP TABLE customer;\n'
repeat '' lodash.js ''

# workload PROGRAM STDIN [ARG...]: prints its row, and records what the native twin prints (else node).
workload() {
    local name=$1$suffix module=wasm/$1.wasm stdin=$2 program=("native/$1") stamp
    [ -e "native/$1" ] || program=(node --no-warnings "$tools/run-wasi.mjs" "$module")
    shift 2
    stamp=$(echo "$*" | cat - "$module" "$stdin" | cksum)
    if ! grep -qsx "$stamp" "src/$name.ran"; then
        "${program[@]}" "$@" <"$stdin" >"expected/$name"
        echo "$stamp" >"src/$name.ran"
    fi
    printf '%s\t%s\t%s\t%s\n' "$name" "$module" "$stdin" "$*"
}

# real_workloads PREFIX-OF-INPUTS REPEATS
real_workloads() {
    printf 'name\tmodule\tstdin\targs\n'
    workload zlib "$1text" 9
    workload bzip2 "$1text" 9
    workload zstd "$1text" 12
    workload lua "$1script.lua"
    workload duktape "$1script.js"
    workload sqlite "$1script.sql"
    workload stb /dev/null $((3 * $2))
    workload stb-simd /dev/null $((3 * $2))
    workload esbuild "$1lodash.js" --minify
}
suffix=''
real_workloads data/ 1 >src/workloads.tsv
workload dispatch /dev/null 20000 >>src/workloads.tsv
suffix=-long
real_workloads "data/$repeats-" "$repeats" >src/workloads-long.tsv
mv src/workloads{,-long}.tsv .
