/* Encodes and decodes a picture with stb's PNG code, which is built with -finstrument-functions.
 * Prints the CPU nanoseconds that took. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_NO_SIMD
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <time.h>

#define SIDE 400

int main(void) {
    static unsigned char pixels[SIDE * SIDE * 3];
    for (unsigned i = 0; i < sizeof pixels; i++)
        pixels[i] = (unsigned char)(i / 3 % SIDE * (i % 3 + 1) + (i * 2654435761U >> 29));
    struct timespec start;
    struct timespec end;
    int size, width, height;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    unsigned char *png = stbi_write_png_to_mem(pixels, 0, SIDE, SIDE, 3, &size);
    unsigned char *decoded = stbi_load_from_memory(png, size, &width, &height, NULL, 3);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
    int status = !decoded || memcmp(decoded, pixels, sizeof pixels) != 0;
    free(png);
    free(decoded);
    return status;
}
