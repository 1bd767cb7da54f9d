/* The ids that the FreeRTOS ports give their calls, and the calls whose meaning is known. */
#include "read/systemview/description.h"

#include <string.h>

/* The calls that SEGGER's ports for V8 to V11, and Espressif's, record. 0 where one does not. */
static const struct {
    uint16_t segger, espressif;
    const char *name, *parameters;
} common_calls[] = {
    {34, 33, "vTaskDelete", "task=%t"},
    {35, 34, "vTaskDelay", "ticks=%u"},
    {36, 35, "vTaskDelayUntil", ""},
    {40, 55, "vTaskPrioritySet", "task=%t priority=%u"},
    {41, 36, "vTaskSuspend", "task=%t"},
    {42, 40, "vTaskResume", "task=%t"},
    {43, 43, "xTaskResumeFromISR", "task=%t"},
    {62, 44, "xTaskGenericNotify", "task=%t value=%u action=%u previous=%p"},
    {63, 45, "xTaskGenericNotifyFromISR", "task=%t value=%u action=%u previous=%p woken=%p"},
    {64, 46, "xTaskNotifyWait", "clear_on_entry=%x clear_on_exit=%x value=%p timeout=%u"},
    {65, 38, "vTaskNotifyGiveFromISR", "task=%t woken=%p"},
    {66, 37, "ulTaskNotifyTake", "clear=%u timeout=%u"},
    {73, 39, "vTaskPriorityInherit", "holder=%p"},
    {74, 42, "xTaskPriorityDisinherit", "holder=%p"},
    {78, 41, "vTaskStepTick", "ticks=%u"},
    {90, 53, "xQueueGenericSend", "queue=%I item=%p timeout=%u position=%u"},
    {91, 50, "xQueuePeekFromISR", "queue=%I buffer=%p"},
    {92, 49, "xQueueGenericReceive", "queue=%I buffer=%p timeout=%u flag=%u"},
    {95, 48, "vQueueDelete", "queue=%I"},
    {96, 54, "xQueueGenericSendFromISR", "queue=%I"},
    {97, 61, "xQueueGiveFromISR", "queue=%I woken=%p"},
    {98, 51, "xQueueReceiveFromISR", "queue=%I buffer=%p woken=%p"},
    {113, 52, "vQueueAddToRegistry", "queue=%I name=%p"},
    {115, 47, "xQueueGenericCreate", "length=%u item_size=%u type=%u"},
    {137, 201, "xStreamBufferCreate", "is_message_buffer=%u buffer=%p"},
    {138, 202, "vStreamBufferDelete", "buffer=%p"},
    {139, 203, "xStreamBufferReset", "buffer=%p"},
    {140, 204, "xStreamBufferSend", "buffer=%p bytes=%u"},
    {141, 205, "xStreamBufferSendFromISR", "buffer=%p bytes=%u"},
    {142, 206, "xStreamBufferReceive", "buffer=%p bytes=%u"},
    {143, 207, "xStreamBufferReceiveFromISR", "buffer=%p bytes=%u"},
    {144, 0, "xQueueSetSend", "queue=%I"},
};

/* SEGGER's V11 port can instead record each call on entry and on return, with the ids from here
 * up in the order of these names. One id is not used. */
