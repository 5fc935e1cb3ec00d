# A thin front for CMake. Each target first installs what it needs: see scripts/setup.

WEFT_CORPUS ?= $(abspath ../shared/corpus)
CMAKE_FLAGS ?=
export WEFT_CORPUS
export CMAKE_GENERATOR ?= Ninja
export PATH := $(CURDIR)/.tools/bin:$(PATH)
MAKEFLAGS += --no-print-directory

TEST_NEEDS = build wasi test package spirv-tools lua lua-peers

# $(call build,FOLDER,CMAKE-OPTIONS[,TARGET])
build = cmake -S . -B $1 --log-level=WARNING $2 $(CMAKE_FLAGS) >/dev/null && \
        cmake --build $1 --parallel $$(nproc) $(if $3,--target $3) $(if $(CI),-- -k 0)

.PHONY: all aarch64 test-aarch64 demo lua package bench differ differ-js test spec test262 fresh old-glibc musl sanitize clang race lint fuzz clean
.NOTPARALLEL:

all:
	@scripts/setup build
	@$(call build,build,-DWEFT_TESTS=OFF)

demo: all
	@scripts/setup wasi demo
	clang --target=wasm32-wasi -O2 -isystem /usr/include/stb examples/wasi/banner.c -o build/banner.wasm
	build/weft run --dir-ro /usr/share/fonts/truetype/dejavu::/fonts --dir build \
	    build/banner.wasm /fonts/DejaVuSans-Bold.ttf weft build/banner.png

lua:
	@scripts/setup build lua
	@$(call build,build,-DWEFT_LUA=ON,weft-lua)

# With CPU=aarch64, on another CPU, the packages are for that one and land in build-aarch64.
package: $(or $(CPU),all)
	@scripts/setup package
	@cmake --build build$(CPU:%=-%) --target package

# TABLES names some of those that `bench/run.py --help` lists.
bench: all lua
	@scripts/setup wasi bench lua-peers peers spirv-tools
	@bench/wasm-programs.sh build-bench/wasm
	@bench/wasm3-programs.sh build-bench/wasm3 build-bench/wasm
	@bench/js-programs.sh build-bench/js >&2
	@bench/js-packages.sh build-bench/js/packages >&2
	@bench/run.py $(TABLES)

# DIFFER holds options of tests/differential/differ.py.
differ: all
	@scripts/setup wasi differ binaryen peers
	@tests/differential/differ.py $(DIFFER)

differ-js: all
	@scripts/setup peers
	@tests/differential/scripts.py $(DIFFER)

test:
	@scripts/setup $(TEST_NEEDS)
	@$(call build,build,-DWEFT_TESTS=ON -DWEFT_LUA=ON)
	@tests/run.py --build build

spec: all
	@tests/spec/wast.py

test262: all
	@for mode in "" --stress; do tests/test262/run.py -- build/weft run $$mode || exit; done

# On another CPU, these two build for AArch64 and run the tests under QEMU. SUITES chooses some.
# The emulated CPU has ARMv8.2 and nothing later.
FOR_AARCH64 = --toolchain cmake/aarch64.cmake
QEMU = $(CURDIR)/.tools-aarch64/qemu/bin/qemu-execve-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu
aarch64:
	@scripts/setup build aarch64
	@$(call build,build-aarch64,$(FOR_AARCH64) -DWEFT_TESTS=OFF,weft-command)

test-aarch64:
	@scripts/setup $(TEST_NEEDS) aarch64 test-qemu
	@$(call build,build-aarch64,$(FOR_AARCH64) -DWEFT_TESTS=ON -DWEFT_LUA=ON)
	@tests/run.py --build build-aarch64 --emulator "$(QEMU)" $(SUITES)

fresh:
	@scripts/fresh CMAKE_FLAGS="$(CMAKE_FLAGS)"

old-glibc:
	@scripts/setup build wasi old-glibc
	@scripts/old-glibc build-old-glibc $(CMAKE_FLAGS)

musl:
	@scripts/setup $(TEST_NEEDS) musl
	@SUITES="$(SUITES)" scripts/musl build-musl $(CMAKE_FLAGS)

# Assertions stay on here, and with them the IR's verifier and the register allocator's checker.
# clang's UBSan sees more than gcc's, such as arithmetic on a null pointer.
SANITIZE = -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-O1 -g1" -DWEFT_SANITIZE=address,undefined
sanitize:
	@scripts/setup $(TEST_NEEDS) clang
	@$(call build,build-sanitize,-DWEFT_TESTS=ON -DWEFT_LUA=ON $(SANITIZE))
	@tests/run.py --build build-sanitize

# One build with clang serves its warnings, ThreadSanitizer and clang-tidy.
clang:
	@scripts/setup build test clang lua
	@$(call build,build-clang,-DWEFT_TESTS=ON -DWEFT_LUA=ON -DWEFT_WERROR=ON -DCMAKE_C_COMPILER=clang \
	    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-O0 -g1" -DWEFT_SANITIZE=thread)

# The suites that start threads. This ThreadSanitizer needs addresses that are not randomized.
race: clang
	@setarch -R tests/run.py --build build-clang speculation-host speculation-tiering \
	    speculation-deopt wasm-calling wasm-memory wasi_threads js_api compute-kernel

lint: clang
	@scripts/setup wasi demo lint
	@scripts/lint build-clang

# Each libFuzzer target, or those that TARGETS names, for SECONDS.
SECONDS ?= 600
fuzz: all
	@scripts/setup $(TEST_NEEDS) clang
	@$(call build,build-fuzz,-DWEFT_TESTS=ON -DWEFT_FUZZERS=ON $(SANITIZE),fuzzers)
	@tests/fuzzers/fuzzing.py --seconds $(SECONDS) $(TARGETS)

clean:
	rm -rf build build-*
