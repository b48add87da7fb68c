/* How a module that is built to count its work shows the count. This is compiled on both sides. */
#ifndef PROGRAM_MODULE_WORK_H
#define PROGRAM_MODULE_WORK_H

/* It exports an array. Each host thread has an element, which fills a cache line. */
#define MODULE_WORK_NAME "ww_work"
enum { MODULE_WORK_SLOTS = 1024 };

typedef struct module_work {
    unsigned long basic_blocks;
    unsigned long unused[7];
} module_work;

#endif
