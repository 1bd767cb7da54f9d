/* What the examples in the docs take for granted: the reader's own code, kernel and C library. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tickscope.h>

extern unsigned channel, n;
extern volatile unsigned mailbox;
extern int mv, mutex, woken;
extern double heat;
extern const char *sensor, *line;
extern uint8_t bytes[64];
extern tks_config config;
extern void *queue, *group;
void uart_write(const void *data, size_t size);

#define CLOCK_HZ 168000000
#define STM32_HCLK 168000000
#define configCPU_CLOCK_HZ 168000000
#define USART1_IRQn 37
#define pdMS_TO_TICKS(ms) (ms)
void vTaskDelay(uint32_t ticks);
void vQueueAddToRegistry(void *handle, const char *name);
void portYIELD_FROM_ISR(int switches);

void parse(void), render(void), filter(void);
extern volatile uint32_t bus_reads, timer_status;
