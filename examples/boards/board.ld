/* An ordinary linker script: it knows nothing of tickscope. The regions are those of mps2-an385,
 * unless the build defines others. */
PROVIDE(flash_origin = 0);
PROVIDE(flash_length = 0x400000);
PROVIDE(ram_origin = 0x20000000);
PROVIDE(ram_length = 0x400000);

MEMORY
{
    FLASH (rx) : ORIGIN = flash_origin, LENGTH = flash_length
    RAM (rw) : ORIGIN = ram_origin, LENGTH = ram_length
}

ENTRY(Reset_Handler)

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    .data : ALIGN(4) {
        data_start = .;
        *(.data .data.* .sdata .sdata.*)
        . = ALIGN(4);
        data_end = .;
    } > RAM AT > FLASH
    data_source = LOADADDR(.data);

    .bss (NOLOAD) : ALIGN(4) {
        bss_start = .;
        *(.bss .bss.* .sbss .sbss.* COMMON)
        . = ALIGN(4);
        bss_end = .;
    } > RAM AT > RAM

    /* Start-up code leaves this alone, so it survives a warm reset. */
    .noinit (NOLOAD) : { *(.noinit .noinit.*) } > RAM AT > RAM

    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