enum {
    FIRST_V11_ID = 150
};
static const char v11_calls[] =
    "xQueueGenericReset xQueueGenericCreateStatic xQueueGenericCreate xQueueCreateMutex "
    "xQueueCreateMutexStatic xQueueGetMutexHolder xQueueGetMutexHolderFromISR "
    "xQueueGiveMutexRecursive xQueueTakeMutexRecursive xQueueCreateCountingSemaphoreStatic "
    "xQueueCreateCountingSemaphore xQueueGenericSend xQueueGenericSendFromISR xQueueGiveFromISR "
    "xQueueReceive xQueueSemaphoreTake xQueuePeek xQueueReceiveFromISR xQueuePeekFromISR "
    "uxQueueMessagesWaiting uxQueueSpacesAvailable uxQueueMessagesWaitingFromISR vQueueDelete "
    "uxQueueGetQueueNumber vQueueSetQueueNumber ucQueueGetQueueType xQueueIsQueueEmptyFromISR "
    "xQueueIsQueueFullFromISR xQueueCRSend xQueueCRReceive xQueueCRSendFromISR "
    "xQueueCRReceiveFromISR vQueueAddToRegistry pcQueueGetName vQueueUnregisterQueue "
    "vQueueWaitForMessageRestricted xQueueCreateSet xQueueAddToSet xQueueRemoveFromSet "
    "xQueueSelectFromSet xQueueSelectFromSetFromISR xTaskCreateStatic xTaskCreateRestrictedStatic "
    "xTaskCreateRestricted xTaskCreate vTaskDelete xTaskDelayUntil vTaskDelay eTaskGetState "
    "uxTaskPriorityGet uxTaskPriorityGetFromISR vTaskPrioritySet vTaskSuspend vTaskResume "
    "xTaskResumeFromISR vTaskStartScheduler vTaskEndScheduler vTaskSuspendAll xTaskResumeAll "
    "xTaskGetTickCount xTaskGetTickCountFromISR uxTaskGetNumberOfTasks pcTaskGetName "
    "xTaskGetHandle uxTaskGetSystemState xTaskGetIdleTaskHandle vTaskStepTick xTaskCatchUpTicks "
    "xTaskAbortDelay xTaskIncrementTick vTaskSetApplicationTaskTag xTaskGetApplicationTaskTag "
    "xTaskGetApplicationTaskTagFromISR xTaskCallApplicationTaskHook - vTaskPlaceOnEventList "
    "vTaskPlaceOnUnorderedEventList vTaskPlaceOnEventListRestricted xTaskRemoveFromEventList "
    "vTaskRemoveFromUnorderedEventList vTaskSetTimeOutState vTaskInternalSetTimeOutState "
    "xTaskCheckForTimeOut vTaskMissedYield uxTaskGetTaskNumber vTaskSetTaskNumber "
    "eTaskConfirmSleepModeStatus vTaskSetThreadLocalStoragePointer "
    "pvTaskGetThreadLocalStoragePointer vTaskAllocateMPURegions vTaskGetInfo "
    "uxTaskGetStackHighWaterMark2 uxTaskGetStackHighWaterMark pxTaskGetStackStart "
    "xTaskGetCurrentTaskHandle xTaskGetSchedulerState xTaskPriorityInherit "
    "xTaskPriorityDisinherit vTaskPriorityDisinheritAfterTimeout vTaskEnterCritical "
    "vTaskExitCritical vTaskList vTaskGetRunTimeStats uxTaskResetEventItemValue "
    "pvTaskIncrementMutexHeldCount ulTaskGenericNotifyTake xTaskGenericNotifyWait "
    "xTaskGenericNotify xTaskGenericNotifyFromISR vTaskGenericNotifyGiveFromISR "
    "xTaskGenericNotifyStateClear ulTaskGenericNotifyValueClear ulTaskGetIdleRunTimeCounter "
    "ulTaskGetIdleRunTimePercent xTimerCreateTimerTask xTimerCreate xTimerCreateStatic "
    "xTimerGenericCommand xTimerGetTimerDaemonTaskHandle xTimerGetPeriod vTimerSetReloadMode "
    "xTimerGetReloadMode xTimerGetExpiryTime pcTimerGetName xTimerIsTimerActive pvTimerGetTimerID "
    "vTimerSetTimerID xTimerPendFunctionCallFromISR xTimerPendFunctionCall uxTimerGetTimerNumber "
    "vTimerSetTimerNumber vListInitialise vListInitialiseItem vListInsertEnd vListInsert "
    "uxListRemove xCoRoutineCreate vCoRoutineAddToDelayedList vCoRoutineSchedule "
    "xCoRoutineRemoveFromEventList xEventGroupCreateStatic xEventGroupCreate xEventGroupSync "
    "xEventGroupWaitBits xEventGroupClearBits xEventGroupClearBitsFromISR "
    "xEventGroupGetBitsFromISR xEventGroupSetBits vEventGroupDelete vEventGroupSetBitsCallback "
    "vEventGroupClearBitsCallback xEventGroupSetBitsFromISR uxEventGroupGetNumber "
    "vEventGroupSetNumber xStreamBufferGenericCreate xStreamBufferGenericCreateStatic "
    "vStreamBufferDelete xStreamBufferReset xStreamBufferSetTriggerLevel "
    "xStreamBufferSpacesAvailable xStreamBufferBytesAvailable xStreamBufferSend "
    "xStreamBufferSendFromISR xStreamBufferReceive xStreamBufferNextMessageLengthBytes "
    "xStreamBufferReceiveFromISR xStreamBufferIsEmpty xStreamBufferIsFull "
    "xStreamBufferSendCompletedFromISR xStreamBufferReceiveCompletedFromISR "
    "uxStreamBufferGetStreamBufferNumber vStreamBufferSetStreamBufferNumber "
    "ucStreamBufferGetStreamBufferType xTimerGenericCommandFromISR xTimerGenericCommandFromTask "
    "vTaskCoreAffinitySet vTaskCoreAffinityGet vTaskPreemptionDisable vTaskPreemptionEnable "
    "vTaskYieldWithinAPI vTaskEnterCriticalFromISR vTaskExitCriticalFromISR "
    "ulTaskGetRunTimeCounter";

