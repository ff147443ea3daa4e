/* `greet FILE` prints the first line of its configuration, with a mark if LOUD is set. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    char greeting[80];
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file)
        return 2;
    int has_line = fgets(greeting, sizeof greeting, file) != NULL;
    fclose(file);
    if (!has_line)
        return 2;
    greeting[strcspn(greeting, "\n")] = '\0';
    printf("%s%s\n", greeting, getenv("LOUD") ? "!" : ".");
    return 0;
}
