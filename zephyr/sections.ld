/* Zephyr warns of any section that its script does not place. These take no memory. */
.tks_ids 0 : { *(.tks_ids) }
.tks_sites 0 : { *(.tks_sites) }
.tks_texts 0 : { *(.tks_texts) }
