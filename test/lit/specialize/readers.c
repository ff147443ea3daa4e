// What configuration readers use gives what the real library gives: long options, getline(),
// strtok() and fscanf(). With --only, nothing is left of the parser.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: printf 'width 3\n  depth\t4 # deep\n\n#%%0300d\nheight 5' 0 > lines
// RUN: printf 'x = 7, y = -8;\n  z 9\n' > fields
// RUN: %clang -O1 %s -o original
// DEFINE: %{words} = --lines lines --fields=fields --loud -s 2 --scale -- last
// DEFINE: %{build} = %linewise specialize %s --cflags -O1 --argv 'a %{words}' --file lines \
// DEFINE:   --file fields -o out.o
// DEFINE: %{same} = ./original %{words} > expected && ./residual %{words} | diff expected -

// RUN: %{build} --only && %clang out.o -o residual && %{same}
// RUN: FileCheck %s < expected
// RUN: llvm-strings residual | not grep unknown
// CHECK: 3 4 5, 7 -8 9, loud 1, scale 20, last

// RUN: %{build} && %clang out.o -o residual && %{same}
// RUN: echo 'colour 6' >> lines && %{same}
// RUN: echo 'x = 1' > fields && %{same}

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int width, depth, height, x, y, z, loud, scale;

static void set(const char *name, int value)
{
    if (!strcmp(name, "width"))
        width = value;
    else if (!strcmp(name, "depth"))
        depth = value;
    else if (!strcmp(name, "height"))
        height = value;
    else
        printf("unknown name %s\n", name);
}

static void read_lines(FILE *file)
{
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, file) > 0) {
        const char *name = strtok(line, " \t\n");
        if (name && *name != '#')
            set(name, (int)strtol(strtok(NULL, " \t\n"), NULL, 10));
    }
    free(line);
    fclose(file);
}

static void read_fields(FILE *file)
{
    char name[8];
    if (fscanf(file, "x = %d, y = %d!", &x, &y) != 2 || getc(file) != ';' ||
        fscanf(file, "%7s %d", name, &z) != 2 || feof(file) || fscanf(file, "%d", &z) != EOF ||
        !feof(file))
        puts("unknown fields");
    fclose(file);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"lines", required_argument, NULL, 'l'},
                                            {"fields", required_argument, NULL, 'f'},
                                            {"loud", no_argument, &loud, 1},
                                            {"scale", optional_argument, NULL, 'S'},
                                            {0}};
    const char *lines = NULL, *fields = NULL;
    for (int option, row; (option = getopt_long(argc, argv, "s:", options, &row)) != -1;) {
        if (option == 'l')
            lines = optarg;
        else if (option == 'f')
            fields = optarg;
        else if (option == 's')
            scale = (int)strtol(optarg, NULL, 10);
        else if (option == 'S' && row == 3 && !optarg)
            scale *= 10;
        else if (option)
            puts("unknown option");
    }
    read_lines(fopen(lines, "r"));
    read_fields(fopen(fields, "r"));
    printf("%d %d %d, %d %d %d, loud %d, scale %d, %s\n", width, depth, height, x, y, z, loud,
           scale, argv[argc - 1]);
    return 0;
}
