/* Added to the linker's own script for a module. Only what the records reach is kept, so host code
   goes, and host constructors never run. */
SECTIONS {
    ww_records : ALIGN(8) {
        HIDDEN(ww_kernels = .);
        KEEP(*(.data*._ZN2ww6recordI*))
        HIDDEN(ww_kernels_end = .);
        HIDDEN(ww_variables = .);
        KEEP(*(ww_variables))
        HIDDEN(ww_variables_end = .);
    }
    .init_array : { KEEP(*(.init_array.00101 .init_array.101)) }
    /DISCARD/ : { *(.init_array .init_array.* .fini_array .fini_array.*) }
} INSERT BEFORE .dynamic;
/* No code refers to some of those that the checker reads. */
SECTIONS {
    .tbss : { KEEP(*(SORT_BY_ALIGNMENT(.tbss.*))) }
} INSERT AFTER .tdata;
VERSION { { global: ww_*; local: *; }; }
