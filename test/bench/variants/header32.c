/* Finds the colon in a header of at most 32 letters. */
int header32(const char *text)
{
    for (int i = 0; i < 32; i++) {
        if (text[i] == ':')
            return i;
        if ((unsigned char)((text[i] | 32) - 'a') > 25)
            return -1;
    }
    return -2;
}
