// --argv is split as by a shell, where a pair of quotes is an empty argument.
//
// RUN: %linewise specialize %s --argv 'program "" last' --only --cflags -O1 -o %t.o
// RUN: %linewise cc %t.o -o %t && %exits 7 bash -c 'exec -a program "$0" "" last' %t
int main(int argc, char **argv)
{
    return argc == 3 && !*argv[1] ? 7 : 1;
}
