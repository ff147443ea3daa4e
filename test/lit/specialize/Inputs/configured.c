/* Filters its input by the settings in a file, which it reads in one of several ways. */
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    long factor, offset;
    char *label;
    int is_loud;
} settings = {.factor = 1};

__attribute__((noinline)) static void parse_line(char *line)
{
    while (isspace((unsigned char)*line))
        line++;
    line[strcspn(line, "\n")] = '\0';
    char *value = strchr(line, '=');
    if (*line == '#' || !value)
        return;
    *value++ = '\0';
    if (!strcmp(line, "factor"))
        settings.factor = strtol(value, NULL, 10);
    else if (!strcmp(line, "offset"))
        settings.offset = strtol(value, NULL, 10);
    else if (!strcmp(line, "label"))
        settings.label = strdup(value);
    else
        printf("unknown setting %s\n", line);
}

static void parse_text(const char *text, size_t size)
{
    char line[64];
    for (size_t at = 0, length = 0; at < size; at++) {
        line[length++] = text[at];
        if (text[at] == '\n' || length == sizeof line - 1) {
            line[length] = '\0';
            length = 0;
            parse_line(line);
        }
    }
}

/* What follows a line of dashes is left for code that is not followed. */
static int by_stream(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return -1;
    char line[64], word[16];
    ungetc(getc(file), file);
    while (fgets(line, sizeof line, file) && line[0] != '-')
        parse_line(line);
    if (fscanf(file, "%15s", word) == 1)
        printf("then %s, up to %ld\n", word, ftell(file));
    return fclose(file);
}

static int by_descriptor(const char *path, int way)
{
    struct stat status;
    char text[256];
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return -1;
    const char *mapped =
        way == 'm' ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    ssize_t size = mapped != MAP_FAILED ? status.st_size : read(descriptor, text, sizeof text);
    if (size < 0)
        return -1;
    parse_text(mapped != MAP_FAILED ? mapped : text, size);
    lseek(descriptor, 2, SEEK_SET);
    int copy = dup(descriptor);
    close(descriptor);
    printf("at %ld\n", (long)lseek(copy, 0, SEEK_CUR));
    return 0;
}

int main(int argc, char **argv)
{
    const char *path = "default.conf";
    int way = 's';
    for (int option; (option = getopt(argc, argv, "c:dm")) != -1;) {
        if (option == 'c')
            path = optarg;
        else
            way = option;
    }
    const char *loud = getenv("LOUD");
    settings.is_loud = loud && !strcmp(loud, "yes");
    if ((way == 's' ? by_stream(path) : by_descriptor(path, way)) != 0) {
        perror(path);
        return 1;
    }
    char input[32];
    while (fgets(input, sizeof input, stdin))
        printf("%s %ld%s\n", settings.label ? settings.label : "-",
               settings.factor * strtol(input, NULL, 10) + settings.offset,
               settings.is_loud ? "!" : "");
    return 0;
}
