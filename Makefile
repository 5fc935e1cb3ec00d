# A thin front for CMake. Each target first installs what it needs: see scripts/setup.

WEFT_CORPUS ?= $(abspath ../shared/corpus)
CMAKE_FLAGS ?=
export WEFT_CORPUS
export CMAKE_GENERATOR ?= Ninja
export PATH := $(CURDIR)/.tools/bin:$(PATH)
MAKEFLAGS += --no-print-directory

TEST_NEEDS = build wasi test $(if $(wildcard $(WEFT_CORPUS)/wasm/spec),wabt)

# $(call build,FOLDER,CMAKE-OPTIONS)
build = cmake -S . -B $1 --log-level=WARNING $2 $(CMAKE_FLAGS) >/dev/null && \
        cmake --build $1 --parallel $$(nproc)

.PHONY: all test sanitize lint clean
.NOTPARALLEL:

all:
	@scripts/setup build
	@$(call build,build,-DWEFT_TESTS=OFF)

test:
	@scripts/setup $(TEST_NEEDS)
	@$(call build,build,-DWEFT_TESTS=ON)
	@tests/run.py --build build

# Assertions stay on here, and with them the IR's verifier and the register allocator's checker.
SANITIZE = -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-O1 -g1" -DWEFT_SANITIZE=address,undefined
sanitize:
	@scripts/setup $(TEST_NEEDS)
	@$(call build,build-sanitize,-DWEFT_TESTS=ON $(SANITIZE))
	@tests/run.py --build build-sanitize

CLANG = -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O0
lint:
	@scripts/setup build wasi test lint
	@$(call build,build-clang,-DWEFT_TESTS=ON -DWEFT_WERROR=ON $(CLANG))
	@scripts/lint build-clang

clean:
	rm -rf build build-sanitize build-clang
