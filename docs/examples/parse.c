/* `parse FILE` counts a file's lines. It checks for every failure but one, and forgets one block.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 256
};

long *lines;

static int count_lines(int file)
{
    char *block = malloc(BLOCK_SIZE);
    if (!block)
        return -ENOMEM;
    ssize_t size;
    while ((size = read(file, block, BLOCK_SIZE)) > 0)
        for (ssize_t i = 0; i < size; i++)
            *lines += block[i] == '\n';
    int status = size < 0 ? -errno : 0;
    free(block);
    return status;
}

static int parse(const char *path)
{
    int file = open(path, O_RDONLY);
    if (file < 0)
        return -errno;
    int status = count_lines(file);
    close(file);
    return status;
}

int main(int argc, char **argv)
{
    lines = malloc(sizeof *lines);
    *lines = 0;
    if (argc != 2 || parse(argv[1]) < 0)
        return 1;
    printf("%ld lines\n", *lines);
    return 0;
}
