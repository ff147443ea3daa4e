/* `driver N ROUNDS` is a chat server with N connections. Each has a parser of its own, and gets one
 * message in every round. */
#include <expat.h>
#include <stdio.h>
#include <stdlib.h>

static long elements, letters;

static void start(void *unused, const XML_Char *name, const XML_Char **attributes)
{
    elements++;
}

static void end(void *unused, const XML_Char *name)
{
}

static void text(void *unused, const XML_Char *bytes, int length)
{
    letters += length;
}

static void feed(XML_Parser parser, const char *bytes, int length)
{
    if (XML_Parse(parser, bytes, length, XML_FALSE) != XML_STATUS_OK)
        abort();
}

int main(int argc, char **argv)
{
    static const char opening[] = "<stream>", message[] = "<message to='ann'>hello</message>";
    if (argc != 3)
        return 2;
    long count = strtol(argv[1], NULL, 10), rounds = strtol(argv[2], NULL, 10);
    XML_Parser *parsers = (XML_Parser *)calloc(count, sizeof *parsers);
    for (long i = 0; i < count; i++) {
        parsers[i] = XML_ParserCreate(NULL);
        XML_SetHashSalt(parsers[i], 1); /* or each run would probe other slots */
        XML_SetElementHandler(parsers[i], start, end);
        XML_SetCharacterDataHandler(parsers[i], text);
        feed(parsers[i], opening, sizeof opening - 1);
    }
    for (long round = 0; round < rounds; round++)
        for (long i = 0; i < count; i++)
            feed(parsers[i], message, sizeof message - 1);
    printf("%ld elements, %ld letters, first parser %p, main %p\n", elements, letters,
           (void *)parsers[0], (void *)main);
    free((void *)parsers);
    return 0;
}
