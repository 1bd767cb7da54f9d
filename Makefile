# A thin front for CMake.
JOBS ?= $(shell nproc)
RUN_SECONDS ?= 30
MAKEFLAGS += --no-print-directory
install_packages = @cmake/install-packages $(1)
build = cmake -S . -B $(1) --log-level=WARNING $(2) && cmake --build $(1) --parallel $(JOBS) $(3)

.PHONY: all demo demo-firmware demo-frames demo-display test fuzz bench package clean

all:
	@$(call build,build)

demo:
	$(call install_packages,build)
	@$(call build,build)
	build/tickscope demo

demo-firmware:
	$(call install_packages,build firmware)
	@$(call build,build,-DTICKSCOPE_DEMO_SECONDS=$(RUN_SECONDS),--target demo-firmware)

demo-frames:
	$(call install_packages,build graphics)
	@$(call build,build,,--target tickscope-tool frames-opengl frames-vulkan)
	build/tickscope record -o build/frames.tks -- build/examples/frames-opengl \
		$(if $(DISPLAY)$(WAYLAND_DISPLAY),,--headless --picture build/frames.ppm)
	build/tickscope explain build/frames.tks

demo-display:
	$(call install_packages,build firmware)
	@$(call build,build,,--target demo-display)

# The browser tests and the viewer's checks. The product needs no Node.js.
node_modules: package-lock.json
	@command -v npm >/dev/null || cmake/install-packages node
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

test: node_modules
	$(call install_packages,build firmware graphics test package browser)
	@$(call build,build/sanitize,-DTICKSCOPE_TESTS=ON -DTICKSCOPE_SANITIZE=ON -DTICKSCOPE_WERROR=ON)
	ctest --test-dir build/sanitize --parallel $(JOBS) --output-on-failure

FUZZ_SECONDS ?= 600
fuzz:
	$(call install_packages,build firmware test)
	@export CC=clang CXX=clang++; \
		$(call build,build/fuzz,-DTICKSCOPE_TESTS=ON -DTICKSCOPE_FUZZ=ON,--target fuzzer)
	tests/fuzz/run build/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

bench: node_modules
	$(call install_packages,build firmware test browser bench)
	@$(call build,build,-DTICKSCOPE_TESTS=ON,--target benchmarks)
	@status=0; for program in build/bench/bench_*; do $$program || status=1; done; exit $$status

package:
	$(call install_packages,build package)
	@$(call build,build)
	cd build && cpack && cpack --config CPackSourceConfig.cmake

clean:
	rm -rf build
