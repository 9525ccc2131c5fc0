/* Stands in for NVIDIA's driver, beneath the real cuda-bindings. Like the driver, it wants a
   context on the calling thread, and its copies to the host are done only once they are awaited. */
#include <stdlib.h>
#include <string.h>

enum { OK = 0, INVALID_CONTEXT = 201 };
static __thread void *current;
static struct { void *to, *from; size_t size; } pending[16];
static int waiting;
int allocations, frees;

int cuInit(unsigned flags) { return OK; }
int cuDriverGetVersion(int *version) {
    *version = getenv("PRETEND_CUDA") ? atoi(getenv("PRETEND_CUDA")) : 13000;
    return OK;
}
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return OK; }
int cuDeviceGetName(char *name, int size, int device) {
    strncpy(name, getenv("PRETEND_GPU") ? getenv("PRETEND_GPU") : "Pretend GPU", size);
    return OK;
}
int cuDevicePrimaryCtxRetain(void **context, int device) { *context = &waiting; return OK; }
int cuCtxSetCurrent(void *context) { current = context; return OK; }
int cuStreamCreate(void **stream, unsigned flags) { *stream = pending; return OK; }
int cuStreamDestroy(void *stream) { return OK; }
int cuMemAlloc(void **memory, size_t size) {
    allocations++;
    *memory = calloc(1, size);
    return current ? OK : INVALID_CONTEXT;
}
int cuMemAllocHost(void **memory, size_t size) { return cuMemAlloc(memory, size); }
int cuMemFree(void *memory) { frees++; free(memory); return OK; }
int cuMemFreeHost(void *memory) { return cuMemFree(memory); }
int cuMemcpyHtoDAsync(void *to, void *from, size_t size, void *stream) {
    memcpy(to, from, size);
    return current ? OK : INVALID_CONTEXT;
}
int cuMemcpyDtoHAsync(void *to, void *from, size_t size, void *stream) {
    pending[waiting].to = to, pending[waiting].from = from, pending[waiting++].size = size;
    return current ? OK : INVALID_CONTEXT;
}
int cuStreamSynchronize(void *stream) {
    while (waiting && waiting--) memcpy(pending[waiting].to, pending[waiting].from, pending[waiting].size);
    return OK;
}

int cuGetProcAddress_v2(const char *name, void **function, int version, unsigned long flags, int *status) {
    *function = NULL;
#define OFFER(f) if (!strcmp(name, #f)) *function = f;
    OFFER(cuInit) OFFER(cuDeviceGet) OFFER(cuDeviceGetName)
    OFFER(cuDevicePrimaryCtxRetain) OFFER(cuCtxSetCurrent) OFFER(cuStreamCreate)
    OFFER(cuStreamDestroy) OFFER(cuMemAlloc) OFFER(cuMemAllocHost) OFFER(cuMemFree)
    OFFER(cuMemFreeHost) OFFER(cuMemcpyHtoDAsync) OFFER(cuMemcpyDtoHAsync) OFFER(cuStreamSynchronize)
    return OK;
}
