name: tickscope
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
