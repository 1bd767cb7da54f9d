/* The numbers of SEGGER SystemView's stream, for the reader, the writer and live capture. */
#ifndef READ_SYSTEMVIEW_PROTOCOL_H
#define READ_SYSTEMVIEW_PROTOCOL_H

/* A packet is its id, its fields and the ticks since the one before. From SYSVIEW_INIT up, the
 * size of the fields follows the id. Numbers are 32-bit varints. */
typedef enum {
    SYSVIEW_NOP,
    SYSVIEW_OVERFLOW,         /* count: losses so far, less one for each of these packets */
    SYSVIEW_ISR_ENTER,        /* number */
    SYSVIEW_ISR_EXIT,         /* no fields */
    SYSVIEW_TASK_START_EXEC,  /* task */
    SYSVIEW_TASK_STOP_EXEC,   /* no fields */
    SYSVIEW_TASK_START_READY, /* task */
    SYSVIEW_TASK_STOP_READY,  /* task, cause */
    SYSVIEW_TASK_CREATE,      /* task */
    SYSVIEW_TASK_INFO,        /* task, priority, name */
    SYSVIEW_TRACE_START,
    SYSVIEW_TRACE_STOP,
    SYSVIEW_SYSTIME_CYCLES, /* ticks */
    SYSVIEW_SYSTIME_US,     /* low, high */
    SYSVIEW_SYSDESC,        /* text */
    SYSVIEW_MARK_START,     /* marker */
    SYSVIEW_MARK_STOP,      /* marker */
    SYSVIEW_IDLE,
    SYSVIEW_ISR_TO_SCHEDULER,
    SYSVIEW_TIMER_ENTER, /* timer */
    SYSVIEW_TIMER_EXIT,
    SYSVIEW_STACK_INFO,    /* task, base, size, used */
    SYSVIEW_MODULEDESC,    /* index, first event, text */
    SYSVIEW_DATA_SAMPLE,   /* channel, bits */
    SYSVIEW_INIT,          /* tick rate, processor rate, RAM base, id shift */
    SYSVIEW_NAME_RESOURCE, /* resource, name */
    SYSVIEW_PRINT,         /* text, options, argument count, arguments */
    SYSVIEW_NUMMODULES,    /* count */
    SYSVIEW_END_CALL,      /* event, perhaps a result */
    SYSVIEW_TASK_TERMINATE,
    SYSVIEW_EXTENDED = 31, /* SysviewExtended, then its fields */
    SYSVIEW_FIRST_CALL,
    SYSVIEW_FIRST_MODULE_EVENT = 512,
    SYSVIEW_ID_LIMIT = 1 << 14
} SysviewId;

typedef enum {
    SYSVIEW_EX_MARK,          /* marker */
    SYSVIEW_EX_NAME_MARKER,   /* marker, name */
    SYSVIEW_EX_HEAP_DEFINE,   /* heap, base, size, overhead of a block */
    SYSVIEW_EX_HEAP_ALLOC,    /* heap, block, size */
    SYSVIEW_EX_HEAP_ALLOC_EX, /* heap, block, size, tag */
    SYSVIEW_EX_HEAP_FREE,     /* heap, block */
    SYSVIEW_EX_REGISTER_DATA, /* channel, name, any prefix of type, offset, min, max, scale, unit */
    SYSVIEW_EX_PRINT_ELF      /* address of the format, options, integers, strings */
} SysviewExtended;

typedef enum {
    SYSVIEW_DATA_UNSIGNED,
    SYSVIEW_DATA_SIGNED,
    SYSVIEW_DATA_FLOAT
} SysviewDataType;

/* From the host to the target. */
typedef enum {
    SYSVIEW_COMMAND_START = 1,
    SYSVIEW_COMMAND_STOP,
    SYSVIEW_COMMAND_GET_SYSTIME,
    SYSVIEW_COMMAND_GET_TASKLIST,
    SYSVIEW_COMMAND_GET_SYSDESC,
    SYSVIEW_COMMAND_GET_NUMMODULES,
    SYSVIEW_COMMAND_GET_MODULEDESC,
    SYSVIEW_COMMAND_HEARTBEAT = 127,
    SYSVIEW_COMMAND_GET_MODULE /* its index follows */
} SysviewCommand;

enum {
    SYSVIEW_SYNC_ZEROS = 10,   /* and then SYSVIEW_TRACE_START */
    SYSVIEW_LONG_TEXT = 0xFF,  /* in place of a text's size: 16 bits of size follow */
    SYSVIEW_CAUSE_DELAYED = 4, /* of SYSVIEW_TASK_STOP_READY, in the FreeRTOS ports */
    SYSVIEW_CAUSE_SUSPENDED = 27
};

/* With this as the O= item of the description, a cause is a WaitCause. */
#define SYSVIEW_OWN_OS "tickscope"
/* And this in an interrupt's number says that it began earlier, at a time not known. */
#define SYSVIEW_OWN_UNDER_WAY (1U << 30)

#endif