static const struct {
    const char *name;
    CallRole role;
    ObjectKind object_kind;
    CallAnswer answer;
} roles[] = {
    {"vTaskDelay", .role = ROLE_DELAY},
    {"vTaskDelayUntil", .role = ROLE_DELAY},
    {"xTaskDelayUntil", .role = ROLE_DELAY},
    {"vTaskSuspend", .role = ROLE_SUSPEND},
    {"vTaskPrioritySet", .role = ROLE_SET_PRIORITY},
    {"vTaskPriorityInherit", .role = ROLE_INHERIT},
    {"xTaskPriorityDisinherit", .role = ROLE_DISINHERIT},
    {"xQueueGenericCreate", .role = ROLE_CREATE_QUEUE},
    {"xQueueGenericCreateStatic", .role = ROLE_CREATE_QUEUE},
    {"vQueueDelete", .role = ROLE_DELETE_OBJECT},
    {"xQueueGenericSend", ROLE_PUT, OBJECT_QUEUE, ANSWER_NONE},
    {"xQueueGenericSendFromISR", ROLE_PUT, OBJECT_QUEUE, ANSWER_NONE},
    {"xQueueGiveFromISR", ROLE_PUT, OBJECT_SEMAPHORE, ANSWER_NONE},
    {"xQueueGenericReceive", ROLE_GET_OR_PEEK, OBJECT_QUEUE, ANSWER_NONE},
    {"xQueueReceive", ROLE_GET, OBJECT_QUEUE, ANSWER_NONE},
    {"xQueueReceiveFromISR", ROLE_GET, OBJECT_QUEUE, ANSWER_NONE},
    {"xQueueSemaphoreTake", ROLE_GET, OBJECT_SEMAPHORE, ANSWER_NONE},
    {"esp_sysview_heap_trace_alloc", .role = ROLE_ALLOCATE},
    {"esp_sysview_heap_trace_free", .role = ROLE_FREE},
    {"esp_function_enter", .role = ROLE_ENTER_FUNCTION},
    {"esp_function_exit", .role = ROLE_LEAVE_FUNCTION},
    /* Zephyr's ids change between releases, so these need its description file. */
    {"k_sleep", .role = ROLE_DELAY},
    {"k_msleep", .role = ROLE_DELAY},
    {"k_usleep", .role = ROLE_DELAY},
    {"k_mutex_lock", ROLE_GET, OBJECT_MUTEX, ANSWER_ZERO_IS_GOOD},
    {"k_mutex_unlock", ROLE_PUT, OBJECT_MUTEX, ANSWER_NONE},
    {"k_sem_take", ROLE_GET, OBJECT_SEMAPHORE, ANSWER_ZERO_IS_GOOD},
    {"k_sem_give", ROLE_PUT, OBJECT_SEMAPHORE, ANSWER_NONE},
    {"k_msgq_get", ROLE_GET, OBJECT_QUEUE, ANSWER_ZERO_IS_GOOD},
    {"k_msgq_put", ROLE_PUT, OBJECT_QUEUE, ANSWER_ZERO_IS_GOOD},
};

void description_find_role(CallType *call, bool is_recorded_on_entry) {
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        if (strcmp(call->name, roles[i].name) == 0) {
            call->role = roles[i].role;
            call->object_kind = roles[i].object_kind;
            call->answer = roles[i].answer;
        }
    }
    if (is_recorded_on_entry)
        call->answer = ANSWER_TRUE_IS_GOOD;
}

void description_add_freertos(Description *description, bool is_espressif) {
    for (size_t i = 0; i < G_N_ELEMENTS(common_calls); i++)
        description_add_call(description,
                             is_espressif ? common_calls[i].espressif : common_calls[i].segger,
                             common_calls[i].name, common_calls[i].parameters);
    if (is_espressif)
        return;
    g_auto(GStrv) names = g_strsplit(v11_calls, " ", -1);
    for (uint32_t i = 0; names[i]; i++) {
        if (strcmp(names[i], "-") == 0)
            continue;
        description_add_call(description, FIRST_V11_ID + i, names[i], "");
        description_find_role(description_call(description, FIRST_V11_ID + i), true);
    }
}
