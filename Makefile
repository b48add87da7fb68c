# Short names for the usual jobs. CMake does the building.
BUILD ?= build
PYTHON ?= .venv/bin/python
CMAKE ?= $(or $(shell command -v cmake),.venv/bin/cmake)
CMAKE_FLAGS ?=
FUZZ_SECONDS ?= 90
PREFIX ?= $(HOME)/.local

TOOLS = $(if $(filter .venv/%,$(PYTHON)),.venv/installed)
BUILD_TOOLS = $(filter .venv/%,$(CMAKE))
# The extension is built for the stable ABI, so any interpreter's headers serve the others.
INTERPRETER = $(abspath $(or $(shell command -v $(PYTHON)),$(shell command -v python3)))
RUN_TESTS = cd $(BUILD) && "$(abspath $(dir $(CMAKE)))/ctest" --output-on-failure $(CTEST_FLAGS)
export WARPWATCH_BUILD = $(abspath $(BUILD))
MAKEFLAGS += --no-print-directory

.PHONY: all demo test c-test gpu-test fuzz bench lint install clean

all: $(BUILD_TOOLS)
	$(CMAKE) -S . -B $(BUILD) $(if $(INTERPRETER),"-DPython_EXECUTABLE=$(INTERPRETER)") $(CMAKE_FLAGS) $(EXTRAS)
	$(CMAKE) --build $(BUILD) --parallel $(shell nproc)

demo: all
	$(BUILD)/bin/warpwatch run examples/lyapunov.cu
	$(BUILD)/bin/warpwatch explain examples/lyapunov.cu --block 1

c-test: EXTRAS += -DWARPWATCH_TESTS=ON
c-test: all
	$(RUN_TESTS)

test: c-test $(TOOLS)
	$(PYTHON) -m pytest $(PYTEST_FLAGS)

# The same tests, of which those that need a GPU now fail where there is none.
gpu-test: export WARPWATCH_REQUIRE_GPU = 1
gpu-test: test

# The long run of each fuzz target.
fuzz:
	$(MAKE) c-test BUILD=build-fuzz CTEST_FLAGS="-R fuzz_$(ONLY)" CMAKE_FLAGS="-DCMAKE_C_COMPILER=clang \
		-DWARPWATCH_FUZZ=ON -DWARPWATCH_FUZZ_SECONDS=$(FUZZ_SECONDS)"

bench: EXTRAS += -DWARPWATCH_BENCHMARKS=ON
bench: all $(TOOLS)
	$(PYTHON) bench/main.py $(ONLY)

lint: EXTRAS += -DWARPWATCH_TESTS=ON -DWARPWATCH_BENCHMARKS=ON
lint: all $(TOOLS)
	.ci/lint $(BUILD) $(PYTHON)

install: all
	$(CMAKE) --install $(BUILD) --prefix "$(PREFIX:~/%=$(HOME)/%)"

clean:
	rm -rf $(BUILD)

.venv/installed: requirements-dev.txt
	python3 -m venv .venv
	.venv/bin/pip install --quiet --no-compile -r requirements-dev.txt
	touch $@

.venv/bin/cmake:
	python3 -m venv .venv
	.venv/bin/pip install --quiet cmake
